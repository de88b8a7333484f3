/* What happens at set times, on frames or between them: timeline steps, and requests for sprites' states. */
#include "base/number.h"
#include "engine/state.h"
#include "scene/sprite.h"

/* Sprites. */

static Playback *bring_up_to_date(Eval *eval, const Node *node) {
    Playback *playback = &eval->playbacks[node_sprite(node)->playback];
    *playback = sprite_playback(eval, node);
    return playback;
}

void sprite_start(Eval *eval, const Node *node) {
    bring_up_to_date(eval, node);
}

/* At the present moment. A sprite that is gone ignores it. */
static void sprite_request(Eval *eval, const Node *node, const Expr *name) {
    int state = sprite_eval_state(eval, node, name);
    if (!node_is_gone(eval, node)) {
        playback_request(bring_up_to_date(eval, node), node_sprite(node), state, node_time(eval, node));
    }
}

void sprites_settle(Engine *engine) {
    Eval *eval = &engine->eval;
    const Node *const *sprites = engine->scene->sprites.items;
    size_t count = engine->scene->sprites.count;
    int *asked = arena_array(eval->arena, count, sizeof *asked);
    for (size_t i = 0; i < count; i++) {
        const Expr *expr = sprites[i]->values[SPRITE_ASKED_STATE];
        asked[i] = !node_exists(eval, sprites[i]) ? NO_STATE
                   : expr                         ? sprite_eval_state(eval, sprites[i], expr)
                                                  : 0;
    }
    for (size_t i = 0; i < count; i++) {
        Playback *playback = asked[i] == NO_STATE ? NULL : bring_up_to_date(eval, sprites[i]);
        if (playback && asked[i] != playback->asked) {
            playback->asked = asked[i];
            playback_request(playback, node_sprite(sprites[i]), asked[i], node_time(eval, sprites[i]));
        }
    }
}

/* On the sprite's clock. One-shots that follow each other for ever are a loop, which has no end to wait for.
 */
static double chain_end(Eval *eval, const Node *node) {
    const Sprite *sprite = node_sprite(node);
    Playback playback = sprite_playback(eval, node);
    if (playback.finished || sprite->states[playback.playing].loops) {
        return -INFINITY;
    }
    double end = playback.began + sprite->states[playback.playing].length;
    int state = playback.waiting != NO_STATE ? playback.waiting : sprite->states[playback.playing].next;
    for (int seen = 0; state != NO_STATE && !sprite->states[state].loops; seen++) {
        if (seen == sprite->state_count) {
            return -INFINITY;
        }
        eval_charge(eval, 1, node->span);
        end += sprite->states[state].length;
        state = sprite->states[state].next;
    }
    return end;
}

double sprites_one_shots_end(Eval *eval) {
    double latest = -INFINITY;
    for (size_t i = 0; i < eval->scene->sprites.count; i++) {
        const Node *node = eval->scene->sprites.items[i];
        if (node_exists(eval, node)) {
            latest = fmax(latest, fmin(clock_to_scene(node->clock, chain_end(eval, node)), node->finish));
        }
    }
    return latest;
}

/* Timelines. */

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
    engine_charge_kept(engine, from, step->span);
    engine_charge_kept(engine, to, step->span);
    for (int part = 0; part < 2 && step->tracks[part] >= 0; part++) {
        /* Either end may point into what the track holds now. */
        Track next = {true, step->switches, head->time, step->duration / head->timeline->node->clock.rate,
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
