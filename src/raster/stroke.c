/* FreeType strokes each contour with corners that it can (see stroker_trace). The rest, and dots, for
 * which it draws nothing, are done here in doubles. Their contours add up to one rectangle per line, one
 * wedge outside each corner and the caps, all wound the same way. So no pen, however wide, leaves a hole. */
#include "raster/stroke.h"

#include "base/number.h"

#include <ft2build.h>
#include FT_FREETYPE_H
#include FT_STROKER_H

#include <stdlib.h>

/* Stroking with FT_Stroker, in a fixed-point space scaled to fit the contour */

#define FIXED_RANGE 0x1p29 /* FreeType's trigonometry takes differences of 31 bits */
#define WIDEST_PEN 256     /* pixels */
#define MOST_POINTS 32000

struct Stroker {
    FT_Library library;
    FT_Stroker stroker;
    FT_Vector points[MOST_POINTS];
    char tags[MOST_POINTS];
    short contour_ends[2]; /* a closed contour has two sides */
};

/* One contour. Lengths are in its own space. */
typedef struct {
    const FlatPoint *points;
    size_t count;
    bool closed;
    double half_width, miter_limit, tolerance;
    Vec2 origin;
    double unit; /* fixed-point steps in a length of 1 */
} FixedContour;

typedef struct {
    Vec2 in, out;        /* headings, of length 1 */
    double turn, along;  /* the sine and cosine between them */
    double shorter_line; /* the length of one of the two */
} Corner;

Stroker *stroker_create(void) {
    Stroker *stroker = calloc(1, sizeof *stroker);
    if (stroker && (FT_Init_FreeType(&stroker->library) != 0 ||
                    FT_Stroker_New(stroker->library, &stroker->stroker) != 0)) {
        stroker_free(stroker);
        return NULL;
    }
    return stroker;
}

void stroker_free(Stroker *stroker) {
    if (stroker) {
        FT_Stroker_Done(stroker->stroker);
        FT_Done_FreeType(stroker->library);
        free(stroker);
    }
}

static Vec2 point_after(const FixedContour *contour, size_t index) {
    return contour->points[index + 1 == contour->count ? 0 : index + 1].at;
}

static bool has_corner(const FixedContour *contour, size_t index) {
    return contour->closed || (index > 0 && index + 1 < contour->count);
}

static Corner corner_at(const FixedContour *contour, size_t index) {
    Vec2 at = contour->points[index].at;
    Vec2 in = point_difference(at, contour->points[(index ? index : contour->count) - 1].at);
    Vec2 out = point_difference(point_after(contour, index), at);
    double in_length = point_norm(in), out_length = point_norm(out);
    in = (Vec2){in.x / in_length, in.y / in_length};
    out = (Vec2){out.x / out_length, out.y / out_length};
    return (Corner){in, out, in.x * out.y - in.y * out.x, in.x * out.x + in.y * out.y,
                    fmin(in_length, out_length)};
}

/* Whether the inner sides of its two lines fail to cross well within the nearer half of each. */
static bool is_tight(const FixedContour *contour, size_t index) {
    if (!has_corner(contour, index)) {
        return false;
    }
    Corner corner = corner_at(contour, index);
    return corner.along < -0.999 ||
           fabs(corner.turn) * contour->half_width > (1 + corner.along) * corner.shorter_line * 0.49;
}

/* False if fixed point can't place it within the tolerance. */
static bool choose_space(FixedContour *contour) {
    Box box = {contour->origin, contour->origin};
    double shortest = INFINITY;
    for (size_t i = 0; i < contour->count - !contour->closed; i++) {
        box_include(&box, point_after(contour, i));
        shortest =
            fmin(shortest, point_norm(point_difference(point_after(contour, i), contour->points[i].at)));
    }
    double extent = fmax(box.max.x - box.min.x, box.max.y - box.min.y);
    /* A power of two keeps whole coordinates exact. */
    contour->unit =
        exp2(floor(log2(FIXED_RANGE / (extent + fmax(contour->miter_limit, 2) * contour->half_width))));
    double slip = (1 + contour->half_width / shortest) / contour->unit;
    return isnormal(contour->unit) && slip * 16 < contour->tolerance && shortest * contour->unit > 64;
}

