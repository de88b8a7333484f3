/* FreeType strokes each contour with corners that it can (see stroke_freetype.h). The rest, and dots, for
 * which it draws nothing, are done here in doubles. Their contours add up to one rectangle per line, one
 * wedge outside each corner and the caps, all wound the same way. So no pen, however wide, leaves a hole. */
#include "raster/stroke.h"

#include "base/number.h"
#include "raster/stroke_freetype.h"

#define REPEAT_DISTANCE 1e-5 /* in tolerances: points this near give no usable direction */

typedef struct {
    Stroker *stroker;
    const Stroke *stroke;
    const Matrix *transform;
    Polylines *area;
    double half_width, tolerance;
    bool is_down; /* a contour has been started */
} Pen;

typedef struct {
    Vec2 heading; /* of length 1 */
    double length;
} Leg;

double stroke_reach(const Stroke *stroke) {
    double half_widths = stroke->join == JOIN_MITER  ? STROKE_MITER_LIMIT
                         : stroke->cap == CAP_SQUARE ? M_SQRT2
                                                     : 1;
    return fmin(stroke->width / 2 * half_widths, FLAT_FAR);
}

bool stroke_equal(const Stroke *a, const Stroke *b) {
    if (!a || !b || a == b) {
        return a == b;
    }
    bool equal = a->width == b->width && a->cap == b->cap && a->join == b->join &&
                 a->dash_count == b->dash_count && a->dash_offset == b->dash_offset &&
                 a->trim_from == b->trim_from && a->trim_to == b->trim_to;
    for (size_t i = 0; equal && i < a->dash_count; i++) {
        equal = a->dashes[i] == b->dashes[i];
    }
    return equal;
}

static Leg leg_between(Vec2 from, Vec2 to) {
    Vec2 step = point_difference(to, from);
    double length = point_norm(step);
    return (Leg){{step.x / length, step.y / length}, length};
}

static Vec2 left_of(Vec2 heading) {
    return (Vec2){heading.y, -heading.x};
}

/* Goes to `offset` half widths from `center`. */
static void pen_line(Pen *pen, Vec2 center, Vec2 offset) {
    Vec2 to = matrix_apply(pen->transform, point_step(center, offset, pen->half_width));
    if (pen->is_down) {
        polylines_line(pen->area, to);
    } else {
        polylines_move(pen->area, to);
    }
    pen->is_down = true;
}

/* Swings clockwise about `center`, from the left of `heading` to the offset `to`. */
static void pen_arc(Pen *pen, Vec2 center, Vec2 heading, double sweep, Vec2 to) {
    const Matrix *m = pen->transform;
    double h = pen->half_width;
    Matrix spoke = {m->a * h, m->b * h, m->c * h, m->d * h, 0, 0};
    polylines_arc(pen->area, matrix_apply(m, center), matrix_apply(&spoke, left_of(heading)),
                  matrix_apply(&spoke, heading), sweep, matrix_apply(m, point_step(center, to, h)));
}

/* The left side of a corner. */
static void pen_join(Pen *pen, const FlatPoint *corner, Leg in, Leg out) {
    double turn = in.heading.x * out.heading.y - in.heading.y * out.heading.x;
    double along = in.heading.x * out.heading.x + in.heading.y * out.heading.y;
    LineJoin join = corner->smooth ? JOIN_ROUND : pen->stroke->join;
    bool inner = turn < 0, pointed;
    if (inner) {
        /* Where the two sides cross early enough, meeting there avoids an overlap, which would darken edges.
         */
        pointed = along > -0.999 && -turn * pen->half_width <= (1 + along) * fmin(in.length, out.length) / 2;
    } else {
        bool slight = stroke_turn_is_slight(turn, along, pen->half_width, pen->tolerance);
        pointed =
            slight || (join == JOIN_MITER && 1 + along >= 2.0 / (STROKE_MITER_LIMIT * STROKE_MITER_LIMIT));
    }
    Vec2 from = left_of(in.heading), to = left_of(out.heading);
    if (pointed) {
        pen_line(pen, corner->at, (Vec2){(from.x + to.x) / (1 + along), (from.y + to.y) / (1 + along)});
        return;
    }
    pen_line(pen, corner->at, from);
    if (inner) {
        pen_line(pen, corner->at, (Vec2){0, 0});
    } else if (join == JOIN_ROUND) {
        pen_arc(pen, corner->at, in.heading, atan2(fabs(turn), along), to);
        return;
    }
    pen_line(pen, corner->at, to);
}

