/* Plays backwards a source that can only start over, by holding a stretch of its snapshots. */
#include "frames/filters.h"
#include "frames/wrapper.h"

#include <stdlib.h>

#define MOST_FRAMES 1024
#define MOST_BYTES ((size_t)32 << 20)

typedef struct {
    FrameWrapper wrapper;
    int64_t latest;              /* the frame that `inner` gave last */
    size_t heaviest;             /* snapshot so far */
    int64_t first, end;          /* of the frames that are held */
    Snapshot *held[MOST_FRAMES]; /* by frame, modulo its size */
    size_t bytes;
} Backtracker;

static void drop_first(Backtracker *filter) {
    Snapshot *snapshot = filter->held[filter->first++ % MOST_FRAMES];
    filter->bytes -= snapshot->weight;
    filter->wrapper.inner->type->discard(filter->wrapper.inner, snapshot);
}

static void drop_all(Backtracker *filter) {
    while (filter->first < filter->end) {
        drop_first(filter);
    }
}

static Snapshot *take_inner(Backtracker *filter, int64_t index) {
    Snapshot *snapshot = filter->wrapper.inner->type->take(filter->wrapper.inner, index);
    filter->latest = index;
    if (snapshot && snapshot->weight > filter->heaviest) {
        filter->heaviest = snapshot->weight;
    }
    return snapshot;
}

static bool hold_up_to(Backtracker *filter, int64_t index) {
    int64_t count = (int64_t)(MOST_BYTES / (filter->heaviest + MOST_BYTES / MOST_FRAMES));
    drop_all(filter);
    filter->first = filter->end = index < count ? 0 : index - count + (count > 0);
    while (filter->end <= index) {
        Snapshot *snapshot = take_inner(filter, filter->end);
        if (!snapshot) {
            return false;
        }
        filter->held[filter->end++ % MOST_FRAMES] = snapshot;
        filter->bytes += snapshot->weight;
        while (filter->bytes > MOST_BYTES && filter->first + 1 < filter->end) {
            drop_first(filter);
        }
    }
    return true;
}

static Snapshot *backtracker_take(FrameSource *base, int64_t index) {
    Backtracker *filter = (Backtracker *)base;
    if (index < filter->first || index >= filter->end) {
        if (index >= filter->latest) {
            return take_inner(filter, index);
        }
        if (!hold_up_to(filter, index)) {
            return NULL;
        }
    }
    return snapshot_share(filter->held[index % MOST_FRAMES]);
}

static void backtracker_free(FrameSource *base) {
    drop_all((Backtracker *)base);
    free(base);
}

FrameSource *frame_filter_backtrack(FrameSource *inner, Diagnostics *diagnostics) {
    Backtracker *filter = calloc(1, sizeof *filter);
    if (!filter) {
        report_no_memory(diagnostics);
        return NULL;
    }
    frame_wrapper_init(&filter->wrapper, inner);
    filter->wrapper.type.take = backtracker_take;
    filter->wrapper.type.free = backtracker_free;
    return &filter->wrapper.base;
}
