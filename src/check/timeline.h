/* Timelines and assertions. Both wait until all nodes exist, as they may name any. */
#ifndef ANIM_CHECK_TIMELINE_H
#define ANIM_CHECK_TIMELINE_H

#include "check/thunk.h"

/* Lays out the steps and marks what they target. It must run before anything is folded as a constant. */
void timelines_expand(Checker *checker);
/* Checks the steps' times and values, and adds the timelines to the scene. */
void timelines_check(Checker *checker);

/* targets.c */
typedef struct {
    Thunk *thunks[2];         /* two for a property that is stored as parts */
    int axis;                 /* of a vector in `thunks[0]`, or -1 for all of it */
    const Property *property; /* NULL for a `let` */
    const Node *node;
} Target;

/* False after a report. */
bool target_resolve(Checker *checker, const AstItem *step, Target *target);

/* assertions.c */
void assertions_check(Checker *checker);
/* Once the clocks are known: gives each `at` its frame. */
void assertions_schedule(Checker *checker);

#endif
