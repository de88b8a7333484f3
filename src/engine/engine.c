/* The clock: takes the scene from frame to frame, in the order that the language fixes. */
#include "base/limits.h"
#include "base/number.h"
#include "engine/copies.h"
#include "scene/history.h"
#include "scene/sprite.h"

#include <stdlib.h>

static void on_arena_failure(void *context, bool over_limit) {
    Engine *engine = context;
    Eval *eval = &engine->eval;
    engine->out_of_room = true;
    Span span =
        eval->active_count > 0 ? eval->active[eval->active_count - 1]->expr->span : engine->scene->root->span;
    eval_fail(eval, span, "%s",
              over_limit ? "the values of one frame pass the limit of 2 GiB" : "out of memory");
}

void engine_guard_arena(Engine *engine, Arena *arena) {
    arena->limit = LIMIT_LIVE_BYTES;
    arena->on_failure = on_arena_failure;
    arena->failure_context = engine;
}

void engine_charge_bytes(Engine *engine, size_t size, Span span) {
    eval_charge(&engine->eval, size / 16, span);
    engine->kept_bytes += size;
    if (engine->kept_bytes > LIMIT_LIVE_BYTES) {
        eval_fail(&engine->eval, span, "the values kept from frame to frame pass the limit of 2 GiB");
    }
}

void engine_charge_kept(Engine *engine, Value value, Span span) {
    engine_charge_bytes(engine, value_kept_size(value), span);
}

void engine_keep(Engine *engine, KeptValue *kept, Value value, Span span) {
    engine_charge_kept(engine, value, span);
    engine->kept_bytes -= kept->size;
    if (!value_keep(kept, value)) {
        eval_fail(&engine->eval, span, "out of memory");
    }
}

bool engine_report_failure(Engine *engine) {
    Eval *eval = &engine->eval;
    long long frame = engine->stepping ? engine->done + 1 : eval->frame;
    report(eval->diagnostics, SEVERITY_ERROR, eval->problem_span, "%s, in frame %lld", eval->problem, frame);
    engine->broken = true;
    return false;
}

/* Starts a new moment at `time`, forgetting every value computed so far. */
static void engine_set_time(Engine *engine, double time) {
    Eval *eval = &engine->eval;
    eval->time = time;
    eval->frame = (int64_t)number_frame_floor(time, engine->scene->info.fps);
    eval->moment++;
    eval->between_frames = false;
    eval->arena = &engine->scratch;
    arena_reset(&engine->scratch);
}

static double frame_time(const Engine *engine, int64_t frame) {
    return (double)frame / engine->scene->info.fps;
}

static void free_kept(KeptValue *values, size_t count) {
    for (size_t i = 0; values && i < count; i++) {
        kept_value_free(&values[i]);
    }
}

static void forget_state(Engine *engine) {
    const Scene *scene = engine->scene;
    Eval *eval = &engine->eval;
    copies_free(engine);
    for (size_t i = 0; eval->tracks && i < scene->track_count; i++) {
        kept_value_free(&eval->tracks[i].from);
        kept_value_free(&eval->tracks[i].to);
    }
    free_kept(eval->last_values, scene->last_values.count);
    free_kept(eval->onces, scene->onces.count);
    histories_clear(engine, &scene->members);
    eval->histories = NULL;
    eval->tracks = NULL;
    eval->last_values = eval->onces = NULL;
    engine->rosters = (Rosters){0};
    arena_free(&engine->state);
}

static void start_over(Engine *engine) {
    const Scene *scene = engine->scene;
    Eval *eval = &engine->eval;
    forget_state(engine);
    engine->broken = true;
    engine->done = -1;
    engine->work = 0;
    engine->stepping = false;
    engine->queue = (CopyQueue){0};
    engine->kept_bytes = 0;
    engine->out_of_room = false;
    eval->slots = arena_array(&engine->state, scene->slot_count, sizeof *eval->slots);
    eval->tracks = arena_array(&engine->state, scene->track_count, sizeof *eval->tracks);
    eval->bodies = arena_array(&engine->state, scene->bodies.count, sizeof *eval->bodies);
    eval->playbacks = arena_array(&engine->state, scene->sprites.count, sizeof *eval->playbacks);
    eval->last_values = arena_array(&engine->state, scene->last_values.count, sizeof *eval->last_values);
    eval->onces = arena_array(&engine->state, scene->onces.count, sizeof *eval->onces);
    eval->sinces = arena_array(&engine->state, scene->sinces.count, sizeof *eval->sinces);
    eval->histories = arena_array(&engine->state, scene->sampled.count, sizeof *eval->histories);
    for (size_t i = 0; i < scene->sinces.count; i++) {
        eval->sinces[i] = NAN;
    }
    agenda_start_over(engine, &engine->agenda, &scene->members);
    copies_start_over(engine);
    engine->next_assertion = 0;
    engine->broken = false;
}

