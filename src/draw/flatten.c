#include "draw/flatten.h"

#include "base/number.h"

#include <stdlib.h>

#define FEWEST_STEPS 3 /* so that tiny curves keep their area */
#define MOST_STEPS 24  /* a curve that needs more is halved, and each half may then be out of view */
#define MOST_HALVINGS 40
#define MOST_ARC_PIECES 512
/* A cubic strays from an arc of θ radians by this times θ⁶ radii. */
#define ARC_ERROR 1.9e-5

void polylines_reset(Polylines *lines, Box view, double tolerance, size_t limit) {
    lines->point_count = lines->contour_count = 0;
    lines->view = view;
    lines->tolerance = tolerance;
    lines->limit = limit;
    lines->measured = lines->failed = lines->over_limit = false;
}

void polylines_free(Polylines *lines) {
    free(lines->points);
    free(lines->contours);
    *lines = (Polylines){0};
}

/* Returns the array with twice the room, or on failure as it was. */
static void *grow(Polylines *lines, void *items, size_t *capacity, size_t item_size) {
    size_t wanted = *capacity ? *capacity * 2 : 64;
    void *grown = realloc(items, wanted * item_size);
    if (!grown) {
        lines->failed = true;
        return items;
    }
    *capacity = wanted;
    return grown;
}

static double clamp_coordinate(double value) {
    return value > FLAT_FAR ? FLAT_FAR : value > -FLAT_FAR ? value : -FLAT_FAR;
}

static void add_point(Polylines *lines, Vec2 at, double detour, bool smooth) {
    if (lines->failed) {
        return;
    }
    if (lines->point_count >= lines->limit) {
        lines->failed = lines->over_limit = true;
    } else if (lines->point_count == lines->point_capacity) {
        lines->points = grow(lines, lines->points, &lines->point_capacity, sizeof(FlatPoint));
    }
    if (!lines->failed) {
        lines->points[lines->point_count++] =
            (FlatPoint){{clamp_coordinate(at.x), clamp_coordinate(at.y)}, detour, smooth};
        lines->contours[lines->contour_count - 1].count++;
    }
}

void polylines_move(Polylines *lines, Vec2 to) {
    if (lines->contour_count == lines->contour_capacity) {
        lines->contours = grow(lines, lines->contours, &lines->contour_capacity, sizeof(Contour));
    }
    if (!lines->failed) {
        lines->contours[lines->contour_count++] = (Contour){.first = lines->point_count};
        add_point(lines, to, 0, false);
    }
}

void polylines_line(Polylines *lines, Vec2 to) {
    add_point(lines, to, 0, false);
}

void polylines_add(Polylines *lines, FlatPoint point) {
    add_point(lines, point.at, point.detour, point.smooth);
}

void polylines_close(Polylines *lines) {
    if (!lines->failed) {
        lines->contours[lines->contour_count - 1].closed = true;
    }
}

static bool is_in_view(const Polylines *lines, const Cubic *cubic) {
    Box hull = {cubic->p[0], cubic->p[0]};
    for (int i = 1; i < 4; i++) {
        box_include(&hull, cubic->p[i]);
    }
    const Box *view = &lines->view;
    return hull.max.x >= view->min.x && hull.min.x <= view->max.x && hull.max.y >= view->min.y &&
           hull.min.y <= view->max.y;
}

/* Wang's bound on the equal steps that keep within the tolerance. */
static double steps_needed(const Cubic *cubic, double tolerance) {
    const Vec2 *p = cubic->p;
    Vec2 middle = point_difference(p[2], p[1]);
    double bend = fmax(point_norm(point_difference(middle, point_difference(p[1], p[0]))),
                       point_norm(point_difference(point_difference(p[3], p[2]), middle)));
    return sqrt(0.75 * bend / tolerance);
}

static void add_curve(Polylines *lines, const Cubic *cubic, int halvings) {
    if (lines->failed) {
        return;
    }
    double needed = steps_needed(cubic, lines->tolerance);
    if (!is_in_view(lines, cubic) || !isfinite(needed) || halvings == MOST_HALVINGS) {
        double chord = point_norm(point_difference(cubic->p[3], cubic->p[0]));
        add_point(lines, cubic->p[3], lines->measured ? fmax(cubic_length(cubic, 1) - chord, 0) : 0, true);
    } else if (needed > MOST_STEPS) {
        Cubic first, second;
        cubic_halve(cubic, &first, &second);
        add_curve(lines, &first, halvings + 1);
        add_curve(lines, &second, halvings + 1);
    } else {
        int steps = needed < FEWEST_STEPS ? FEWEST_STEPS : (int)needed + 1;
        for (int i = 1; i < steps; i++) {
            add_point(lines, cubic_point(cubic, (double)i / steps), 0, true);
        }
        add_point(lines, cubic->p[3], 0, true);
    }
}

