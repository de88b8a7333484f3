/* Runs emitters: when copies are born, what happens in them, and when they go. */
#include "base/number.h"
#include "engine/copies.h"
#include "engine/min_heap.h"

/* The queue: what is due by the coming frame, as a heap with the earliest first. */

static bool comes_before(const void *first, const void *second) {
    const CopyEvent *a = first, *b = second;
    return event_order(a->time, a->order, b->time, b->order) < 0;
}

static void queue_push(Engine *engine, CopyEvent event) {
    CopyQueue *queue = &engine->queue;
    event.order = queue->pushed++;
    ARENA_PUSH(&engine->state, queue->heap, event);
    min_heap_insert(queue->heap.items, queue->heap.count, sizeof event, &event, comes_before);
}

static CopyEvent queue_pop(CopyQueue *queue) {
    CopyEvent *heap = queue->heap.items, first = heap[0];
    size_t count = --queue->heap.count;
    min_heap_sift_down(heap, count, sizeof first, 0, &heap[count], comes_before);
    return first;
}

static bool is_on_frame(const Eval *eval) {
    return !number_less(eval->time, eval->step_time);
}

static double coming_frame(const Engine *engine) {
    return is_on_frame(&engine->eval) ? (double)(engine->done + 2) / engine->scene->info.fps
                                      : engine->eval.step_time;
}

/* `holder` is the emitter whose present copy must be present again when the event comes. */
static void schedule(Engine *engine, double time, const Emitter *holder, const Emitter *births) {
    uint32_t record = copy_present(engine, holder);
    queue_push(engine, (CopyEvent){time, .holder = holder, .births = births, .record = record,
                                   .serial = record ? copy_record(engine, holder, record)->serial : 0});
}

/* One copy, which is present. */

static double next_event_time(const Engine *engine, const Emitter *emitter) {
    return engine->eval.copies[emitter->index].birth +
           agenda_next_time(&engine->pools[emitter->index].agenda);
}

static void schedule_copy(Engine *engine, const Emitter *emitter) {
    double time = fmin(next_event_time(engine, emitter), engine->eval.copies[emitter->index].death);
    if (!number_less(coming_frame(engine), time)) {
        schedule(engine, time, emitter, NULL);
    }
}

/* Runs what is due in it. False if that was its end. */
static bool run_copy(Engine *engine, const Emitter *emitter) {
    Eval *eval = &engine->eval;
    const Copy *copy = &eval->copies[emitter->index];
    double now = eval->time;
    if (!number_less(now, copy->death)) {
        copy_remove(engine, emitter);
        return false;
    }
    while (!number_less(now, next_event_time(engine, emitter))) {
        agenda_run_next(engine, &engine->pools[emitter->index].agenda, copy->birth);
        engine_enter_event(engine, now);
    }
    if (!is_on_frame(eval)) {
        schedule_copy(engine, emitter);
    }
    return true;
}

static void settle_copy(Engine *engine, const Emitter *emitter) {
    const Members *own = &emitter->members;
    bodies_settle(engine, own);
    copy_forget_values(engine, emitter);
    if (own->sprites.count > 0) {
        sprites_settle(engine, own);
        copy_forget_values(engine, emitter);
    }
    emitters_settle(engine, own);
    schedule_copy(engine, emitter);
}

/* Whether all that it held has ended or been destroyed. */
static bool is_spent(Eval *eval, const Emitter *emitter) {
    const Node *child = emitter->copy->first_child;
    while (child && node_is_gone(eval, child)) {
        child = child->next_sibling;
    }
    return child ? false : emitter->copy->first_child || node_is_gone(eval, emitter->copy);
}

/* Births. */

static void give_birth(Engine *engine, const Emitter *emitter) {
    Eval *eval = &engine->eval;
    const Node *node = emitter->node;
    if (++engine->events > LIMIT_FRAME_EVENTS) {
        eval_fail(eval, node->span,
                  "the copies born in one frame pass the limit of 1 million events; lower `count` or `rate`");
    }
    Vec2 offset = layout_offset(eval, node);
    Vec2 place = {node_number(eval, node, NODE_X) + offset.x, node_number(eval, node, NODE_Y) + offset.y};
    copy_add(engine, emitter);
    Copy *copy = &eval->copies[emitter->index];
    *copy = (Copy){.birth = eval->time,
                   .death = INFINITY,
                   .place = place,
                   .number = eval->emitters[emitter->index].born++};
    copy->life = node_number(eval, node, EMITTER_LIFE);
    copy->death = fmin(copy->birth + copy->life / node->clock.rate, node_finish(eval, node));
    engine_enter_event(engine, eval->time);
    if (run_copy(engine, emitter) && is_on_frame(eval)) {
        settle_copy(engine, emitter);
    }
    copy_switch(engine, emitter, 0);
}

