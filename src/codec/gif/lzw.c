/* The quick LZW compressor. It finds strings in one of two ways. A calm picture goes run by run. In a busy
 * one that would be all mispredicted branches and cache misses, so it is cut into parts that advance side
 * by side without a branch. */
#include "codec/gif/lzw.h"

#include <stdlib.h>

static unsigned first_free_code(unsigned clear_code) {
    return clear_code + 2;
}

static void send_code(Buffer *list, unsigned code) {
    buffer_append(list, &(uint16_t){code}, sizeof(uint16_t));
}

/* Busy pictures: each part has its own dictionary, and starts with a clear code */

#define LZW_PARTS 4

/* The dictionaries must fit in the cache together. Up to PLAIN_ROWS indices get a row each. More are folded:
 * 16 share each row, and an entry carries the rest of its index above its code. A string whose slot is taken
 * is then not learnt, which costs a little size. */
#define PLAIN_ROWS 32
#define FOLDED_ROWS 16
#define FOLD_SHIFT 263 /* between the indices that share a row, so that their popular codes do not meet */
#define FOLDED_SLOTS (FOLDED_ROWS * LZW_ROW + 256 / FOLDED_ROWS * FOLD_SHIFT)

/* Asks for a conditional move in place of a branch. */
#define UNPREDICTABLE(condition) __builtin_expect_with_probability(condition, 1, 0.5)

typedef struct {
    uint16_t children[PLAIN_ROWS * LZW_ROW];
    uint16_t sent[2 * LZW_CODES]; /* the code that was sent as each was entered, or would have been */
    size_t start;                 /* where in its part it began */
    size_t end_code;              /* where it is emptied: LZW_CODES, or later if it is kept when full */
    size_t learning;              /* a mask for new entries in plain rows: 0 once it is full */
} Dictionary;

typedef struct {
    uint32_t offset, tag;
} Fold;

typedef struct {
    unsigned clear_code;
    bool is_folded;
    size_t slots; /* in use, of each dictionary's children */
    Buffer *lists;
    Fold folds[256];
    size_t rows[PLAIN_ROWS]; /* where each starts: a load is cheaper than the product */
    Dictionary dictionaries[LZW_PARTS];
} LzwParts;

typedef struct {
    size_t code, next_code;
} PartCursor;

/* Release it with free(). NULL without memory. */
static LzwParts *lzw_parts_create(void) {
    LzwParts *parts = calloc(1, sizeof *parts);
    for (unsigned index = 0; parts && index < 256; index++) {
        unsigned rest = index / FOLDED_ROWS;
        parts->folds[index] = (Fold){index % FOLDED_ROWS * LZW_ROW + rest * FOLD_SHIFT, rest * LZW_CODES};
    }
    for (size_t index = 0; parts && index < PLAIN_ROWS; index++) {
        parts->rows[index] = index * LZW_ROW;
    }
    return parts;
}

/* In both kinds of step, the stores are harmless when the string is known: they change nothing, or are
 * overwritten later. */

static inline void step_plain(LzwParts *parts, int part, PartCursor *cursor, size_t index) {
    Dictionary *dictionary = &parts->dictionaries[part];
    uint16_t *slot = &dictionary->children[parts->rows[index] + cursor->code];
    size_t child = *slot, is_new = (size_t)((ptrdiff_t)(child - 1) >> 16); /* all ones if it is 0 */
    *slot = child | (cursor->next_code & dictionary->learning & is_new);
    dictionary->sent[cursor->next_code] = cursor->code;
    cursor->next_code -= is_new;
    cursor->code = child | (index & is_new);
}

static inline void step_folded(LzwParts *parts, int part, PartCursor *cursor, size_t index) {
    Fold fold = parts->folds[index];
    uint16_t *slot = &parts->dictionaries[part].children[fold.offset + cursor->code];
    size_t entry = *slot, child = entry ^ fold.tag;
    parts->dictionaries[part].sent[cursor->next_code] = cursor->code;
    size_t fresh = cursor->next_code | fold.tag;
    *slot = UNPREDICTABLE(entry != 0) ? entry : fresh;
    bool is_new = child - 1 >= LZW_CODES - 1;
    cursor->next_code += is_new;
    cursor->code = UNPREDICTABLE(is_new) ? index : child;
}

typedef void StepFunction(LzwParts *parts, int part, PartCursor *cursor, size_t index);

static inline __attribute__((always_inline)) void step_all(LzwParts *parts, StepFunction *step,
                                                           PartCursor cursors[LZW_PARTS],
                                                           const uint8_t *indices, size_t stride,
                                                           size_t steps) {
    PartCursor a = cursors[0], b = cursors[1], c = cursors[2], d = cursors[3]; /* copies stay in registers */
    for (const uint8_t *end = indices + steps; indices < end; indices++) {
        step(parts, 0, &a, indices[0]);
        step(parts, 1, &b, indices[stride]);
        step(parts, 2, &c, indices[2 * stride]);
        step(parts, 3, &d, indices[3 * stride]);
    }
    cursors[0] = a;
    cursors[1] = b;
    cursors[2] = c;
    cursors[3] = d;
}

