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
    bool has_company; /* the command has other outputs */
} BudgetTask;

typedef struct {
    int64_t dropped;   /* the frames left out */
    bool is_too_large; /* nothing fits, and that is the only failure */
} BudgetResult;

/* Writes to the sink only what fits, without finishing it, and notes what was given up. */
bool budget_write(const BudgetTask *task, BudgetResult *result);

#endif
