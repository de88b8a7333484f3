/* Where a course leads, and when two courses first meet. Meetings are found by conservative advancement: step
 * on by the time in which the gap surely stays open, and look again. */
#include "engine/physics/world.h"

#define MOST_ADVANCES 200

/* The integrals of exp(-drag * time), once and twice. */
static void fading_integrals(double drag, double time, double *once, double *twice) {
    double x = drag * time;
    if (x == 0) {
        *once = time;
        *twice = time * time * 0.5;
    } else if (x < 1e-4) { /* the series, as the differences below would cancel */
        *once = time * (1 - x / 2 + x * x / 6);
        *twice = time * time * (0.5 - x / 6 + x * x / 24);
    } else {
        *once = -expm1(-x) / drag;
        *twice = (time - *once) / drag;
    }
}

void course_release(Course *course, const RigidBody *body, int axis) {
    bool is_free = !body->placed[axis] && !body->driven[axis];
    course->drag[axis] = is_free ? body->drag : 0;
    course->acceleration[axis] = is_free ? body->gravity[axis] - body->drag * course->velocity[axis] : 0;
}

Course course_at(const Course *course, double time) {
    Course later = *course;
    double elapsed = time - course->start;
    later.start = time;
    for (int axis = 0; axis < 2 && elapsed != 0; axis++) {
        double once = 0, twice = 0, acceleration = course->acceleration[axis];
        fading_integrals(course->drag[axis], elapsed, &once, &twice);
        later.position[axis] += course->velocity[axis] * elapsed + acceleration * twice;
        later.velocity[axis] += acceleration * once;
        later.acceleration[axis] *= 1 - course->drag[axis] * once;
    }
    return later;
}

double course_time_of_change(const Course *course, int axis, double change) {
    double drag = course->drag[axis], once = change / course->acceleration[axis];
    if (!(once >= 0) || !(once * drag < 1)) {
        return INFINITY;
    }
    return course->start + (drag > 0 ? -log1p(-once * drag) / drag : once);
}

Extent course_extent(const Course *course, const Extent *shape, double end) {
    Course last = course_at(course, end);
    Extent extent;
    for (int axis = 0; axis < 2; axis++) {
        double low = lesser(course->position[axis], last.position[axis]);
        double high = greater(course->position[axis], last.position[axis]);
        if (course->velocity[axis] * last.velocity[axis] < 0) {
            double turn = lesser(course_time_of_change(course, axis, -course->velocity[axis]), end);
            double farthest = course_at(course, turn).position[axis];
            low = lesser(low, farthest);
            high = greater(high, farthest);
        }
        extent.min[axis] = low + shape->min[axis];
        extent.max[axis] = high + shape->max[axis];
    }
    return extent;
}

/* The least acceleration of `a` away from `b` along `normal`, from now on. */
static double least_acceleration(const Course *a, const Course *b, const double normal[2]) {
    double least = 0;
    for (int axis = 0; axis < 2; axis++) {
        double first = a->acceleration[axis] * normal[axis], second = -b->acceleration[axis] * normal[axis];
        if (a->drag[axis] == b->drag[axis]) {
            first += second;
            second = 0;
        }
        least +=
            (a->drag[axis] > 0 ? lesser(first, 0) : first) + (b->drag[axis] > 0 ? lesser(second, 0) : second);
    }
    return least;
}

static double speed_apart(const Course *a, const Course *b, const double normal[2]) {
    double speed = dot(a->velocity, normal) - dot(b->velocity, normal);
    return number_equal(speed, 0) ? 0 : speed;
}

/* How long the gap along `normal` surely stays open. */
static double time_to_close(const Course *a, const Course *b, const double normal[2], double gap) {
    double speed = speed_apart(a, b, normal), acceleration = least_acceleration(a, b, normal);
    gap = greater(gap, 0);
    if (speed >= 0 && acceleration > -NUMBER_TOLERANCE) {
        return INFINITY;
    }
    double square = speed * speed - 2 * acceleration * gap;
    if (square < 0) {
        return INFINITY;
    }
    double root = isinf(square) ? fabs(speed) : sqrt(square);
    return speed < 0 ? 2 * gap / (root - speed) : (speed + root) / -acceleration;
}

/* The two stay apart for as long as any one line parts them. The lines along the axes let a body slide over
 * the seam between two faces that line up. */
