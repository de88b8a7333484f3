#include "scene/code/transition.h"

#include "scene/eval.h"

/* The step in charge of it, if that is of the switching sort. */
static const Track *switching_track(const Eval *eval, const Expr *expr) {
    for (; expr->op == EXPR_SLOT; expr = expr->slot->expr) {
        const Track *track = expr->slot->track >= 0 ? &eval->tracks[expr->slot->track] : NULL;
        if (track && track->active) {
            return track->switches ? track : NULL;
        }
    }
    return NULL;
}

Transition transition_read(const Eval *eval, const Expr *expr, Value value) {
    Transition transition = {0};
    const Track *track = switching_track(eval, expr);
    double elapsed = track ? fmax(eval->time - track->start, 0) : 0, progress = 1;
    if (track && number_less(elapsed, track->duration)) {
        const Items *earlier = track->from.value.items;
        for (size_t i = 0; i < earlier->count; i += 2) {
            transition.values[transition.count] = earlier->values[i];
            transition.progress[transition.count++] = i == 0 ? 1 : earlier->values[i + 1].number;
        }
        progress = number_less(0, elapsed) ? easing_apply(track->easing, elapsed / track->duration) : 0;
    }
    transition.values[transition.count] = value;
    transition.progress[transition.count++] = progress;
    return transition;
}

/* A list of each value and its progress, with room left for the step's own. */
Value transition_snapshot(const Call *call) {
    Transition transition = transition_read(call->eval, call->data, call->args[0]);
    size_t first = transition.count == TRANSITION_MOST_VALUES;
    Items *list = call_new_items(call, 2 * (double)(transition.count - first));
    for (size_t i = first; i < transition.count; i++) {
        list->values[2 * (i - first)] = transition.values[i];
        list->values[2 * (i - first) + 1] = value_number(transition.progress[i]);
    }
    return value_list(list);
}
