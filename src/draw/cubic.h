/* One cubic Bézier curve, and the vector arithmetic that outlines need. */
#ifndef ANIM_DRAW_CUBIC_H
#define ANIM_DRAW_CUBIC_H

#include "base/geometry.h"

#include <math.h>

typedef struct {
    Vec2 p[4];
} Cubic;

/* `from` moved by `times` the `step`. */
static inline Vec2 point_step(Vec2 from, Vec2 step, double times) {
    return (Vec2){from.x + step.x * times, from.y + step.y * times};
}

static inline Vec2 point_difference(Vec2 to, Vec2 from) {
    return (Vec2){to.x - from.x, to.y - from.y};
}

/* Works from the nearer end, so that a far-off other end costs no precision. */
static inline Vec2 point_between(Vec2 from, Vec2 to, double u) {
    Vec2 step = point_difference(to, from);
    return u <= 0.5 ? point_step(from, step, u) : point_step(to, step, u - 1);
}

static inline double point_norm(Vec2 v) {
    double square = v.x * v.x + v.y * v.y;
    return square > 1e-200 && square < 1e200 ? sqrt(square) : hypot(v.x, v.y);
}

static inline void box_include(Box *box, Vec2 p) {
    box->min.x = p.x < box->min.x ? p.x : box->min.x;
    box->min.y = p.y < box->min.y ? p.y : box->min.y;
    box->max.x = p.x > box->max.x ? p.x : box->max.x;
    box->max.y = p.y > box->max.y ? p.y : box->max.y;
}

static inline Box box_grown(Box box, double margin) {
    return (Box){{box.min.x - margin, box.min.y - margin}, {box.max.x + margin, box.max.y + margin}};
}

Vec2 cubic_point(const Cubic *cubic, double t);
Vec2 cubic_velocity(const Cubic *cubic, double t);
void cubic_halve(const Cubic *cubic, Cubic *first, Cubic *second);
/* The length of the part from 0 to `t`. */
double cubic_length(const Cubic *cubic, double t);
/* Of the curve itself, not its control points. */
Box cubic_bounds(const Cubic *cubic);

#endif
