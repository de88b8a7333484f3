/* Sampling steps through every frame of a scene, and the pass after it would do so again. So from the first
 * frame that costs more to step to than to list, the snapshots are kept, as far as they fit. */
#ifndef ANIM_API_SNAPSHOT_STORE_H
#define ANIM_API_SNAPSHOT_STORE_H

#include "base/buffer.h"
#include "frames/source.h"

/* Zeroed, it is empty and takes nothing. */
typedef struct {
    FrameSource *source; /* which discards the snapshots */
    bool is_filling;
    int64_t next;     /* while filling, the frame that is to be stepped to */
    size_t items;     /* in the latest draw list */
    int64_t first;    /* the frame of the first snapshot */
    Buffer snapshots; /* of Snapshot *, one share of each */
    size_t bytes;
} SnapshotStore;

/* Starts filling at frame `next`, unless it has started before. */
void snapshot_store_begin(SnapshotStore *store, FrameSource *source, int64_t next);
bool snapshot_store_is_empty(const SnapshotStore *store);
/* Whether to keep the frames from one that took `work` operations to step to. */
bool snapshot_store_pays(const SnapshotStore *store, uint64_t work);
/* Takes a share of the frame after the last one kept. It stops filling once it is full, and empties itself if
 * memory runs out. */
void snapshot_store_add(SnapshotStore *store, int64_t index, Snapshot *snapshot);
/* Borrowed; NULL if that frame is not kept. */
Snapshot *snapshot_store_find(const SnapshotStore *store, int64_t index);
void snapshot_store_free(SnapshotStore *store);

#endif
