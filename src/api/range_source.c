#include "api/range_source.h"

#include "base/number.h"

#include <inttypes.h>
#include <stdlib.h>

/* A time between frames means the next frame, and one within the last means that; `count` from the end on. */
static int64_t frame_at_time(const FrameSource *source, double time) {
    if (!number_less(time, source->type->time_of(source, source->count))) {
        return source->count;
    }
    int64_t low = 0;
    int64_t high = source->count - 1;
    while (low < high) {
        int64_t middle = low + (high - low) / 2;
        if (number_less(source->type->time_of(source, middle), time)) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

static int64_t frame_at(const FrameSource *source, Moment moment, double own_fps) {
    switch (moment.unit) {
    case MOMENT_INDEX:
        return (int64_t)fmin(moment.amount, (double)source->count);
    case MOMENT_LAST:
        return source->count - 1;
    default:
        return frame_at_time(source, moment_seconds(moment, own_fps));
    }
}

bool frame_range_resolve(const FrameSource *source, const FrameChoice *choice, double own_fps,
                         const char *name, FrameRange *range, Diagnostics *diagnostics) {
    int64_t end = source->count - 1;
    int64_t first = choice->given ? frame_at(source, choice->first, own_fps) : 0;
    int64_t last = choice->given ? frame_at(source, choice->last, own_fps) : end;
    if (first > end || last > end) {
        char seconds[NUMBER_TEXT_SIZE];
        Diagnostic *error =
            report_file(diagnostics, SEVERITY_ERROR, name,
                        "`--frames` goes past the end: the frames are 0 to %" PRId64 ", and end at %ss", end,
                        number_text(source->type->time_of(source, source->count), seconds));
        diagnostic_hint(error, "`last` names the last frame");
        return false;
    }
    if (first > last) {
        report_file(diagnostics, SEVERITY_ERROR, name,
                    "`--frames` runs backwards, from frame %" PRId64 " to frame %" PRId64, first, last);
        return false;
    }
    *range = (FrameRange){first, last - first + 1};
    return true;
}

typedef struct {
    FrameSource base;
    FrameSourceType type; /* the viewers are those of `whole`, so their functions are too */
    FrameSource *whole;
    int64_t first;
} RangeSource;

static Snapshot *range_take(FrameSource *base, int64_t index) {
    RangeSource *range = (RangeSource *)base;
    return range->whole->type->take(range->whole, range->first + index);
}

static double range_time_of(const FrameSource *base, int64_t index) {
    const RangeSource *range = (const RangeSource *)base;
    const FrameSource *whole = range->whole;
    return whole->type->time_of(whole, range->first + index) - whole->type->time_of(whole, range->first);
}

static Viewer *range_viewer_create(FrameSource *base, unsigned wants) {
    FrameSource *whole = ((RangeSource *)base)->whole;
    return whole->type->viewer_create(whole, wants);
}

static void range_discard(FrameSource *base, Snapshot *snapshot) {
    FrameSource *whole = ((RangeSource *)base)->whole;
    whole->type->discard(whole, snapshot);
}

static void range_free(FrameSource *base) {
    free(base);
}

FrameSource *range_source_create(FrameSource *whole, FrameRange range, Diagnostics *diagnostics) {
    RangeSource *source = malloc(sizeof *source);
    if (!source) {
        report_no_memory(diagnostics);
        return NULL;
    }
    *source = (RangeSource){.base = *whole, .type = *whole->type, .whole = whole, .first = range.first};
    source->type.take = range_take;
    source->type.time_of = range_time_of;
    source->type.viewer_create = range_viewer_create;
    source->type.discard = range_discard;
    source->type.free = range_free;
    source->base.type = &source->type;
    source->base.count = range.count;
    source->base.first_number += range.first;
    return &source->base;
}
