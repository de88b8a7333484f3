/* What the user is told about a budget. */
#ifndef ANIM_OUTPUT_BUDGET_VERDICT_H
#define ANIM_OUTPUT_BUDGET_VERDICT_H

#include "output/budget/trial.h"

/* Notes how `chosen` differs from what was asked. False without memory. */
bool verdict_note_fit(const BudgetTask *task, const Trial *chosen);
/* Reports that even `smallest` is too large. Returns false. */
bool verdict_refuse(const BudgetTask *task, const Trial *smallest);

#endif
