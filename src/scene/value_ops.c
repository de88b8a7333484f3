#include "scene/value_ops.h"

#include "base/number.h"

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
    return a->radial == b->radial && a->count == b->count;
}

static bool gradients_equal(const Call *call, const Gradient *a, const Gradient *b) {
    bool equal = gradients_match(a, b) && vectors_equal(a->from, b->from) && vectors_equal(a->to, b->to) &&
                 number_equal(a->radius, b->radius);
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
