#include "output/budget/thinning.h"

#include "base/number.h"
#include "codec/gif/schedule.h"
#include "frames/relay.h"

#include <stdlib.h>

#define LEAST_SECONDS (DELAY_LEAST / 100.0)

typedef struct {
    FrameRelay relay;
    int64_t kept[]; /* frames of the whole source, rising, then its count */
} Thinning;

static double frame_seconds(const FrameSource *source, int64_t index) {
    return source->type->time_of(source, index + 1) - source->type->time_of(source, index);
}

/* The mean of the shorter frames: pauses are left out, and rounded delays such as 3, 4, 3 even out. */
static double busy_frame_seconds(const FrameSource *source) {
    double shortest = INFINITY, sum = 0, count = 0;
    for (int64_t i = 0; i < source->count - 1; i++) {
        shortest = fmin(shortest, fmax(frame_seconds(source, i), LEAST_SECONDS));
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

double thinning_period(const FrameSource *source) {
    return fmax(busy_frame_seconds(source), LEAST_SECONDS);
}

static Snapshot *thinning_take(FrameSource *base, int64_t index) {
    const Thinning *thinning = (const Thinning *)base;
    FrameSource *whole = thinning->relay.inner;
    return whole->type->take(whole, thinning->kept[index]);
}

static double thinning_time_of(const FrameSource *base, int64_t index) {
    const Thinning *thinning = (const Thinning *)base;
    const FrameSource *whole = thinning->relay.inner;
    return whole->type->time_of(whole, thinning->kept[index]);
}

FrameSource *thinning_create(FrameSource *whole, double stride, Diagnostics *diagnostics) {
    Thinning *thinning = malloc(sizeof *thinning + ((size_t)whole->count + 1) * sizeof(int64_t));
    if (!thinning) {
        report_no_memory(diagnostics);
        return NULL;
    }
    /* A frame stays if a beat falls in it. Beats aim at the middle of frames, out of reach of rounding. */
    double beat = stride * thinning_period(whole), first_beat = busy_frame_seconds(whole) / 2;
    double beats_before = 0;
    int64_t count = 0;
    for (int64_t i = 0; i < whole->count; i++) {
        double beats = number_ceil((whole->type->time_of(whole, i + 1) - first_beat) / beat);
        if (i == 0 || i == whole->count - 1 || beats > beats_before) {
            thinning->kept[count++] = i;
        }
        beats_before = beats;
    }
    thinning->kept[count] = whole->count;
    FrameRelay *relay = &thinning->relay;
    frame_relay_init(relay, whole);
    relay->type.take = thinning_take;
    relay->type.time_of = thinning_time_of;
    relay->base.count = count;
    return &relay->base;
}