/* False if no one join suits every corner. Where the turn is slight, they all look alike. */
static bool choose_join(const FixedContour *contour, LineJoin asked, LineJoin *join) {
    bool needs_asked = false, needs_round = false;
    for (size_t i = 0; i < contour->count; i++) {
        if (has_corner(contour, i)) {
            Corner corner = corner_at(contour, i);
            if (!stroke_turn_is_slight(corner.turn, corner.along, contour->half_width, contour->tolerance)) {
                *(contour->points[i].smooth ? &needs_round : &needs_asked) = true;
            }
        }
    }
    *join = needs_round ? JOIN_ROUND : needs_asked ? asked : JOIN_MITER;
    return !needs_asked || *join == asked;
}

/* With y up, which also makes FreeType's contours wind the same way as those of our own pen. */
static FT_Vector to_fixed(const FixedContour *contour, Vec2 point) {
    Vec2 offset = point_difference(point, contour->origin);
    return (FT_Vector){lrint(offset.x * contour->unit), lrint(-offset.y * contour->unit)};
}

/* After a tight corner the line starts as a straight curve, at which FT_Stroker never trims the inner side.
 */
static FT_Error feed_line(FT_Stroker stroker, const FixedContour *contour, size_t index) {
    Vec2 from = contour->points[index].at, to = point_after(contour, index);
    FT_Error error = 0;
    if (is_tight(contour, index)) {
        FT_Vector control = to_fixed(contour, point_between(from, to, 0.25));
        FT_Vector middle = to_fixed(contour, point_between(from, to, 0.5));
        error = FT_Stroker_ConicTo(stroker, &control, &middle);
    }
    FT_Vector end = to_fixed(contour, to);
    return error ? error : FT_Stroker_LineTo(stroker, &end);
}

static FT_Error feed_contour(FT_Stroker stroker, const FixedContour *contour, LineCap cap, LineJoin join) {
    static const FT_Stroker_LineCap caps[] = {[CAP_BUTT] = FT_STROKER_LINECAP_BUTT,
                                              [CAP_ROUND] = FT_STROKER_LINECAP_ROUND,
                                              [CAP_SQUARE] = FT_STROKER_LINECAP_SQUARE};
    static const FT_Stroker_LineJoin joins[] = {[JOIN_MITER] = FT_STROKER_LINEJOIN_MITER_FIXED,
                                                [JOIN_ROUND] = FT_STROKER_LINEJOIN_ROUND,
                                                [JOIN_BEVEL] = FT_STROKER_LINEJOIN_BEVEL};
    FT_Stroker_Set(stroker, lrint(contour->half_width * contour->unit), caps[cap], joins[join],
                   lrint(contour->miter_limit * 0x10000));
    FT_Error error = FT_Stroker_BeginSubPath(stroker, &(FT_Vector){0, 0}, !contour->closed);
    for (size_t i = 0; i < contour->count - !contour->closed && !error; i++) {
        error = feed_line(stroker, contour, i);
    }
    return error ? error : FT_Stroker_EndSubPath(stroker);
}

static Vec2 place_point(const Matrix *placement, FT_Vector point) {
    return matrix_apply(placement, (Vec2){(double)point.x, (double)point.y});
}

/* Its only conics are the straight ones of feed_line, so their control points are left out. */
static void add_side(const FT_Outline *outline, int first, int last, const Matrix *placement,
                     Polylines *area) {
    const FT_Vector *p = outline->points;
    polylines_move(area, place_point(placement, p[first]));
    for (int i = first + 1; i <= last; i++) {
        if (FT_CURVE_TAG(outline->tags[i]) == FT_CURVE_TAG_ON) {
            polylines_line(area, place_point(placement, p[i]));
        } else if (FT_CURVE_TAG(outline->tags[i]) == FT_CURVE_TAG_CUBIC && i < last) {
            Cubic arc = {{place_point(placement, p[i - 1]), place_point(placement, p[i]),
                          place_point(placement, p[i + 1]),
                          place_point(placement, p[i + 1 == last ? first : i + 2])}};
            polylines_cubic(area, &arc);
            i += 2;
        }
    }
}

