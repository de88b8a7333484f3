/* Operators on vectors and strings. Those on plain numbers and angles are the evaluator's own. */
#include "base/number.h"
#include "scene/builtins/groups.h"

/* A number stands for both parts. */
static Vec2 operand(const Call *call, size_t index) {
    Value value = call->args[index];
    return value.kind == TYPE_VECTOR ? value.vector : (Vec2){value.number, value.number};
}

static Vec2 divisor(const Call *call) {
    Vec2 parts = operand(call, 1);
    if (parts.x == 0 || parts.y == 0) {
        call_fail(call, "division by zero");
    }
    return parts;
}

static Value vector_add(const Call *call) {
    Vec2 a = operand(call, 0), b = operand(call, 1);
    return value_vector(a.x + b.x, a.y + b.y);
}

static Value vector_subtract(const Call *call) {
    Vec2 a = operand(call, 0), b = operand(call, 1);
    return value_vector(a.x - b.x, a.y - b.y);
}

static Value vector_negate(const Call *call) {
    Vec2 a = operand(call, 0);
    return value_vector(0 - a.x, 0 - a.y);
}

static Value vector_multiply(const Call *call) {
    Vec2 a = operand(call, 0), b = operand(call, 1);
    return value_vector(a.x * b.x, a.y * b.y);
}

static Value vector_divide(const Call *call) {
    Vec2 a = operand(call, 0), b = divisor(call);
    return value_vector(a.x / b.x, a.y / b.y);
}

static Value vector_modulo(const Call *call) {
    Vec2 a = operand(call, 0), b = divisor(call);
    return value_vector(number_modulo(a.x, b.x), number_modulo(a.y, b.y));
}

static Value vector_power(const Call *call) {
    Vec2 a = operand(call, 0), b = operand(call, 1);
    return value_vector(pow(a.x, b.x), pow(a.y, b.y));
}

static Value string_join(const Call *call) {
    Str a = call->args[0].string, b = call->args[1].string;
    if (a.length == 0 || b.length == 0) {
        return value_string(a.length ? a : b);
    }
    char *joined = call_new_string(call, a.length + b.length);
    memcpy(joined, a.data, a.length);
    memcpy(joined + a.length, b.data, b.length);
    return value_string((Str){joined, a.length + b.length});
}

const Builtin operator_builtins[] = {
    {"+", "vv>v", .function = vector_add},
    {"+", "vn>v", .function = vector_add},
    {"+", "nv>v", .function = vector_add},
    {"+", "ss>s", .function = string_join},
    {"-", "vv>v", .function = vector_subtract},
    {"-", "vn>v", .function = vector_subtract},
    {"-", "nv>v", .function = vector_subtract},
    {"-", "v>v", .function = vector_negate},
    {"*", "vv>v", .function = vector_multiply},
    {"*", "vn>v", .function = vector_multiply},
    {"*", "nv>v", .function = vector_multiply},
    {"/", "vv>v", .function = vector_divide},
    {"/", "vn>v", .function = vector_divide},
    {"/", "nv>v", .function = vector_divide},
    {"%", "vv>v", .function = vector_modulo},
    {"%", "vn>v", .function = vector_modulo},
    {"%", "nv>v", .function = vector_modulo},
    {"^", "vv>v", .function = vector_power},
    {"^", "vn>v", .function = vector_power},
    {"^", "nv>v", .function = vector_power},
    {0},
};
