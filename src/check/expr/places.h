/* Places on one node, as seen from another's parent. */
#ifndef ANIM_CHECK_EXPR_PLACES_H
#define ANIM_CHECK_EXPR_PLACES_H

#include "check/expr/special_functions.h"

SpecialCheck check_along, check_heading, check_point;

/* An internal Matrix from the drawing of `node`, which is not the scene, to the space that the expression
 * being checked answers in. It leads through layouts and cameras. Ask may_read_nodes first. */
Term matrix_to_reader(Checker *checker, const Node *node, Span span);

#endif
