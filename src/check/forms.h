/* Properties that only the checker can compute, as they read files or need its diagnostics. */
#ifndef ANIM_CHECK_FORMS_H
#define ANIM_CHECK_FORMS_H

#include "check/checker.h"

/* `term` is the property in the row's `reads[0]`, if it has one. */
typedef Term FormFunction(Checker *checker, const Node *node, Term term);

FormFunction form_fonts, form_sprite, form_sprite_box, form_sheet;
/* `term` is a Sheet; gives the cells across and down that the node's `cell` cuts it into. */
FormFunction form_sheet_grid;
/* Computes a hidden row from its `form`. */
Term form_compute(Checker *checker, const Node *node, const Property *property);

#endif
