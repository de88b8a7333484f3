/* The filters that choose which frames show, and when: ranges, resampling and thinning. */
#include "base/limits.h"
#include "base/number.h"
#include "frames/filters.h"
#include "frames/wrapper.h"

#include <stdlib.h>

int64_t frame_showing_at(const FrameSource *source, double time) {
    int64_t low = 0;
    int64_t high = source->count - 1;
    while (low < high) {
        int64_t middle = high - (high - low) / 2;
        if (number_less(time, source->type->time_of(source, middle))) {
            high = middle - 1;
        } else {
            low = middle;
        }
    }
    return low;
}

typedef struct {
    FrameWrapper wrapper;
    int64_t first;
    double start, end; /* in the time of the inner source */
} RangeFilter;

static Snapshot *range_take(FrameSource *base, int64_t index) {
    const RangeFilter *range = (const RangeFilter *)base;
    FrameSource *inner = range->wrapper.inner;
    return inner->type->take(inner, range->first + index);
}

static void range_expect_sampling(FrameSource *base, int64_t first) {
    const RangeFilter *range = (const RangeFilter *)base;
    frame_source_expect_sampling(range->wrapper.inner, range->first + first);
}

static double range_time_of(const FrameSource *base, int64_t index) {
    const RangeFilter *range = (const RangeFilter *)base;
    const FrameSource *inner = range->wrapper.inner;
    return number_clamp(inner->type->time_of(inner, range->first + index), range->start, range->end) -
           range->start;
}

static FrameSource *range_create(FrameSource *inner, FrameRange range, double start, double end,
                                 Diagnostics *diagnostics) {
    RangeFilter *filter = malloc(sizeof *filter);
    if (!filter) {
        report_no_memory(diagnostics);
        return NULL;
    }
    *filter = (RangeFilter){.first = range.first, .start = start, .end = end};
    FrameWrapper *wrapper = &filter->wrapper;
    frame_wrapper_init(wrapper, inner);
    wrapper->type.take = range_take;
    wrapper->type.expect_sampling = range_expect_sampling;
    wrapper->type.time_of = range_time_of;
    wrapper->base.count = range.count;
    wrapper->base.first_number += range.first;
    return &wrapper->base;
}

FrameSource *frame_filter_range(FrameSource *inner, FrameRange range, Diagnostics *diagnostics) {
    return range_create(inner, range, inner->type->time_of(inner, range.first),
                        inner->type->time_of(inner, range.first + range.count), diagnostics);
}

FrameSource *frame_filter_cut(FrameSource *inner, double start, double end, Diagnostics *diagnostics) {
    int64_t first = frame_showing_at(inner, start), last = frame_showing_at(inner, end);
    if (last > first && !number_less(inner->type->time_of(inner, last), end)) {
        last--;
    }
    return range_create(inner, (FrameRange){first, last - first + 1},
                        fmax(start, inner->type->time_of(inner, first)), end, diagnostics);
}

typedef struct {
    FrameWrapper wrapper;
    double fps, duration;
    Snapshot *latest; /* a share, so that a picture that shows many times is taken once */
    int64_t latest_index;
} Resampler;

static void forget_latest(Resampler *resampler) {
    if (resampler->latest) {
        resampler->wrapper.inner->type->discard(resampler->wrapper.inner, resampler->latest);
        resampler->latest = NULL;
    }
}

static Snapshot *resampler_take(FrameSource *base, int64_t index) {
    Resampler *resampler = (Resampler *)base;
    FrameSource *inner = resampler->wrapper.inner;
    int64_t showing = frame_showing_at(inner, (double)index / resampler->fps);
    if (!resampler->latest || showing != resampler->latest_index) {
        forget_latest(resampler);
        resampler->latest = inner->type->take(inner, showing);
        resampler->latest_index = showing;
    }
    return resampler->latest ? snapshot_share(resampler->latest) : NULL;
}

static double resampler_time_of(const FrameSource *base, int64_t index) {
    const Resampler *resampler = (const Resampler *)base;
    return index < base->count ? (double)index / resampler->fps : resampler->duration;
}

static void resampler_free(FrameSource *base) {
    forget_latest((Resampler *)base);
    free(base);
}

