/* Joins a `row` or `column` to its children: their sizes go up, and their offsets come down. */
#ifndef ANIM_CHECK_LAYOUT_H
#define ANIM_CHECK_LAYOUT_H

#include "check/thunk.h"

/* Once its children are all there. */
void layout_close(Checker *checker, const Node *layout);
/* The forms of LAYOUT_LINES and NODE_OFFSET. Neither uses `input`. */
Term form_layout_lines(Checker *checker, const Node *layout, Term input);
Term form_layout_offset(Checker *checker, const Node *child, Term input);
/* Gives the way out of a cycle of these thunks, if a layout or a camera closes it. */
void hint_at_placement_cycle(Checker *checker, Diagnostic *error, Thunk *const *cycle, size_t count);

#endif
