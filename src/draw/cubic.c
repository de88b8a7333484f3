#include "draw/cubic.h"

#define LENGTH_TOLERANCE 1e-11 /* relative */
#define LENGTH_DEPTH 12

Vec2 cubic_point(const Cubic *cubic, double t) {
    const Vec2 *p = cubic->p;
    double s = 1 - t, w0 = s * s * s, w1 = 3 * s * s * t, w2 = 3 * s * t * t, w3 = t * t * t;
    return (Vec2){w0 * p[0].x + w1 * p[1].x + w2 * p[2].x + w3 * p[3].x,
                  w0 * p[0].y + w1 * p[1].y + w2 * p[2].y + w3 * p[3].y};
}

Vec2 cubic_velocity(const Cubic *cubic, double t) {
    const Vec2 *p = cubic->p;
    double s = 1 - t;
    Vec2 sum = point_step((Vec2){0, 0}, point_difference(p[1], p[0]), 3 * s * s);
    sum = point_step(sum, point_difference(p[2], p[1]), 6 * s * t);
    return point_step(sum, point_difference(p[3], p[2]), 3 * t * t);
}

void cubic_halve(const Cubic *cubic, Cubic *first, Cubic *second) {
    const Vec2 *p = cubic->p;
    Vec2 a = point_between(p[0], p[1], 0.5), b = point_between(p[1], p[2], 0.5),
         c = point_between(p[2], p[3], 0.5);
    Vec2 ab = point_between(a, b, 0.5), bc = point_between(b, c, 0.5), middle = point_between(ab, bc, 0.5);
    *first = (Cubic){{p[0], a, ab, middle}};
    *second = (Cubic){{middle, bc, c, p[3]}};
}

/* Five-point Gauss-Legendre quadrature of the speed. */
static double estimate_length(const Cubic *cubic, double from, double to) {
    static const double nodes[] = {-0.9061798459386640, -0.5384693101056831, 0, 0.5384693101056831,
                                   0.9061798459386640};
    static const double weights[] = {0.2369268850561891, 0.4786286704993665, 0.5688888888888889,
                                     0.4786286704993665, 0.2369268850561891};
    double half = (to - from) / 2, sum = 0;
    for (int i = 0; i < 5; i++) {
        sum += weights[i] * point_norm(cubic_velocity(cubic, from + half * (1 + nodes[i])));
    }
    return sum * half;
}

static double refine_length(const Cubic *cubic, double from, double to, double estimate, int depth) {
    double middle = (from + to) / 2;
    double first = estimate_length(cubic, from, middle), second = estimate_length(cubic, middle, to);
    if (depth == 0 || !(fabs(first + second - estimate) > estimate * LENGTH_TOLERANCE)) {
        return first + second;
    }
    return refine_length(cubic, from, middle, first, depth - 1) +
           refine_length(cubic, middle, to, second, depth - 1);
}

double cubic_length(const Cubic *cubic, double t) {
    return refine_length(cubic, 0, t, estimate_length(cubic, 0, t), LENGTH_DEPTH);
}

/* Adds the points where one coordinate, whose control values are given, turns back. */
static void include_turns(Box *box, const Cubic *cubic, double v0, double v1, double v2, double v3) {
    double a = v3 - v0 + 3 * (v1 - v2), b = v0 - 2 * v1 + v2, c = v1 - v0;
    double discriminant = b * b - a * c;
    if (!(discriminant > 0)) {
        return;
    }
    double q = -(b + copysign(sqrt(discriminant), b));
    double roots[] = {a != 0 ? q / a : 0, c / q};
    for (int i = 0; i < 2; i++) {
        if (roots[i] > 0 && roots[i] < 1) {
            box_include(box, cubic_point(cubic, roots[i]));
        }
    }
}

Box cubic_bounds(const Cubic *cubic) {
    const Vec2 *p = cubic->p;
    Box box = {p[0], p[0]};
    box_include(&box, p[3]);
    include_turns(&box, cubic, p[0].x, p[1].x, p[2].x, p[3].x);
    include_turns(&box, cubic, p[0].y, p[1].y, p[2].y, p[3].y);
    return box;
}
