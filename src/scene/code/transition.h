/* The values that a property is between, for one whose row `switches`: a step gives it the new value at once,
 * and its kind shows the change. */
#ifndef ANIM_SCENE_CODE_TRANSITION_H
#define ANIM_SCENE_CODE_TRANSITION_H

#include "scene/expr.h"

/* When more steps than this cut each other short, the oldest values are forgotten. */
#define TRANSITION_MOST_VALUES 8

/* A step that cuts another short starts from the blend that had been reached. So the whole is the first value
 * blended towards the second, that towards the third, and so on. The last is what the property reads as. */
typedef struct {
    size_t count;
    Value values[TRANSITION_MOST_VALUES];
    double progress[TRANSITION_MOST_VALUES]; /* towards each, eased, so it may overshoot; the first is 1 */
} Transition;

/* `value` is what `expr` gives now. */
Transition transition_read(const Eval *eval, const Expr *expr, Value value);
/* What a step keeps as its `from`. The call's data is the property's Expr, and its argument the value. */
CallFunction transition_snapshot;

#endif
