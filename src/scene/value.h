/* The language's values. They are immutable; what they point to lives in an arena. */
#ifndef ANIM_SCENE_VALUE_H
#define ANIM_SCENE_VALUE_H

#include "base/arena.h"
#include "base/buffer.h"
#include "base/color.h"
#include "base/format_spec.h"
#include "base/geometry.h"
#include "base/limits.h"
#include "base/str.h"
#include "draw/draw_list.h"
#include "scene/easing.h"

typedef enum {
    TYPE_ERROR, /* of something already reported */
    TYPE_NUMBER,
    TYPE_ANGLE,
    TYPE_VECTOR,
    TYPE_COLOR,
    TYPE_BOOL,
    TYPE_STRING,
    TYPE_LIST,
    TYPE_RECORD,
    TYPE_WORD,
    TYPE_NODE,
    TYPE_EASING,
    TYPE_PAINT,    /* a value of this kind is a gradient; an expression of this type may also give a colour */
    TYPE_NULL,     /* JSON's null */
    TYPE_INTERNAL, /* an outline, a text layout, a font: never seen by authors */
    TYPE_MIXED,    /* only as a type: items that have none in common */
} TypeKind;

typedef struct Type Type;
typedef struct Items Items;
typedef struct Node Node;
typedef struct Call Call;

typedef struct {
    TypeKind kind;
    uint32_t
        origin; /* of a constant string: which file wrote it, as a path is relative to that; 0 if unknown */
    union {
        double number; /* also an angle, in degrees */
        Vec2 vector;
        Color color;
        bool boolean;
        Str string;         /* valid UTF-8 */
        const Items *items; /* list, record */
        int word;           /* a Word */
        const Node *node;
        const Easing *easing;
        const Gradient *gradient;
        const void *internal;
    };
} Value;

/* A list, or with `keys`, a record in written order. */
struct Items {
    size_t count;
    const Str *keys;
    const Type *type; /* the checker's cache; NULL until it asks */
    Value values[];
};

static inline Value value_number(double number) {
    return (Value){.kind = TYPE_NUMBER, .number = number};
}

static inline Value value_angle(double degrees) {
    return (Value){.kind = TYPE_ANGLE, .number = degrees};
}

static inline Value value_vector(double x, double y) {
    return (Value){.kind = TYPE_VECTOR, .vector = {x, y}};
}

static inline Value value_color(Color color) {
    return (Value){.kind = TYPE_COLOR, .color = color};
}

static inline Value value_bool(bool boolean) {
    return (Value){.kind = TYPE_BOOL, .boolean = boolean};
}

static inline Value value_string(Str string) {
    return (Value){.kind = TYPE_STRING, .string = string};
}

static inline Value value_list(const Items *items) {
    return (Value){.kind = TYPE_LIST, .items = items};
}

static inline Value value_record(const Items *items) {
    return (Value){.kind = TYPE_RECORD, .items = items};
}

static inline Value value_internal(const void *internal) {
    return (Value){.kind = TYPE_INTERNAL, .internal = internal};
}

/* The arena must have an `on_failure` handler. The values start zeroed. */
Items *items_create(Arena *arena, size_t count);
/* The operations that it takes to go through a string's characters, or the items of a list. */
static inline size_t value_walk_work(Value value) {
    return value.kind == TYPE_STRING ? value.string.length / 4
           : value.kind == TYPE_LIST ? value.items->count / 4
                                     : 0;
}

/* The operations that it takes to look for `key` among `count` names. */
static inline size_t key_search_work(size_t count, Str key) {
    return count * (1 + key.length / 16) / 4;
}

/* Where `key` is among `keys`, or else one that differs only in how its accents are stored; `count` if
 * neither is. Adds the operations that it took to `*work`. */
size_t key_position(const Str *keys, size_t count, Str key, size_t *work);
/* A record's field, or NULL. */
const Value *items_find(const Items *record, Str key);

