/* The engine's insides, shared by the files that step and draw it. Failures leave through eval_fail. */
#ifndef ANIM_ENGINE_STATE_H
#define ANIM_ENGINE_STATE_H

#include "engine/engine.h"
#include "scene/kind.h"

/* Something that happens once, when a node starts. */
typedef struct {
    double time;
    size_t order;
    /* One of these is set. */
    const Memory *once;
    const Body *body;
    const Node *sprite;
} Birth;

typedef struct Playhead Playhead;

struct Engine {
    const Scene *scene;
    Eval eval;
    jmp_buf failure;
    Arena state;       /* lives as long as the engine */
    Arena scratch;     /* values of the present moment */
    DrawList *drawing; /* in progress, so that a failure can free it */

    bool has_memory; /* else any frame can be reached at once */
    bool rehearses;  /* so it checks no assertions */
    bool broken;     /* a failure left the state half stepped */
    int64_t done;    /* the last frame that is complete, or -1 */
    bool stepping; /* the bodies have taken the step to the next frame, and some of its events may have run */
    double position; /* the time last sought */

    Birth *births; /* by time */
    size_t birth_count, next_birth;
    Playhead *playheads;
    size_t playhead_count;
    size_t events;     /* in the frame being stepped */
    size_t kept_bytes; /* in all KeptValues */
    size_t next_assertion;
    Buffer text;
};

/* Starts a new moment at `time`, forgetting every value computed so far. */
void engine_set_time(Engine *engine, double time);
/* Makes failures of `arena` end the present call into the engine. */
void engine_guard_arena(Engine *engine, Arena *arena);
/* Counts the work and the memory of keeping a value. */
void engine_afford(Engine *engine, Value value, Span span);
void engine_keep(Engine *engine, KeptValue *kept, Value value, Span span);
/* After a jump to `failure`: reports the problem with its frame. Returns false. */
bool engine_report_failure(Engine *engine);

#endif
