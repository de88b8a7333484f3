/* The filters that change the pace and the direction of play: pauses, speed, reversing and bouncing. */
#include "base/limits.h"
#include "base/number.h"
#include "frames/changes.h"
#include "frames/filters.h"
#include "frames/wrapper.h"

#include <inttypes.h>
#include <stdlib.h>

typedef struct {
    int64_t frame; /* of the inner source */
    double start;
} KeptFrame;

typedef struct {
    FrameWrapper wrapper;
    KeptFrame kept[]; /* and one more, which starts when the last ends */
} IdleLimiter;

static Snapshot *limiter_take(FrameSource *base, int64_t index) {
    const IdleLimiter *limiter = (const IdleLimiter *)base;
    FrameSource *inner = limiter->wrapper.inner;
    return inner->type->take(inner, limiter->kept[index].frame);
}

static double limiter_time_of(const FrameSource *base, int64_t index) {
    return ((const IdleLimiter *)base)->kept[index].start;
}

/* Fills `kept`, and returns how many frames it holds. */
static int64_t keep_within_limit(const FrameSource *inner, const bool *changes, double limit,
                                 KeptFrame *kept) {
    int64_t count = 0;
    double appeared = 0, removed = 0; /* when the present picture did, and the time cut out before that */
    for (int64_t i = 0; i <= inner->count; i++) {
        double start = inner->type->time_of(inner, i);
        bool is_new = i == inner->count || changes[i];
        if (is_new) {
            removed += number_less(limit, start - appeared) ? start - appeared - limit : 0;
            appeared = start;
        }
        if (is_new || number_less(start - appeared, limit)) {
            kept[count++] = (KeptFrame){i, start - removed};
        }
    }
    return count - 1;
}

/* A moment that was cut out moves to the end of its pause. */
static double limiter_new_time(const IdleLimiter *limiter, double time) {
    const FrameSource *inner = limiter->wrapper.inner;
    int64_t low = 0, high = limiter->wrapper.base.count - 1;
    while (low < high) {
        int64_t middle = high - (high - low) / 2;
        if (number_less(time, inner->type->time_of(inner, limiter->kept[middle].frame))) {
            high = middle - 1;
        } else {
            low = middle;
        }
    }
    const KeptFrame *kept = &limiter->kept[low];
    return fmin(kept->start + time - inner->type->time_of(inner, kept->frame), kept[1].start);
}

FrameSource *frame_filter_limit_idle(FrameSource *inner, double limit, Mark *marks, size_t mark_count,
                                     const PumpSettings *pump) {
    bool *changes = frames_find_changes(inner, pump);
    if (!changes) {
        return NULL;
    }
    IdleLimiter *limiter = malloc(sizeof *limiter + ((size_t)inner->count + 1) * sizeof(KeptFrame));
    if (!limiter) {
        free(changes);
        report_no_memory(pump->diagnostics);
        return NULL;
    }
    FrameWrapper *wrapper = &limiter->wrapper;
    frame_wrapper_init(wrapper, inner);
    frame_wrapper_renumber(wrapper, keep_within_limit(inner, changes, limit, limiter->kept));
    free(changes);
    wrapper->type.take = limiter_take;
    wrapper->type.time_of = limiter_time_of;
    for (size_t i = 0; i < mark_count; i++) {
        marks[i].time = limiter_new_time(limiter, marks[i].time);
    }
    return &wrapper->base;
}

typedef struct {
    FrameWrapper wrapper;
    double speed;
} PaceFilter;

static PaceFilter *pace_filter_create(FrameSource *inner, int64_t count, Diagnostics *diagnostics) {
    PaceFilter *filter = calloc(1, sizeof *filter);
    if (!filter) {
        report_no_memory(diagnostics);
        return NULL;
    }
    frame_wrapper_init(&filter->wrapper, inner);
    frame_wrapper_renumber(&filter->wrapper, count);
    return filter;
}

static double speed_time_of(const FrameSource *base, int64_t index) {
    const PaceFilter *filter = (const PaceFilter *)base;
    const FrameSource *inner = filter->wrapper.inner;
    return inner->type->time_of(inner, index) / filter->speed;
}

FrameSource *frame_filter_speed(FrameSource *inner, double factor, Diagnostics *diagnostics) {
    PaceFilter *filter = pace_filter_create(inner, inner->count, diagnostics);
    if (!filter) {
        return NULL;
    }
    filter->speed = factor;
    filter->wrapper.type.time_of = speed_time_of;
    return &filter->wrapper.base;
}

static Snapshot *reverse_take(FrameSource *base, int64_t index) {
    FrameSource *inner = ((FrameWrapper *)base)->inner;
    return inner->type->take(inner, inner->count - 1 - index);
}

static double reverse_time_of(const FrameSource *base, int64_t index) {
    const FrameSource *inner = ((const FrameWrapper *)base)->inner;
    return frame_duration(inner) - inner->type->time_of(inner, inner->count - index);
}

FrameSource *frame_filter_reverse(FrameSource *inner, Diagnostics *diagnostics) {
    PaceFilter *filter = pace_filter_create(inner, inner->count, diagnostics);
    if (!filter) {
        return NULL;
    }
    filter->wrapper.type.take = reverse_take;
    filter->wrapper.type.time_of = reverse_time_of;
    return &filter->wrapper.base;
}

static Snapshot *bounce_take(FrameSource *base, int64_t index) {
    FrameSource *inner = ((FrameWrapper *)base)->inner;
    return inner->type->take(inner, index < inner->count ? index : base->count - index);
}

static double bounce_time_of(const FrameSource *base, int64_t index) {
    const FrameSource *inner = ((const FrameWrapper *)base)->inner;
    if (index <= inner->count) {
        return inner->type->time_of(inner, index);
    }
    return frame_duration(inner) + inner->type->time_of(inner, inner->count - 1) -
           inner->type->time_of(inner, base->count - index + 1);
}

FrameSource *frame_filter_bounce(FrameSource *inner, const char *name, Diagnostics *diagnostics) {
    int64_t count = inner->count > 1 ? 2 * inner->count - 2 : 1;
    if (count > LIMIT_FRAMES) {
        report_file(diagnostics, SEVERITY_ERROR, name,
                    "forwards and back there are %" PRId64 " frames; the limit is %d", count, LIMIT_FRAMES);
        return NULL;
    }
    PaceFilter *filter = pace_filter_create(inner, count, diagnostics);
    if (!filter) {
        return NULL;
    }
    filter->wrapper.type.take = bounce_take;
    filter->wrapper.type.time_of = bounce_time_of;
    return &filter->wrapper.base;
}