void engine_enter_event(Engine *engine, double time) {
    engine_set_time(engine, number_equal(time, engine->eval.step_time) ? engine->eval.step_time : time);
}

static void run_events(Engine *engine, double until) {
    for (;;) {
        double own = agenda_next_time(&engine->agenda), copied = emitters_next_time(engine);
        if (number_less(until, fmin(own, copied))) {
            return;
        }
        if (number_less(copied, own)) {
            emitters_run_next(engine);
        } else {
            agenda_run_next(engine, &engine->agenda, 0);
        }
    }
}

static void begin_frame(Engine *engine) {
    if (engine->stepping) {
        return;
    }
    engine->stepping = true;
    engine->eval.operations = 0;
    engine->events = 0;
    text_next_frame(engine->scene->fonts);
    if (engine->done >= 0) {
        engine_set_time(engine, frame_time(engine, engine->done));
        rosters_dismiss_members(engine);
    }
    rosters_admit_members(engine, frame_time(engine, engine->done + 1));
    if (engine->done >= 0) {
        bodies_step(engine, frame_time(engine, engine->done + 1));
    }
    engine->eval.step_time = frame_time(engine, engine->done + 1);
}

/* A description, in the present moment's arena. */
static const char *describe(Engine *engine, const Expr *expr) {
    Value value = eval_value(&engine->eval, expr);
    buffer_clear(&engine->text);
    value_describe(value, &engine->text);
    return arena_str(engine->eval.arena, buffer_str(&engine->text)).data;
}

static void check_assertion(Engine *engine, const Assertion *assertion) {
    Eval *eval = &engine->eval;
    if (eval_value(eval, assertion->condition).boolean) {
        return;
    }
    Str message = assertion->message ? eval_value(eval, assertion->message).string : str_from("");
    const char *values =
        assertion->left ? arena_format(eval->arena, " (left is %s, right is %s)",
                                       describe(engine, assertion->left), describe(engine, assertion->right))
                              .data
                        : "";
    eval_fail(eval, assertion->span, "assertion failed%s%s%.*s%s", assertion->pass,
              message.length ? ": " : "", STR_ARGS(message), values);
}

static bool checks_frame(const Engine *engine, int64_t frame) {
    return !engine->skips_assertions && frame < engine->scene->info.frame_count;
}

/* Checks those of the present moment, which is frame `frame`. Frames must come in order. */
static void check_assertions(Engine *engine, int64_t frame) {
    const Assertion *all = engine->scene->assertions.items;
    size_t count = checks_frame(engine, frame) ? engine->scene->assertions.count : 0;
    const Rosters *rosters = &engine->rosters;
    size_t general = rosters->general_assertions;
    for (size_t i = 0; count > 0 && i < rosters->assertions.count; i++) {
        if (node_exists(&engine->eval, rosters->assertions.items[i]->node)) {
            check_assertion(engine, rosters->assertions.items[i]);
        }
    }
    size_t *next = &engine->next_assertion;
    for (*next = *next > general ? *next : general; *next < count && all[*next].frame == frame; ++*next) {
        check_assertion(engine, &all[*next]);
    }
}

/* Those of the present copy. One with a time is checked in the copy's first frame at or after that. */
static void check_copy_assertions(Engine *engine, const Emitter *emitter) {
    Eval *eval = &engine->eval;
    for (size_t i = 0; i < emitter->assertions.count && checks_frame(engine, eval->frame); i++) {
        const Assertion *assertion = &emitter->assertions.items[i];
        double time = assertion->time ? clock_to_scene(node_clock_now(eval, assertion->node),
                                                       assertion->time->value.number)
                                      : 0;
        if (assertion->time ? number_frame_ceil(time, engine->scene->info.fps) == (double)eval->frame
                            : node_exists(eval, assertion->node)) {
            check_assertion(engine, assertion);
        }
    }
}

/* Takes what `since`, `glide` and `ago` need, and the values of nodes that may be gone by the next frame. */
static void remember_frame(Engine *engine, const Members *members) {
    Eval *eval = &engine->eval;
    for (size_t i = 0; i < members->emitters.count; i++) {
        const Emitter *emitter = members->emitters.items[i];
        while (copies_next(engine, emitter)) {
            check_copy_assertions(engine, emitter);
            remember_frame(engine, &emitter->members);
        }
    }
    for (size_t i = 0; i < members->sinces.count; i++) {
        if (eval_value(eval, members->sinces.items[i]->expr).boolean) {
            eval->sinces[members->sinces.items[i]->index] = eval->time;
        }
    }
    double next = frame_time(engine, engine->done + 2);
    for (size_t i = 0; i < members->last_values.count; i++) {
        const Slot *slot = members->last_values.items[i];
        if ((slot->owner->destroyable || !number_less(next, node_finish(eval, slot->owner))) &&
            node_exists(eval, slot->owner)) {
            Value value = eval_value(eval, &(Expr){EXPR_SLOT, .slot = slot});
            engine_keep(engine, &eval->last_values[slot->last_value], value, slot->expr->span);
        }
    }
    histories_record(engine, members);
}

