/* Runs a frame source through consumers: drawing and encoding on all threads, writing in order, in bounded
 * memory. */
#ifndef ANIM_FRAMES_PUMP_H
#define ANIM_FRAMES_PUMP_H

#include "base/diagnostics.h"
#include "frames/source.h"

#include <stdatomic.h>

/* A lane is one thread's share. It gets runs of consecutive frames, and between runs it jumps ahead.
 * Where runs begin depends on the threads, so a frame's packet must not. */
typedef struct {
    int64_t index;          /* in the source */
    const Picture *picture; /* its damage is against the frame that this lane saw last, context included */
    bool is_context; /* shown only so that the lane knows a neighbour: another lane makes this frame's packet
                      */
} LaneFrame;

typedef struct Consumer Consumer;

/* The first member of each consumer. Any function but `encode` may be NULL. On failure they report, then
 * return false or NULL. */
struct Consumer {
    unsigned wants; /* WANT_PIXELS, WANT_CELLS */
    /* Each run is shown the frame before it, if there is one, as context. */
    bool needs_previous;
    /* On the lane's own thread. */
    void *(*lane_create)(Consumer *consumer);
    /* Lanes run at once. `packet` starts empty; it is NULL for context, which every consumer of a pass is
     * shown if one needs it. The pump reports a packet that ran out of memory. */
    bool (*encode)(Consumer *consumer, void *lane, const LaneFrame *frame, Buffer *packet);
    /* One at a time, after all lanes have stopped, also on failure. */
    void (*lane_free)(Consumer *consumer, void *lane);
    /* One at a time, in frame order, on the thread that called pump_run. */
    bool (*write)(Consumer *consumer, int64_t index, Str packet);
    /* `write` sets this to end the pass early and successfully, once every consumer has. No later packet is
     * written. */
    bool satisfied;
};

/* What all the passes of one job share. */
typedef struct {
    int threads; /* at least 1; the calling thread is one of them */
    Diagnostics *diagnostics;
    /* Called on the calling thread only, often. Returning false cancels the job, which then reports nothing.
     * May be NULL. */
    bool (*progress)(void *context, const char *stage, int64_t done, int64_t total);
    void *progress_context;
    /* This job's share of the threads, while other jobs have the rest; or NULL for all. A pass starts more
     * lanes as it rises, and keeps those that it has if it falls. */
    const atomic_int *share;
} PumpSettings;

typedef struct {
    const char *stage; /* for progress: "colours", "frames" */
    /* The frames to visit, rising, or NULL for all. "Consecutive" and "before" then follow this list. */
    const int64_t *indices;
    int64_t index_count;
    Consumer *const *consumers;
    size_t consumer_count;
} PumpPass;

/* How many lanes fit in memory, with frames of this many pixels. At least 1. */
int pump_lanes_fitting(int64_t pixels);

bool pump_run(FrameSource *source, const PumpPass *pass, const PumpSettings *settings);

#endif
