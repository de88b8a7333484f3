#include "engine/timelines.h"

#include "base/number.h"
#include "engine/sprites.h"

/* A timeline's next step. They form a heap, with the earliest first. */
struct Playhead {
    const Timeline *timeline;
    const Step *step;
    double lap;
    double time;
};

static bool comes_before(const Playhead *a, const Playhead *b) {
    return event_order(a->time, a->step->order, b->time, b->step->order) < 0;
}

static void sift_down(Engine *engine, size_t at) {
    Playhead *heap = engine->playheads;
    for (size_t child = 2 * at + 1; child < engine->playhead_count; at = child, child = 2 * at + 1) {
        child += child + 1 < engine->playhead_count && comes_before(&heap[child + 1], &heap[child]);
        if (!comes_before(&heap[child], &heap[at])) {
            return;
        }
        Playhead moved = heap[at];
        heap[at] = heap[child];
        heap[child] = moved;
    }
}

static void set_time(Playhead *head) {
    head->time =
        clock_to_scene(head->timeline->node->clock, head->lap * head->timeline->period + head->step->start);
}

void timelines_start_over(Engine *engine) {
    size_t count = engine->playhead_count = engine->scene->timelines.count;
    engine->playheads = arena_array(&engine->state, count, sizeof(Playhead));
    for (size_t i = 0; i < count; i++) {
        const Timeline *timeline = &engine->scene->timelines.items[i];
        engine->playheads[i] = (Playhead){timeline, timeline->steps, 0, 0};
        set_time(&engine->playheads[i]);
    }
    for (size_t i = count / 2; i-- > 0;) {
        sift_down(engine, i);
    }
}

double timelines_next_time(const Engine *engine) {
    return engine->playhead_count > 0 ? engine->playheads[0].time : INFINITY;
}

static Value part_of(Value value, const Step *step, int part) {
    return step->tracks[1] < 0 ? value : value_number(part == 0 ? value.vector.x : value.vector.y);
}

static void start_step(Engine *engine, const Playhead *head) {
    Eval *eval = &engine->eval;
    const Step *step = head->step;
    if (step->sprite) {
        sprite_request(eval, step->sprite, step->to);
        return;
    }
    Value to = eval_value(eval, step->to);
    Value from = step->duration > 0 ? eval_value(eval, step->from) : value_number(0);
    engine_afford(engine, from, step->span);
    engine_afford(engine, to, step->span);
    for (int part = 0; part < 2 && step->tracks[part] >= 0; part++) {
        /* Either end may point into what the track holds now. */
        Track next = {true, head->time, step->duration / head->timeline->node->clock.rate,
                      .easing = step->easing};
        bool kept = value_keep(&next.from, part_of(from, step, part)) &&
                    value_keep(&next.to, part_of(to, step, part));
        Track *track = &eval->tracks[step->tracks[part]];
        engine->kept_bytes -= track->from.size + track->to.size;
        kept_value_free(&track->from);
        kept_value_free(&track->to);
        *track = next;
        if (!kept) {
            eval_fail(eval, step->span, "out of memory");
        }
    }
}

Span timelines_start_step(Engine *engine) {
    Playhead *head = &engine->playheads[0];
    const Timeline *timeline = head->timeline;
    Span span = head->step->span;
    bool ended = node_is_gone(&engine->eval, timeline->node);
    if (!ended) {
        start_step(engine, head);
    }
    if (++head->step == timeline->steps + timeline->count) {
        ended |= timeline->period == 0;
        head->step = timeline->steps;
        head->lap++;
    }
    set_time(head);
    if (ended) {
        *head = engine->playheads[--engine->playhead_count];
    }
    sift_down(engine, 0);
    return span;
}
