#include "raster/stroke_freetype.h"

#include <ft2build.h>
#include FT_FREETYPE_H
#include FT_STROKER_H
#include <stdlib.h>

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
    double half_width, tolerance;
    Vec2 origin;
    double unit; /* fixed-point steps in a length of 1 */
} Track;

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

static Vec2 point_after(const Track *track, size_t index) {
    return track->points[index + 1 == track->count ? 0 : index + 1].at;
}

static bool has_corner(const Track *track, size_t index) {
    return track->closed || (index > 0 && index + 1 < track->count);
}

static Corner corner_at(const Track *track, size_t index) {
    Vec2 at = track->points[index].at;
    Vec2 in = point_difference(at, track->points[(index ? index : track->count) - 1].at);
    Vec2 out = point_difference(point_after(track, index), at);
    double in_length = point_norm(in), out_length = point_norm(out);
    in = (Vec2){in.x / in_length, in.y / in_length};
    out = (Vec2){out.x / out_length, out.y / out_length};
    return (Corner){in, out, in.x * out.y - in.y * out.x, in.x * out.x + in.y * out.y,
                    fmin(in_length, out_length)};
}

/* Whether the inner sides of its two lines fail to cross well within the nearer half of each. */
static bool is_tight(const Track *track, size_t index) {
    if (!has_corner(track, index)) {
        return false;
    }
    Corner corner = corner_at(track, index);
    return corner.along < -0.999 ||
           fabs(corner.turn) * track->half_width > (1 + corner.along) * corner.shorter_line * 0.49;
}

/* False if fixed point can't place it within the tolerance. */
static bool choose_space(Track *track) {
    Box box = {track->origin, track->origin};
    double shortest = INFINITY;
    for (size_t i = 0; i < track->count - !track->closed; i++) {
        box_include(&box, point_after(track, i));
        shortest = fmin(shortest, point_norm(point_difference(point_after(track, i), track->points[i].at)));
    }
    double extent = fmax(box.max.x - box.min.x, box.max.y - box.min.y);
    /* A power of two keeps whole coordinates exact. */
    track->unit = exp2(floor(log2(FIXED_RANGE / (extent + STROKE_MITER_LIMIT * track->half_width))));
    double slip = (1 + track->half_width / shortest) / track->unit;
    return isnormal(track->unit) && slip * 16 < track->tolerance && shortest * track->unit > 64;
}

/* False if no one join suits every corner. Where the turn is slight, they all look alike. */
static bool choose_join(const Track *track, LineJoin asked, LineJoin *join) {
    bool needs_asked = false, needs_round = false;
    for (size_t i = 0; i < track->count; i++) {
        if (has_corner(track, i)) {
            Corner corner = corner_at(track, i);
            if (!stroke_turn_is_slight(corner.turn, corner.along, track->half_width, track->tolerance)) {
                *(track->points[i].smooth ? &needs_round : &needs_asked) = true;
            }
        }
    }
    *join = needs_round ? JOIN_ROUND : needs_asked ? asked : JOIN_MITER;
    return !needs_asked || *join == asked;
}

/* With y up, which also makes FreeType's contours wind the same way as those of stroke.c. */
static FT_Vector to_fixed(const Track *track, Vec2 point) {
    Vec2 offset = point_difference(point, track->origin);
    return (FT_Vector){lrint(offset.x * track->unit), lrint(-offset.y * track->unit)};
}

/* After a tight corner the line starts as a straight curve, at which FT_Stroker never trims the inner side.
 */
static FT_Error feed_line(FT_Stroker stroker, const Track *track, size_t index) {
    Vec2 from = track->points[index].at, to = point_after(track, index);
    FT_Error error = 0;
    if (is_tight(track, index)) {
        FT_Vector control = to_fixed(track, point_between(from, to, 0.25));
        FT_Vector middle = to_fixed(track, point_between(from, to, 0.5));
        error = FT_Stroker_ConicTo(stroker, &control, &middle);
    }
    FT_Vector end = to_fixed(track, to);
    return error ? error : FT_Stroker_LineTo(stroker, &end);
}

