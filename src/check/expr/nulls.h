/* Values that may be `null`. A constant is null or it is not, but which item `rows[i].v` reads may change, so
 * its type is "a number or null", and using it as a number tests it in each frame. */
#ifndef ANIM_CHECK_EXPR_NULLS_H
#define ANIM_CHECK_EXPR_NULLS_H

#include "check/expr/special_functions.h"

/* A term that may be null, as one that fails when it is. Any other term is returned as it is. */
Term term_present(Checker *checker, Term term);
/* The same, but only if that gives a term of this kind. */
Term term_present_as(Checker *checker, Term term, TypeKind kind);
/* If the term is null or a list with nulls, adds a hint that says what to do, and returns true. */
bool hint_at_null(Checker *checker, Diagnostic *error, Term term);

SpecialCheck check_has, check_number_call;

#endif
