#include "export/gif/compressor.h"

#include "export/gif/gaps.h"
#include "export/gif/lzw.h"
#include "export/gif/lzw_search.h"
#include "export/gif/runs.h"

#include <stdlib.h>

#define LOOKAHEAD 4
#define TOLERANCE_PER_LOSSY 10 /* gifsicle's scale, in squared error */
#define MOST_LOSSY 20000       /* by then any colour passes for any other */

struct Compressor {
    int effort, tolerance;
    Lzw *lzw;
    LzwSearch *search; /* only if the quality calls for it */
    uint8_t *planes[2];
    Buffer best, trial;
};

Compressor *compressor_create(size_t area, int effort, int lossy) {
    Compressor *compressor = calloc(1, sizeof *compressor);
    if (!compressor) {
        return NULL;
    }
    bool searches = effort == 3 || lossy > 0;
    *compressor = (Compressor){.effort = effort,
                               .tolerance = (lossy < MOST_LOSSY ? lossy : MOST_LOSSY) * TOLERANCE_PER_LOSSY,
                               .lzw = lzw_create(),
                               .search = searches ? lzw_search_create() : NULL,
                               .planes = {calloc(2, area + LZW_PADDING)}};
    if (!compressor->lzw || (searches && !compressor->search) || !compressor->planes[0]) {
        compressor_free(compressor);
        return NULL;
    }
    compressor->planes[1] = compressor->planes[0] + area + LZW_PADDING;
    return compressor;
}

void compressor_free(Compressor *compressor) {
    if (compressor) {
        lzw_free(compressor->lzw);
        lzw_search_free(compressor->search);
        free(compressor->planes[0]);
        buffer_free(&compressor->best);
        buffer_free(&compressor->trial);
        free(compressor);
    }
}

static const uint8_t *likely_plane(Compressor *compressor, const IndexChoices *choices) {
    gaps_fill(choices, GAPS_LIKELY, compressor->planes[0]);
    return compressor->planes[0];
}

/* Keeps the trial if it is the smallest yet, and says so. A failure sticks to `best`. */
static bool judge_trial(Compressor *compressor) {
    Buffer best = compressor->best, trial = compressor->trial;
    bool wins = !best.failed && (trial.failed || best.length == 0 || trial.length < best.length);
    if (wins) {
        compressor->best = trial;
        compressor->trial = best;
    }
    buffer_clear(&compressor->trial);
    return wins;
}

/* Tries every way to treat the gaps with the quick compressor, and returns the best. */
static const uint8_t *try_planes(Compressor *compressor, const IndexChoices *choices, int bits) {
    const uint8_t *best = choices->needed;
    for (int i = 0; i < 2; i++) {
        const uint8_t *plane = i ? choices->allowed : choices->needed;
        lzw_compress(compressor->lzw, plane, choices->count, bits, &compressor->trial);
        best = judge_trial(compressor) ? plane : best;
    }
    for (GapRule rule = GAPS_PLAIN; rule <= GAPS_JOINING; rule++) {
        uint8_t *plane = compressor->planes[best == compressor->planes[0]];
        gaps_fill(choices, rule, plane);
        lzw_compress(compressor->lzw, plane, choices->count, bits, &compressor->trial);
        best = judge_trial(compressor) ? plane : best;
    }
    return best;
}

static void run_thoroughly(Compressor *compressor, const IndexChoices *choices, int bits, Buffer *out) {
    buffer_clear(&compressor->best);
    LzwTask task = {.choices = *choices,
                    .preferred = try_planes(compressor, choices, bits),
                    .table_bits = bits,
                    .lookahead = LOOKAHEAD};
    for (int i = 0; i < 2; i++) {
        task.starts_freely = i;
        lzw_search_compress(compressor->search, &task, &compressor->trial);
        judge_trial(compressor);
    }
    buffer_append(out, compressor->best.data, compressor->best.length);
    out->failed |= compressor->best.failed;
}

void compressor_run(Compressor *compressor, const IndexChoices *choices, const Palette *table, Buffer *out) {
    int bits = palette_bits(table);
    if (compressor->effort == 3) {
        run_thoroughly(compressor, choices, bits, out);
    } else {
        lzw_compress(compressor->lzw, likely_plane(compressor, choices), choices->count, bits, out);
    }
}

const uint8_t *compressor_run_lossy(Compressor *compressor, const IndexChoices *choices, const Palette *table,
                                    const Pixel *wanted, Buffer *out) {
    int bits = palette_bits(table);
    buffer_clear(&compressor->best);
    const uint8_t *plane =
        compressor->effort == 3 ? try_planes(compressor, choices, bits) : likely_plane(compressor, choices);
    LzwTask task = {.choices = *choices,
                    .preferred = plane,
                    .table_bits = bits,
                    .starts_freely = 1,
                    .wanted = wanted,
                    .table = table,
                    .tolerance = compressor->tolerance,
                    .drawn = compressor->planes[plane == compressor->planes[0]]};
    lzw_search_compress(compressor->search, &task, out);
    out->failed |= compressor->best.failed;
    return task.drawn;
}
