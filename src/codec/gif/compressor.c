#include "codec/gif/compressor.h"

#include <stdlib.h>

/* Gaps
 *
 * A gap is a stretch of pixels that need no drawing. Left transparent it is one run, whatever lies there;
 * drawn again, it may join the runs on either side. A GapRule chooses for each gap. Every rule draws the same
 * picture. */

#define BLOCK 32 /* a long gap is one that takes in a whole block of this grid */

typedef enum {
    GAPS_PLAIN,   /* those of one colour are drawn */
    GAPS_SHORT,   /* as GAPS_PLAIN, unless they are long */
    GAPS_JOINING, /* as GAPS_PLAIN, if a neighbour has that colour */
    GAPS_LIKELY,  /* GAPS_PLAIN or GAPS_SHORT, whichever looks better */
} GapRule;

/* Makes the gap around `at` transparent, and returns its end. */
static size_t clear_gap(const IndexChoices *choices, size_t at, uint8_t *out) {
    size_t start = at, end = at + run_length(choices->needed + at, choices->count - at);
    while (start >= 8 && load_word(choices->needed + start - 8) == 0) {
        start -= 8;
    }
    while (start > 0 && choices->needed[start - 1] == 0) {
        start--;
    }
    memset(out + start, 0, end - start);
    return end;
}

/* Where, from `at` on, the colour first changes inside a gap; at least `count` if it never does. */
static size_t find_mixed_gap(const IndexChoices *choices, size_t at) {
    const uint8_t *needed = choices->needed, *allowed = choices->allowed;
    for (; at < choices->count; at += 16) {
        typedef uint8_t Bytes __attribute__((vector_size(16)));
        Bytes need, next_need, color, next_color;
        memcpy(&need, needed + at, sizeof need);
        memcpy(&next_need, needed + at + 1, sizeof need);
        memcpy(&color, allowed + at, sizeof need);
        memcpy(&next_color, allowed + at + 1, sizeof need);
        Bytes mixed = (Bytes)(((need | next_need) == 0) & (color != next_color));
        uint64_t halves[2];
        memcpy(halves, &mixed, sizeof halves);
        if (halves[0] | halves[1]) {
            return at + 1 +
                   (size_t)(halves[0] ? __builtin_ctzll(halves[0]) : 64 + __builtin_ctzll(halves[1])) / 8;
        }
    }
    return at;
}

/* Returns how many pixels of long gaps that makes transparent. */
static size_t clear_mixed_gaps(const IndexChoices *choices, uint8_t *out) {
    size_t cleared = 0;
    for (size_t at = find_mixed_gap(choices, 0); at < choices->count;) {
        size_t end = clear_gap(choices, at, out);
        cleared += end - at >= BLOCK ? end - at : 0;
        at = find_mixed_gap(choices, end);
    }
    return cleared;
}

static bool is_gap_block(const uint8_t *needed) {
    return (load_word(needed) | load_word(needed + 8) | load_word(needed + 16) | load_word(needed + 24)) == 0;
}

static void clear_long_gaps(const IndexChoices *choices, uint8_t *out) {
    for (size_t at = 0; at + BLOCK <= choices->count; at += BLOCK) {
        if (out[at] && is_gap_block(choices->needed + at)) {
            at = clear_gap(choices, at, out) / BLOCK * BLOCK;
        }
    }
}

static void clear_lone_gaps(const IndexChoices *choices, uint8_t *out) {
    const uint8_t *needed = choices->needed;
    for (size_t at = 0, end; at < choices->count; at = end) {
        end = at + run_length(needed + at, choices->count - at);
        bool joins =
            (at > 0 && needed[at - 1] == out[at]) || (end < choices->count && needed[end] == out[at]);
        if (needed[at] == 0 && !joins) {
            memset(out + at, 0, end - at);
        }
    }
}

/* `out` has room for the pixels and LZW_PADDING. */
static void gaps_fill(const IndexChoices *choices, GapRule rule, uint8_t *out) {
    memcpy(out, choices->allowed, choices->count);
    size_t cleared = clear_mixed_gaps(choices, out);
    /* The dictionary is slow to learn long runs, so it had better learn them for one index only. */
    if (rule == GAPS_SHORT || (rule == GAPS_LIKELY && cleared > choices->count / 4)) {
        clear_long_gaps(choices, out);
    } else if (rule == GAPS_JOINING) {
        clear_lone_gaps(choices, out);
    }
}

/* The compressor */

/* With more than one change of index in this many pixels, an image is a photograph or a crowd. */
#define BUSY_RUN 12

struct Compressor {
    Compression compression;
    Lzw *lzw;
    LzwSearch *search; /* only if the quality calls for it */
    uint8_t *planes[2];
    Buffer best, trial;
};

Compressor *compressor_create(size_t area, Compression compression, bool is_lossy) {
    Compressor *compressor = calloc(1, sizeof *compressor);
    if (!compressor) {
        return NULL;
    }
    bool searches = compression != COMPRESS_QUICKLY || is_lossy;
    *compressor = (Compressor){.compression = compression,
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

static void run_thoroughly(Compressor *compressor, const IndexChoices *choices, Buffer *out) {
    buffer_clear(&compressor->best);
    const uint8_t *preferred = try_planes(compressor, choices);
    lzw_search_compress(compressor->search, choices, preferred, CLEARS_FINE, &compressor->trial);
    judge_trial(compressor);
    buffer_append(out, compressor->best.data, compressor->best.length);
    out->failed |= compressor->best.failed;
}

void compressor_run(Compressor *compressor, const IndexChoices *choices, Buffer *out) {
    buffer_append_byte(out, choices->bits);
    if (compressor->compression == COMPRESS_THOROUGHLY) {
        run_thoroughly(compressor, choices, out);
        return;
    }
    const uint8_t *likely = compressor_likely_indices(compressor, choices);
    if (compressor->compression == COMPRESS_WELL) {
        /* Now and then, long gaps are what joins all the runs. */
        gaps_fill(choices, GAPS_PLAIN, compressor->planes[1]);
        if (count_breaks(compressor->planes[1], choices->count) * 10 <
            count_breaks(likely, choices->count) * 9) {
            likely = compressor->planes[1];
        }
        lzw_search_compress(compressor->search, choices, likely, CLEARS_COARSE, out);
    } else {
        lzw_compress(compressor->lzw, likely, choices->count, choices->bits, out);
    }
}

const uint8_t *compressor_run_lossy(Compressor *compressor, const IndexChoices *choices, const Palette *table,
                                    const LossyPixel *pixels, int tolerance, bool may_hurry, Buffer *out) {
    const uint8_t *likely = compressor_likely_indices(compressor, choices);
    bool is_busy = count_breaks(likely, choices->count) * BUSY_RUN > choices->count;
    LossyTask task = {pixels, table, tolerance,
                      is_busy && may_hurry && compressor->compression != COMPRESS_THOROUGHLY,
                      compressor->planes[1]};
    buffer_append_byte(out, choices->bits);
    lzw_search_compress_lossy(compressor->search, choices, likely, &task, out);
    return task.drawn;
}
