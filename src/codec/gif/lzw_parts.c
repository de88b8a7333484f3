#include "codec/gif/lzw_parts.h"

#include "codec/gif/lzw.h"

#include <stdlib.h>

#define CODES LZW_CODES
#define ROW (CODES + 32) /* padded, or the same code of every row would share a cache set */

/* The dictionaries must fit in the cache together. Up to PLAIN_ROWS indices get a row each. More are folded:
 * 16 share each row, and an entry carries the rest of its index above its code. A string whose slot is taken
 * is then not learnt, which costs a little size. */
#define PLAIN_ROWS 32
#define FOLDED_ROWS 16
#define FOLD_SHIFT 263 /* between the indices that share a row, so that their popular codes do not meet */
#define FOLDED_SLOTS (FOLDED_ROWS * ROW + 256 / FOLDED_ROWS * FOLD_SHIFT)

/* Asks for a conditional move in place of a branch. */
#define UNPREDICTABLE(condition) __builtin_expect_with_probability(condition, 1, 0.5)

typedef struct {
    uint16_t children[PLAIN_ROWS * ROW];
    uint16_t sent[2 * CODES]; /* the code that was sent as each was entered, or would have been */
    size_t start;             /* where in its part it began */
    size_t end_code;          /* where it is emptied: CODES, or later if it is kept when full */
    size_t learning;          /* a mask for new entries in plain rows: 0 once it is full */
} Dictionary;

typedef struct {
    uint32_t offset, tag;
} Fold;

struct LzwParts {
    unsigned clear_code;
    bool is_folded;
    size_t slots; /* in use, of each dictionary's children */
    Buffer *lists;
    Fold folds[256];
    Dictionary dictionaries[LZW_PARTS];
};

typedef struct {
    size_t code, next_code;
} Cursor;

LzwParts *lzw_parts_create(void) {
    LzwParts *parts = calloc(1, sizeof *parts);
    for (unsigned index = 0; parts && index < 256; index++) {
        unsigned rest = index / FOLDED_ROWS;
        parts->folds[index] = (Fold){index % FOLDED_ROWS * ROW + rest * FOLD_SHIFT, rest * CODES};
    }
    return parts;
}

static unsigned first_free_code(const LzwParts *parts) {
    return parts->clear_code + 2;
}

static void send_code(LzwParts *parts, int part, unsigned code) {
    buffer_append(&parts->lists[part], &(uint16_t){code}, sizeof(uint16_t));
}

/* In both kinds of step, the stores are harmless when the string is known: they change nothing, or are
 * overwritten later. */

static inline void step_plain(LzwParts *parts, int part, Cursor *cursor, size_t index) {
    Dictionary *dictionary = &parts->dictionaries[part];
    uint16_t *slot = &dictionary->children[index * ROW + cursor->code];
    size_t child = *slot, is_new = -(size_t)(child == 0);
    *slot = child | (cursor->next_code & dictionary->learning & is_new);
    dictionary->sent[cursor->next_code] = cursor->code;
    cursor->next_code -= is_new;
    cursor->code = child | (index & is_new);
}

static inline void step_folded(LzwParts *parts, int part, Cursor *cursor, size_t index) {
    Fold fold = parts->folds[index];
    uint16_t *slot = &parts->dictionaries[part].children[fold.offset + cursor->code];
    size_t entry = *slot, child = entry ^ fold.tag;
    size_t fresh = cursor->next_code | fold.tag;
    bool is_new = child - 1 >= CODES - 1;
    *slot = UNPREDICTABLE(entry != 0) ? entry : fresh;
    parts->dictionaries[part].sent[cursor->next_code] = cursor->code;
    cursor->next_code += is_new;
    cursor->code = UNPREDICTABLE(is_new) ? index : child;
}

typedef void StepFunction(LzwParts *parts, int part, Cursor *cursor, size_t index);

static inline __attribute__((always_inline)) void step_all(LzwParts *parts, StepFunction *step,
                                                           Cursor cursors[LZW_PARTS], const uint8_t *indices,
                                                           size_t stride, size_t steps) {
    Cursor a = cursors[0], b = cursors[1], c = cursors[2], d = cursors[3]; /* copies stay in registers */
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

static void begin_dictionary(LzwParts *parts, int part, Cursor *cursor, size_t at) {
    Dictionary *dictionary = &parts->dictionaries[part];
    dictionary->start = at;
    dictionary->end_code = CODES;
    dictionary->learning = SIZE_MAX;
    cursor->next_code = first_free_code(parts);
}

/* Sends a clear code and the codes that filled the dictionary up to `next_code`, and empties it. */
static void send_dictionary(LzwParts *parts, int part, size_t next_code) {
    Dictionary *dictionary = &parts->dictionaries[part];
    send_code(parts, part, parts->clear_code);
    buffer_append(&parts->lists[part], dictionary->sent + first_free_code(parts),
                  (next_code - first_free_code(parts)) * sizeof *dictionary->sent);
    memset(dictionary->children, 0, parts->slots * sizeof *dictionary->children);
}

/* Nothing more is learnt. Free folded slots get an entry that no index matches. */
static void freeze(const LzwParts *parts, Dictionary *dictionary) {
    if (parts->is_folded) {
        for (size_t i = 0; i < FOLDED_SLOTS; i++) {
            dictionary->children[i] = dictionary->children[i] ? dictionary->children[i] : CODES;
        }
    }
    dictionary->learning = 0;
    dictionary->end_code = (size_t)2 * CODES;
}

/* Empties a full dictionary, unless the rest of the part is too short for a new one to pay. Returns how many
 * steps cannot overfill it. */
static size_t make_room(LzwParts *parts, int part, Cursor *cursor, size_t at, size_t length) {
    Dictionary *dictionary = &parts->dictionaries[part];
    if (cursor->next_code == CODES && length - at < (at - dictionary->start) * 7 / 10) {
        freeze(parts, dictionary);
    }
    if (cursor->next_code == dictionary->end_code) {
        send_dictionary(parts, part, cursor->next_code);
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

void lzw_parts_match(LzwParts *parts, const uint8_t *indices, size_t count, unsigned clear_code,
                     Buffer lists[LZW_PARTS]) {
    parts->clear_code = clear_code;
    parts->lists = lists;
    parts->is_folded = clear_code > PLAIN_ROWS;
    parts->slots = parts->is_folded ? FOLDED_SLOTS : (highest_index(indices, count) + 1) * ROW;
    size_t length = count / LZW_PARTS;
    Cursor cursors[LZW_PARTS];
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
            step_all(parts, step_folded, cursors, indices + at, length, steps);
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
        send_dictionary(parts, part, cursors[part].next_code);
        send_code(parts, part, cursors[part].code);
    }
}