void polylines_cubic(Polylines *lines, const Cubic *cubic) {
    add_curve(lines, cubic, 0);
    if (!lines->failed) {
        lines->points[lines->point_count - 1].smooth = false;
    }
}

static int arc_pieces(double radius, double sweep, double tolerance) {
    int pieces = sweep > 1.6 ? 2 : 1;
    for (; pieces < MOST_ARC_PIECES; pieces *= 2) {
        double angle = sweep / pieces, cube = angle * angle * angle;
        if (radius * ARC_ERROR * cube * cube < tolerance / 4) {
            break;
        }
    }
    return pieces;
}

void polylines_arc(Polylines *lines, Vec2 center, Vec2 u, Vec2 v, double sweep, Vec2 to) {
    if (lines->failed) {
        return;
    }
    int pieces = arc_pieces(fmax(point_norm(u), point_norm(v)), sweep, lines->tolerance);
    double handle = tan(sweep / pieces / 4) * 4 / 3;
    Vec2 from = lines->points[lines->point_count - 1].at, heading = v;
    for (int i = 1; i <= pieces; i++) {
        double sine = sin(sweep * i / pieces), cosine = cos(sweep * i / pieces);
        Vec2 end = i == pieces ? to : point_step(point_step(center, u, cosine), v, sine);
        Vec2 end_heading = {v.x * cosine - u.x * sine, v.y * cosine - u.y * sine};
        add_curve(
            lines,
            &(Cubic){{from, point_step(from, heading, handle), point_step(end, end_heading, -handle), end}},
            0);
        from = end;
        heading = end_heading;
    }
}

void flatten_path(Polylines *lines, const Path *path, const Matrix *transform) {
    const Vec2 *p = path->points;
    for (size_t i = 0; i < path->verb_count && !lines->failed; i++) {
        switch ((PathVerb)path->verbs[i]) {
        case PATH_MOVE:
            polylines_move(lines, matrix_apply(transform, *p++));
            break;
        case PATH_LINE:
            polylines_line(lines, matrix_apply(transform, *p++));
            break;
        case PATH_CUBIC:
            polylines_cubic(lines, &(Cubic){{matrix_apply(transform, p[-1]), matrix_apply(transform, p[0]),
                                             matrix_apply(transform, p[1]), matrix_apply(transform, p[2])}});
            p += 3;
            break;
        case PATH_CLOSE:
            polylines_close(lines);
            break;
        }
    }
}

/* A quarter of an ellipse, from center + u to center + v. */
static void add_quarter(Polylines *lines, const Matrix *transform, Vec2 center, Vec2 u, Vec2 v) {
    Matrix linear = {transform->a, transform->b, transform->c, transform->d, 0, 0};
    polylines_arc(lines, matrix_apply(transform, center), matrix_apply(&linear, u), matrix_apply(&linear, v),
                  NUMBER_PI / 2, matrix_apply(transform, point_step(center, v, 1)));
}

void flatten_rect(Polylines *lines, Vec2 size, double corner_radius, const Matrix *transform) {
    double r = fmax(fmin(corner_radius, fmin(size.x, size.y) / 2), 0);
    const Vec2 centers[] = {{size.x - r, r}, {size.x - r, size.y - r}, {r, size.y - r}, {r, r}};
    const Vec2 spokes[] = {{0, -r}, {r, 0}, {0, r}, {-r, 0}, {0, -r}};
    polylines_move(lines, matrix_apply(transform, (Vec2){r, 0}));
    for (int i = 0; i < 4; i++) {
        polylines_line(lines, matrix_apply(transform, point_step(centers[i], spokes[i], 1)));
        if (r > 0) {
            add_quarter(lines, transform, centers[i], spokes[i], spokes[i + 1]);
        }
    }
    polylines_close(lines);
}

void flatten_ellipse(Polylines *lines, Vec2 size, const Matrix *transform) {
    Vec2 center = {size.x / 2, size.y / 2};
    const Vec2 spokes[] = {{0, -center.y}, {center.x, 0}, {0, center.y}, {-center.x, 0}, {0, -center.y}};
    polylines_move(lines, matrix_apply(transform, (Vec2){center.x, 0}));
    for (int i = 0; i < 4; i++) {
        add_quarter(lines, transform, center, spokes[i], spokes[i + 1]);
    }
    polylines_close(lines);
}
