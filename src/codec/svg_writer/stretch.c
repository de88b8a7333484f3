/* A stretch of one subpath. It keeps a command for each of the whole's, so that it can be blended with any
 * other stretch: the segments outside it shrink to its ends. */
#include "codec/svg_writer/stretch.h"

#include "draw/cubic.h"

#define HALVINGS 24

/* The point that de Casteljau's steps reach with a parameter of their own each. */
static Vec2 blossom(const Cubic *cubic, double a, double b, double c) {
    Vec2 p[3];
    for (int i = 0; i < 3; i++) {
        p[i] = point_between(cubic->p[i], cubic->p[i + 1], a);
    }
    return point_between(point_between(p[0], p[1], b), point_between(p[1], p[2], b), c);
}

static double parameter_at(const Cubic *cubic, double distance, double length) {
    double low = distance >= length ? 1 : 0, high = distance > 0 ? 1 : 0;
    for (int i = 0; i < HALVINGS && low < high; i++) {
        double middle = (low + high) / 2;
        *(cubic_length(cubic, middle) < distance ? &low : &high) = middle;
    }
    return (low + high) / 2;
}

const Path *path_stretch(const Path *path, double from, double to, Arena *arena) {
    uint8_t *verbs = arena_alloc(arena, path->verb_count);
    Vec2 *points = arena_array(arena, path->point_count + path->verb_count, sizeof *points);
    Vec2 first = path_place(path, from).point, last = path_place(path, to).point;
    double total = path_length(path), passed = 0;
    const Vec2 *given = path->points + 1;
    Vec2 pen = path->points[0];
    size_t count = 1;
    verbs[0] = PATH_MOVE;
    points[0] = first;
    for (size_t i = 1; i < path->verb_count; i++) {
        bool is_curve = path->verbs[i] == PATH_CUBIC;
        Vec2 end = is_curve ? given[2] : path->verbs[i] == PATH_CLOSE ? path->points[0] : given[0];
        Cubic cubic = {{pen, is_curve ? given[0] : pen, is_curve ? given[1] : end, end}};
        double length = is_curve ? cubic_length(&cubic, 1) : point_norm(point_difference(end, pen));
        double start = from * total - passed, stop = to * total - passed;
        bool is_outside = start >= length || stop <= 0;
        Vec2 outside = stop <= 0 ? last : first;
        if (is_curve) {
            double a = parameter_at(&cubic, start, length), b = parameter_at(&cubic, stop, length);
            points[count++] = is_outside ? outside : blossom(&cubic, a, a, b);
            points[count++] = is_outside ? outside : blossom(&cubic, a, b, b);
        }
        points[count++] = is_outside ? outside : stop < length ? last : end;
        verbs[i] = is_curve ? PATH_CUBIC : PATH_LINE;
        given += is_curve ? 3 : path->verbs[i] != PATH_CLOSE;
        passed += length;
        pen = end;
    }
    return path_adopt(arena, verbs, path->verb_count, points, count);
}