/* Out of line, which leaves registers for all the cursors. */
__attribute__((noinline)) static void step_all_folded(LzwParts *parts, PartCursor cursors[LZW_PARTS],
                                                      const uint8_t *indices, size_t stride, size_t steps) {
    step_all(parts, step_folded, cursors, indices, stride, steps);
}

static void begin_dictionary(LzwParts *parts, int part, PartCursor *cursor, size_t at) {
    Dictionary *dictionary = &parts->dictionaries[part];
    dictionary->start = at;
    dictionary->end_code = LZW_CODES;
    dictionary->learning = SIZE_MAX;
    cursor->next_code = first_free_code(parts->clear_code);
}

/* Sends a clear code and the codes that filled the dictionary up to `next_code`, and empties it. */
static void send_part_dictionary(LzwParts *parts, int part, size_t next_code) {
    Dictionary *dictionary = &parts->dictionaries[part];
    send_code(&parts->lists[part], parts->clear_code);
    buffer_append(&parts->lists[part], dictionary->sent + first_free_code(parts->clear_code),
                  (next_code - first_free_code(parts->clear_code)) * sizeof *dictionary->sent);
    memset(dictionary->children, 0, parts->slots * sizeof *dictionary->children);
}

/* Nothing more is learnt. Free folded slots get an entry that no index matches. */
static void freeze(const LzwParts *parts, Dictionary *dictionary) {
    if (parts->is_folded) {
        for (size_t i = 0; i < FOLDED_SLOTS; i++) {
            dictionary->children[i] = dictionary->children[i] ? dictionary->children[i] : LZW_CODES;
        }
    }
    dictionary->learning = 0;
    dictionary->end_code = (size_t)2 * LZW_CODES;
}

/* Empties a full dictionary, unless the rest of the part is too short for a new one to pay. Returns how many
 * steps cannot overfill it. */
static size_t make_room(LzwParts *parts, int part, PartCursor *cursor, size_t at, size_t length) {
    Dictionary *dictionary = &parts->dictionaries[part];
    if (cursor->next_code == LZW_CODES && length - at < (at - dictionary->start) * 7 / 10) {
        freeze(parts, dictionary);
    }
    if (cursor->next_code == dictionary->end_code) {
        send_part_dictionary(parts, part, cursor->next_code);
        begin_dictionary(parts, part, cursor, at);
    }
    return dictionary->end_code - cursor->next_code;
}

static size_t highest_index(const uint8_t *indices, size_t count) {
    uint8_t highest = 0;
    for (size_t i = 0; i < count; i++) {
        highest = indices[i] > highest ? indices[i] : highest;
    }
    return highest;
}

/* Appends each part's codes, as uint16_t, to its list. `count` is at least LZW_PARTS. */
static void lzw_parts_match(LzwParts *parts, const uint8_t *indices, size_t count, unsigned clear_code,
                            Buffer lists[LZW_PARTS]) {
    parts->clear_code = clear_code;
    parts->lists = lists;
    parts->is_folded = clear_code > PLAIN_ROWS;
    parts->slots = parts->is_folded ? FOLDED_SLOTS : (highest_index(indices, count) + 1) * LZW_ROW;
    size_t length = count / LZW_PARTS;
    PartCursor cursors[LZW_PARTS];
    for (int part = 0; part < LZW_PARTS; part++) {
        cursors[part].code = indices[part * length];
        begin_dictionary(parts, part, &cursors[part], 0);
    }
    for (size_t at = 1, steps; at < length; at += steps) {
        steps = length - at;
        for (int part = 0; part < LZW_PARTS; part++) {
            size_t room = make_room(parts, part, &cursors[part], at, length);
            steps = room < steps ? room : steps;
        }
        if (parts->is_folded) {
            step_all_folded(parts, cursors, indices + at, length, steps);
        } else {
            step_all(parts, step_plain, cursors, indices + at, length, steps);
        }
    }
    const int last = LZW_PARTS - 1;
    for (size_t at = LZW_PARTS * length; at < count; at++) {
        make_room(parts, last, &cursors[last], length, length);
        (parts->is_folded ? step_folded : step_plain)(parts, last, &cursors[last], indices[at]);
    }
    for (int part = 0; part < LZW_PARTS; part++) {
        make_room(parts, part, &cursors[part], length, length);
        send_part_dictionary(parts, part, cursors[part].next_code);
        send_code(&parts->lists[part], cursors[part].code);
    }
}

/* Calm pictures: run by run */

