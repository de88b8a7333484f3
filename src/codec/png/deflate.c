/* Deflate for PNG rows. Drawings go through our own search and huffman.c; small pictures, photographs and the
 * highest effort go through libdeflate.
 *
 * A general search spends as long on a blank byte as on any other. Ours steps by pixels, crosses a flat
 * stretch in one comparison, and never reads a repeated row. It stays because libdeflate 1.14 takes longer
 * even at its fastest level, or else gives much larger files. These are its figures as multiples of ours:
 *
 *                 level 1        level 6
 *     scene       time  bytes    time  bytes
 *     ball        16.2  1.04     15.9  1.02
 *     gradient     0.8  1.46      1.7  0.92
 *     growth       2.8  1.03      3.6  1.03
 *     pixel        1.3  1.35      2.4  1.03
 *     swarm        1.6  0.97      4.0  0.92
 *     bar_race     2.0  1.04      3.1  0.97
 *     confetti     1.7  1.01      2.7  0.97
 *     terminal     4.8  0.98      4.7  0.94
 *
 * The first five are in tests/bench/scenes, and the others in scenes/. Each was written with
 * `-j 1 --frames 0:29 -o %03d.png` on x86-64. Every set of rows that our search got was also given to
 * libdeflate, and the thread's CPU time was summed for each. With level 1 in our place, the whole command
 * took 1.3 to 10 times the user time (the least of three runs), except for gradient, which took 0.8. */
#include "codec/png/deflate.h"

#include "codec/png/huffman.h"

#include <libdeflate.h>

/* Our own search */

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
} Repeat;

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