/* The words that properties choose among. */

/* The words from WORD_FIRST_YIELDING on came after the first release, so they yield to an author's name of
 * the same spelling. */
typedef enum {
    WORD_TOP_LEFT,
    WORD_TOP,
    WORD_TOP_RIGHT,
    WORD_LEFT,
    WORD_CENTER,
    WORD_RIGHT,
    WORD_BOTTOM_LEFT,
    WORD_BOTTOM,
    WORD_BOTTOM_RIGHT,
    WORD_NONE,
    WORD_BOUNCE,
    WORD_WRAP,
    WORD_CLAMP,
    WORD_DESTROY,
    WORD_NONZERO,
    WORD_EVEN_ODD,
    WORD_BUTT,
    WORD_ROUND,
    WORD_SQUARE,
    WORD_MITER,
    WORD_BEVEL,
    WORD_FORWARD,
    WORD_REVERSE,
    WORD_PINGPONG,
    WORD_FOREVER,
    WORD_CONTAIN,
    WORD_COVER,
    WORD_STRETCH,
    WORD_NORMAL,
    WORD_MULTIPLY,
    WORD_SCREEN,
    WORD_OVERLAY,
    WORD_DARKEN,
    WORD_LIGHTEN,
    WORD_DIFFERENCE,
    WORD_ADD,
    WORD_ARROW,
    WORD_TRIANGLE,
    WORD_DOT,
    WORD_BAR,
    WORD_BASELINE_LEFT,
    WORD_BASELINE,
    WORD_BASELINE_RIGHT,
    WORD_START,
    WORD_END,
    WORD_BETWEEN,
    WORD_STEPPED,
    WORD_PRECISE,
    WORD_COUNT,
    WORD_FIRST_YIELDING = WORD_CONTAIN,
} Word;

typedef uint64_t WordSet;
#define WORD_MASK(word) ((WordSet)1 << (word))
#define ANCHOR_WORDS (WORD_MASK(WORD_BOTTOM_RIGHT + 1) - 1)

const char *word_name(int word);
/* -1 for none. */
int word_find(Str name);

/* What can be done with values of any kind. */

/* Lets can wrap one list in another without end, so whatever walks a value stops at this depth. */
#define VALUE_DEPTH_LIMIT (4 * LIMIT_NESTING)

/* Fails the call when `depth` is past the limit. */
void value_check_depth(const Call *call, int depth);

/* Numbers within the tolerance, colours as 8-bit pixels, lists and records item by item; differing kinds are
 * unequal. */
bool value_equal(const Call *call, Value a, Value b);
/* Whether value_lerp can blend two values of this shape: numbers, angles, vectors, colours, gradients of one
 * sort with as many stops, and equally long lists or like records of those. */
bool value_can_lerp(const Call *call, Value a, Value b);
/* Exactly `a` at 0 and `b` at 1; `u` may overshoot. A colour blends with a gradient as a flat one. Parts that
 * cannot blend switch at 1. */
Value value_lerp(const Call *call, Value a, Value b, double u);

/* As in a string's `{value:format}`: strings bare, angles as "90deg", vectors as "(1, 2)" with the format on
 * each part, colours as "#rrggbb[aa]". */
Str value_format(const Call *call, Value value, const FormatSpec *format);
/* As source would write it, cut short if long: for messages. */
void value_describe(Value value, Buffer *out);

/* A deep copy on the heap, for a value that must outlive its frame. Zeroed, it holds nothing. */
typedef struct {
    Value value;
    void *storage;
    size_t size; /* of `storage` */
} KeptValue;

/* `value` may point into what `kept` holds now. Internal values are kept by pointer. False without memory,
 * leaving `kept` as it was. */
bool value_keep(KeptValue *kept, Value value);
/* The bytes that keeping it takes; it stops counting past LIMIT_LIVE_BYTES. */
size_t value_kept_size(Value value);
void kept_value_free(KeptValue *kept);

#endif