#define RUN_PAGE 32 /* most runs are short, so the first of every index lie together */
/* A part that ends leaves its dictionary half learnt, so cutting pays only with this many still to fill. */
#define BUSY_DICTIONARIES 3
#define BUSY_BREAKS                                                                                          \
    ((size_t)2 * LZW_CODES)   /* changes of index that mark a picture as busy from the start                 \
                               */
#define BUSY_STRING_LENGTH 32 /* with longer strings, skipping runs is faster */

struct Lzw {
    unsigned clear_code;
    Buffer codes[LZW_PARTS]; /* of uint16_t */
    LzwParts *parts;
    /* At `index * LZW_ROW + code`, the code of that string with that index added, or 0. By index first, since
     * a few indices are most pixels. */
    uint16_t children[256 * LZW_ROW];
    uint32_t slots[LZW_CODES]; /* where in `children` each code was entered */
    /* The code of each index repeated 1…longest_run times, so that a run is matched without walking it. */
    uint16_t runs[LZW_CODES / RUN_PAGE][256][RUN_PAGE];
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

/* Sends a clear code and the codes that filled the dictionary up to `next_code`, and empties it. */
static void send_dictionary(Lzw *lzw, unsigned next_code) {
    uint16_t codes[LZW_CODES];
    size_t count = 0;
    codes[count++] = lzw->clear_code;
    for (unsigned code = first_free_code(lzw->clear_code); code < next_code; code++) {
        lzw->children[lzw->slots[code]] = 0;
        codes[count++] = lzw->slots[code] % LZW_ROW;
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
    for (unsigned next_code = first_free_code(lzw->clear_code); next_code < LZW_CODES; next_code++) {
        unsigned index = indices[at];
        size_t longest = lzw->longest_run[index];
        size_t run = run_length(indices + at, longest < count - at ? longest : count - at);
        size_t run_end = at += run;
        unsigned code = *run_code(lzw, index, run);
        for (unsigned child; at < count && (child = lzw->children[indices[at] * LZW_ROW + code]); at++) {
            code = child;
        }
        if (at == count) {
            send_dictionary(lzw, next_code);
            send_code(&lzw->codes[0], code);
            return at;
        }
        if ((indices[at] == index) & (at == run_end)) {
            *run_code(lzw, index, ++lzw->longest_run[index]) = next_code;
        }
        lzw->slots[next_code] = indices[at] * LZW_ROW + code;
        lzw->children[lzw->slots[next_code]] = next_code;
    }
    send_dictionary(lzw, LZW_CODES);
    return at;
}

/* Packing codes into bits */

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

/* Choosing between the two ways */

#define LONG_RUN 16
#define RUN_SAMPLE_STEP 251
#define CROWD_RUN 8 /* a crowd changes its index more than once in this many pixels */

/* Whether much of the picture is long runs of colour, as in a slow gradient. A folded dictionary stops
 * learning a run at the first slot that is taken, which can double the size. */
static bool has_long_runs(const uint8_t *indices, size_t count, size_t breaks) {
    size_t places = 0, runs = 0, commonest = 0, of_index[256] = {0};
    for (size_t at = 0; at + LONG_RUN <= count; at += RUN_SAMPLE_STEP, places++) {
        if (indices[at] != 0 && run_length(indices + at, LONG_RUN) == LONG_RUN) {
            runs++;
            commonest += ++of_index[indices[at]] > commonest;
        }
    }
    /* In a crowd, the runs of one background are a small share of the codes. */
    return (runs - (breaks * CROWD_RUN > count ? commonest : 0)) * 4 > places;
}

void lzw_compress(Lzw *lzw, const uint8_t *indices, size_t count, int table_bits, Buffer *out) {
    lzw->clear_code = lzw_clear_code(table_bits);
    size_t breaks = count >= BUSY_BREAKS ? count_breaks(indices, count) : 0;
    bool may_split =
        count >= BUSY_BREAKS && !(lzw->clear_code > PLAIN_ROWS && has_long_runs(indices, count, breaks));
    bool is_busy = may_split && breaks >= BUSY_BREAKS + count / BUSY_STRING_LENGTH;
    for (size_t at = 0; at < count;) {
        if (is_busy) {
            lzw_parts_match(lzw->parts, indices + at, count - at, lzw->clear_code, lzw->codes);
            break;
        }
        size_t taken = match_runs(lzw, indices + at, count - at);
        at += taken;
        is_busy =
            may_split && count - at >= BUSY_DICTIONARIES * taken && taken < LZW_CODES * BUSY_STRING_LENGTH;
    }
    send_code(&lzw->codes[LZW_PARTS - 1], lzw->clear_code + 1);
    lzw_pack(lzw->codes, LZW_PARTS, lzw->clear_code, out);
    for (int part = 0; part < LZW_PARTS; part++) {
        buffer_clear(&lzw->codes[part]);
    }
}
