/* Computes `glide` and `ago` from a history. A frame's result is the same before and after its own sample is
 * taken, so the order in which histories are recorded doesn't matter. */
#include "scene/history.h"

#include "base/number.h"

Value history_latest(const Eval *eval, const Sampled *sampled) {
    const History *history = &eval->histories[sampled->index];
    return history->count > 0 ? history_sample(history, history->count - 1)->kept.value : (Value){0};
}

static double frame_time(const Eval *eval, int64_t frame) {
    return (double)frame / eval->scene->info.fps;
}

/* A weighted mean that grows by one value at a time. */
typedef struct {
    Value value;
    double weight;
} Mean;

static void mean_add(const Call *call, Mean *mean, Value value, double weight) {
    if (weight > 0) {
        mean->weight += weight;
        mean->value = value_lerp(call, mean->value, value, weight / mean->weight);
    }
}

/* The sum of the eased changes is a weighted sum of the samples: each counts by how much further its own move
 * has got than the next one. An easing that overshoots gives negative weights. Those are averaged apart, so
 * that a colour is clamped only once, at the end. */
Value read_glide(const Call *call) {
    const Sampled *sampled = call->data;
    const History *history = &call->eval->histories[sampled->index];
    if (history->count == 0) {
        return call->args[0];
    }
    call_charge(call, history->count);
    double window = sampled_window(sampled), later = 0;
    Mean towards = {0}, away = {0};
    bool arrived = false;
    for (size_t i = history->count - 1; !arrived; i--) {
        const Sample *sample = history_sample(history, i);
        double elapsed = call->eval->time - frame_time(call->eval, sample->frame);
        /* What can't blend with the value before it, such as a list of another length, switches. */
        arrived = i == 0 || !number_less(elapsed, window) ||
                  !value_can_lerp(call, history_sample(history, i - 1)->kept.value, sample->kept.value);
        double progress = arrived                   ? 1
                          : number_less(0, elapsed) ? easing_apply(sampled->easing, elapsed / window)
                                                    : 0;
        mean_add(call, progress > later ? &towards : &away, sample->kept.value, fabs(progress - later));
        later = progress;
    }
    return away.weight > 0 ? value_lerp(call, away.value, towards.value, 1 + away.weight) : towards.value;
}

static Value value_in_frame(const History *history, int64_t frame) {
    size_t position = 0;
    while (position + 1 < history->count && history_sample(history, position + 1)->frame <= frame) {
        position++;
    }
    return history_sample(history, position)->kept.value;
}

Value read_ago(const Call *call) {
    const Sampled *sampled = call->data;
    const Eval *eval = call->eval;
    const History *history = &eval->histories[sampled->index];
    double time = fmax(eval->time - sampled_window(sampled), 0);
    if (history->count == 0 || !number_less(time, eval->time)) {
        return call->args[0];
    }
    int64_t frame = (int64_t)number_frame_floor(time, eval->scene->info.fps);
    Value before = value_in_frame(history, frame);
    double start = frame_time(eval, frame);
    if (!number_less(start, time)) {
        return before;
    }
    /* Less than a frame ago, the present stands in for a frame that has not been taken yet. */
    bool is_recent = frame >= history->latest;
    Value after = is_recent ? call->args[0] : value_in_frame(history, frame + 1);
    double end = is_recent ? eval->time : frame_time(eval, frame + 1);
    return value_can_lerp(call, before, after)
               ? value_lerp(call, before, after, (time - start) / (end - start))
               : before;
}
