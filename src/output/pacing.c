#include "output/pacing.h"

#include "base/number.h"
#include "frames/wrapper.h"

#include <inttypes.h>
#include <stdlib.h>

typedef struct {
    int64_t index; /* in the inner source */
    double start;
} PacedFrame;

typedef struct {
    FrameWrapper wrapper;
    PacedFrame frames[]; /* and one more, whose `start` is the end */
} PacedSource;

/* Times are in seconds. */
typedef struct {
    const FrameSource *source;
    double least, fps;
    double hold;
} Pace;

static double start_of(const Pace *pace, int64_t index) {
    return pace->source->type->time_of(pace->source, index);
}

static bool is_too_short(const Pace *pace, int64_t index) {
    double hold = index + 1 == pace->source->count ? pace->hold : 0;
    return number_less(start_of(pace, index + 1) + hold - start_of(pace, index), pace->least);
}

/* Within a run of short frames, ends fall on the beats of the highest rate, which keeps the most frames. */
static double own_end(const Pace *pace, int64_t index) {
    double end = start_of(pace, index + 1);
    bool in_run = is_too_short(pace, index) && is_too_short(pace, index + 1);
    return in_run ? number_round(end * pace->fps) / pace->fps : end;
}

/* A frame that would be too short gives its time to the next, and the last is always shown. Returns whether
 * frames were dropped, other than to make room for a short last one. */
static bool frames_choose(const Pace *pace, PacedSource *paced) {
    int64_t last = pace->source->count - 1, count = 0;
    double end = fmax(start_of(pace, last + 1), pace->least - pace->hold);
    double latest = fmin(end, end + pace->hold - pace->least), start = 0;
    bool too_fast = false;
    for (int64_t index = 0; index < last; index++) {
        double own = own_end(pace, index);
        if (!number_less(fmin(own, latest) - start, pace->least)) {
            paced->frames[count++] = (PacedFrame){index, start};
            start = fmin(own, latest);
        } else if (index < last - 1 || number_less(own - start, pace->least)) {
            too_fast = true;
        }
    }
    paced->frames[count++] = (PacedFrame){last, start};
    paced->frames[count] = (PacedFrame){last + 1, end};
    paced->wrapper.base.count = count;
    return too_fast;
}

static Snapshot *paced_take(FrameSource *base, int64_t index) {
    const PacedSource *paced = (const PacedSource *)base;
    return paced->wrapper.inner->type->take(paced->wrapper.inner, paced->frames[index].index);
}

static double paced_time_of(const FrameSource *base, int64_t index) {
    return ((const PacedSource *)base)->frames[index].start;
}

FrameSource *pacing_apply(const EncoderSetup *setup, const Format *format) {
    FrameSource *source = setup->source;
    Pace pace = {source, format->least_delay, format->max_fps, setup->options->hold};
    int64_t index = 0;
    while (index < source->count && !is_too_short(&pace, index)) {
        index++;
    }
    if (index == source->count) {
        return source;
    }
    PacedSource *paced = malloc(sizeof *paced + ((size_t)source->count + 1) * sizeof(PacedFrame));
    if (!paced) {
        report_no_memory(setup->pump->diagnostics);
        return NULL;
    }
    frame_wrapper_init(&paced->wrapper, source);
    paced->wrapper.type.take = paced_take;
    paced->wrapper.type.time_of = paced_time_of;
    if (frames_choose(&pace, paced)) {
        report_file(setup->pump->diagnostics, SEVERITY_NOTE, setup->path,
                    "dropped %" PRId64 " of %" PRId64
                    " frames, since browsers slow down %ss above %d fps; the total time is kept",
                    source->count - paced->wrapper.base.count, source->count, format->title, format->max_fps);
    }
    return &paced->wrapper.base;
}
