/* Copies of an engine's state, from which a seek goes on instead of starting over. They change no result, so
 * one that doesn't fit in memory is left out. */
#ifndef ANIM_ENGINE_CHECKPOINTS_H
#define ANIM_ENGINE_CHECKPOINTS_H

#include "engine/engine.h"

#define CHECKPOINT_BYTES ((size_t)64 << 20) /* of one engine's together */

typedef struct Checkpoint Checkpoint;

/* Zeroed, there are none. */
typedef struct {
    Checkpoint *items; /* by time, on the heap */
    size_t count, capacity;
    size_t bytes;
    uint64_t spacing; /* the work from one to the next; 0 unless they are taken along the way */
} Checkpoints;

/* Takes one now, after a seek that succeeded. */
void engine_checkpoint(Engine *engine);
/* Takes them along the way from now on. They get further apart as they fill their memory. */
void engine_expect_seeks(Engine *engine);
/* The time from which a seek to `time` would step. */
double engine_seek_origin(const Engine *engine, double time);
/* The operations that stepping to the present frame takes, from the start. */
uint64_t engine_work(const Engine *engine);

/* For the engine itself. */

/* After each frame. */
void checkpoints_offer(Engine *engine);
/* The one to go on from; NULL if the present state is as good, or else starting over is. */
const Checkpoint *checkpoints_find(const Engine *engine, double time);
/* Into an engine that has just started over. False without memory, which leaves it fit only to start over. */
bool checkpoint_restore(Engine *engine, const Checkpoint *checkpoint);
void checkpoints_free(Checkpoints *checkpoints);

#endif