ALWAYS_INLINE void match_add(Matcher *matcher, size_t at, Repeat found) {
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

ALWAYS_INLINE void distance_try(Repeat *best, size_t bonus, const uint8_t *here, size_t distance, size_t most,
                                size_t step) {
    if (is_promising(word_at(here) ^ word_at(here - distance), step)) {
        size_t length = match_length(here, distance, most);
        *best = length > best->length + bonus ? (Repeat){length, distance} : *best;
    }
}

/* The best of a run, the row above (`up` back), and the last places with these hashes. */
ALWAYS_INLINE Repeat match_find(Matcher *matcher, size_t at, size_t end, size_t up, size_t step,
                                bool chained) {
    const uint8_t *here = matcher->data + at;
    Repeat best = {0};
    distance_try(&best, 0, here, step, end - at, step);
    if (best.length >= DEFLATE_LONGEST) {
        return best;
    }
    size_t most = end - at < DEFLATE_LONGEST ? end - at : DEFLATE_LONGEST;
    distance_try(&best, RUN_BONUS, here, slot_renew(slot_of(matcher, word_at(here), step), at, up), most,
                 step);
    if (chained) {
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

ALWAYS_INLINE void row_match(Matcher *shared, size_t start, size_t step, bool chained) {
    Matcher matcher = *shared; /* a copy stays in registers */
    size_t end = start + matcher.stride, up = matcher.stride;
    while (up <= start && up <= DEFLATE_WINDOW && matcher.data[start - up] == FILTER_UP) {
        up += matcher.stride;
    }
    up = up <= start && up <= DEFLATE_WINDOW ? up : step;
    for (size_t at = start > 0 ? start + 1 : 1 + step; at < end;) {
        Repeat found = match_find(&matcher, at, end, up, step, chained);
        if (found.length < DEFLATE_SHORTEST) {
            at += step;
            continue;
        }
        found.length -= found.length % step;
        match_add(&matcher, at, found);
        if (chained && found.distance != step) {
            for (size_t inside = at + step; inside < at + found.length; inside += step) {
                chain_extend(&matcher, inside, step);
            }
        }
        at += found.length;
    }
    *shared = matcher;
}

static void row_add(Matcher *matcher, size_t start, size_t step, bool chained) {
    if (matcher->data[start] == FILTER_UP) {
        match_add(matcher, start + 2, (Repeat){matcher->stride - 2, 1});
    } else if (step == 1) {
        row_match(matcher, start, 1, chained);
    } else if (step == 3) {
        if (chained) {
            row_match(matcher, start, 3, true);
        } else {
            row_match(matcher, start, 3, false);
        }
    } else {
        row_match(matcher, start, 4, chained);
    }
}

/* Appends raw deflate data. `scratch` is one thread's working memory. A `chained` search also follows chains
 * of earlier places, which gradients and text need. False without memory. */
static bool matcher_deflate(const FilteredRows *rows, bool chained, Buffer *scratch, Buffer *out) {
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
            row_add(&matcher, end, rows->step, chained);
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

/* The zlib stream, from that search or from libdeflate */

#define ADLER_MODULUS 65521
/* Our search works row by row, which costs small pictures up to a quarter more bytes to save little time. */
#define LEAST_QUICK_BYTES 8192
#define LEAST_CHAINED_BYTES 73728
#define LEAST_MATCHER_STRIDE 64

static const int library_levels[SEARCH_COUNT] = {1, 6, 6, 9, 10};
static const char zlib_header[] = {0x78, 0x01};

static bool library_deflate(PngDeflater *deflater, Str bytes, DeflateSearch search, Buffer *out) {
    if (!deflater->compressors[search]) {
        deflater->compressors[search] = libdeflate_alloc_compressor(library_levels[search]);
    }
    struct libdeflate_compressor *compressor = deflater->compressors[search];
    size_t bound = compressor ? libdeflate_deflate_compress_bound(compressor, bytes.length) : 0;
    void *room = compressor ? buffer_reserve(out, bound) : NULL;
    if (room) {
        out->length += libdeflate_deflate_compress(compressor, bytes.data, bytes.length, room, bound);
    }
    return room != NULL;
}

/* Adler-32, without reading the zeros of repeated rows. */
static uint32_t rows_checksum(const FilteredRows *rows) {
    uint32_t checksum = 1;
    size_t done = 0;
    for (size_t at = 0; at < rows->bytes.length; at += rows->stride) {
        if (rows->bytes.data[at] == FILTER_UP) {
            checksum =
                at > done ? libdeflate_adler32(checksum, rows->bytes.data + done, at - done) : checksum;
            uint32_t low = ((checksum & 0xffff) + FILTER_UP) % ADLER_MODULUS;
            uint32_t high = (uint32_t)(((checksum >> 16) + (uint64_t)low * rows->stride) % ADLER_MODULUS);
            checksum = high << 16 | low;
            done = at + rows->stride;
        }
    }
    return libdeflate_adler32(checksum, rows->bytes.data + done, rows->bytes.length - done);
}

bool png_deflate(PngDeflater *deflater, const FilteredRows *rows, DeflateSearch search, Buffer *out) {
    size_t least = search == SEARCH_CHAINED ? LEAST_CHAINED_BYTES : LEAST_QUICK_BYTES;
    bool uses_matcher =
        search <= SEARCH_CHAINED && rows->bytes.length >= least && rows->stride >= LEAST_MATCHER_STRIDE;
    buffer_append(out, zlib_header, sizeof zlib_header);
    if (uses_matcher ? !matcher_deflate(rows, search == SEARCH_CHAINED, &deflater->scratch, out)
                     : !library_deflate(deflater, rows->bytes, search, out)) {
        return false;
    }
    uint32_t checksum = rows_checksum(rows);
    for (int shift = 24; shift >= 0; shift -= 8) {
        buffer_append_byte(out, (int)(checksum >> shift & 255));
    }
    return !out->failed;
}

void png_deflater_free(PngDeflater *deflater) {
    for (int i = 0; i < SEARCH_COUNT; i++) {
        libdeflate_free_compressor(deflater->compressors[i]);
    }
    buffer_free(&deflater->scratch);
}
