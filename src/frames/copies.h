/* The common part of frame sources whose snapshots are copies of finished pixels or cells. */
#ifndef ANIM_FRAMES_COPIES_H
#define ANIM_FRAMES_COPIES_H

#include "frames/changes.h"
#include "frames/wrapper.h"

typedef struct FrameCopy FrameCopy;

typedef struct {
    FrameWrapper wrapper;
    Diagnostics *diagnostics;
    _Atomic(FrameCopy *) spare; /* a finished snapshot, kept for its plane */
} CopySource;

/* `source` is the first member of a zeroed heap block. The caller then sets `take` and `free`. */
void copy_source_init(CopySource *source, FrameSource *inner, Diagnostics *diagnostics);
/* Frees that block too. */
void copy_source_free(CopySource *source);
/* A copy of `plane`, which holds `frame` and differs from frame `earlier` only within `damage`. Reports and
 * returns NULL without memory. */
Snapshot *copy_source_snapshot(CopySource *source, const Plane *plane, int64_t frame, int64_t earlier,
                               const Damage *damage);

#endif
