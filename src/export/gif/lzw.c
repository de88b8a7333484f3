/* Strings are found in one of two ways. Calm pictures go run by run. In busy ones that is all mispredicted
 * branches and waits for the dictionary, so they are cut into parts, each starting with a clear code, which
 * advance side by side without a branch. */
#include "export/gif/lzw.h"

#include <stdlib.h>

#define CODES 4096
#define ROW (CODES + 32) /* padded, or the same code of every row would share a cache set */
#define PARTS 4
/* A part that ends leaves its dictionary half learnt, so cutting pays only with this many still to fill. */
#define BUSY_DICTIONARIES 3
#define BUSY_STRING_LENGTH 32 /* with longer strings, skipping runs is faster */

typedef struct {
    /* At `index * ROW + code`, the code of that string with that index added, or 0. By index first, since a
     * few indices are most pixels. */
    uint16_t children[256 * ROW];
    /* Where in `children` each code was entered. That gives both the code sent just then, and what to clear.
     */
    uint32_t slots[CODES];
} Dictionary;

struct Lzw {
    Dictionary dictionaries[PARTS];
    /* The code of each index repeated 1…longest_run times, so that a run is matched without walking it. */
    uint16_t runs[256][ROW];
    uint16_t longest_run[256];
    Buffer codes[PARTS]; /* of uint16_t */
    unsigned clear_code;
};

Lzw *lzw_create(void) {
    return calloc(1, sizeof(Lzw));
}

void lzw_free(Lzw *lzw) {
    for (int part = 0; lzw && part < PARTS; part++) {
        buffer_free(&lzw->codes[part]);
    }
    free(lzw);
}

static unsigned first_free_code(const Lzw *lzw) {
    return lzw->clear_code + 2;
}

static void send_code(Lzw *lzw, int part, unsigned code) {
    buffer_append(&lzw->codes[part], &(uint16_t){code}, sizeof(uint16_t));
}

/* Sends a clear code and the codes that filled the dictionary up to `next_code`, and empties it. */
static void send_dictionary(Lzw *lzw, int part, unsigned next_code) {
    Dictionary *dictionary = &lzw->dictionaries[part];
    const uint32_t *slots = dictionary->slots + first_free_code(lzw);
    size_t count = next_code - first_free_code(lzw);
    for (size_t i = 0; i < count; i++) {
        dictionary->children[slots[i]] = 0;
    }
    uint16_t *codes = buffer_reserve(&lzw->codes[part], (1 + count) * sizeof *codes);
    if (codes) {
        codes[0] = lzw->clear_code;
        for (size_t i = 0; i < count; i++) {
            codes[1 + i] = slots[i] % ROW;
        }
        lzw->codes[part].length += (1 + count) * sizeof *codes;
    }
}

/* Run by run */

static inline uint64_t load_word(const uint8_t *bytes) {
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    return word;
}

/* How many of the first `most` bytes equal the first. */
static inline size_t run_length(const uint8_t *bytes, size_t most) {
    uint64_t pattern = bytes[0] * 0x0101010101010101U;
    for (size_t length = 0; length < most; length += 8) {
        uint64_t unlike = load_word(bytes + length) ^ pattern;
        if (unlike) {
            length += (size_t)__builtin_ctzll(unlike) / 8;
            return length < most ? length : most;
        }
    }
    return most;
}

/* Fills one dictionary, or reaches the end. Returns how many indices that took. */
static size_t match_runs(Lzw *lzw, const uint8_t *indices, size_t count) {
    Dictionary *dictionary = &lzw->dictionaries[0];
    for (unsigned index = 0; index < lzw->clear_code; index++) {
        lzw->longest_run[index] = 1;
    }
    size_t at = 0;
    for (unsigned next_code = first_free_code(lzw); next_code < CODES; next_code++) {
        unsigned index = indices[at];
        size_t longest = lzw->longest_run[index];
        size_t run = run_length(indices + at, longest < count - at ? longest : count - at);
        size_t run_end = at += run;
        unsigned code = run > 1 ? lzw->runs[index][run] : index;
        for (unsigned child; at < count && (child = dictionary->children[indices[at] * ROW + code]); at++) {
            code = child;
        }
        if (at == count) {
            send_dictionary(lzw, 0, next_code);
            send_code(lzw, 0, code);
            return at;
        }
        if ((indices[at] == index) & (at == run_end)) {
            lzw->runs[index][++lzw->longest_run[index]] = next_code;
        }
        dictionary->slots[next_code] = indices[at] * ROW + code;
        dictionary->children[dictionary->slots[next_code]] = next_code;
    }
    send_dictionary(lzw, 0, CODES);
    return at;
}

