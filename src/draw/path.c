#include "draw/path.h"

#include "draw/cubic.h"

/* How far along the tangents the control points of a quarter circle lie. */
#define QUARTER_HANDLE 0.5522847498307936

/* Room for a rounded rectangle, the largest of the fixed shapes. */
typedef struct {
    uint8_t verbs[10];
    Vec2 points[17];
    size_t verb_count, point_count;
} Sketch;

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

static void sketch_point(Sketch *sketch, PathVerb verb, Vec2 point) {
    sketch->verbs[sketch->verb_count++] = (uint8_t)verb;
    sketch->points[sketch->point_count++] = point;
}

/* A quarter of an ellipse whose tangents meet at `corner`. */
static void sketch_quarter(Sketch *sketch, Vec2 corner, Vec2 to) {
    Vec2 from = sketch->points[sketch->point_count - 1];
    sketch->points[sketch->point_count++] = point_between(from, corner, QUARTER_HANDLE);
    sketch->points[sketch->point_count++] = point_between(to, corner, QUARTER_HANDLE);
    sketch_point(sketch, PATH_CUBIC, to);
}

static const Path *sketch_close(Sketch *sketch, Arena *arena) {
    sketch->verbs[sketch->verb_count++] = PATH_CLOSE;
    return path_create(arena, sketch->verbs, sketch->verb_count, sketch->points, sketch->point_count);
}

const Path *path_rect(Arena *arena, Vec2 size, double corner_radius) {
    double w = size.x, h = size.y, r = fmin(corner_radius, fmin(w, h) / 2);
    if (!(r > 0)) {
        return path_polygon(arena, (Vec2[]){{0, 0}, {w, 0}, {w, h}, {0, h}}, 4, true);
    }
    Sketch sketch = {0};
    sketch_point(&sketch, PATH_MOVE, (Vec2){r, 0});
    sketch_point(&sketch, PATH_LINE, (Vec2){w - r, 0});
    sketch_quarter(&sketch, (Vec2){w, 0}, (Vec2){w, r});
    sketch_point(&sketch, PATH_LINE, (Vec2){w, h - r});
    sketch_quarter(&sketch, (Vec2){w, h}, (Vec2){w - r, h});
    sketch_point(&sketch, PATH_LINE, (Vec2){r, h});
    sketch_quarter(&sketch, (Vec2){0, h}, (Vec2){0, h - r});
    sketch_point(&sketch, PATH_LINE, (Vec2){0, r});
    sketch_quarter(&sketch, (Vec2){0, 0}, (Vec2){r, 0});
    return sketch_close(&sketch, arena);
}

const Path *path_ellipse(Arena *arena, Vec2 size) {
    double w = size.x, h = size.y;
    Sketch sketch = {0};
    sketch_point(&sketch, PATH_MOVE, (Vec2){w / 2, 0});
    sketch_quarter(&sketch, (Vec2){w, 0}, (Vec2){w, h / 2});
    sketch_quarter(&sketch, (Vec2){w, h}, (Vec2){w / 2, h});
    sketch_quarter(&sketch, (Vec2){0, h}, (Vec2){0, h / 2});
    sketch_quarter(&sketch, (Vec2){0, 0}, (Vec2){w / 2, 0});
    return sketch_close(&sketch, arena);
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
