/* Strings are found in one of two ways. Calm pictures go run by run. In busy ones that is all mispredicted
 * branches and waits for the dictionary, so they go to lzw_parts.c. */
#include "codec/gif/lzw.h"

#include "codec/gif/lzw_parts.h"
#include "codec/gif/runs.h"

#include <stdlib.h>

#define CODES LZW_CODES
#define ROW (CODES + 32) /* padded, or the same code of every row would share a cache set */
#define RUN_PAGE 32      /* most runs are short, so the first of every index lie together */
/* A part that ends leaves its dictionary half learnt, so cutting pays only with this many still to fill. */
#define BUSY_DICTIONARIES 3
#define BUSY_BREAKS ((size_t)2 * CODES) /* changes of index that mark a picture as busy from the start */
#define BUSY_STRING_LENGTH 32           /* with longer strings, skipping runs is faster */

struct Lzw {
    unsigned clear_code;
    Buffer codes[LZW_PARTS]; /* of uint16_t */
    LzwParts *parts;
    /* At `index * ROW + code`, the code of that string with that index added, or 0. By index first, since a
     * few indices are most pixels. */
    uint16_t children[256 * ROW];
    uint32_t slots[CODES]; /* where in `children` each code was entered */
    /* The code of each index repeated 1…longest_run times, so that a run is matched without walking it. */
    uint16_t runs[CODES / RUN_PAGE][256][RUN_PAGE];
    uint16_t longest_run[256];
};

Lzw *lzw_create(void) {
    Lzw *lzw = calloc(1, sizeof *lzw);
    if (lzw) {
        lzw->parts = lzw_parts_create();
    }
    if (lzw && !lzw->parts) {
        free(lzw);
        return NULL;
    }
    return lzw;
}

void lzw_free(Lzw *lzw) {
    if (lzw) {
        for (int part = 0; part < LZW_PARTS; part++) {
            buffer_free(&lzw->codes[part]);
        }
        free(lzw->parts);
        free(lzw);
    }
}

static unsigned first_free_code(const Lzw *lzw) {
    return lzw->clear_code + 2;
}

static void send_code(Lzw *lzw, int part, unsigned code) {
    buffer_append(&lzw->codes[part], &(uint16_t){code}, sizeof(uint16_t));
}

/* Run by run */

/* Sends a clear code and the codes that filled the dictionary up to `next_code`, and empties it. */
static void send_dictionary(Lzw *lzw, unsigned next_code) {
    uint16_t codes[CODES];
    size_t count = 0;
    codes[count++] = lzw->clear_code;
    for (unsigned code = first_free_code(lzw); code < next_code; code++) {
        lzw->children[lzw->slots[code]] = 0;
        codes[count++] = lzw->slots[code] % ROW;
    }
    buffer_append(&lzw->codes[0], codes, count * sizeof *codes);
}

static inline uint16_t *run_code(Lzw *lzw, unsigned index, size_t length) {
    return &lzw->runs[length / RUN_PAGE][index][length % RUN_PAGE];
}

/* Fills one dictionary, or reaches the end. Returns how many indices that took. */
static size_t match_runs(Lzw *lzw, const uint8_t *indices, size_t count) {
    for (unsigned index = 0; index < lzw->clear_code; index++) {
        lzw->longest_run[index] = 1;
        *run_code(lzw, index, 1) = index;
    }
    size_t at = 0;
    for (unsigned next_code = first_free_code(lzw); next_code < CODES; next_code++) {
        unsigned index = indices[at];
        size_t longest = lzw->longest_run[index];
        size_t run = run_length(indices + at, longest < count - at ? longest : count - at);
        size_t run_end = at += run;
        unsigned code = *run_code(lzw, index, run);
        for (unsigned child; at < count && (child = lzw->children[indices[at] * ROW + code]); at++) {
            code = child;
        }
        if (at == count) {
            send_dictionary(lzw, next_code);
            send_code(lzw, 0, code);
            return at;
        }
        if ((indices[at] == index) & (at == run_end)) {
            *run_code(lzw, index, ++lzw->longest_run[index]) = next_code;
        }
        lzw->slots[next_code] = indices[at] * ROW + code;
        lzw->children[lzw->slots[next_code]] = next_code;
    }
    send_dictionary(lzw, CODES);
    return at;
}

/* Bits */

/* `out` has room for 8 bytes more than are used. Returns the end. */
static uint8_t *pack_codes(const Buffer *lists, int list_count, unsigned clear_code, uint8_t *out) {
    const unsigned least_bits = (unsigned)__builtin_ctz(clear_code) + 1;
    unsigned bits = least_bits, next_code = 0, pending_bits = 0;
    uint64_t pending = 0;
    for (int part = 0; part < list_count; part++) {
        const uint16_t *codes = (const uint16_t *)lists[part].data;
        for (size_t i = 0, count = lists[part].length / sizeof *codes; i < count; i++) {
            unsigned code = codes[i];
            pending |= (uint64_t)code << pending_bits;
            pending_bits += bits;
            memcpy(out, &pending, sizeof pending);
            out += pending_bits >> 3;
            pending >>= pending_bits & ~7U;
            pending_bits &= 7;
            if (code == clear_code) {
                bits = least_bits;
                next_code = clear_code + 2;
            } else if (next_code++ == 1U << bits) {
                bits += bits < LZW_MOST_BITS;
            }
        }
    }
    return out + (pending_bits > 0);
}

void lzw_pack(const Buffer *lists, int count, unsigned clear_code, Buffer *out) {
    size_t size = sizeof(uint64_t);
    for (int part = 0; part < count; part++) {
        size += lists[part].length;
        out->failed |= lists[part].failed;
    }
    uint8_t *start = out->failed ? NULL : buffer_reserve(out, size);
    if (start) {
        out->length += (size_t)(pack_codes(lists, count, clear_code, start) - start);
    }
}

void lzw_compress(Lzw *lzw, const uint8_t *indices, size_t count, int table_bits, Buffer *out) {
    lzw->clear_code = lzw_clear_code(table_bits);
    bool is_busy =
        count >= BUSY_BREAKS && count_breaks(indices, count) >= BUSY_BREAKS + count / BUSY_STRING_LENGTH;
    for (size_t at = 0; at < count;) {
        if (is_busy) {
            lzw_parts_match(lzw->parts, indices + at, count - at, lzw->clear_code, lzw->codes);
            break;
        }
        size_t taken = match_runs(lzw, indices + at, count - at);
        at += taken;
        is_busy = count - at >= BUSY_DICTIONARIES * taken && taken < CODES * BUSY_STRING_LENGTH;
    }
    send_code(lzw, LZW_PARTS - 1, lzw->clear_code + 1);
    lzw_pack(lzw->codes, LZW_PARTS, lzw->clear_code, out);
    for (int part = 0; part < LZW_PARTS; part++) {
        buffer_clear(&lzw->codes[part]);
    }
}