/* What even an idle member costs in a frame, as operations. */
static uint64_t idle_work(const Members *members) {
    return 16 + 4 * (members->bodies.count + members->sprites.count + members->sampled.count +
                     members->last_values.count + members->sinces.count + members->emitters.count);
}

static void complete_frame(Engine *engine) {
    const Members *members = &engine->rosters.members;
    begin_frame(engine);
    double time = engine->eval.step_time;
    run_events(engine, time);
    engine_set_time(engine, time);
    bodies_settle(engine, members);
    engine_set_time(engine, time);
    if (members->sprites.count > 0) {
        sprites_settle(engine, members);
        engine_set_time(engine, time);
    }
    if (members->emitters.count > 0) {
        emitters_settle(engine, members);
        engine_set_time(engine, time);
    }
    check_assertions(engine, engine->done + 1);
    remember_frame(engine, members);
    engine->eval.moment++;
    engine->done++;
    engine->stepping = false;
    engine->work += engine->eval.operations + idle_work(members);
    checkpoints_offer(engine);
}

static void resume(Engine *engine, const Checkpoint *checkpoint) {
    start_over(engine);
    if (!checkpoint_restore(engine, checkpoint)) {
        eval_fail(&engine->eval, engine->scene->root->span, "out of memory");
    }
    rosters_admit_members(engine, engine->eval.step_time);
}

static void advance(Engine *engine, double time) {
    const Checkpoint *checkpoint = checkpoints_find(engine, time);
    if (engine->broken) {
        players_close(&engine->players);
    }
    if (checkpoint) {
        resume(engine, checkpoint);
    } else if (engine->broken || (engine->is_stateful && number_less(time, engine->position))) {
        start_over(engine);
    }
    int64_t frame = (int64_t)number_frame_floor(time, engine->scene->info.fps);
    bool between = number_less(frame_time(engine, frame), time);
    engine->position = between ? time : frame_time(engine, frame);
    while (engine->is_stateful && engine->done < frame) {
        complete_frame(engine);
    }
    if (engine->is_stateful && between) {
        begin_frame(engine);
        run_events(engine, time);
    }
    if (!engine->is_stateful) {
        text_next_frame(engine->scene->fonts);
    }
    engine_set_time(engine, engine->position);
    engine->eval.between_frames = between;
}

bool engine_seek(Engine *engine, double time) {
    if (setjmp(engine->failure)) {
        return engine_report_failure(engine);
    }
    advance(engine, time);
    return true;
}

bool engine_seek_without_assertions(Engine *engine, double time, double *until) {
    if (setjmp(engine->failure)) {
        return engine_report_failure(engine);
    }
    engine->skips_assertions = true;
    advance(engine, time);
    *until = fmax(time, sprites_one_shots_end(&engine->eval));
    return true;
}

Engine *engine_create(const Scene *scene, Diagnostics *diagnostics) {
    Engine *engine = calloc(1, sizeof *engine);
    if (!engine) {
        report_no_memory(diagnostics);
        return NULL;
    }
    engine->scene = scene;
    engine->broken = true; /* so the first seek sets it up */
    engine->is_stateful = scene->bodies.count || scene->onces.count || scene->sinces.count ||
                          scene->last_values.count || scene->track_count || scene->assertions.count ||
                          scene->sprites.count || scene->sampled.count || scene->emitters.count;
    engine->eval = (Eval){
        .scene = scene,
        .diagnostics = diagnostics,
        .failure = &engine->failure,
        .operation_limit = LIMIT_FRAME_OPERATIONS,
        .over_limit = "one frame's work passes the limit of 100 million operations",
    };
    engine_guard_arena(engine, &engine->state);
    engine_guard_arena(engine, &engine->scratch);
    return engine;
}

void engine_close_videos(Engine *engine) {
    players_close(&engine->players);
}

void engine_free(Engine *engine) {
    if (engine) {
        forget_state(engine);
        players_close(&engine->players);
        checkpoints_free(&engine->checkpoints);
        arena_free(&engine->scratch);
        buffer_free(&engine->text);
        free(engine);
    }
}