static double safe_time(const Course *a, const Course *b, const Separation *separation, double radius,
                        double allowed) {
    double safe = separation->axis < 0 ? time_to_close(a, b, separation->normal, separation->gap) : 0;
    for (int axis = 0; axis < 2; axis++) {
        double normal[2] = {0, 0}, gap = separation->gaps[axis] - radius;
        normal[axis] = separation->sides[axis];
        if (gap >= -allowed) {
            safe = greater(safe, time_to_close(a, b, normal, gap));
        }
    }
    return safe;
}

/* Whether a curve that it touches falls away much faster than it follows. */
static bool clears_curve(const Course *a, const Course *b, const Separation *separation, double radius) {
    const double *normal = separation->normal;
    double along = speed_apart(a, b, (double[]){-normal[1], normal[0]});
    return (separation->axis < 0 || separation->gaps[1 - separation->axis] > TOUCH) && radius > 0 &&
           speed_apart(a, b, normal) >= 0 &&
           along * along / radius / 2 + least_acceleration(a, b, normal) > 0;
}

Event foresee_impact(World *world, const Actor *actor, const Piece *piece, double from, double until) {
    const Actor *other = piece->actor;
    double radius = actor->piece.radius + piece->radius, allowed = allowed_overlap(actor, other);
    Event event = {EVENT_JAM, from, .piece = *piece, .version = other->version};
    for (int advances = 0; advances < MOST_ADVANCES; advances++) {
        Course a = course_at(&actor->course, event.time), b = course_at(&other->course, event.time);
        Separation separation = separation_of(&actor->piece, a.position, piece, b.position);
        world->work += 8;
        if (separation.gap < -allowed && advances == 0 && actor->motion == MOTION_SOLVED) {
            return (Event){0}; /* its other contacts are already moving it out */
        }
        if (separation.gap < -allowed) {
            /* A wall is open to a body that is outside it. Later on, an overlap is only rounding. */
            event.kind = advances > 0 ? EVENT_IMPACT : other == &world->ground ? EVENT_NONE : EVENT_JAM;
            if (event.kind != EVENT_NONE) {
                return event;
            }
            double inside = course_time_of_change(&a, separation.axis, -a.velocity[separation.axis]);
            event.kind = EVENT_JAM;
            if (a.velocity[separation.axis] * separation.normal[separation.axis] <= 0 || inside > until ||
                separation_of(&actor->piece, course_at(&a, inside).position, piece, b.position).gap < 0) {
                return (Event){0};
            }
            event.time = inside; /* where it turns round */
            continue;
        }
        double safe = safe_time(&a, &b, &separation, radius, allowed);
        /* How far it would come in that time tells a touch from a hop. */
        double speed = fabs(speed_apart(&a, &b, separation.normal));
        if (separation.gap <= TOUCH && safe < INFINITY &&
            (safe * speed <= 4 * TOUCH || event.time + safe == event.time)) {
            if (clears_curve(&a, &b, &separation, radius)) {
                safe = greater(safe, sqrt(TOUCH / -least_acceleration(&a, &b, separation.normal)));
            } else if (safe < 1e-4) {
                event.kind = event.time + safe > until ? EVENT_NONE : EVENT_IMPACT;
                event.time += safe;
                return event;
            }
        } else if (event.time + safe == event.time) {
            event.kind = EVENT_IMPACT;
            return event;
        }
        event.time += safe;
        if (!(event.time <= until)) {
            return (Event){0};
        }
    }
    return event;
}

double foresee_edge(World *world, const Actor *actor, int axis, double until) {
    const Piece *piece = &actor->supports[axis].piece;
    int along = 1 - axis;
    double time = actor->course.start;
    for (int advances = 0; advances < MOST_ADVANCES && isfinite(piece->core.min[along]); advances++) {
        Course a = course_at(&actor->course, time), b = course_at(&piece->actor->course, time);
        Extent core = extent_moved(&actor->piece.core, a.position),
               face = extent_moved(&piece->core, b.position);
        double left[2] = {core.max[along] - face.min[along], face.max[along] - core.min[along]};
        double safe = INFINITY;
        for (int end = 0; end < 2; end++) {
            double normal[2] = {0, 0};
            normal[along] = end ? -1 : 1;
            safe = lesser(safe, time_to_close(&a, &b, normal, left[end] + 3 * TOUCH));
        }
        world->work += 8;
        if (lesser(left[0], left[1]) < -2 * TOUCH || time + safe == time) {
            return time;
        }
        time += safe;
        if (!(time <= until)) {
            break;
        }
    }
    return INFINITY;
}
