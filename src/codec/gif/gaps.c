#include "codec/gif/gaps.h"

#include "codec/gif/runs.h"

#define BLOCK 32 /* a long gap is one that takes in a whole block of this grid */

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

void gaps_fill(const IndexChoices *choices, GapRule rule, uint8_t *out) {
    memcpy(out, choices->allowed, choices->count);
    size_t cleared = clear_mixed_gaps(choices, out);
    /* The dictionary is slow to learn long runs, so it had better learn them for one index only. */
    if (rule == GAPS_SHORT || (rule == GAPS_LIKELY && cleared > choices->count / 4)) {
        clear_long_gaps(choices, out);
    } else if (rule == GAPS_JOINING) {
        clear_lone_gaps(choices, out);
    }
}
