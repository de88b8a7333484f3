#include "draw/path.h"

#include "draw/cubic.h"

/* Building */

/* How far along the tangents the control points of a quarter circle lie. */
#define QUARTER_HANDLE 0.5522847498307936

/* Room for a rounded rectangle, the largest of the fixed shapes. */
typedef struct {
    uint8_t verbs[10];
    Vec2 points[17];
    size_t verb_count, point_count;
} ShapeBuilder;

static Box measure_bounds(const Path *path) {
    if (path->point_count == 0) {
        return (Box){{0, 0}, {0, 0}};
    }
    const Vec2 *p = path->points;
    Box box = {p[0], p[0]};
    for (size_t i = 0; i < path->verb_count; i++) {
        if (path->verbs[i] == PATH_CUBIC) {
            Box curve = cubic_bounds(&(Cubic){{p[-1], p[0], p[1], p[2]}});
            box_include(&box, curve.min);
            box_include(&box, curve.max);
            p += 3;
        } else if (path->verbs[i] != PATH_CLOSE) {
            box_include(&box, *p++);
        }
    }
    return box;
}

const Path *path_adopt(Arena *arena, const uint8_t *verbs, size_t verb_count, const Vec2 *points,
                       size_t point_count) {
    Path *path = ARENA_NEW(arena, Path);
    if (path) {
        *path =
            (Path){.verbs = verbs, .points = points, .verb_count = verb_count, .point_count = point_count};
        path->bounds = measure_bounds(path);
    }
    return path;
}

/* Takes `verbs`, which are already in the arena, and copies the points. */
static const Path *path_assemble(Arena *arena, const uint8_t *verbs, size_t verb_count, const Vec2 *points,
                                 size_t point_count) {
    Vec2 *copy = arena_array(arena, point_count, sizeof *copy);
    if (!verbs || !copy) {
        return NULL;
    }
    if (point_count > 0) {
        memcpy(copy, points, point_count * sizeof *copy);
    }
    return path_adopt(arena, verbs, verb_count, copy, point_count);
}

const Path *path_create(Arena *arena, const uint8_t *verbs, size_t verb_count, const Vec2 *points,
                        size_t point_count) {
    const uint8_t *copy = verb_count ? arena_copy(arena, verbs, verb_count) : arena_alloc(arena, 0);
    return path_assemble(arena, copy, verb_count, points, point_count);
}

const Path *path_polygon(Arena *arena, const Vec2 *points, size_t count, bool closed) {
    size_t verb_count = count + (closed && count > 0);
    uint8_t *verbs = arena_alloc(arena, verb_count);
    for (size_t i = 0; verbs && i < verb_count; i++) {
        verbs[i] = i == 0 ? PATH_MOVE : i < count ? PATH_LINE : PATH_CLOSE;
    }
    return path_assemble(arena, verbs, verb_count, points, count);
}

static void shape_point(ShapeBuilder *shape, PathVerb verb, Vec2 point) {
    shape->verbs[shape->verb_count++] = (uint8_t)verb;
    shape->points[shape->point_count++] = point;
}

/* A quarter of an ellipse whose tangents meet at `corner`. */
static void shape_quarter(ShapeBuilder *shape, Vec2 corner, Vec2 to) {
    Vec2 from = shape->points[shape->point_count - 1];
    shape->points[shape->point_count++] = point_between(from, corner, QUARTER_HANDLE);
    shape->points[shape->point_count++] = point_between(to, corner, QUARTER_HANDLE);
    shape_point(shape, PATH_CUBIC, to);
}

static const Path *shape_close(ShapeBuilder *shape, Arena *arena) {
    shape->verbs[shape->verb_count++] = PATH_CLOSE;
    return path_create(arena, shape->verbs, shape->verb_count, shape->points, shape->point_count);
}

/* The radii fit. */
static const Path *rounded_rect(Arena *arena, Vec2 size, const double r[4]) {
    double w = size.x, h = size.y;
    const Vec2 corners[] = {{0, 0}, {w, 0}, {w, h}, {0, h}};
    const Vec2 entries[] = {{0, r[0]}, {w - r[1], 0}, {w, h - r[2]}, {r[3], h}};
    const Vec2 exits[] = {{r[0], 0}, {w, r[1]}, {w - r[2], h}, {0, h - r[3]}};
    ShapeBuilder shape = {0};
    shape_point(&shape, PATH_MOVE, exits[0]);
    for (int side = 1; side <= 4; side++) {
        int corner = side % 4;
        if (corner > 0 || r[0] > 0) {
            shape_point(&shape, PATH_LINE, entries[corner]);
        }
        if (r[corner] > 0) {
            shape_quarter(&shape, corners[corner], exits[corner]);
        }
    }
    return shape_close(&shape, arena);
}

const Path *path_rect(Arena *arena, Vec2 size, double corner_radius) {
    double r = fmax(fmin(corner_radius, fmin(size.x, size.y) / 2), 0);
    return rounded_rect(arena, size, (double[]){r, r, r, r});
}

