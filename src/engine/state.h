/* The engine's insides, shared by the files that step and draw it. Failures leave through eval_fail. */
#ifndef ANIM_ENGINE_STATE_H
#define ANIM_ENGINE_STATE_H

#include "engine/engine.h"
#include "engine/pictures.h"
#include "scene/kind.h"

/* Something that happens once, when a node starts. */
typedef struct {
    double time;
    size_t order;
    /* One of these is set. */
    const Remembered *once;
    const Body *body;
    const Node *sprite;
} NodeStart;

typedef struct Playhead Playhead;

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

    NodeStart *starts; /* by time */
    size_t start_count, next_start;
    Playhead *playheads;
    size_t playhead_count;
    size_t events;     /* in the frame being stepped */
    size_t kept_bytes; /* in all KeptValues and histories */
    size_t next_assertion;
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

/* events.c */

void timelines_start_over(Engine *engine);
/* When the next step starts, in the scene's time; INFINITY if none will. */
double timelines_next_time(const Engine *engine);
/* Starts that step in the present moment, and returns where it is written. */
Span timelines_start_step(Engine *engine);

void sprite_start(Eval *eval, const Node *node);
/* Reads every `state` expression, and then requests those that have changed. */
void sprites_settle(Engine *engine);
/* In the scene's time; -INFINITY if none is playing. */
double sprites_one_shots_end(Eval *eval);

/* histories.c */

/* Takes the samples of the present moment, which is a frame, and ends that moment. */
void histories_record(Engine *engine);
void histories_free(Engine *engine);

/* bodies.c */

/* Steps every running body to `time`, using the values of the present moment. */
void bodies_step(Engine *engine, double time);
/* Starts a body at the present moment, and steps it on to the coming frame. */
void body_start(Engine *engine, const Body *body);
/* Stores what timeline steps set in the present frame, then applies changes of `velocity`. */
void bodies_settle(Engine *engine);
/* A body's walls, in its parent's space. */
Box body_bounds(Eval *eval, const Node *node);

/* draw.c */

/* What its layout adds to its position; (0, 0) outside one. */
Vec2 layout_offset(Eval *eval, const Node *node);
/* From the space that `node`'s children are placed in to the scene's units. */
Matrix children_to_scene(Eval *eval, const Node *node);

#endif
