/* The built-in operators and functions on numbers, angles and vectors. */
#include "base/number.h"
#include "scene/builtins/groups.h"
#include "scene/value.h"

/* Operators on vectors and strings. Those on plain numbers and angles are the evaluator's own. */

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

/* Functions of numbers. */

static Value map_parts(Value value, double (*function)(double)) {
    if (value.kind == TYPE_VECTOR) {
        return value_vector(function(value.vector.x), function(value.vector.y));
    }
    return (Value){.kind = value.kind, .number = function(value.number)};
}

static double clamp_part(const Call *call, double value, double low, double high) {
    if (number_less(high, low)) {
        char low_text[NUMBER_TEXT_SIZE], high_text[NUMBER_TEXT_SIZE];
        call_fail(call, "`clamp` has a lower bound of %s, above its upper bound of %s",
                  number_text(low, low_text), number_text(high, high_text));
    }
    return number_clamp(value, low, high);
}

static Vec2 as_vector(Value value) {
    return value.kind == TYPE_VECTOR ? value.vector : (Vec2){value.number, value.number};
}

static Value call_clamp(const Call *call) {
    Value value = call->args[0];
    Vec2 low = as_vector(call->args[1]), high = as_vector(call->args[2]);
    if (value.kind != TYPE_VECTOR) {
        return (Value){.kind = value.kind, .number = clamp_part(call, value.number, low.x, high.x)};
    }
    double x = clamp_part(call, value.vector.x, low.x, high.x);
    return value_vector(x, clamp_part(call, value.vector.y, low.y, high.y));
}

static Value call_lerp(const Call *call) {
    return value_lerp(call, call->args[0], call->args[1], call->args[2].number);
}

/* Folds the arguments, or the items of the one list among them. */
static Value extreme(const Call *call, const char *name, double (*choose)(double, double)) {
    const Value *values = call->args;
    size_t count = call->count;
    if (values[0].kind == TYPE_LIST) {
        count = values[0].items->count;
        values = values[0].items->values;
        call_charge(call, count);
    }
    if (count == 0) {
        call_fail(call, "`%s` needs a list with at least one item", name);
    }
    Value best = values[0];
    for (size_t i = 1; i < count; i++) {
        if (best.kind == TYPE_VECTOR) {
            best = value_vector(choose(best.vector.x, values[i].vector.x),
                                choose(best.vector.y, values[i].vector.y));
        } else {
            best.number = choose(best.number, values[i].number);
        }
    }
    return best;
}

static double lower(double a, double b) {
    return b < a ? b : a;
}

static double higher(double a, double b) {
    return b > a ? b : a;
}

static Value call_min(const Call *call) {
    return extreme(call, "min", lower);
}

static Value call_max(const Call *call) {
    return extreme(call, "max", higher);
}

static Value call_abs(const Call *call) {
    return map_parts(call->args[0], fabs);
}

static double sign_of(double value) {
    return number_less(0, value) - number_less(value, 0);
}

static Value call_sign(const Call *call) {
    return map_parts(call->args[0], sign_of);
}

static Value call_floor(const Call *call) {
    return map_parts(call->args[0], number_floor);
}

static Value call_ceil(const Call *call) {
    return map_parts(call->args[0], number_ceil);
}

static Value call_round(const Call *call) {
    return map_parts(call->args[0], number_round);
}

static Value call_sqrt(const Call *call) {
    double value = call->args[0].number;
    if (number_less(value, 0)) {
        char text[NUMBER_TEXT_SIZE];
        call_fail(call, "`sqrt` needs a number that is not negative, but got %s", number_text(value, text));
    }
    return value_number(value > 0 ? sqrt(value) : 0);
}

static Value call_exp(const Call *call) {
    return value_number(exp(call->args[0].number));
}

static Value call_log(const Call *call) {
    double value = call->args[0].number;
    if (value <= 0) {
        char text[NUMBER_TEXT_SIZE];
        call_fail(call, "`log` needs a number above 0, but got %s", number_text(value, text));
    }
    return value_number(log(value));
}

/* The cosine and sine of the first argument, an angle. */
static Vec2 direction(const Call *call) {
    Vec2 unit;
    number_sin_cos(call->args[0].number, &unit.y, &unit.x);
    return unit;
}

static Value call_sin(const Call *call) {
    return value_number(call->args[0].kind == TYPE_ANGLE ? direction(call).y : sin(call->args[0].number));
}

static Value call_cos(const Call *call) {
    return value_number(call->args[0].kind == TYPE_ANGLE ? direction(call).x : cos(call->args[0].number));
}

static Value call_tan(const Call *call) {
    if (call->args[0].kind != TYPE_ANGLE) {
        return value_number(tan(call->args[0].number));
    }
    Vec2 unit = direction(call);
    if (unit.x == 0) {
        char text[NUMBER_TEXT_SIZE];
        call_fail(call, "the tangent of %sdeg is infinite", number_text(call->args[0].number, text));
    }
    return value_number(unit.y / unit.x);
}

static Value call_atan2(const Call *call) {
    return value_angle(number_direction(call->args[1].number, call->args[0].number));
}

