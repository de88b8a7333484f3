/* One encoding of an output into memory, to learn its size. */
#ifndef ANIM_OUTPUT_BUDGET_TRIAL_H
#define ANIM_OUTPUT_BUDGET_TRIAL_H

#include "output/budget/budget.h"
#include "output/budget/ladder.h"

typedef struct {
    Rung rung;
    int64_t frames;
    uint64_t size;
    bool is_estimate; /* it was given up once over the budget, and `size` is a forecast */
    Sink *memory;     /* owned. Holds the whole file if that fits, and else at least a GIF's first table */
} Trial;

/* Fills in a trial whose `rung` is set. Nothing about the result depends on the threads. The caller frees
 * `memory`, also after a failure. */
bool trial_run(Trial *trial, const BudgetTask *task, const PumpSettings *pump, bool may_give_up);
/* How many colours the global table of a GIF's trial has. */
int trial_gif_colors(const Trial *trial);

#endif
