/* Takes each frame's samples for `glide`, `ago` and `morph`, and drops those that are too old to be read. */
#include "base/number.h"
#include "engine/state.h"
#include "scene/history.h"

#include <stdlib.h>

/* Exactly, since a change within the tolerance may be scaled up later. */
static bool is_unchanged(const Call *call, Value a, Value b, int depth) {
    if (a.kind != b.kind) {
        return false;
    }
    if (a.kind == TYPE_NUMBER || a.kind == TYPE_ANGLE) {
        return a.number == b.number;
    }
    if (a.kind == TYPE_VECTOR) {
        return a.vector.x == b.vector.x && a.vector.y == b.vector.y;
    }
    if (a.kind == TYPE_COLOR) {
        return a.color.r == b.color.r && a.color.g == b.color.g && a.color.b == b.color.b &&
               a.color.a == b.color.a;
    }
    if (a.kind != TYPE_LIST && a.kind != TYPE_RECORD) {
        return value_equal(call, a, b);
    }
    value_check_depth(call, depth);
    bool same = a.items->count == b.items->count;
    for (size_t i = 0; same && i < a.items->count; i++) {
        call_charge(call, 1);
        same = (!a.items->keys || str_equal(a.items->keys[i], b.items->keys[i])) &&
               is_unchanged(call, a.items->values[i], b.items->values[i], depth + 1);
    }
    return same;
}

static void drop_oldest(Engine *engine, History *history) {
    KeptValue *kept = &history_sample(history, 0)->kept;
    engine->kept_bytes -= kept->size;
    kept_value_free(kept);
    history->first = (history->first + 1) % history->capacity;
    history->count--;
}

static void history_clear(Engine *engine, History *history) {
    while (history->count > 0) {
        drop_oldest(engine, history);
    }
    engine->kept_bytes -= history->capacity * sizeof(Sample);
    free(history->ring);
    *history = (History){0};
}

static void make_room(Engine *engine, History *history, Span span) {
    uint32_t capacity = history->capacity + history->capacity / 2 + 2;
    engine_charge_bytes(engine, (capacity - history->capacity) * sizeof(Sample), span);
    Sample *ring = calloc(capacity, sizeof *ring);
    if (!ring) {
        eval_fail(&engine->eval, span, "out of memory");
    }
    for (size_t i = 0; i < history->count; i++) {
        ring[i] = *history_sample(history, i);
    }
    free(history->ring);
    history->ring = ring;
    history->capacity = capacity;
    history->first = 0;
}

/* A value that can't be computed is an error only where it is read, as on the unused side of a `?:`. Then
 * this gives one of kind TYPE_ERROR. */
static Value try_value(Engine *engine, const Expr *expr) {
    Eval *eval = &engine->eval;
    jmp_buf failure;
    eval->failure = &failure;
    if (setjmp(failure)) {
        eval->failure = &engine->failure;
        if (engine->out_of_room || eval->operations > eval->operation_limit) {
            longjmp(engine->failure, 1);
        }
        return (Value){0};
    }
    Value value = eval_value(eval, expr);
    eval->failure = &engine->failure;
    return value;
}

static void record(Engine *engine, const Sampled *sampled, History *history) {
    Eval *eval = &engine->eval;
    bool is_taken =
        sampled->before_start ? !node_is_gone(eval, sampled->node) : node_exists(eval, sampled->node);
    Value value = is_taken ? try_value(engine, sampled->expr) : (Value){0};
    history->latest = value.kind == TYPE_ERROR ? history->latest : eval->frame;
    Call call = {.eval = eval, .arena = eval->arena, .span = sampled->span};
    if (value.kind == TYPE_ERROR || is_unchanged(&call, history_latest(eval, sampled), value, 0)) {
        return;
    }
    if (history->count == history->capacity) {
        make_room(engine, history, sampled->span);
    }
    Sample *sample = history_sample(history, history->count);
    *sample = (Sample){.frame = eval->frame};
    engine_keep(engine, &sample->kept, value, sampled->span);
    history->count++;
}

/* One whose value was not taken starts again, so that it never has a gap. */
static void drop_stale(Engine *engine, const Sampled *sampled, History *history) {
    const Eval *eval = &engine->eval;
    if (history->count > 0 && history->latest != eval->frame) {
        history_clear(engine, history);
    }
    double oldest_read = number_frame_floor(eval->time - sampled_window(sampled), eval->scene->info.fps);
    while (history->count > 1 && (double)history_sample(history, 1)->frame <= oldest_read) {
        drop_oldest(engine, history);
    }
}

void histories_record(Engine *engine, const Members *members) {
    Eval *eval = &engine->eval;
    const Sampled *const *all = members->sampled.items;
    for (size_t i = 0; i < members->sampled.count; i++) {
        record(engine, all[i], &eval->histories[all[i]->index]);
    }
    /* The present moment's values may point into the samples, so those are freed only as it ends. */
    for (size_t i = 0; i < members->sampled.count; i++) {
        drop_stale(engine, all[i], &eval->histories[all[i]->index]);
    }
}

void histories_clear(Engine *engine, const Members *members) {
    for (size_t i = 0; engine->eval.histories && i < members->sampled.count; i++) {
        history_clear(engine, &engine->eval.histories[members->sampled.items[i]->index]);
    }
}