static FT_Error feed_track(FT_Stroker stroker, const Track *track, LineCap cap, LineJoin join) {
    static const FT_Stroker_LineCap caps[] = {[CAP_BUTT] = FT_STROKER_LINECAP_BUTT,
                                              [CAP_ROUND] = FT_STROKER_LINECAP_ROUND,
                                              [CAP_SQUARE] = FT_STROKER_LINECAP_SQUARE};
    static const FT_Stroker_LineJoin joins[] = {[JOIN_MITER] = FT_STROKER_LINEJOIN_MITER_FIXED,
                                                [JOIN_ROUND] = FT_STROKER_LINEJOIN_ROUND,
                                                [JOIN_BEVEL] = FT_STROKER_LINEJOIN_BEVEL};
    FT_Stroker_Set(stroker, lrint(track->half_width * track->unit), caps[cap], joins[join],
                   STROKE_MITER_LIMIT * 0x10000L);
    FT_Error error = FT_Stroker_BeginSubPath(stroker, &(FT_Vector){0, 0}, !track->closed);
    for (size_t i = 0; i < track->count - !track->closed && !error; i++) {
        error = feed_line(stroker, track, i);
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
static void mend_corner(const Track *track, size_t index, const Matrix *transform, Polylines *area) {
    Corner corner = corner_at(track, index);
    Vec2 at = track->points[index].at;
    Vec2 first = corner.turn > 0 ? corner.out : corner.in, second = corner.turn > 0 ? corner.in : corner.out;
    double reach = corner.turn > 0 ? track->half_width : -track->half_width;
    polylines_move(area, matrix_apply(transform, point_step(at, (Vec2){-first.y, first.x}, reach)));
    polylines_line(area, matrix_apply(transform, at));
    polylines_line(area, matrix_apply(transform, point_step(at, (Vec2){-second.y, second.x}, reach)));
}

static void add_result(Stroker *stroker, const Track *track, const Matrix *transform, Polylines *area) {
    FT_Outline outline = {
        .points = stroker->points, .tags = (void *)stroker->tags, .contours = (void *)stroker->contour_ends};
    FT_Stroker_Export(stroker->stroker, &outline);
    double step = 1 / track->unit;
    Matrix placement =
        matrix_multiply(transform, &(Matrix){step, 0, 0, -step, track->origin.x, track->origin.y});
    for (int i = 0; i < outline.n_contours; i++) {
        add_side(&outline, i ? outline.contours[i - 1] + 1 : 0, outline.contours[i], &placement, area);
    }
    for (size_t i = 0; i < track->count; i++) {
        if (is_tight(track, i)) {
            mend_corner(track, i, transform, area);
        }
    }
}

bool stroker_trace(Stroker *stroker, const Stroke *stroke, const FlatPoint *points, size_t count, bool closed,
                   const Matrix *transform, Polylines *area) {
    double scale = stroke_scale(transform);
    Track track = {points, count, closed, stroke->width / 2, area->tolerance / scale, points[0].at, 0};
    LineJoin join;
    if (stroke->width * scale > WIDEST_PEN || count > MOST_POINTS / 2 || (closed && count == 2) ||
        !choose_space(&track) || !choose_join(&track, stroke->join, &join)) {
        return false;
    }
    FT_UInt point_count, contour_count;
    if (feed_track(stroker->stroker, &track, stroke->cap, join) != 0 ||
        FT_Stroker_GetCounts(stroker->stroker, &point_count, &contour_count) != 0) {
        area->failed = true;
        return true;
    }
    if (point_count > MOST_POINTS || contour_count > COUNT_OF(stroker->contour_ends)) {
        return false;
    }
    add_result(stroker, &track, transform, area);
    return true;
}