const Path *path_rect_with_radii(Arena *arena, Vec2 size, const double radii[4]) {
    double scale = 1, fitted[4];
    for (int i = 0; i < 4; i++) {
        double mean = radii[i] / 2 + radii[(i + 1) % 4] / 2, half_side = (i % 2 ? size.y : size.x) / 2;
        scale = mean > half_side ? fmin(scale, half_side / mean) : scale;
    }
    for (int i = 0; i < 4; i++) {
        fitted[i] = radii[i] * scale;
    }
    const Path *outline = rounded_rect(arena, size, fitted);
    Path *path = outline ? arena_copy(arena, outline, sizeof *outline) : NULL;
    if (path) {
        path->radii = arena_copy(arena, fitted, sizeof fitted);
    }
    return path && path->radii ? path : NULL;
}

const Path *path_ellipse(Arena *arena, Vec2 size) {
    double w = size.x, h = size.y;
    ShapeBuilder shape = {0};
    shape_point(&shape, PATH_MOVE, (Vec2){w / 2, 0});
    shape_quarter(&shape, (Vec2){w, 0}, (Vec2){w, h / 2});
    shape_quarter(&shape, (Vec2){w, h}, (Vec2){w / 2, h});
    shape_quarter(&shape, (Vec2){0, h}, (Vec2){0, h / 2});
    shape_quarter(&shape, (Vec2){0, 0}, (Vec2){w / 2, 0});
    return shape_close(&shape, arena);
}

bool path_equal(const Path *a, const Path *b) {
    if (a->verb_count != b->verb_count || a->point_count != b->point_count) {
        return false;
    }
    if (a == b || a->verb_count == 0) {
        return true;
    }
    for (size_t i = 0; i < a->point_count; i++) {
        if (a->points[i].x != b->points[i].x || a->points[i].y != b->points[i].y) {
            return false;
        }
    }
    return memcmp(a->verbs, b->verbs, a->verb_count) == 0;
}

/* Measuring */

#define SEARCH_STEPS 50
#define SEARCH_TOLERANCE 1e-11 /* relative */
#define NUDGE 1e-6

/* Steps through the lines and curves of a path. A line uses only the ends of `cubic`. */
typedef struct {
    const Path *path;
    size_t verb, point;
    Vec2 start;
    Cubic cubic;
    bool curved;
    double length;
} PathWalk;

static bool walk_next(PathWalk *walk) {
    const Path *path = walk->path;
    Vec2 *p = walk->cubic.p;
    for (; walk->verb < path->verb_count && path->verbs[walk->verb] == PATH_MOVE; walk->verb++) {
        walk->start = p[3] = path->points[walk->point++];
    }
    if (walk->verb == path->verb_count) {
        return false;
    }
    PathVerb verb = path->verbs[walk->verb++];
    walk->curved = verb == PATH_CUBIC;
    p[0] = p[3];
    if (walk->curved) {
        p[1] = path->points[walk->point++];
        p[2] = path->points[walk->point++];
    }
    p[3] = verb == PATH_CLOSE ? walk->start : path->points[walk->point++];
    walk->length = walk->curved ? cubic_length(&walk->cubic, 1) : point_norm(point_difference(p[3], p[0]));
    return true;
}

double path_length(const Path *path) {
    double length = 0;
    for (PathWalk walk = {.path = path}; walk_next(&walk);) {
        length += walk.length;
    }
    return length;
}

/* Newton's method, falling back on bisection. */
static double parameter_at(const Cubic *cubic, double length, double distance) {
    double low = 0, high = 1, t = distance / length;
    for (int i = 0; i < SEARCH_STEPS; i++) {
        double error = cubic_length(cubic, t) - distance;
        if (fabs(error) <= length * SEARCH_TOLERANCE) {
            break;
        }
        *(error > 0 ? &high : &low) = t;
        t -= error / point_norm(cubic_velocity(cubic, t));
        if (!(t > low && t < high)) {
            t = (low + high) / 2;
        }
    }
    return t;
}

static PathPlace place_on(const PathWalk *walk, double distance) {
    const Cubic *cubic = &walk->cubic;
    Vec2 point = point_between(cubic->p[0], cubic->p[3], distance / walk->length);
    Vec2 heading = point_difference(cubic->p[3], cubic->p[0]);
    if (walk->curved) {
        double t = parameter_at(cubic, walk->length, distance);
        point = cubic_point(cubic, t);
        heading = cubic_velocity(cubic, t);
        if (heading.x == 0 && heading.y == 0) {
            /* The curve stands still where a control point lies on its end, and at a cusp. */
            heading = cubic_velocity(cubic, t + NUDGE < 1 ? t + NUDGE : t - NUDGE);
        }
    }
    double speed = point_norm(heading);
    return (PathPlace){point, speed > 0 ? (Vec2){heading.x / speed, heading.y / speed} : (Vec2){1, 0}};
}

PathPlace path_place(const Path *path, double fraction) {
    double distance = fmin(fmax(fraction, 0), 1) * path_length(path);
    PathWalk last = {0};
    for (PathWalk walk = {.path = path}; walk_next(&walk);) {
        if (distance < walk.length) {
            return place_on(&walk, distance);
        }
        distance -= walk.length;
        if (walk.length > 0) {
            last = walk;
        }
    }
    if (last.path) {
        return place_on(&last, last.length);
    }
    return (PathPlace){path->point_count ? path->points[0] : (Vec2){0, 0}, {1, 0}};
}
