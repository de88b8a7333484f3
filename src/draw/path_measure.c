#include "draw/path_measure.h"

#include "draw/cubic.h"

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
} Walk;

static bool walk_next(Walk *walk) {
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
    for (Walk walk = {.path = path}; walk_next(&walk);) {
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

static PathPlace place_on(const Walk *walk, double distance) {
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
    Walk last = {0};
    for (Walk walk = {.path = path}; walk_next(&walk);) {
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
