#include "codec/png/matcher.h"

#include "codec/png/huffman.h"

#define HASH_BITS 14
#define CHAIN_DEPTH 24
#define OUT_OF_REACH UINT16_MAX
#define HASH_FACTOR 0x9e3779b97f4a7c15U
#define BLOCK_MATCHES 32768
#define BLOCK_BYTES ((size_t)16 << 20)
#define RUN_BONUS 2 /* bytes that a far match must gain over a run, to pay for its distance */

#define ALWAYS_INLINE static inline __attribute__((always_inline))

typedef struct {
    const uint8_t *data;
    size_t stride;
    uint16_t *seen;  /* by hash, the low bits of a position. A stale one is only a poor guess */
    uint16_t *links; /* by position in the window, how far back the same long key was before */
    DeflateMatch *next;
    size_t covered; /* where the last match ends */
} Matcher;

typedef struct {
    size_t length, distance;
} Found;

ALWAYS_INLINE uint64_t word_at(const uint8_t *bytes) {
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    return word;
}

/* How many bytes repeat those `distance` before, up to `most`. */
ALWAYS_INLINE size_t match_length(const uint8_t *here, size_t distance, size_t most) {
    const uint8_t *there = here - distance;
    size_t length = 0;
    for (; length < most; length += 16) {
        uint64_t low = word_at(here + length) ^ word_at(there + length);
        uint64_t high = word_at(here + length + 8) ^ word_at(there + length + 8);
        if (low | high) {
            length += (low ? 0 : 8) + (size_t)__builtin_ctzll(low ? low : high) / 8;
            break;
        }
    }
    return length < most ? length : most;
}

ALWAYS_INLINE void match_add(Matcher *matcher, size_t at, Found found) {
    while (found.length >= DEFLATE_SHORTEST) {
        size_t length = found.length < DEFLATE_LONGEST ? found.length : DEFLATE_LONGEST;
        *matcher->next++ =
            (DeflateMatch){(uint32_t)(at - matcher->covered), (uint16_t)length, (uint16_t)found.distance};
        at += length;
        matcher->covered = at;
        found.length -= length;
    }
}

/* Two pixels of colour, or six bytes of indices. */
ALWAYS_INLINE uint16_t *slot_of(const Matcher *matcher, uint64_t word, size_t step) {
    uint64_t key = step == 4 ? word : word << 16;
    return &matcher->seen[key * HASH_FACTOR >> (64 - HASH_BITS)];
}

/* A second table, for longer keys: the latest short match is seldom the longest. */
ALWAYS_INLINE uint16_t *long_slot_of(const Matcher *matcher, const uint8_t *here, size_t step) {
    uint64_t key = word_at(here) * HASH_FACTOR + word_at(here + (step == 1 ? 4 : 8));
    return &matcher->seen[(1 << HASH_BITS) + (key * HASH_FACTOR >> (64 - HASH_BITS))];
}

/* Notes `at` in a slot, and returns how far back the last such place was, or `otherwise` if out of reach.
 * Slots start at 0, so no distance reaches before the data. */
ALWAYS_INLINE size_t slot_renew(uint16_t *slot, size_t at, size_t otherwise) {
    size_t distance = (uint16_t)(at - *slot);
    *slot = (uint16_t)at;
    return distance - 1 < DEFLATE_WINDOW ? distance : otherwise;
}

/* Links `at` to the last place with its long key, and returns how far back that is. */
ALWAYS_INLINE size_t chain_extend(Matcher *matcher, size_t at, size_t step) {
    size_t distance = slot_renew(long_slot_of(matcher, matcher->data + at, step), at, OUT_OF_REACH);
    matcher->links[at % DEFLATE_WINDOW] = (uint16_t)distance;
    return distance;
}

/* Whether a match of the shortest useful length begins with this difference of words. */
ALWAYS_INLINE bool is_promising(uint64_t difference, size_t step) {
    return difference << (step == 3 ? 40 : 32) == 0;
}

ALWAYS_INLINE void distance_try(Found *best, size_t bonus, const uint8_t *here, size_t distance, size_t most,
                                size_t step) {
    if (is_promising(word_at(here) ^ word_at(here - distance), step)) {
        size_t length = match_length(here, distance, most);
        *best = length > best->length + bonus ? (Found){length, distance} : *best;
    }
}

