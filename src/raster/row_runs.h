/* Runs of coverage while they still carry their rows, and the ways to put them in order. */
#ifndef ANIM_RASTER_ROW_RUNS_H
#define ANIM_RASTER_ROW_RUNS_H

#include "raster/outline.h"

typedef struct {
    int32_t y;
    CoverageRun run;
} RowRun;

static inline bool row_run_precedes(const RowRun *a, const RowRun *b) {
    return a->y != b->y ? a->y < b->y : a->run.x < b->run.x;
}

/* Row by row, and from the left. It is quick if they are a few stretches that are each in that order. False
 * without memory. */
bool row_runs_sort(RowRun *runs, size_t count);
/* The runs of each row must come from the left. `is_sorted` says that the rows are in order too. NULL without
 * memory; the caller frees it. */
Coverage *row_runs_collect(const RowRun *runs, size_t count, bool is_sorted, Rect area);

#endif