const Builtin maths_builtins[] = {
    {"clamp", "nnn>n", .function = call_clamp, .usage = "clamp(v, lo, hi)",
     .doc = "`v`, limited to the range from `lo` to `hi`. It takes numbers, angles or vectors, whose x and y "
            "are limited separately."},
    {"clamp", "aaa>a", .function = call_clamp},
    {"clamp", "vvv>v", .function = call_clamp},
    {"clamp", "vnn>v", .function = call_clamp},
    {"lerp", "nnn>n", .function = call_lerp, .usage = "lerp(a, b, u)",
     .doc = "The value a fraction `u` of the way from `a` to `b`: `lerp(10, 20, 0.5)` is 15. It takes "
            "numbers, angles, vectors, colours and gradients, and lists and records of those."},
    {"lerp", "aan>a", .function = call_lerp},
    {"lerp", "vvn>v", .function = call_lerp},
    {"lerp", "ccn>c", .function = call_lerp},
    {"min", "nn*>n", .function = call_min, .usage = "min(a, b, ...)",
     .doc = "The least of several numbers or angles, or of the items of one list. For vectors, the least x "
            "and the least y."},
    {"min", "aa*>a", .function = call_min},
    {"min", "vv*>v", .function = call_min},
    {"min", "N>n", .function = call_min},
    {"min", "A>a", .function = call_min},
    {"min", "V>v", .function = call_min},
    {"max", "nn*>n", .function = call_max, .usage = "max(a, b, ...)",
     .doc = "The greatest of several numbers or angles, or of the items of one list. For vectors, the "
            "greatest x and the greatest y."},
    {"max", "aa*>a", .function = call_max},
    {"max", "vv*>v", .function = call_max},
    {"max", "N>n", .function = call_max},
    {"max", "A>a", .function = call_max},
    {"max", "V>v", .function = call_max},
    {"abs", "n>n", .function = call_abs, .usage = "abs(x)",
     .doc = "The absolute value of a number, an angle or each part of a vector."},
    {"abs", "a>a", .function = call_abs},
    {"abs", "v>v", .function = call_abs},
    {"sign", "n>n", .function = call_sign, .usage = "sign(x)",
     .doc = "-1 if `x` is negative, 0 if it is zero, and 1 if it is positive. For a vector, the sign of each "
            "part."},
    {"sign", "v>v", .function = call_sign},
    {"floor", "n>n", .function = call_floor, .usage = "floor(x)",
     .doc = "Rounds a number, or each part of a vector, down."},
    {"floor", "v>v", .function = call_floor},
    {"ceil", "n>n", .function = call_ceil, .usage = "ceil(x)",
     .doc = "Rounds a number, or each part of a vector, up."},
    {"ceil", "v>v", .function = call_ceil},
    {"round", "n>n", .function = call_round, .usage = "round(x)",
     .doc = "Rounds a number, or each part of a vector, to the nearest whole number. Halves go up: "
            "`round(-2.5)` is -2."},
    {"round", "v>v", .function = call_round},
    {"sqrt", "n>n", .function = call_sqrt, .usage = "sqrt(x)", .doc = "The square root."},
    {"exp", "n>n", .function = call_exp, .usage = "exp(x)", .doc = "e to the power `x`."},
    {"log", "n>n", .function = call_log, .usage = "log(x)", .doc = "The natural logarithm."},
    {"sin", "n>n", .function = call_sin, .usage = "sin(x)",
     .doc = "The sine of an angle, or of a number in radians."},
    {"sin", "a>n", .function = call_sin},
    {"cos", "n>n", .function = call_cos, .usage = "cos(x)",
     .doc = "The cosine of an angle, or of a number in radians."},
    {"cos", "a>n", .function = call_cos},
    {"tan", "n>n", .function = call_tan, .usage = "tan(x)",
     .doc = "The tangent of an angle, or of a number in radians."},
    {"tan", "a>n", .function = call_tan},
    {"atan2", "nn>a", .function = call_atan2, .usage = "atan2(y, x)",
     .doc = "The angle of the point `(x, y)`, from -180deg to 180deg."},
    {0},
};

/* Functions of vectors. */

/* The last bit of `hypot` differs between processors, and a scene that feeds a distance back into its motion
 * soon shows that. This is a square root and one step of Newton's method, with the residue arranged as Borges
 * does for processors without fused multiply-add. It gives the bits of `hypot` on x86-64 since glibc 2.35. */
static double portable_hypot(double x, double y) {
    double a = fmax(fabs(x), fabs(y)), b = fmin(fabs(x), fabs(y));
    if (!(a < 1e100 && b > 1e-100 && b > a * 0x1p-54)) {
        return hypot(x, y); /* a square would overflow or underflow, or the shorter side doesn't count */
    }
    double root = sqrt(a * a + b * b), residue;
    if (root <= 2 * b) {
        double excess = root - b;
        residue = a * (2 * excess - a) + (excess - 2 * (a - b)) * excess;
    } else {
        double excess = root - a;
        residue = 2 * excess * (a - 2 * b) + ((4 * excess - b) * b + excess * excess);
    }
    return root - residue / (2 * root);
}

static Value call_length(const Call *call) {
    Vec2 vector = call->args[0].vector;
    return value_number(portable_hypot(vector.x, vector.y));
}

static Value call_distance(const Call *call) {
    Vec2 a = call->args[0].vector, b = call->args[1].vector;
    return value_number(portable_hypot(b.x - a.x, b.y - a.y));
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
