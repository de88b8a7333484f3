/* The easing curves, and the table of their names. */
#include "scene/easing.h"

#include "base/number.h"

#define BEZIER_ROUNDS 64
#define BACK_PULL 1.70158

double easing_apply(const Easing *easing, double u) {
    return u > 0 ? u < 1 ? easing->curve(easing, u) : 1 : 0;
}

static double curve_linear(const Easing *easing, double u) {
    (void)easing;
    return u;
}

static double curve_smoothstep(const Easing *easing, double u) {
    (void)easing;
    return u * u * (3 - 2 * u);
}

static double curve_steps(const Easing *easing, double u) {
    double count = easing->parameters[0];
    return number_floor(u * count) / count;
}

/* One coordinate of a cubic from 0 to 1. */
static double bezier_at(double first, double second, double t) {
    double rest = 1 - t;
    return t * (3 * rest * (rest * first + t * second) + t * t);
}

/* Newton's method, falling back on halving whenever a step would leave the bracket. */
static double curve_bezier(const Easing *easing, double u) {
    double x1 = easing->parameters[0], x2 = easing->parameters[2];
    double low = 0, high = 1, t = u;
    for (int i = 0; i < BEZIER_ROUNDS; i++) {
        double miss = bezier_at(x1, x2, t) - u;
        if (fabs(miss) < 1e-15) {
            break;
        }
        *(miss < 0 ? &low : &high) = t;
        double slope = 3 * ((1 - t) * (1 - t) * x1 + 2 * (1 - t) * t * (x2 - x1) + t * t * (1 - x2));
        double next = slope > 0 ? t - miss / slope : low;
        t = next > low && next < high ? next : (low + high) / 2;
    }
    return bezier_at(easing->parameters[1], easing->parameters[3], t);
}

/* Frozen. A damped oscillation that starts at rest; the factor (1 - u)² lands it on 1, at rest again. */
static double curve_spring(const Easing *easing, double u) {
    double bounciness = easing->parameters[0];
    double damping = 6 * (1 - bounciness), frequency = 8 * NUMBER_PI * bounciness;
    double swing = frequency > 0 ? sin(frequency * u) / frequency : u;
    return 1 - (1 - u) * (1 - u) * exp(-damping * u) * (cos(frequency * u) + (damping + 2) * swing);
}

/* Penner's families are each given as their ease-in, and mirrored for the rest. */
typedef enum {
    FAMILY_POWER,
    FAMILY_SINE,
    FAMILY_EXPO,
    FAMILY_CIRC,
    FAMILY_BACK,
    FAMILY_ELASTIC,
    FAMILY_BOUNCE
} Family;

static double bounce_out(double u) {
    double x = u * 2.75;
    double middle = x < 1 ? 0 : x < 2 ? 1.5 : x < 2.5 ? 2.25 : 2.625;
    double half_width = x < 1 ? 1 : x < 2 ? 0.5 : x < 2.5 ? 0.25 : 0.125;
    return 1 + (x - middle) * (x - middle) - half_width * half_width;
}

static double whole_power(double u, int exponent) {
    double result = u;
    for (int i = 1; i < exponent; i++) {
        result *= u;
    }
    return result;
}

/* The parameters are the family and its constant: an exponent, a pull or a period. */
static double curve_in(const Easing *easing, double u) {
    double constant = easing->parameters[1];
    switch ((Family)easing->parameters[0]) {
    case FAMILY_POWER:
        return whole_power(u, (int)constant);
    case FAMILY_SINE:
        return 1 - cos(u * NUMBER_PI / 2);
    case FAMILY_EXPO:
        return exp2(10 * u - 10);
    case FAMILY_CIRC:
        return 1 - sqrt(1 - u * u);
    case FAMILY_BACK:
        return u * u * ((constant + 1) * u - constant);
    case FAMILY_ELASTIC:
        return exp2(10 * u - 10) * cos((10 * u - 10) * 2 * NUMBER_PI / constant);
    case FAMILY_BOUNCE:
        break;
    }
    return 1 - bounce_out(1 - u);
}

static double curve_out(const Easing *easing, double u) {
    return 1 - curve_in(easing, 1 - u);
}

static double curve_in_out(const Easing *easing, double u) {
    return u < 0.5 ? curve_in(easing, 2 * u) / 2 : 1 - curve_in(easing, 2 - 2 * u) / 2;
}

// clang-format off
#define PENNER(name, family, constant, in_out_constant)            \
    {"ease_in_" name, {curve_in, {family, constant}}},             \
    {"ease_out_" name, {curve_out, {family, constant}}},           \
    {"ease_in_out_" name, {curve_in_out, {family, in_out_constant}}}
// clang-format on

const NamedEasing named_easings[] = {
    {"smoothstep", {curve_smoothstep, {0}}},
    {"linear", {curve_linear, {0}}},
    {"hold", {curve_steps, {1}}},
    {"ease", {curve_bezier, {0.25, 0.1, 0.25, 1}}},
    {"ease_in", {curve_bezier, {0.42, 0, 1, 1}}},
    {"ease_out", {curve_bezier, {0, 0, 0.58, 1}}},
    {"ease_in_out", {curve_bezier, {0.42, 0, 0.58, 1}}},
    PENNER("sine", FAMILY_SINE, 0, 0),
    PENNER("quad", FAMILY_POWER, 2, 2),
    PENNER("cubic", FAMILY_POWER, 3, 3),
    PENNER("quart", FAMILY_POWER, 4, 4),
    PENNER("quint", FAMILY_POWER, 5, 5),
    PENNER("expo", FAMILY_EXPO, 0, 0),
    PENNER("circ", FAMILY_CIRC, 0, 0),
    PENNER("back", FAMILY_BACK, BACK_PULL, 1.525 * BACK_PULL),
    PENNER("elastic", FAMILY_ELASTIC, 3, 4.5),
    PENNER("bounce", FAMILY_BOUNCE, 0, 0),
    {0},
};

const Easing *easing_default(void) {
    return &named_easings[0].easing;
}

Easing easing_cubic_bezier(double x1, double y1, double x2, double y2) {
    return (Easing){curve_bezier, {x1, y1, x2, y2}};
}

Easing easing_steps(double count) {
    return (Easing){curve_steps, {count}};
}

Easing easing_spring(double bounciness) {
    return (Easing){curve_spring, {bounciness}};
}

bool easing_equal(const Easing *a, const Easing *b) {
    for (size_t i = 0; i < COUNT_OF(a->parameters); i++) {
        if (!number_equal(a->parameters[i], b->parameters[i])) {
            return false;
        }
    }
    return a->curve == b->curve;
}
