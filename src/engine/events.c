/* What happens at set times, on frames or between them: nodes' starts, timeline steps, and requests for
 * sprites' states. */
#include "base/number.h"
#include "engine/min_heap.h"
#include "engine/state.h"
#include "scene/kinds/emitter.h"
#include "scene/sprite.h"

#include <stdlib.h>

/* Sprites. */

static Playback *bring_up_to_date(Eval *eval, const Node *node) {
    Playback *playback = &eval->playbacks[node_sprite(node)->playback];
    *playback = sprite_playback(eval, node);
    return playback;
}

/* At the present moment. A sprite that is gone ignores it. */
static void sprite_request(Eval *eval, const Node *node, const Expr *name) {
    int state = sprite_eval_state(eval, node, name);
    if (!node_is_gone(eval, node)) {
        playback_request(bring_up_to_date(eval, node), node_sprite(node), state, node_time(eval, node));
    }
}

void sprites_settle(Engine *engine, const Members *members) {
    Eval *eval = &engine->eval;
    const Node *const *sprites = members->sprites.items;
    size_t count = members->sprites.count;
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
    for (size_t i = 0; i < eval->scene->members.sprites.count; i++) {
        const Node *node = eval->scene->members.sprites.items[i];
        if (node_exists(eval, node)) {
            latest = fmax(latest, fmin(clock_to_scene(node->clock, chain_end(eval, node)), node->finish));
        }
    }
    return latest;
}

/* Timelines. */

static bool comes_before(const void *first, const void *second) {
    const Playhead *a = first, *b = second;
    return event_order(a->time, a->step->order, b->time, b->step->order) < 0;
}

static void sift_down(Agenda *agenda, size_t at) {
    Playhead head = agenda->playheads[at];
    min_heap_sift_down(agenda->playheads, agenda->progress.playhead_count, sizeof head, at, &head,
                       comes_before);
}

static void set_time(Playhead *head) {
    head->time =
        clock_to_scene(head->timeline->node->clock, head->lap * head->timeline->period + head->step->start);
}

static void list_playheads(Engine *engine, Agenda *agenda, const Members *members) {
    size_t count = agenda->progress.playhead_count = members->timelines.count;
    agenda->playheads = arena_array(&engine->state, count, sizeof(Playhead));
    for (size_t i = 0; i < count; i++) {
        const Timeline *timeline = &members->timelines.items[i];
        agenda->playheads[i] = (Playhead){timeline, timeline->steps, 0, 0};
        set_time(&agenda->playheads[i]);
    }
    for (size_t i = count / 2; i-- > 0;) {
        sift_down(agenda, i);
    }
}

static Value part_of(Value value, const Step *step, int part) {
    return step->tracks[1] < 0 ? value : value_number(part == 0 ? value.vector.x : value.vector.y);
}

static void start_step(Engine *engine, const Playhead *head, double origin) {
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
        Track next = {true, step->switches, origin + head->time,
                      step->duration / head->timeline->node->clock.rate, .easing = step->easing};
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

static void run_step(Engine *engine, Agenda *agenda, double origin) {
    Playhead *head = &agenda->playheads[0];
    const Timeline *timeline = head->timeline;
    Span span = head->step->span;
    bool ended = node_is_gone(&engine->eval, timeline->node);
    if (!ended) {
        start_step(engine, head, origin);
    }
    if (++head->step == timeline->steps + timeline->count) {
        ended |= timeline->period == 0;
        head->step = timeline->steps;
        head->lap++;
    }
    set_time(head);
    if (ended) {
        *head = agenda->playheads[--agenda->progress.playhead_count];
    }
    sift_down(agenda, 0);
    if (++engine->events > LIMIT_FRAME_EVENTS) {
        eval_fail(&engine->eval, span, "the steps of one frame pass the limit of 1 million events");
    }
}

/* Starts. */

static int compare_starts(const void *first, const void *second) {
    const NodeStart *a = first;
    const NodeStart *b = second;
    return event_order(a->time, a->order, b->time, b->order);
}

static void add_start(Agenda *agenda, const Node *node, NodeStart start) {
    start.time = node->begin;
    start.order = agenda->start_count;
    agenda->starts[agenda->start_count++] = start;
}

static void list_starts(Engine *engine, Agenda *agenda, const Members *members) {
    size_t count =
        members->onces.count + members->bodies.count + members->sprites.count + members->emitters.count;
    agenda->starts = arena_array(&engine->state, count, sizeof(NodeStart));
    for (size_t i = 0; i < members->onces.count; i++) {
        add_start(agenda, members->onces.items[i]->node, (NodeStart){.once = members->onces.items[i]});
    }
    for (size_t i = 0; i < members->bodies.count; i++) {
        add_start(agenda, members->bodies.items[i]->node, (NodeStart){.body = members->bodies.items[i]});
    }
    for (size_t i = 0; i < members->sprites.count; i++) {
        add_start(agenda, members->sprites.items[i], (NodeStart){.sprite = members->sprites.items[i]});
    }
    for (size_t i = 0; i < members->emitters.count; i++) {
        add_start(agenda, members->emitters.items[i]->node,
                  (NodeStart){.emitter = members->emitters.items[i]});
    }
    qsort(agenda->starts, count, sizeof(NodeStart), compare_starts);
}

static void run_start(Engine *engine, const NodeStart *start) {
    Eval *eval = &engine->eval;
    if (start->body) {
        body_start(engine, start->body);
    } else if (start->sprite) {
        bring_up_to_date(eval, start->sprite);
    } else if (start->emitter) {
        emitter_start(engine, start->emitter);
    } else {
        engine_keep(engine, &eval->onces[start->once->index], eval_value(eval, start->once->expr),
                    start->once->expr->span);
    }
}

/* The two together. */

void agenda_start_over(Engine *engine, Agenda *agenda, const Members *members) {
    *agenda = (Agenda){0};
    list_starts(engine, agenda, members);
    list_playheads(engine, agenda, members);
}

static double next_start_time(const Agenda *agenda) {
    size_t next = agenda->progress.next_start;
    return next < agenda->start_count ? agenda->starts[next].time : INFINITY;
}

static double next_step_time(const Agenda *agenda) {
    return agenda->progress.playhead_count > 0 ? agenda->playheads[0].time : INFINITY;
}

double agenda_next_time(const Agenda *agenda) {
    return fmin(next_start_time(agenda), next_step_time(agenda));
}

void agenda_run_next(Engine *engine, Agenda *agenda, double origin) {
    double start = next_start_time(agenda), step = next_step_time(agenda);
    if (number_less(step, start)) {
        engine_enter_event(engine, origin + step);
        run_step(engine, agenda, origin);
    } else { /* a step finds a node that starts with it already there */
        engine_enter_event(engine, origin + start);
        run_start(engine, &agenda->starts[agenda->progress.next_start++]);
    }
}