FrameSource *frame_filter_resample(FrameSource *inner, double fps, const char *name,
                                   Diagnostics *diagnostics) {
    double duration = inner->type->time_of(inner, inner->count);
    double count = fmax(1, number_frame_ceil(duration, fps));
    if (count > LIMIT_FRAMES) {
        char rate[NUMBER_TEXT_SIZE], frames[NUMBER_TEXT_SIZE];
        report_file(diagnostics, SEVERITY_ERROR, name, "at %s fps there are %s frames; the limit is %d",
                    number_text(fps, rate), number_text(count, frames), LIMIT_FRAMES);
        return NULL;
    }
    return frame_filter_sample(inner, fps, (int64_t)count, duration, diagnostics);
}

FrameSource *frame_filter_sample(FrameSource *inner, double fps, int64_t count, double duration,
                                 Diagnostics *diagnostics) {
    Resampler *resampler = malloc(sizeof *resampler);
    if (!resampler) {
        report_no_memory(diagnostics);
        return NULL;
    }
    *resampler = (Resampler){.fps = fps, .duration = duration};
    FrameWrapper *wrapper = &resampler->wrapper;
    frame_wrapper_init(wrapper, inner);
    wrapper->type.take = resampler_take;
    wrapper->type.time_of = resampler_time_of;
    wrapper->type.free = resampler_free;
    frame_wrapper_renumber(wrapper, count);
    return &wrapper->base;
}

typedef struct {
    FrameWrapper wrapper;
    int64_t kept[]; /* frames of the inner source, rising, then its count */
} Thinning;

static double frame_seconds(const FrameSource *source, int64_t index) {
    return source->type->time_of(source, index + 1) - source->type->time_of(source, index);
}

/* The mean of the shorter frames: pauses are left out, and rounded delays such as 3, 4, 3 even out. */
static double busy_frame_seconds(const FrameSource *source, double least) {
    double shortest = INFINITY, sum = 0, count = 0;
    for (int64_t i = 0; i < source->count - 1; i++) {
        shortest = fmin(shortest, fmax(frame_seconds(source, i), least));
    }
    for (int64_t i = 0; i < source->count - 1; i++) {
        double seconds = frame_seconds(source, i);
        if (number_less(seconds, 2 * shortest)) {
            sum += seconds;
            count++;
        }
    }
    return count > 0 ? sum / count : frame_seconds(source, 0);
}

double frame_period(const FrameSource *source, double least) {
    return fmax(busy_frame_seconds(source, least), least);
}

static Snapshot *thinning_take(FrameSource *base, int64_t index) {
    const Thinning *thinning = (const Thinning *)base;
    FrameSource *inner = thinning->wrapper.inner;
    return inner->type->take(inner, thinning->kept[index]);
}

static double thinning_time_of(const FrameSource *base, int64_t index) {
    const Thinning *thinning = (const Thinning *)base;
    const FrameSource *inner = thinning->wrapper.inner;
    return inner->type->time_of(inner, thinning->kept[index]);
}

FrameSource *frame_filter_thin(FrameSource *inner, double stride, double least, Diagnostics *diagnostics) {
    Thinning *thinning = malloc(sizeof *thinning + ((size_t)inner->count + 1) * sizeof(int64_t));
    if (!thinning) {
        report_no_memory(diagnostics);
        return NULL;
    }
    /* A frame stays if a beat falls in it. Beats aim at the middle of frames, out of reach of rounding. */
    double beat = stride * frame_period(inner, least), first_beat = busy_frame_seconds(inner, least) / 2;
    double beats_before = 0;
    int64_t count = 0;
    for (int64_t i = 0; i < inner->count; i++) {
        double beats = number_ceil((inner->type->time_of(inner, i + 1) - first_beat) / beat);
        if (i == 0 || i == inner->count - 1 || beats > beats_before) {
            thinning->kept[count++] = i;
        }
        beats_before = beats;
    }
    thinning->kept[count] = inner->count;
    FrameWrapper *wrapper = &thinning->wrapper;
    frame_wrapper_init(wrapper, inner);
    wrapper->type.take = thinning_take;
    wrapper->type.time_of = thinning_time_of;
    wrapper->base.count = count;
    return &wrapper->base;
}
