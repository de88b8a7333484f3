#include "codec/gif/timing.h"

#include "base/number.h"

#include <stdlib.h>

static int64_t centiseconds(double seconds) {
    return (int64_t)number_round(number_clamp(seconds * 100, 0, 1e15));
}

static bool is_too_short(const FrameSource *source, int64_t index) {
    double length = source->type->time_of(source, index + 1) - source->type->time_of(source, index);
    return number_less(length * 100, DELAY_LEAST);
}

/* Within a run of short frames, ends fall on whole least delays, so that as many frames as possible are kept.
 */
static int64_t own_end(const FrameSource *source, int64_t index) {
    double end = source->type->time_of(source, index + 1);
    bool in_run = index + 1 < source->count && is_too_short(source, index) && is_too_short(source, index + 1);
    return in_run ? DELAY_LEAST * centiseconds(end / DELAY_LEAST) : centiseconds(end);
}

int64_t gif_timing_end(const GifTiming *timing, int64_t index) {
    if (index == timing->source->count - 1) {
        return timing->total;
    }
    int64_t end = own_end(timing->source, index), latest = timing->total - DELAY_LEAST;
    return end < latest ? end : latest;
}

/* A frame that would be too short gives its time to the next, and the last is always shown. */
static void choose_frames(GifTiming *timing) {
    int64_t start = 0, last = timing->source->count - 1;
    timing->count = 0;
    for (int64_t index = 0; index <= last; index++) {
        int64_t end = gif_timing_end(timing, index);
        if (end - start >= DELAY_LEAST) {
            if (timing->kept) {
                timing->kept[timing->count] = index;
            }
            timing->count++;
            start = end;
        } else if (index < last - 1 || own_end(timing->source, index) - start < DELAY_LEAST) {
            timing->too_fast = true;
        }
    }
}

bool gif_timing_create(GifTiming *timing, const FrameSource *source, double hold) {
    int64_t total = centiseconds(source->type->time_of(source, source->count) + hold);
    *timing = (GifTiming){.source = source, .total = total < DELAY_LEAST ? DELAY_LEAST : total};
    choose_frames(timing);
    if (timing->count == source->count) {
        return true;
    }
    timing->kept = calloc((size_t)timing->count + 1, sizeof *timing->kept);
    if (!timing->kept) {
        return false;
    }
    choose_frames(timing);
    return true;
}

void gif_timing_free(GifTiming *timing) {
    free(timing->kept);
    timing->kept = NULL;
}
