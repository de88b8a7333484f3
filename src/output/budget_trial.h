/* One encoding of an output into memory, to learn its size. */
#ifndef ANIM_OUTPUT_BUDGET_TRIAL_H
#define ANIM_OUTPUT_BUDGET_TRIAL_H

#include "output/budget.h"
#include "output/budget_steps.h"

#define GROWTH_POINTS 256

typedef struct {
    Candidate candidate;
    int64_t frames;
    uint64_t size;
    bool is_estimate; /* it was ended early, and `size` is a forecast */
    Sink *memory;     /* owned. Holds the whole file if that fits, and else at least FORMAT_PALETTE_BYTES */
} Trial;

typedef enum {
    END_AT_LAST_FRAME,
    END_WHEN_TOO_LARGE,
    END_EARLY /* as soon as there is enough for a forecast */
} TrialEnd;

/* How a file's bytes are spread over its time, which is much the same at any quality. Zeroed, it is empty. */
typedef struct {
    bool is_recorded, is_known;
    uint64_t sizes[GROWTH_POINTS + 1]; /* at even steps of time, and last at the end */
} GrowthCurve;

/* Fills in a trial whose `candidate` is set. The first to be run records `growth`, and END_EARLY needs that
 * to be known. Nothing about the result depends on the threads. The caller frees `memory`, also after a
 * failure. */
bool trial_run(Trial *trial, const BudgetTask *task, const PumpSettings *pump, TrialEnd end,
               GrowthCurve *growth);

int height_at_width(const FrameSource *source, int width);

/* The shortest that a frame may last, in seconds. */
static inline double least_delay(const Format *format) {
    return format->max_fps > 0 ? 1.0 / format->max_fps : 0;
}

#endif