static double next_birth_time(const EmitterState *state) {
    return state->rate > 0 ? state->since - state->owed / state->rate : INFINITY;
}

static void bring_up_to_date(EmitterState *state, double time) {
    state->owed += state->rate * (time - state->since);
    state->since = time;
}

/* One that falls on a frame waits for that frame's `when` and `rate`. */
static void run_stream(Engine *engine, const Emitter *emitter) {
    Eval *eval = &engine->eval;
    EmitterState *state = &eval->emitters[emitter->index];
    while (!number_less(eval->time, next_birth_time(state))) {
        bring_up_to_date(state, eval->time);
        state->owed--;
        give_birth(engine, emitter);
    }
    if (number_less(next_birth_time(state), coming_frame(engine))) {
        schedule(engine, next_birth_time(state), emitter->node->copied_by, emitter);
    }
}

/* Reads its properties, which then hold until the coming frame. */
static void run_emitter(Engine *engine, const Emitter *emitter) {
    Eval *eval = &engine->eval;
    const Node *node = emitter->node;
    EmitterState *state = &eval->emitters[emitter->index];
    bool is_on = node_exists(eval, node) && node_value(eval, node, EMITTER_WHEN).boolean;
    double count = is_on && !state->is_on ? number_floor(node_number(eval, node, EMITTER_COUNT)) : 0;
    bring_up_to_date(state, eval->time);
    state->rate = is_on ? fmax(node_number(eval, node, EMITTER_RATE), 0) * node->clock.rate : 0;
    state->is_on = is_on;
    for (int left = (int)number_clamp(count, 0, LIMIT_FRAME_EVENTS + 1); left > 0; left--) {
        give_birth(engine, emitter);
    }
    run_stream(engine, emitter);
}

void emitter_start(Engine *engine, const Emitter *emitter) {
    if (!is_on_frame(&engine->eval)) { /* else it waits for the frame to settle */
        run_emitter(engine, emitter);
    }
}

void emitters_settle(Engine *engine, const Members *members) {
    for (size_t i = 0; i < members->emitters.count; i++) {
        const Emitter *emitter = members->emitters.items[i];
        const EmitterState *state = &engine->eval.emitters[emitter->index];
        uint32_t alive = state->alive;
        while (copies_next(engine, emitter)) {
            if (is_spent(&engine->eval, emitter)) {
                copy_remove(engine, emitter);
            } else {
                settle_copy(engine, emitter);
            }
        }
        engine->eval.moment += state->alive != alive;
        run_emitter(engine, emitter);
    }
}

/* Events between frames. */

double emitters_next_time(const Engine *engine) {
    return engine->queue.heap.count > 0 ? engine->queue.heap.items[0].time : INFINITY;
}

/* With the copies around it, outermost first. */
static void enter(Engine *engine, const Emitter *emitter, uint32_t record) {
    if (emitter) {
        enter(engine, emitter->node->copied_by, copy_record(engine, emitter, record)->owner);
        copy_switch(engine, emitter, record);
    }
}

void emitters_run_next(Engine *engine) {
    CopyEvent event = queue_pop(&engine->queue);
    if (event.holder && copy_record(engine, event.holder, event.record)->serial != event.serial) {
        return; /* it went with the copy around it */
    }
    engine_enter_event(engine, event.time);
    enter(engine, event.holder, event.record);
    if (event.births && node_exists(&engine->eval, event.births->node)) {
        run_stream(engine, event.births);
    } else if (!event.births && event.holder) {
        run_copy(engine, event.holder);
    }
    for (const Emitter *emitter = event.holder; emitter; emitter = emitter->node->copied_by) {
        copy_switch(engine, emitter, 0);
    }
}