/* FT_Stroker cuts straight across the inside of a tight corner, which leaves holes and spikes where the pen
 * is wider than the shape. A triangle turns that cut into a detour through the corner itself. */
static void mend_corner(const FixedContour *contour, size_t index, const Matrix *transform, Polylines *area) {
    Corner corner = corner_at(contour, index);
    Vec2 at = contour->points[index].at;
    Vec2 first = corner.turn > 0 ? corner.out : corner.in, second = corner.turn > 0 ? corner.in : corner.out;
    double reach = corner.turn > 0 ? contour->half_width : -contour->half_width;
    polylines_move(area, matrix_apply(transform, point_step(at, (Vec2){-first.y, first.x}, reach)));
    polylines_line(area, matrix_apply(transform, at));
    polylines_line(area, matrix_apply(transform, point_step(at, (Vec2){-second.y, second.x}, reach)));
}

static void add_result(Stroker *stroker, const FixedContour *contour, const Matrix *transform,
                       Polylines *area) {
    FT_Outline outline = {
        .points = stroker->points, .tags = (void *)stroker->tags, .contours = (void *)stroker->contour_ends};
    FT_Stroker_Export(stroker->stroker, &outline);
    double step = 1 / contour->unit;
    Matrix placement =
        matrix_multiply(transform, &(Matrix){step, 0, 0, -step, contour->origin.x, contour->origin.y});
    for (int i = 0; i < outline.n_contours; i++) {
        add_side(&outline, i ? outline.contours[i - 1] + 1 : 0, outline.contours[i], &placement, area);
    }
    for (size_t i = 0; i < contour->count; i++) {
        if (is_tight(contour, i)) {
            mend_corner(contour, i, transform, area);
        }
    }
}

/* Takes two or more points without repeats, and adds their stroke to `area` as stroke_expand does, or marks
 * it failed. Returns false, adding nothing, for what FT_Stroker would draw wrongly:
 * - a pen over 256 pixels wide. Its arcs are one cubic a quarter turn, which strays by 2.7e-4 radii, and its
 *   angles are good to 4e-6 radians, at whatever scale it works;
 * - a contour so much larger than its shortest line that 30 bits lose that line's direction;
 * - a curve that turns sharply within a contour that has mitred or bevelled corners: it needs a round join
 *   there, and FT_Stroker has one join for all;
 * - a closed contour of two points, which it would cover twice;
 * - more points than an FT_Outline can count. */
static bool stroker_trace(Stroker *stroker, const Stroke *stroke, const FlatPoint *points, size_t count,
                          bool closed, const Matrix *transform, Polylines *area) {
    double scale = stroke_scale(transform);
    FixedContour contour = {
        points,       count, closed, stroke->width / 2, stroke_miter_limit(stroke), area->tolerance / scale,
        points[0].at, 0};
    LineJoin join;
    if (stroke->width * scale > WIDEST_PEN || count > MOST_POINTS / 2 || (closed && count == 2) ||
        !choose_space(&contour) || !choose_join(&contour, stroke->join, &join)) {
        return false;
    }
    FT_UInt point_count, contour_count;
    if (feed_contour(stroker->stroker, &contour, stroke->cap, join) != 0 ||
        FT_Stroker_GetCounts(stroker->stroker, &point_count, &contour_count) != 0) {
        area->failed = true;
        return true;
    }
    if (point_count > MOST_POINTS || contour_count > COUNT_OF(stroker->contour_ends)) {
        return false;
    }
    add_result(stroker, &contour, transform, area);
    return true;
}

/* Our own pen, and the choice between the two */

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
    double half_widths = stroke->cap == CAP_SQUARE ? M_SQRT2 : 1;
    if (stroke->join == JOIN_MITER) {
        half_widths = fmax(half_widths, stroke_miter_limit(stroke));
    }
    double reach = stroke->width / 2 * half_widths;
    return fmin(stroke_has_markers(stroke) ? fmax(reach, stroke_marker_reach(stroke)) : reach, FLAT_FAR);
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
        double limit = stroke_miter_limit(pen->stroke);
        pointed = slight || (join == JOIN_MITER && 1 + along >= 2 / (limit * limit));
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