/* Side by side */

typedef struct {
    size_t code, next_code;
} Cursor;

/* The stores are harmless when the string is known: they change nothing, or are overwritten later. */
static inline void step(Dictionary *dictionary, Cursor *cursor, size_t index) {
    size_t slot = index * ROW + cursor->code;
    size_t child = dictionary->children[slot];
    size_t is_new = -(size_t)(child == 0);
    dictionary->children[slot] = child | (cursor->next_code & is_new);
    dictionary->slots[cursor->next_code] = slot;
    cursor->next_code -= is_new;
    cursor->code = child | (index & is_new);
}

/* Empties the dictionary if it is full, and returns how many steps cannot overfill it. */
static size_t make_room(Lzw *lzw, int part, Cursor *cursor) {
    if (cursor->next_code == CODES) {
        send_dictionary(lzw, part, CODES);
        cursor->next_code = first_free_code(lzw);
    }
    return CODES - cursor->next_code;
}

static void step_parts(Lzw *lzw, Cursor cursors[PARTS], const uint8_t *indices, size_t stride, size_t steps) {
    Cursor a = cursors[0], b = cursors[1], c = cursors[2], d = cursors[3]; /* copies stay in registers */
    for (const uint8_t *end = indices + steps; indices < end; indices++) {
        step(&lzw->dictionaries[0], &a, indices[0]);
        step(&lzw->dictionaries[1], &b, indices[stride]);
        step(&lzw->dictionaries[2], &c, indices[2 * stride]);
        step(&lzw->dictionaries[3], &d, indices[3 * stride]);
    }
    cursors[0] = a;
    cursors[1] = b;
    cursors[2] = c;
    cursors[3] = d;
}

static void match_parts(Lzw *lzw, const uint8_t *indices, size_t count) {
    size_t length = count / PARTS;
    Cursor cursors[PARTS];
    for (int part = 0; part < PARTS; part++) {
        cursors[part] = (Cursor){indices[part * length], first_free_code(lzw)};
    }
    for (size_t at = 1, steps; at < length; at += steps) {
        steps = length - at;
        for (int part = 0; part < PARTS; part++) {
            size_t room = make_room(lzw, part, &cursors[part]);
            steps = room < steps ? room : steps;
        }
        step_parts(lzw, cursors, indices + at, length, steps);
    }
    for (size_t at = PARTS * length; at < count; at++) {
        make_room(lzw, PARTS - 1, &cursors[PARTS - 1]);
        step(&lzw->dictionaries[PARTS - 1], &cursors[PARTS - 1], indices[at]);
    }
    for (int part = 0; part < PARTS; part++) {
        make_room(lzw, part, &cursors[part]);
        send_dictionary(lzw, part, cursors[part].next_code);
        send_code(lzw, part, cursors[part].code);
    }
}

/* Bits */

/* `out` has room for 8 bytes more than are used. Returns the end. */
static uint8_t *pack_codes(const Lzw *lzw, uint8_t *out) {
    const unsigned clear_code = lzw->clear_code, least_bits = (unsigned)__builtin_ctz(clear_code) + 1;
    unsigned bits = least_bits, next_code = 0, pending_bits = 0;
    uint64_t pending = 0;
    for (int part = 0; part < PARTS; part++) {
        const uint16_t *codes = (const uint16_t *)lzw->codes[part].data;
        for (size_t i = 0, count = lzw->codes[part].length / sizeof *codes; i < count; i++) {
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
                bits++;
            }
        }
    }
    return out + (pending_bits > 0);
}

void lzw_compress(Lzw *lzw, const uint8_t *indices, size_t count, int table_bits, Buffer *out) {
    lzw->clear_code = 1U << (table_bits < 2 ? 2 : table_bits);
    for (size_t at = 0; at < count;) {
        size_t taken = match_runs(lzw, indices + at, count - at);
        at += taken;
        if (count - at >= BUSY_DICTIONARIES * taken && taken < CODES * BUSY_STRING_LENGTH) {
            match_parts(lzw, indices + at, count - at);
            break;
        }
    }
    send_code(lzw, PARTS - 1, lzw->clear_code + 1);
    size_t size = sizeof(uint64_t);
    for (int part = 0; part < PARTS; part++) {
        size += lzw->codes[part].length;
        out->failed |= lzw->codes[part].failed;
    }
    uint8_t *start = out->failed ? NULL : buffer_reserve(out, size);
    if (start) {
        out->length += (size_t)(pack_codes(lzw, start) - start);
    }
    for (int part = 0; part < PARTS; part++) {
        buffer_clear(&lzw->codes[part]);
    }
}
