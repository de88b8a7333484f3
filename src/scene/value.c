/* Looks into values, compares them, blends them and copies them. */
#include "scene/value.h"

#include "base/number.h"
#include "base/utf8.h"
#include "scene/builtin.h"

#include <stdlib.h>

static const char *const word_names[WORD_COUNT] = {
    "top_left",      "top",      "top_right",      "left",    "center", "right",    "bottom_left", "bottom",
    "bottom_right",  "none",     "bounce",         "wrap",    "clamp",  "destroy",  "nonzero",     "evenodd",
    "butt",          "round",    "square",         "miter",   "bevel",  "forward",  "reverse",     "pingpong",
    "forever",       "contain",  "cover",          "stretch", "normal", "multiply", "screen",      "overlay",
    "darken",        "lighten",  "difference",     "add",     "arrow",  "triangle", "dot",         "bar",
    "baseline_left", "baseline", "baseline_right", "start",   "end",    "between",  "stepped",     "precise",
};

const char *word_name(int word) {
    return word_names[word];
}

int word_find(Str name) {
    for (int word = 0; word < WORD_COUNT; word++) {
        if (str_is(name, word_names[word])) {
            return word;
        }
    }
    return -1;
}

Items *items_create(Arena *arena, size_t count) {
    bool fits = count <= (SIZE_MAX - sizeof(Items)) / sizeof(Value);
    Items *items = arena_alloc(arena, fits ? sizeof(Items) + count * sizeof(Value) : SIZE_MAX);
    items->count = count;
    return items;
}

size_t key_position(const Str *keys, size_t count, Str key, size_t *work) {
    for (size_t i = 0; i < count; i++) {
        if (str_equal(keys[i], key)) {
            *work += key_search_work(i + 1, key);
            return i;
        }
    }
    size_t at = 0;
    *work += key_search_work(count, key);
    for (; at < count && !utf8_equivalent(keys[at], key); at++) {
        *work += utf8_equivalence_work(keys[at], key);
    }
    return at;
}

const Value *items_find(const Items *record, Str key) {
    for (size_t i = 0; record->keys && i < record->count; i++) {
        if (str_equal(record->keys[i], key)) {
            return &record->values[i];
        }
    }
    return NULL;
}

/* Comparing and blending. */

void value_check_depth(const Call *call, int depth) {
    if (depth > VALUE_DEPTH_LIMIT) {
        call_fail(call, "this value is nested more than %d deep", VALUE_DEPTH_LIMIT);
    }
}

/* The item of `b` that goes with item `index` of `a`, or NULL. */
static const Value *charged_partner(const Call *call, const Items *a, const Items *b, size_t index) {
    call_charge(call, 1 + (a->keys ? key_search_work(1, a->keys[index]) : 0));
    if (!a->keys || (b->keys && str_equal(a->keys[index], b->keys[index]))) {
        return &b->values[index];
    }
    call_charge(call, key_search_work(b->count, a->keys[index]));
    return items_find(b, a->keys[index]);
}

static bool vectors_equal(Vec2 a, Vec2 b) {
    return number_equal(a.x, b.x) && number_equal(a.y, b.y);
}

static bool gradients_match(const Gradient *a, const Gradient *b) {
    return a->radial == b->radial && a->spans_box == b->spans_box && a->count == b->count;
}

static bool gradients_equal(const Call *call, const Gradient *a, const Gradient *b) {
    bool equal = gradients_match(a, b) && vectors_equal(a->from, b->from) && vectors_equal(a->to, b->to) &&
                 number_equal(a->radius, b->radius) && number_equal(a->angle, b->angle);
    call_charge(call, a->count);
    for (size_t i = 0; equal && i < a->count; i++) {
        equal = number_equal(a->stops[i].offset, b->stops[i].offset) &&
                color_to_pixel(a->stops[i].color) == color_to_pixel(b->stops[i].color);
    }
    return equal;
}

static bool equal_at(const Call *call, Value a, Value b, int depth);

static bool items_equal(const Call *call, const Items *a, const Items *b, int depth) {
    value_check_depth(call, depth);
    bool equal = a->count == b->count;
    for (size_t i = 0; equal && a != b && i < a->count; i++) {
        const Value *other = charged_partner(call, a, b, i);
        equal = other && equal_at(call, a->values[i], *other, depth);
    }
    return equal;
}

