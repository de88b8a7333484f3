#include "base/limits.h"
#include "base/number.h"
#include "frames/filters.h"
#include "frames/relay.h"

#include <stdlib.h>

typedef struct {
    FrameRelay relay;
    double fps, duration;
    Snapshot *latest; /* a share, so that a picture that shows many times is taken once */
    int64_t latest_index;
} Resampler;

static int64_t frame_showing_at(const FrameSource *source, double time) {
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

static void forget_latest(Resampler *resampler) {
    if (resampler->latest) {
        resampler->relay.inner->type->discard(resampler->relay.inner, resampler->latest);
        resampler->latest = NULL;
    }
}

static Snapshot *resampler_take(FrameSource *base, int64_t index) {
    Resampler *resampler = (Resampler *)base;
    FrameSource *inner = resampler->relay.inner;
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
    Resampler *resampler = malloc(sizeof *resampler);
    if (!resampler) {
        report_no_memory(diagnostics);
        return NULL;
    }
    *resampler = (Resampler){.fps = fps, .duration = duration};
    FrameRelay *relay = &resampler->relay;
    frame_relay_init(relay, inner);
    relay->type.take = resampler_take;
    relay->type.time_of = resampler_time_of;
    relay->type.free = resampler_free;
    relay->base.count = relay->base.whole_count = (int64_t)count;
    relay->base.first_number = 0;
    return &relay->base;
}
