#include "codec/gif/compressor.h"

#include "codec/gif/gaps.h"
#include "codec/gif/lzw.h"
#include "codec/gif/lzw_search.h"
#include "codec/gif/runs.h"

#include <stdlib.h>

#define LOOKAHEAD 4
#define DICTIONARY_BYTES ((size_t)5400) /* of the codes that fill one */
#define CUTS 8

struct Compressor {
    int effort;
    Lzw *lzw;
    LzwSearch *search; /* only if the quality calls for it */
    uint8_t *planes[2];
    Buffer best, trial;
};

Compressor *compressor_create(size_t area, int effort, bool is_lossy) {
    Compressor *compressor = calloc(1, sizeof *compressor);
    if (!compressor) {
        return NULL;
    }
    bool searches = effort == 3 || is_lossy;
    *compressor = (Compressor){.effort = effort,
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

const uint8_t *compressor_likely_indices(Compressor *compressor, const IndexChoices *choices) {
    /* Where transparency breaks far more runs than it joins, its index is not worth learning. */
    if (count_breaks(choices->allowed, choices->count) * 4 <
        count_breaks(choices->needed, choices->count) * 3) {
        return choices->allowed;
    }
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
static const uint8_t *try_planes(Compressor *compressor, const IndexChoices *choices) {
    const uint8_t *best = choices->needed;
    for (int i = 0; i < 2; i++) {
        const uint8_t *plane = i ? choices->allowed : choices->needed;
        lzw_compress(compressor->lzw, plane, choices->count, choices->bits, &compressor->trial);
        best = judge_trial(compressor) ? plane : best;
    }
    for (GapRule rule = GAPS_PLAIN; rule <= GAPS_JOINING; rule++) {
        uint8_t *plane = compressor->planes[best == compressor->planes[0]];
        gaps_fill(choices, rule, plane);
        lzw_compress(compressor->lzw, plane, choices->count, choices->bits, &compressor->trial);
        best = judge_trial(compressor) ? plane : best;
    }
    return best;
}

static bool try_search(Compressor *compressor, const LzwTask *task) {
    lzw_search_compress(compressor->search, task, &compressor->trial);
    return judge_trial(compressor);
}

/* An image that fills about two dictionaries is sensitive to where the first ends. Returns the best
 * `last_clear`. */
static size_t try_cuts(Compressor *compressor, LzwTask task) {
    size_t best = 0, length = compressor->best.length;
    for (size_t cut = 1; length > DICTIONARY_BYTES && length < 3 * DICTIONARY_BYTES && cut <= CUTS; cut++) {
        task.last_clear = task.choices.count * cut / CUTS;
        best = try_search(compressor, &task) ? task.last_clear : best;
    }
    return best;
}

static void run_thoroughly(Compressor *compressor, const IndexChoices *choices, Buffer *out) {
    buffer_clear(&compressor->best);
    LzwTask task = {.choices = *choices, .preferred = try_planes(compressor, choices)};
    task.lookahead = LOOKAHEAD;
    try_search(compressor, &task);
    task.last_clear = try_cuts(compressor, (LzwTask){.choices = *choices, .preferred = task.preferred});
    if (task.last_clear) {
        try_search(compressor, &task);
    }
    task.starts_freely = true;
    try_search(compressor, &task);
    buffer_append(out, compressor->best.data, compressor->best.length);
    out->failed |= compressor->best.failed;
}

void compressor_run(Compressor *compressor, const IndexChoices *choices, Buffer *out) {
    buffer_append_byte(out, choices->bits);
    if (compressor->effort == 3) {
        run_thoroughly(compressor, choices, out);
    } else {
        lzw_compress(compressor->lzw, compressor_likely_indices(compressor, choices), choices->count,
                     choices->bits, out);
    }
}

const uint8_t *compressor_run_lossy(Compressor *compressor, const IndexChoices *choices, const Palette *table,
                                    const Lossy *lossy, Buffer *out) {
    const uint8_t *plane = compressor_likely_indices(compressor, choices);
    LzwTask task = {.choices = *choices,
                    .preferred = plane,
                    .wanted = lossy->wanted,
                    .table = table,
                    .tolerance = lossy->tolerance,
                    .drawn = compressor->planes[1]};
    buffer_append_byte(out, choices->bits);
    lzw_search_compress(compressor->search, &task, out);
    return task.drawn;
}
