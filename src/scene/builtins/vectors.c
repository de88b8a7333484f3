#include "base/number.h"
#include "scene/builtins/groups.h"

static Value call_length(const Call *call) {
    Vec2 vector = call->args[0].vector;
    return value_number(hypot(vector.x, vector.y));
}

static Value call_distance(const Call *call) {
    Vec2 a = call->args[0].vector, b = call->args[1].vector;
    return value_number(hypot(b.x - a.x, b.y - a.y));
}

static Value call_polar(const Call *call) {
    double radius = call->args[0].number, sine, cosine;
    number_sin_cos(call->args[1].number, &sine, &cosine);
    return value_vector(radius * cosine, radius * sine);
}

static Value call_angle(const Call *call) {
    Vec2 vector = call->args[0].vector;
    return value_angle(number_direction(vector.x, vector.y));
}

const Builtin vector_builtins[] = {
    {"length", "v>n", .function = call_length, .usage = "length(v)", .doc = "How long a vector is."},
    {"distance", "vv>n", .function = call_distance, .usage = "distance(a, b)",
     .doc = "How far apart two points are."},
    {"polar", "na>v", .function = call_polar, .usage = "polar(radius, angle)",
     .doc = "The vector of that length and direction; 0deg points right and 90deg down."},
    {"angle", "v>a", .function = call_angle, .usage = "angle(v)",
     .doc = "The direction of a vector, from -180deg to 180deg."},
    {0},
};
