/* The common part of frame sources whose snapshots are copies of finished pixels or cells. */
#ifndef ANIM_FRAMES_COPIES_H
#define ANIM_FRAMES_COPIES_H

#include "frames/changes.h"
#include "frames/wrapper.h"
#include "platform/thread.h"

typedef struct Band Band;
typedef struct FrameCopy FrameCopy;

typedef struct {
    FrameWrapper wrapper;
    Diagnostics *diagnostics;
    FrameCopy *latest; /* a share of the last snapshot, or NULL */
    uint64_t stamp;    /* counts the snapshots */
    Mutex mutex;       /* guards the spares and the bands' owners */
    Band *spares;
} CopySource;

/* `source` is the first member of a zeroed heap block. The caller then sets `take` and `free`. */
void copy_source_init(CopySource *source, FrameSource *inner, Diagnostics *diagnostics);
/* Frees what it keeps for later snapshots. The next one is then copied whole. */
void copy_source_forget(CopySource *source);
/* Frees that block too. */
void copy_source_free(CopySource *source);
/* A copy of `plane`, which differs from the one in the last call only within `damage`. Reports and returns
 * NULL without memory. */
Snapshot *copy_source_snapshot(CopySource *source, const Plane *plane, const Damage *damage);

#endif
