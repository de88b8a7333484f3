/* What depends on time: keys, timelines, assertions and clocks. */
#ifndef ANIM_CHECK_MOTION_MOTION_H
#define ANIM_CHECK_MOTION_MOTION_H

#include "check/thunk.h"

/* keys.c */
Term check_keys(Checker *checker, const AstExpr *ast, const Property *want);
/* Gives `fallback` if `ast` is NULL, and NULL after an error. */
const Easing *check_easing(Checker *checker, const AstExpr *ast, const Easing *fallback);

/* timeline.c. Timelines and assertions wait until all nodes exist, as they may name any. */

/* Lays out the steps and marks what they target. It must run before anything is folded as a constant. */
void timelines_expand(Checker *checker);
/* Checks the steps' times and values, and adds the timelines to the scene. */
void timelines_check(Checker *checker);
/* Once the clocks are known: fills in the scene's marks. */
void timelines_list_marks(Checker *checker);

/* assertions.c */
void assertions_check(Checker *checker);
/* Once the clocks are known: gives each `at` its frame. */
void assertions_schedule(Checker *checker);

/* clocks.c */
/* Copies the `scene` block's constants into the Scene. */
void finish_settings(Checker *checker);
/* Once every node is complete: sets each node's clock and lifetime, and the scene's length. */
void finish_clocks(Checker *checker);

#endif