/* The best of a run, the row above (`up` back), and the last places with these hashes. */
ALWAYS_INLINE Found match_find(Matcher *matcher, size_t at, size_t end, size_t up, size_t step, bool keen) {
    const uint8_t *here = matcher->data + at;
    Found best = {0};
    distance_try(&best, 0, here, step, end - at, step);
    if (best.length >= DEFLATE_LONGEST) {
        return best;
    }
    size_t most = end - at < DEFLATE_LONGEST ? end - at : DEFLATE_LONGEST;
    distance_try(&best, RUN_BONUS, here, slot_renew(slot_of(matcher, word_at(here), step), at, up), most,
                 step);
    if (keen) {
        distance_try(&best, RUN_BONUS, here, up, most, step);
        size_t distance = chain_extend(matcher, at, step), reach = at < DEFLATE_WINDOW ? at : DEFLATE_WINDOW;
        for (int tries = 0; tries < CHAIN_DEPTH && distance <= reach && best.length < most; tries++) {
            /* Only a longer match is of use, so look at its far end first. */
            if (here[best.length] == (here - distance)[best.length]) {
                distance_try(&best, RUN_BONUS, here, distance, most, step);
            }
            distance += matcher->links[(at - distance) % DEFLATE_WINDOW];
        }
    }
    return best;
}

ALWAYS_INLINE void row_match(Matcher *shared, size_t start, size_t step, bool keen) {
    Matcher matcher = *shared; /* a copy stays in registers */
    size_t end = start + matcher.stride, up = matcher.stride;
    while (up <= start && up <= DEFLATE_WINDOW && matcher.data[start - up] == FILTER_UP) {
        up += matcher.stride;
    }
    up = up <= start && up <= DEFLATE_WINDOW ? up : step;
    for (size_t at = start > 0 ? start + 1 : 1 + step; at < end;) {
        Found found = match_find(&matcher, at, end, up, step, keen);
        if (found.length < DEFLATE_SHORTEST) {
            at += step;
            continue;
        }
        found.length -= found.length % step;
        match_add(&matcher, at, found);
        if (keen && found.distance != step) {
            for (size_t inside = at + step; inside < at + found.length; inside += step) {
                chain_extend(&matcher, inside, step);
            }
        }
        at += found.length;
    }
    *shared = matcher;
}

static void row_add(Matcher *matcher, size_t start, size_t step, bool keen) {
    if (matcher->data[start] == FILTER_UP) {
        match_add(matcher, start + 2, (Found){matcher->stride - 2, 1});
    } else if (step == 1) {
        row_match(matcher, start, 1, keen);
    } else if (step == 3) {
        if (keen) {
            row_match(matcher, start, 3, true);
        } else {
            row_match(matcher, start, 3, false);
        }
    } else {
        row_match(matcher, start, 4, keen);
    }
}

bool png_matcher_deflate(const FilteredRows *rows, bool keen, Buffer *scratch, Buffer *out) {
    size_t table_bytes = ((2 << HASH_BITS) + DEFLATE_WINDOW) * sizeof(uint16_t);
    size_t most_matches = BLOCK_MATCHES + rows->stride / DEFLATE_SHORTEST;
    buffer_clear(scratch);
    void *memory = buffer_reserve(scratch, table_bytes + most_matches * sizeof(DeflateMatch));
    if (!memory) {
        return false;
    }
    memset(memory, 0, table_bytes);
    DeflateMatch *matches = (DeflateMatch *)memory + table_bytes / sizeof(DeflateMatch);
    DeflateCarry carry = {0};
    for (size_t start = 0, end = 0; start < rows->bytes.length; start = end) {
        Matcher matcher = {(const uint8_t *)rows->bytes.data,     rows->stride, memory,
                           (uint16_t *)memory + (2 << HASH_BITS), matches,      start};
        for (;
             end < rows->bytes.length && matcher.next - matches < BLOCK_MATCHES && end - start < BLOCK_BYTES;
             end += rows->stride) {
            row_add(&matcher, end, rows->step, keen);
        }
        DeflateBlock block = {{rows->bytes.data + start, end - start},
                              matches,
                              (size_t)(matcher.next - matches),
                              end == rows->bytes.length};
        if (!deflate_block_write(&block, &carry, out)) {
            return false;
        }
    }
    return true;
}
