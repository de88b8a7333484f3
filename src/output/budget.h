/* Fits one output into ExportOptions.max_size. */
#ifndef ANIM_OUTPUT_BUDGET_H
#define ANIM_OUTPUT_BUDGET_H

#include "output/export.h"

typedef struct {
    EncoderSetup setup; /* as asked */
    const ExportOptions *options;
    const Format *format;
    /* Makes this output's encoder for a variation of `setup`. Reports and returns NULL on failure. */
    Encoder *(*encoder_create)(void *context, const EncoderSetup *setup);
    void *context;
} BudgetTask;

/* Writes to the sink only what fits, without finishing it, and notes what was given up. `dropped` gets the
 * number of frames left out. */
bool budget_write(const BudgetTask *task, int64_t *dropped);

#endif