static bool equal_at(const Call *call, Value a, Value b, int depth) {
    if (a.kind != b.kind) {
        return false;
    }
    switch (a.kind) {
    case TYPE_NUMBER:
    case TYPE_ANGLE:
        return number_equal(a.number, b.number);
    case TYPE_VECTOR:
        return vectors_equal(a.vector, b.vector);
    case TYPE_COLOR:
        return color_to_pixel(a.color) == color_to_pixel(b.color);
    case TYPE_BOOL:
        return a.boolean == b.boolean;
    case TYPE_STRING:
        call_charge(call, a.string.length == b.string.length ? a.string.length / 16 : 0);
        return str_equal(a.string, b.string);
    case TYPE_LIST:
    case TYPE_RECORD:
        return items_equal(call, a.items, b.items, depth + 1);
    case TYPE_WORD:
        return a.word == b.word;
    case TYPE_NODE:
        return a.node == b.node;
    case TYPE_EASING:
        return easing_equal(a.easing, b.easing);
    case TYPE_PAINT:
        return gradients_equal(call, a.gradient, b.gradient);
    case TYPE_INTERNAL:
        return a.internal == b.internal;
    default:
        return true;
    }
}

bool value_equal(const Call *call, Value a, Value b) {
    return equal_at(call, a, b, 0);
}

static bool paints_blend(Value a, Value b) {
    if (a.kind == TYPE_PAINT && b.kind == TYPE_PAINT) {
        return gradients_match(a.gradient, b.gradient);
    }
    return (a.kind == TYPE_PAINT && b.kind == TYPE_COLOR) || (a.kind == TYPE_COLOR && b.kind == TYPE_PAINT);
}

static bool items_match(Value a, Value b) {
    return a.kind == b.kind && (a.kind == TYPE_LIST || a.kind == TYPE_RECORD) &&
           a.items->count == b.items->count;
}

static bool can_lerp_at(const Call *call, Value a, Value b, int depth) {
    if (!items_match(a, b)) {
        bool plain =
            a.kind == TYPE_NUMBER || a.kind == TYPE_ANGLE || a.kind == TYPE_VECTOR || a.kind == TYPE_COLOR;
        return (plain && a.kind == b.kind) || paints_blend(a, b);
    }
    bool possible = depth < VALUE_DEPTH_LIMIT;
    for (size_t i = 0; possible && i < a.items->count; i++) {
        const Value *other = charged_partner(call, a.items, b.items, i);
        possible = other && can_lerp_at(call, a.items->values[i], *other, depth + 1);
    }
    return possible;
}

bool value_can_lerp(const Call *call, Value a, Value b) {
    return can_lerp_at(call, a, b, 0);
}

static double mix(double a, double b, double u) {
    return a + (b - a) * u;
}

static Vec2 mix_vectors(Vec2 a, Vec2 b, double u) {
    return (Vec2){mix(a.x, b.x, u), mix(a.y, b.y, u)};
}

static Color stop_color(Value paint, size_t index) {
    return paint.kind == TYPE_PAINT ? paint.gradient->stops[index].color : paint.color;
}

static Value lerp_paints(const Call *call, Value a, Value b, double u) {
    const Gradient *from = a.kind == TYPE_PAINT ? a.gradient : b.gradient;
    const Gradient *to = b.kind == TYPE_PAINT ? b.gradient : a.gradient;
    call_charge(call, from->count);
    GradientStop *stops = arena_array(call->arena, from->count, sizeof *stops);
    for (size_t i = 0; i < from->count; i++) {
        double offset = mix(from->stops[i].offset, to->stops[i].offset, u);
        stops[i].offset = number_clamp(offset, i ? stops[i - 1].offset : 0, 1);
        stops[i].color = color_lerp(stop_color(a, i), stop_color(b, i), u);
    }
    Gradient blend = {.radial = from->radial,
                      .spans_box = from->spans_box,
                      .angle = mix(from->angle, to->angle, u),
                      .from = mix_vectors(from->from, to->from, u),
                      .to = mix_vectors(from->to, to->to, u),
                      .radius = fmax(mix(from->radius, to->radius, u), 0),
                      .count = from->count,
                      .stops = stops};
    return (Value){.kind = TYPE_PAINT, .gradient = arena_copy(call->arena, &blend, sizeof blend)};
}

static Value lerp_at(const Call *call, Value a, Value b, double u, int depth);

static Value lerp_items(const Call *call, Value a, Value b, double u, int depth) {
    value_check_depth(call, depth);
    Items *blend = call_new_items(call, (double)a.items->count);
    blend->keys = a.items->keys;
    for (size_t i = 0; i < a.items->count; i++) {
        const Value *other = a.items->keys ? charged_partner(call, a.items, b.items, i) : &b.items->values[i];
        if (!other) {
            return u < 1 ? a : b;
        }
        blend->values[i] = lerp_at(call, a.items->values[i], *other, u, depth);
    }
    return (Value){.kind = a.kind, .items = blend};
}

/* Inside a list the evaluator would not see an overflow. */
static double checked(const Call *call, double number) {
    if (!isfinite(number)) {
        call_fail(call, "the blend of these values is too large to be a number");
    }
    return number;
}

