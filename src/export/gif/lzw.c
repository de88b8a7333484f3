/* Strings are found in one of two ways. Calm pictures go run by run. In busy ones that is all mispredicted
 * branches and waits for the dictionary, so they are cut into parts, each starting with a clear code, which
 * advance side by side without a branch. */
#include "export/gif/lzw.h"

#include "export/gif/runs.h"

#include <stdlib.h>

#define CODES LZW_CODES
#define ROW (CODES + 32) /* padded, or the same code of every row would share a cache set */
#define RUN_PAGE 32      /* most runs are short, so the first of every index lie together */
#define PARTS 4
/* A part that ends leaves its dictionary half learnt, so cutting pays only with this many still to fill. */
#define BUSY_DICTIONARIES 3
#define BUSY_BREAKS ((size_t)2 * CODES) /* changes of index that mark a picture as busy from the start */
#define BUSY_STRING_LENGTH 32           /* with longer strings, skipping runs is faster */

#define FOLDED_ROWS 16
#define FOLD_SHIFT 263 /* between the indices that share a row, so that their popular codes do not meet */

/* The parts' dictionaries must fit in the cache together, so 16 indices share each row, and an entry carries
 * the rest of its index above its code. A string whose slot is taken is not learnt, which costs a little
 * size. */
typedef struct {
    uint16_t children[FOLDED_ROWS * ROW + 256 / FOLDED_ROWS * FOLD_SHIFT];
    uint16_t sent[2 * CODES]; /* the code that was sent as each was entered, or would have been */
    size_t start;             /* where in its part it began */
    size_t end_code;          /* where it is emptied: CODES, or later if it is kept when full */
} FoldedDictionary;

typedef struct {
    uint32_t offset, tag;
} Fold;

struct Lzw {
    unsigned clear_code;
    Buffer codes[PARTS]; /* of uint16_t */
    Fold folds[256];
    FoldedDictionary parts[PARTS];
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
    for (unsigned index = 0; lzw && index < 256; index++) {
        unsigned rest = index / FOLDED_ROWS;
        lzw->folds[index] = (Fold){index % FOLDED_ROWS * ROW + rest * FOLD_SHIFT, rest * CODES};
    }
    return lzw;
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

/* Side by side */

typedef struct {
    size_t code, next_code;
} Cursor;

/* The stores are harmless when the string is known: they change nothing, or are overwritten later. */
static inline void step(Lzw *lzw, int part, Cursor *cursor, size_t index) {
    Fold fold = lzw->folds[index];
    uint16_t *slot = &lzw->parts[part].children[fold.offset + cursor->code];
    size_t entry = *slot, child = entry ^ fold.tag;
    size_t is_known = -(size_t)(child - 1 < CODES - 1);
    *slot = entry | ((cursor->next_code | fold.tag) & -(size_t)(entry == 0));
    lzw->parts[part].sent[cursor->next_code] = cursor->code;
    cursor->next_code += 1 + is_known;
    cursor->code = index ^ ((child ^ index) & is_known);
}

/* As send_dictionary. */
static void send_part(Lzw *lzw, int part, size_t next_code) {
    FoldedDictionary *dictionary = &lzw->parts[part];
    send_code(lzw, part, lzw->clear_code);
    buffer_append(&lzw->codes[part], dictionary->sent + first_free_code(lzw),
                  (next_code - first_free_code(lzw)) * sizeof *dictionary->sent);
    memset(dictionary->children, 0, sizeof dictionary->children);
}

/* Fills the free slots with an entry that no index matches, so that nothing more is learnt. */
static void freeze(FoldedDictionary *dictionary) {
    for (size_t i = 0; i < sizeof dictionary->children / sizeof *dictionary->children; i++) {
        dictionary->children[i] = dictionary->children[i] ? dictionary->children[i] : CODES;
    }
    dictionary->end_code = (size_t)2 * CODES;
}

/* Empties a full dictionary, unless the rest of the part is too short for a new one to pay. Returns how many
 * steps cannot overfill it. */
static size_t make_room(Lzw *lzw, int part, Cursor *cursor, size_t at, size_t length) {
    FoldedDictionary *dictionary = &lzw->parts[part];
    if (cursor->next_code == CODES && length - at < (at - dictionary->start) * 7 / 10) {
        freeze(dictionary);
    }
    if (cursor->next_code == dictionary->end_code) {
        send_part(lzw, part, cursor->next_code);
        cursor->next_code = first_free_code(lzw);
        dictionary->start = at;
        dictionary->end_code = CODES;
    }
    return dictionary->end_code - cursor->next_code;
}

static void step_parts(Lzw *lzw, Cursor cursors[PARTS], const uint8_t *indices, size_t stride, size_t steps) {
    Cursor a = cursors[0], b = cursors[1], c = cursors[2], d = cursors[3]; /* copies stay in registers */
    for (const uint8_t *end = indices + steps; indices < end; indices++) {
        step(lzw, 0, &a, indices[0]);
        step(lzw, 1, &b, indices[stride]);
        step(lzw, 2, &c, indices[2 * stride]);
        step(lzw, 3, &d, indices[3 * stride]);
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
        lzw->parts[part].start = 0;
        lzw->parts[part].end_code = CODES;
    }
    for (size_t at = 1, steps; at < length; at += steps) {
        steps = length - at;
        for (int part = 0; part < PARTS; part++) {
            size_t room = make_room(lzw, part, &cursors[part], at, length);
            steps = room < steps ? room : steps;
        }
        step_parts(lzw, cursors, indices + at, length, steps);
    }
    for (size_t at = PARTS * length; at < count; at++) {
        make_room(lzw, PARTS - 1, &cursors[PARTS - 1], length, length);
        step(lzw, PARTS - 1, &cursors[PARTS - 1], indices[at]);
    }
    for (int part = 0; part < PARTS; part++) {
        make_room(lzw, part, &cursors[part], length, length);
        send_part(lzw, part, cursors[part].next_code);
        send_code(lzw, part, cursors[part].code);
    }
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
            match_parts(lzw, indices + at, count - at);
            break;
        }
        size_t taken = match_runs(lzw, indices + at, count - at);
        at += taken;
        is_busy = count - at >= BUSY_DICTIONARIES * taken && taken < CODES * BUSY_STRING_LENGTH;
    }
    send_code(lzw, PARTS - 1, lzw->clear_code + 1);
    lzw_pack(lzw->codes, PARTS, lzw->clear_code, out);
    for (int part = 0; part < PARTS; part++) {
        buffer_clear(&lzw->codes[part]);
    }
}
