#include "cells/grid_shapes.h"

#include "base/limits.h"
#include "base/number.h"

/* Centres are tested this far to the left and up, so right and bottom edges are in and the others out. The
 * two differ so that a centre on a 45° edge falls to one side. */
#define NUDGE_X NUMBER_TOLERANCE
#define NUDGE_Y (NUMBER_TOLERANCE * 0.9)
#define FILL_TOLERANCE 0.002 /* cells */
#define STROKE_TOLERANCE 0.1

/* One straight piece of a stroke. */
typedef struct {
    Vec2 from, to;        /* whole cells */
    double start, length; /* along the outline, in the item's units */
} Leg;

typedef struct {
    const Stroke *stroke;
    double length; /* of the whole outline */
    double dash_period;
} Pen;

void grid_shapes_free(GridShapes *shapes) {
    polylines_free(&shapes->lines);
    buffer_free(&shapes->windings);
}

Box grid_shape_bounds(const DrawItem *item) {
    Box box = matrix_apply_box(&item->transform,
                               item->kind == DRAW_PATH ? item->path->bounds : (Box){{0, 0}, item->box.size});
    return (Box){{box.min.x - 1, box.min.y - 1}, {box.max.x + 2, box.max.y + 2}};
}

static Box view_around(Rect clip) {
    return (Box){{clip.left - 2, clip.top - 2}, {clip.right + 2, clip.bottom + 2}};
}

/* A rect or an ellipse, as a box whose corners are quarters of an ellipse. */
static bool box_contains(const DrawItem *item, Vec2 point) {
    Vec2 size = item->box.size;
    if (!(point.x > 0 && point.x < size.x && point.y > 0 && point.y < size.y)) {
        return false;
    }
    double corner = fmin(item->box.corner_radius, fmin(size.x, size.y) / 2);
    Vec2 radius = item->kind == DRAW_ELLIPSE ? (Vec2){size.x / 2, size.y / 2} : (Vec2){corner, corner};
    Vec2 inset = {fmin(point.x, size.x - point.x), fmin(point.y, size.y - point.y)};
    if (inset.x >= radius.x || inset.y >= radius.y) {
        return true;
    }
    double u = 1 - inset.x / radius.x, v = 1 - inset.y / radius.y;
    return u * u + v * v <= 1;
}

static void box_fill(const GridShapes *shapes, const DrawItem *item, const Matrix *inverse, Rect area) {
    for (int row = area.top; row < area.bottom; row++) {
        for (int column = area.left; column < area.right; column++) {
            if (box_contains(item,
                             matrix_apply(inverse, (Vec2){column + 0.5 - NUDGE_X, row + 0.5 - NUDGE_Y}))) {
                shapes->stamp(shapes->context, column, row);
            }
        }
    }
}

/* The y of the line through `a` and `b` at `x`, worked from the nearer end since the other may be far off. */
static double line_at(Vec2 a, Vec2 b, double x) {
    Vec2 near = fabs(x - a.x) <= fabs(x - b.x) ? a : b;
    return a.x == b.x ? a.y : near.y + (x - near.x) / (b.x - a.x) * (b.y - a.y);
}

static Vec2 transposed(Vec2 point) {
    return (Vec2){point.y, point.x};
}

/* The first of low…high whose nudged centre is past `coordinate`. */
static int first_past(double coordinate, double nudge, int low, int high) {
    return (int)fmin(fmax(floor(coordinate + nudge + 0.5), low), high);
}

/* Notes the edge's direction at the first cell to its right in each row that it crosses. */
static void edge_cross(int32_t *windings, Rect area, Vec2 from, Vec2 to) {
    int top = first_past(fmin(from.y, to.y), NUDGE_Y, area.top, area.bottom);
    int bottom = first_past(fmax(from.y, to.y), NUDGE_Y, area.top, area.bottom);
    size_t width = (size_t)(area.right - area.left);
    for (int row = top; row < bottom; row++) {
        double x = line_at(transposed(from), transposed(to), row + 0.5 - NUDGE_Y);
        int column = first_past(x, NUDGE_X, area.left, area.right);
        if (column < area.right) {
            windings[(size_t)(row - area.top) * width + (size_t)(column - area.left)] +=
                to.y > from.y ? 1 : -1;
        }
    }
}

static bool path_fill(GridShapes *shapes, const DrawItem *item, Rect area) {
    Polylines *lines = &shapes->lines;
    polylines_reset(lines, view_around(area), FILL_TOLERANCE, LIMIT_FRAME_SEGMENTS);
    flatten_path(lines, item->path, &item->transform);
    size_t size = (size_t)(area.right - area.left) * (size_t)(area.bottom - area.top) * sizeof(int32_t);
    int32_t *windings = buffer_reserve(&shapes->windings, size);
    if (lines->failed || !windings) {
        return false;
    }
    memset(windings, 0, size);
    for (size_t i = 0; i < lines->contour_count; i++) {
        const FlatPoint *points = lines->points + lines->contours[i].first;
        for (size_t j = 0, count = lines->contours[i].count; j < count; j++) {
            edge_cross(windings, area, points[j].at, points[(j + 1) % count].at);
        }
    }
    for (int row = area.top; row < area.bottom; row++) {
        int32_t winding = 0;
        for (int column = area.left; column < area.right; column++) {
            winding += *windings++;
            if (item->even_odd ? winding % 2 != 0 : winding != 0) {
                shapes->stamp(shapes->context, column, row);
            }
        }
    }
    return true;
}

static bool within_trim(const Pen *pen, double distance) {
    double share = pen->stroke->trim_to - pen->stroke->trim_from;
    if (share >= 1 || pen->length == 0) {
        return true;
    }
    double from = number_modulo(pen->stroke->trim_from, 1), here = distance / pen->length;
    return !number_less(share, number_less(here, from) ? here + 1 - from : here - from);
}

