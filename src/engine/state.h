/* The engine's insides, shared by the files that step and draw it. Failures leave through eval_fail. */
#ifndef ANIM_ENGINE_STATE_H
#define ANIM_ENGINE_STATE_H

#include "engine/checkpoints.h"
#include "engine/engine.h"
#include "engine/pictures.h"
#include "engine/rosters.h"
#include "scene/kind.h"

/* Something that happens once, when a node starts. */
typedef struct {
    double time;
    size_t order;
    /* One of these is set. */
    const Remembered *once;
    const Body *body;
    const Node *sprite;
    const Emitter *emitter;
} NodeStart;

/* A timeline's next step. */
typedef struct {
    const Timeline *timeline;
    const Step *step;
    double lap;
    double time;
} Playhead;

/* What is still to happen to some Members. For a copy's, times count from its birth. */
typedef struct {
    NodeStart *starts; /* by time */
    size_t start_count;
    Playhead *playheads; /* a heap, with the earliest first */
    struct {
        size_t next_start, playhead_count;
    } progress;
} Agenda;

/* A birth, or what is next in a copy's Agenda, or its end. */
typedef struct {
    double time;
    size_t order;
    const Emitter *births; /* set for a birth */
    /* The copy that it happens in, if any. */
    const Emitter *holder;
    uint32_t record;
    uint64_t serial;
} CopyEvent;

/* Only what is due by the coming frame. */
typedef struct {
    ARENA_LIST(CopyEvent) heap;
    size_t pushed;
} CopyQueue;

typedef struct CopyPool CopyPool;

/* What changes from frame to frame must be in transfer_state, in checkpoints.c. */
struct Engine {
    const Scene *scene;
    Eval eval;
    jmp_buf failure;
    Arena state;    /* lives as long as the engine */
    Arena scratch;  /* values of the present moment */
    DrawList *list; /* in progress, so that a failure can free it */

    bool is_stateful; /* a frame depends on those before it; else any can be reached at once */
    bool skips_assertions;
    bool broken;      /* a failure left the state half stepped */
    bool out_of_room; /* that failure was an arena's */
    int64_t done;     /* the last frame that is complete, or -1 */
    bool stepping; /* the bodies have taken the step to the next frame, and some of its events may have run */
    double position; /* the time last sought */

    Agenda agenda;
    CopyPool *pools; /* one for each emitter */
    CopyQueue queue;
    size_t copy_count;    /* alive */
    uint64_t copy_serial; /* the latest */
    size_t events;        /* in the frame being stepped */
    size_t kept_bytes;    /* in all KeptValues and histories */
    size_t next_assertion;
    uint64_t work; /* the operations of all frames so far */
    Checkpoints checkpoints;
    Rosters rosters;
    Buffer text;
    Players players;
};

/* Makes failures of `arena` end the present call into the engine. */
void engine_guard_arena(Engine *engine, Arena *arena);
/* Counts the work and the memory of keeping a value. */
void engine_charge_kept(Engine *engine, Value value, Span span);
void engine_charge_bytes(Engine *engine, size_t size, Span span);
/* Charges, and replaces what `kept` holds. */
void engine_keep(Engine *engine, KeptValue *kept, Value value, Span span);
/* After a jump to `failure`: reports the problem with its frame. Returns false. */
bool engine_report_failure(Engine *engine);

/* Starts a new moment. An event within the tolerance of the coming frame happens exactly on it. */
void engine_enter_event(Engine *engine, double time);

/* events.c */

void agenda_start_over(Engine *engine, Agenda *agenda, const Members *members);
/* INFINITY if nothing more will happen. */
double agenda_next_time(const Agenda *agenda);
/* Runs that event, in a moment of its own. The agenda's times count from `origin`. */
void agenda_run_next(Engine *engine, Agenda *agenda, double origin);

/* Reads every `state` expression, and then requests those that have changed. */
void sprites_settle(Engine *engine, const Members *members);
/* In the scene's time; -INFINITY if none is playing. */
double sprites_one_shots_end(Eval *eval);

/* histories.c */

/* Takes the samples of the present moment, which is a frame. The values of that moment must then be
 * forgotten, as they may point into samples that have been freed. */
void histories_record(Engine *engine, const Members *members);
void histories_clear(Engine *engine, const Members *members);

/* emitters.c */

void emitter_start(Engine *engine, const Emitter *emitter);
/* When the next event among the copies is due, in the scene's time; INFINITY if none is by the coming frame.
 */
double emitters_next_time(const Engine *engine);
void emitters_run_next(Engine *engine);
/* In a frame: settles the copies' bodies and sprites, reads `when`, and makes the copies that are due. */
void emitters_settle(Engine *engine, const Members *members);

/* bodies.c */

/* Steps every running body to `time`, using the values of the present moment. */
void bodies_step(Engine *engine, double time);
/* Starts a body at the present moment, and steps it on to the coming frame. */
void body_start(Engine *engine, const Body *body);
/* Stores what timeline steps set in the present frame, then applies changes of `velocity`. */
void bodies_settle(Engine *engine, const Members *members);
/* From the space of an emitter's parent to that of a node directly in its present copy; else (0, 0). */
Vec2 copy_offset(const Eval *eval, const Node *node);
/* A body's walls, in its parent's space, or if that is a copy, in the emitter's parent's. */
Box body_bounds(Eval *eval, const Node *node);

/* draw.c */

/* What its layout adds to its position; (0, 0) outside one. */
Vec2 layout_offset(Eval *eval, const Node *node);
/* From the space that `node`'s children are placed in to the scene's units. */
Matrix children_to_scene(Eval *eval, const Node *node);

#endif