static Value lerp_at(const Call *call, Value a, Value b, double u, int depth) {
    if (a.kind == b.kind && (a.kind == TYPE_NUMBER || a.kind == TYPE_ANGLE)) {
        return (Value){.kind = a.kind, .number = checked(call, mix(a.number, b.number, u))};
    }
    if (a.kind == b.kind && a.kind == TYPE_VECTOR) {
        Vec2 blend = mix_vectors(a.vector, b.vector, u);
        return value_vector(checked(call, blend.x), checked(call, blend.y));
    }
    if (a.kind == b.kind && a.kind == TYPE_COLOR) {
        return value_color(color_lerp(a.color, b.color, u));
    }
    if (paints_blend(a, b)) {
        return lerp_paints(call, a, b, u);
    }
    if (items_match(a, b)) {
        return lerp_items(call, a, b, u, depth + 1);
    }
    return u < 1 ? a : b;
}

Value value_lerp(const Call *call, Value a, Value b, double u) {
    return u == 0 ? a : u == 1 ? b : lerp_at(call, a, b, u, 0);
}

/* Copies of values that outlive their arena: measured first, then laid out in one heap block. */

static size_t aligned(size_t size) {
    return (size + 7) & ~(size_t)7;
}

/* Adds to `*size` what copy_value will take. False for a value past the limits. */
static bool measure(Value value, int depth, size_t *size) {
    if (value.kind == TYPE_STRING) {
        *size += aligned(value.string.length + 1);
    } else if (value.kind == TYPE_EASING) {
        *size += aligned(sizeof(Easing));
    } else if (value.kind == TYPE_PAINT) {
        *size += aligned(sizeof(Gradient)) + aligned(value.gradient->count * sizeof(GradientStop));
    } else if (value.kind == TYPE_LIST || value.kind == TYPE_RECORD) {
        const Items *items = value.items;
        *size += aligned(sizeof(Items) + items->count * sizeof(Value));
        *size += items->keys ? aligned(items->count * sizeof(Str)) : 0;
        for (size_t i = 0; i < items->count; i++) {
            *size += items->keys ? aligned(items->keys[i].length + 1) : 0;
            if (depth >= VALUE_DEPTH_LIMIT || !measure(items->values[i], depth + 1, size)) {
                return false;
            }
        }
    }
    return *size <= LIMIT_LIVE_BYTES;
}

static void *copy_bytes(char **next, const void *data, size_t size) {
    void *copy = memcpy(*next, data, size);
    *next += aligned(size);
    return copy;
}

static Str copy_string(char **next, Str text) {
    char *copy = *next;
    if (text.length) {
        memcpy(copy, text.data, text.length);
    }
    copy[text.length] = '\0';
    *next += aligned(text.length + 1);
    return (Str){copy, text.length};
}

static Value copy_value(char **next, Value value);

static const Items *copy_items(char **next, const Items *items) {
    Items *copy = copy_bytes(next, items, sizeof(Items) + items->count * sizeof(Value));
    Str *keys = items->keys ? copy_bytes(next, items->keys, items->count * sizeof(Str)) : NULL;
    copy->keys = keys;
    copy->type = NULL;
    for (size_t i = 0; i < items->count; i++) {
        if (keys) {
            keys[i] = copy_string(next, keys[i]);
        }
        copy->values[i] = copy_value(next, items->values[i]);
    }
    return copy;
}

static Value copy_value(char **next, Value value) {
    if (value.kind == TYPE_STRING) {
        value.string = copy_string(next, value.string);
    } else if (value.kind == TYPE_EASING) {
        value.easing = copy_bytes(next, value.easing, sizeof(Easing));
    } else if (value.kind == TYPE_PAINT) {
        Gradient *gradient = copy_bytes(next, value.gradient, sizeof(Gradient));
        gradient->stops = copy_bytes(next, gradient->stops, gradient->count * sizeof(GradientStop));
        value.gradient = gradient;
    } else if (value.kind == TYPE_LIST || value.kind == TYPE_RECORD) {
        value.items = copy_items(next, value.items);
    }
    return value;
}

size_t value_kept_size(Value value) {
    size_t size = 0;
    measure(value, 0, &size);
    return size;
}

bool value_keep(KeptValue *kept, Value value) {
    size_t size = 0;
    if (!measure(value, 0, &size)) {
        return false;
    }
    char *storage = NULL;
    if (size > 0) {
        char *next = storage = malloc(size);
        if (!storage) {
            return false;
        }
        value = copy_value(&next, value);
    }
    free(kept->storage);
    *kept = (KeptValue){value, storage, size};
    return true;
}

void kept_value_free(KeptValue *kept) {
    free(kept->storage);
    *kept = (KeptValue){0};
}