static bool within_dash(const Pen *pen, double distance) {
    const Stroke *stroke = pen->stroke;
    if (stroke->dash_count == 0) {
        return true;
    }
    double left = number_modulo(distance + stroke->dash_offset, pen->dash_period);
    for (size_t i = 0; i < 2 * stroke->dash_count; i++) {
        double dash = stroke->dashes[i % stroke->dash_count];
        if (number_less(left, dash) || (i % 2 == 0 && number_equal(left, 0))) {
            return i % 2 == 0;
        }
        left -= dash;
    }
    return false;
}

/* One stamp for each step along the longer axis. Dashes restart at `contour_start`. */
static void leg_draw(const GridShapes *shapes, const Pen *pen, Leg leg, double contour_start) {
    bool steep = fabs(leg.to.y - leg.from.y) > fabs(leg.to.x - leg.from.x);
    Vec2 from = steep ? transposed(leg.from) : leg.from, to = steep ? transposed(leg.to) : leg.to;
    Rect clip = shapes->clip;
    clip = steep ? (Rect){clip.top, clip.left, clip.bottom, clip.right} : clip;
    int first = (int)number_clamp(fmin(from.x, to.x), clip.left, clip.right);
    int end = (int)number_clamp(fmax(from.x, to.x) + 1, clip.left, clip.right);
    for (int x = first; x < end; x++) {
        double y = number_round(line_at(from, to, x));
        double distance = leg.start + (from.x == to.x ? 0 : (x - from.x) / (to.x - from.x) * leg.length);
        if (y >= clip.top && y < clip.bottom && within_trim(pen, distance) &&
            within_dash(pen, distance - contour_start)) {
            shapes->stamp(shapes->context, steep ? (int)y : x, steep ? x : (int)y);
        }
    }
}

static size_t leg_count(const Contour *contour) {
    return contour->closed ? contour->count : contour->count - 1;
}

static double leg_length(const Polylines *lines, const Contour *contour, size_t index) {
    const FlatPoint *from = &lines->points[contour->first + index];
    const FlatPoint *to = &lines->points[contour->first + (index + 1) % contour->count];
    return point_norm(point_difference(to->at, from->at)) + to->detour;
}

static Vec2 vertex_cell(const Polylines *lines, const Contour *contour, size_t index,
                        const Matrix *transform) {
    Vec2 at = matrix_apply(transform, lines->points[contour->first + index % contour->count].at);
    return (Vec2){number_round(fmin(fmax(at.x, -FLAT_FAR), FLAT_FAR)),
                  number_round(fmin(fmax(at.y, -FLAT_FAR), FLAT_FAR))};
}

static Pen pen_measure(const Polylines *lines, const Stroke *stroke) {
    Pen pen = {stroke, 0, 0};
    for (size_t i = 0; i < stroke->dash_count; i++) {
        pen.dash_period += stroke->dashes[i] * (stroke->dash_count % 2 ? 2 : 1);
    }
    for (size_t i = 0; i < lines->contour_count; i++) {
        for (size_t j = 0; j < leg_count(&lines->contours[i]); j++) {
            pen.length += leg_length(lines, &lines->contours[i], j);
        }
    }
    return pen;
}

/* In the item's own space, where dashes are measured. */
static void outline_flatten(GridShapes *shapes, const DrawItem *item, const Matrix *inverse) {
    const Matrix *m = &item->transform;
    double stretch = fmax(point_norm((Vec2){m->a, m->b}), point_norm((Vec2){m->c, m->d}));
    Polylines *lines = &shapes->lines;
    polylines_reset(lines, matrix_apply_box(inverse, view_around(shapes->clip)), STROKE_TOLERANCE / stretch,
                    LIMIT_FRAME_SEGMENTS);
    lines->measured = true;
    if (item->kind == DRAW_RECT) {
        flatten_rect(lines, item->box.size, item->box.corner_radius, &MATRIX_IDENTITY);
    } else if (item->kind == DRAW_ELLIPSE) {
        flatten_ellipse(lines, item->box.size, &MATRIX_IDENTITY);
    } else {
        flatten_path(lines, item->path, &MATRIX_IDENTITY);
    }
}

static bool outline_stroke(GridShapes *shapes, const DrawItem *item, const Matrix *inverse) {
    outline_flatten(shapes, item, inverse);
    const Polylines *lines = &shapes->lines;
    if (lines->failed) {
        return false;
    }
    Pen pen = pen_measure(lines, item->stroke);
    double distance = 0;
    for (size_t i = 0; i < lines->contour_count; i++) {
        const Contour *contour = &lines->contours[i];
        double contour_start = distance;
        for (size_t j = 0; j < leg_count(contour); j++) {
            Leg leg = {vertex_cell(lines, contour, j, &item->transform),
                       vertex_cell(lines, contour, j + 1, &item->transform), distance,
                       leg_length(lines, contour, j)};
            leg_draw(shapes, &pen, leg, contour_start);
            distance += leg.length;
        }
    }
    return true;
}

bool grid_shape_trace(GridShapes *shapes, const DrawItem *item) {
    Rect area = rect_covering(grid_shape_bounds(item), shapes->clip);
    Matrix inverse;
    if (rect_is_empty(area) || !matrix_invert(&item->transform, &inverse)) {
        return true;
    }
    if (item->stroke) {
        return item->stroke->trim_to <= item->stroke->trim_from || outline_stroke(shapes, item, &inverse);
    }
    if (item->kind == DRAW_PATH) {
        return path_fill(shapes, item, area);
    }
    box_fill(shapes, item, &inverse, area);
    return true;
}
