#include "raster/row_runs.h"

#include <stdlib.h>
#include <string.h>

/* The end of the stretch in order that starts at `from`. */
static size_t stretch_end(const RowRun *runs, size_t from, size_t count) {
    size_t end = from < count ? from + 1 : count;
    while (end < count && !row_run_precedes(&runs[end], &runs[end - 1])) {
        end++;
    }
    return end;
}

/* Merges each two stretches into one, and returns how many that makes. */
static size_t merge_stretches(const RowRun *runs, size_t count, RowRun *out) {
    size_t made = 0;
    for (size_t start = 0, end; start < count; start = end, made++) {
        size_t middle = stretch_end(runs, start, count);
        end = stretch_end(runs, middle, count);
        for (size_t a = start, b = middle; a < middle || b < end;) {
            *out++ = a == middle || (b < end && row_run_precedes(&runs[b], &runs[a])) ? runs[b++] : runs[a++];
        }
    }
    return made;
}

bool row_runs_sort(RowRun *runs, size_t count) {
    RowRun *spare = malloc(count * sizeof *spare);
    if (!spare) {
        return false;
    }
    for (size_t stretches = count; stretches > 1;) {
        stretches = merge_stretches(runs, count, spare);
        memcpy(runs, spare, count * sizeof *runs);
    }
    free(spare);
    return true;
}

static void copy_runs(const RowRun *runs, size_t count, Coverage *coverage) {
    CoverageRun *out = coverage->runs;
    size_t i = 0;
    for (int y = coverage->area.top, row = 0; y <= coverage->area.bottom; y++) {
        coverage->row_starts[row++] = (uint32_t)i;
        for (; i < count && runs[i].y == y; i++) {
            out[i] = runs[i].run;
        }
    }
}

/* Sorts them into rows by counting. */
static void deal_runs(const RowRun *runs, size_t count, Coverage *coverage) {
    const int top = coverage->area.top;
    size_t rows = (size_t)(coverage->area.bottom - top);
    uint32_t *starts = memset(coverage->row_starts, 0, (rows + 1) * sizeof *starts);
    CoverageRun *out = coverage->runs;
    for (size_t i = 0; i < count; i++) {
        starts[runs[i].y - top]++;
    }
    for (size_t row = 0; row < rows; row++) {
        starts[row + 1] += starts[row];
    }
    for (size_t i = count; i-- > 0;) {
        out[--starts[runs[i].y - top]] = runs[i].run;
    }
}

Coverage *row_runs_collect(const RowRun *runs, size_t count, bool is_sorted, Rect area) {
    size_t rows = (size_t)(area.bottom - area.top);
    size_t bytes = sizeof(Coverage) + (rows + 1) * sizeof(uint32_t) + count * sizeof(CoverageRun);
    Coverage *coverage = malloc(bytes);
    if (coverage) {
        coverage->bytes = bytes;
        coverage->area = area;
        coverage->runs = (CoverageRun *)(coverage->row_starts + rows + 1);
        (is_sorted ? copy_runs : deal_runs)(runs, count, coverage);
    }
    return coverage;
}
