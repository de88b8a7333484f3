/* What the user is told about a budget. */
#ifndef ANIM_OUTPUT_BUDGET_REPORT_H
#define ANIM_OUTPUT_BUDGET_REPORT_H

#include "output/budget_trial.h"

/* Notes how `chosen` differs from what was asked. False without memory. */
bool report_fit(const BudgetTask *task, const Trial *chosen);
/* Returns false. */
bool report_no_fit(const BudgetTask *task, const Trial *smallest);

static inline bool can_give_up_quality(const Format *format) {
    return format_has(format, TAKES_LOSSY) || format_has(format, TAKES_LEVEL);
}

#endif
