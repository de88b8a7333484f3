/* The language's values. They are immutable; what they point to lives in an arena. */
#ifndef ANIM_SCENE_VALUE_H
#define ANIM_SCENE_VALUE_H

#include "base/arena.h"
#include "base/buffer.h"
#include "base/color.h"
#include "base/format_spec.h"
#include "base/geometry.h"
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

#endif