/* Round the end of a line, from its left side to its right. */
static void pen_cap(Pen *pen, Vec2 end, Vec2 heading) {
    Vec2 left = left_of(heading), right = {-left.x, -left.y};
    double overhang = pen->stroke->cap == CAP_SQUARE;
    pen_line(pen, end, point_step(left, heading, overhang));
    if (pen->stroke->cap == CAP_ROUND) {
        pen_arc(pen, end, heading, NUMBER_PI, right);
    } else {
        pen_line(pen, end, point_step(right, heading, overhang));
    }
}

/* The left side of at least two points, `step` apart in memory, and the cap at the end if they are open. */
static void pen_side(Pen *pen, const FlatPoint *first, ptrdiff_t step, ptrdiff_t count, bool closed) {
    const FlatPoint *last = first + step * (count - 1);
    Leg opening = leg_between(first->at, first[step].at), in = opening;
    for (const FlatPoint *corner = first + step; corner != last && !pen->area->failed; corner += step) {
        Leg out = leg_between(corner->at, corner[step].at);
        pen_join(pen, corner, in, out);
        in = out;
    }
    if (closed) {
        Leg closing = leg_between(last->at, first->at);
        pen_join(pen, last, in, closing);
        pen_join(pen, first, closing, opening);
        pen->is_down = false;
    } else {
        pen_cap(pen, last->at, in.heading);
    }
}

static bool is_repeat(const Pen *pen, Vec2 a, Vec2 b) {
    return fabs(a.x - b.x) + fabs(a.y - b.y) <= pen->tolerance * REPEAT_DISTANCE;
}

static size_t drop_repeats(const Pen *pen, FlatPoint *points, size_t count, bool closed) {
    size_t kept = 1;
    for (size_t i = 1; i < count; i++) {
        if (is_repeat(pen, points[i].at, points[kept - 1].at)) {
            points[kept - 1].smooth &= points[i].smooth;
        } else {
            points[kept++] = points[i];
        }
    }
    while (closed && kept > 1 && is_repeat(pen, points[kept - 1].at, points[0].at)) {
        points[0].smooth |= points[--kept].smooth;
    }
    return kept;
}

/* One with no corners has no use for FreeType's joins, whose trigonometry would take most of the time. */
static bool is_one_curve(const Pen *pen, const FlatPoint *points, size_t count, bool closed) {
    for (size_t i = !closed; i < count - !closed; i++) {
        if (points[i].smooth) {
            continue;
        }
        Vec2 in = leg_between(points[(i + count - 1) % count].at, points[i].at).heading;
        Vec2 out = leg_between(points[i].at, points[(i + 1) % count].at).heading;
        if (!stroke_turn_is_slight(in.x * out.y - in.y * out.x, in.x * out.x + in.y * out.y, pen->half_width,
                                   pen->tolerance)) {
            return false;
        }
    }
    return count > 2;
}

static void pen_contour(Pen *pen, FlatPoint *points, Contour *contour) {
    if (contour->count < (contour->closed ? 1 : 2)) {
        return;
    }
    size_t count = contour->count = drop_repeats(pen, points, contour->count, contour->closed);
    pen->is_down = false;
    if (count == 1) {
        Vec2 heading = point_norm(contour->heading) > 0 ? leg_between((Vec2){0, 0}, contour->heading).heading
                                                        : (Vec2){1, 0};
        pen_cap(pen, points->at, heading);
        pen_cap(pen, points->at, (Vec2){-heading.x, -heading.y});
        return;
    }
    if (!is_one_curve(pen, points, count, contour->closed) &&
        stroker_trace(pen->stroker, pen->stroke, points, count, contour->closed, pen->transform, pen->area)) {
        return;
    }
    pen_side(pen, points, 1, (ptrdiff_t)count, contour->closed);
    /* Going there and back has already covered both sides. */
    if (count > 2 || !contour->closed) {
        pen_side(pen, points + count - 1, -1, (ptrdiff_t)count, contour->closed);
    }
}

void stroke_expand(Stroker *stroker, const Stroke *stroke, Polylines *lines, const Matrix *transform,
                   Polylines *area) {
    Pen pen = {stroker, stroke, transform, area, fmin(stroke->width / 2, FLAT_FAR), lines->tolerance, false};
    for (size_t i = 0; i < lines->contour_count && !area->failed; i++) {
        pen_contour(&pen, lines->points + lines->contours[i].first, &lines->contours[i]);
    }
}
