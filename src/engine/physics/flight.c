/* Takes bodies from one event to the next, in order of time. Each has one event in view. When its course
 * changes it looks ahead again, and so does any body whose event was with it, when that event comes up. */
#include "engine/min_heap.h"
#include "engine/physics/world.h"

/* A bounce that would rise less than this share of a body's scale ends at rest. */
#define LEAST_HOP 1e-4
/* The events of one body in one tick, past which it joins the crowd: its own, and a share of the world's. */
#define OWN_EVENTS 16
#define SHARED_EVENTS 4096
/* A longer way over a map is halved, so that the cost follows the way and not the box around it. */
#define MOST_CELLS 36

static bool comes_before(const void *first, const void *second) {
    const QueueEntry *a = first, *b = second;
    return a->time != b->time     ? a->time < b->time
           : a->actor != b->actor ? a->actor < b->actor
                                  : a->version < b->version;
}

static void queue_push(World *world, QueueEntry entry) {
    ARENA_PUSH(world->arena, world->queue, entry);
    min_heap_insert(world->queue.items, world->queue.count, sizeof entry, &entry, comes_before);
}

static QueueEntry queue_pop(World *world) {
    QueueEntry *heap = world->queue.items, first = heap[0];
    size_t count = --world->queue.count;
    min_heap_sift_down(heap, count, sizeof first, 0, &heap[count], comes_before);
    return first;
}

static double end_time(const World *world) {
    return world_time(world, world->horizon);
}

/* Looking ahead. */

static bool gives_way(const Actor *actor) {
    return actor->motion != MOTION_FIXED && actor->motion != MOTION_HALTED;
}

/* Where several meet at once, a face goes before a corner, which may only be a seam in that face. */
static double event_rank(const Actor *actor, const Event *event) {
    Course a = course_at(&actor->course, event->time),
           b = course_at(&event->piece.actor->course, event->time);
    Separation separation = separation_of(&actor->piece, a.position, &event->piece, b.position);
    bool on_face =
        separation.axis >= 0 && (actor->piece.radius > 0 || separation.gaps[1 - separation.axis] < -TOUCH);
    return event->time + (on_face ? 0 : 1e-10);
}

static void consider(World *world, Actor *actor, const Piece *piece, double now) {
    Event *next = &actor->event;
    if (contacts_include(world, actor, piece)) {
        return;
    }
    Event event = foresee_impact(world, actor, piece, now, lesser(next->time + 1e-10, end_time(world)));
    if (event.kind == EVENT_NONE) {
        return;
    }
    if (next->kind == EVENT_IMPACT ? event_rank(actor, &event) < event_rank(actor, next)
                                   : event.time <= next->time) {
        *next = event;
    }
}

static void consider_map(World *world, Actor *actor, Actor *map, double now, double from, double until) {
    if (from > actor->event.time) {
        return;
    }
    Course way = course_at(&actor->course, from), moved = course_at(&map->course, from);
    for (int axis = 0; axis < 2; axis++) {
        way.position[axis] -= moved.position[axis];
    }
    Extent area = course_extent(&way, &actor->body->shape, until);
    for (int axis = 0; axis < 2; axis++) {
        double travel = moved.velocity[axis] * (until - from);
        area.min[axis] -= greater(travel, 0);
        area.max[axis] -= lesser(travel, 0);
    }
    const TileGrid *grid = map->body->grid;
    const Extent *shape = &actor->body->shape;
    Rect cells = grid_cells(grid, &area);
    bool is_long = false;
    for (int axis = 0; axis < 2; axis++) {
        double size = shape->max[axis] - shape->min[axis];
        is_long |= area.max[axis] - area.min[axis] > 2 * (size + fabs(grid->step[axis]));
    }
    double middle = from / 2 + until / 2;
    world->work += 16;
    if (is_long && (double)(cells.right - cells.left) * (cells.bottom - cells.top) > MOST_CELLS &&
        middle > from && middle < until) {
        consider_map(world, actor, map, now, from, middle);
        consider_map(world, actor, map, now, middle, until);
        return;
    }
    size_t first = world->pieces.count;
    world_add_cells(world, map, cells);
    for (size_t i = first; i < world->pieces.count; i++) {
        consider(world, actor, &world->pieces.items[i], now);
    }
    world->pieces.count = first;
}

static void consider_supports(World *world, Actor *actor) {
    for (int axis = 0; axis < 2 && actor->motion == MOTION_FLYING; axis++) {
        const Support *support = &actor->supports[axis];
        if (support->side == 0) {
            continue;
        }
        const Actor *other = support->piece.actor;
        double sliding = actor->course.velocity[1 - axis] - other->course.velocity[1 - axis];
        double stop = pair_friction(actor, other) > 0 && !number_equal(sliding, 0)
                          ? course_time_of_change(&actor->course, 1 - axis, -sliding)
                          : INFINITY;
        double edge = foresee_edge(world, actor, axis, end_time(world));
        if (lesser(stop, edge) <= actor->event.time) {
            actor->event = (Event){stop < edge ? EVENT_STOP : EVENT_EDGE, lesser(stop, edge), axis,
                                   support->piece, other->version};
        }
    }
}

static void look_ahead(World *world, Actor *actor, double now) {
    actor->event = (Event){.time = end_time(world)};
    actor->course = course_at(&actor->course, now);
    consider_supports(world, actor);
    Extent area = course_extent(&actor->course, &actor->body->shape, actor->event.time);
    world_find(world, actor, &area);
    for (size_t i = 0;
         i < world->pieces.count && !(actor->event.kind == EVENT_JAM && actor->event.time == now); i++) {
        Piece piece = world->pieces.items[i];
        if (piece.actor->body->grid) {
            consider_map(world, actor, piece.actor, now, now, actor->event.time);
        } else {
            consider(world, actor, &piece, now);
        }
    }
    if (actor->event.kind != EVENT_NONE) {
        queue_push(world, (QueueEntry){actor->event.time, (uint32_t)(actor - world->actors), actor->version});
    }
}

/* Choosing courses. */

/* Coulomb's law, along the face that supports it on `axis`. */
static void rub(Actor *actor, int axis) {
    const RigidBody *body = actor->body;
    const Actor *other = actor->supports[axis].piece.actor;
    int along = 1 - axis;
    Course *course = &actor->course;
    double load = -actor->supports[axis].side * (body->gravity[axis] - body->drag * course->velocity[axis]);
    double grip = pair_friction(actor, other) * load;
    double sliding = course->velocity[along] - other->course.velocity[along];
    if (!(grip > 0) || body->placed[along] || body->driven[along] || actor->supports[along].side != 0) {
        return;
    }
    if (!number_equal(sliding, 0)) {
        course->acceleration[along] -= copysign(grip, sliding);
    } else if (fabs(course->acceleration[along]) > grip) {
        course->acceleration[along] -= copysign(grip, course->acceleration[along]);
    } else {
        course->acceleration[along] = 0;
    }
}

/* From the position and velocity at the start of its course. */
static void choose_course(Actor *actor) {
    const RigidBody *body = actor->body;
    Course *course = &actor->course;
    for (int axis = 0; axis < 2; axis++) {
        Support *support = &actor->supports[axis];
        course_release(course, body, axis);
        if (support->side != 0 &&
            number_equal(course->velocity[axis], support->piece.actor->course.velocity[axis]) &&
            course->acceleration[axis] * support->side < 0) {
            course->velocity[axis] = support->piece.actor->course.velocity[axis];
            course->acceleration[axis] = course->drag[axis] = 0;
        } else {
            support->side = 0;
        }
    }
    for (int axis = 0; axis < 2; axis++) {
        if (actor->supports[axis].side != 0) {
            rub(actor, axis);
        }
    }
}

static void publish_course(World *world, Actor *actor) {
    actor->version++;
    if (world->step.collide) {
        extent_tree_move(&world->tree, (uint32_t)(actor - world->actors),
                         course_extent(&actor->course, &actor->body->shape, end_time(world)));
    }
}

/* A jump in its support's speed that friction would make up for within the step doesn't make it slip. */
static void keep_grip(const World *world, Actor *actor, int axis) {
    const RigidBody *body = actor->body;
    const Actor *other = actor->supports[axis].piece.actor;
    int along = 1 - axis;
    double speed = other->course.velocity[along];
    double grip = pair_friction(actor, other) * fabs(body->gravity[axis]) - fabs(body->gravity[along]);
    if (speed != 0 && !body->placed[along] && !body->driven[along] &&
        fabs(body->velocity[along] - speed) <= grip * world->step.duration) {
        actor->course.velocity[along] = speed;
    }
}

/* An obstacle's speed changes in jumps, from step to step. A body that stood on one stays on it through a
 * jump that gravity would make up for within the step, and doesn't bounce on it. */
static void regain_supports(World *world, Actor *actor) {
    RigidBody *body = actor->body;
    const BodyMemory *memory = body->memory;
    if (!memory->supports[0] && !memory->supports[1]) {
        return;
    }
    Extent area = extent_moved(&body->shape, body->position);
    world_find_cells(world, actor, &area);
    for (size_t i = 0; i < world->pieces.count; i++) {
        const Piece *piece = &world->pieces.items[i];
        Separation separation =
            separation_of(&actor->piece, body->position, piece, piece->actor->course.position);
        int axis = separation.axis;
        if (piece->actor->motion != MOTION_FIXED || axis < 0 || fabs(separation.gap) > TOUCH ||
            separation.gaps[1 - axis] > TOUCH || separation.normal[axis] != memory->supports[axis] ||
            !number_equal(body->velocity[axis], memory->velocity[axis]) || body->placed[axis]) {
            continue;
        }
        double side = separation.normal[axis], speed = piece->actor->course.velocity[axis];
        if ((body->velocity[axis] - speed) * side <= -side * body->gravity[axis] * world->step.duration) {
            actor->course.velocity[axis] = speed;
            actor->supports[axis] = (Support){side, *piece};
            keep_grip(world, actor, axis);
        }
    }
}

/* Events. */

static void join_crowd(World *world, Actor *actor, const Actor *other, double now) {
    if (!gives_way(actor)) {
        return;
    }
    actor->body->memory->crowded = CROWD_TICKS;
    bool goes_on = (actor->motion == MOTION_SOLVED && !actor->outruns) || actor->motion == MOTION_ASLEEP;
    if (goes_on && other->motion != MOTION_FIXED) {
        return;
    }
    Course course = course_at(&actor->course, now);
    if (actor->motion == MOTION_FLYING) {
        memcpy(actor->body->velocity, course.velocity, sizeof course.velocity);
    }
    bool rides = actor->motion != MOTION_RIDING &&
                 (other->motion == MOTION_FIXED || (other->motion == MOTION_SOLVED && !other->outruns));
    actor->motion = rides ? MOTION_RIDING : MOTION_HALTED;
    actor->course = (Course){now, .position = {course.position[0], course.position[1]}};
    for (int axis = 0; axis < 2; axis++) {
        actor->course.velocity[axis] = actor->body->placed[axis] ? course.velocity[axis]
                                       : rides                   ? other->course.velocity[axis]
                                                                 : 0;
        actor->supports[axis].side = 0;
    }
    if (!actor_moves(actor)) {
        actor->motion = MOTION_HALTED;
    }
    publish_course(world, actor);
    if (actor->motion == MOTION_RIDING) {
        look_ahead(world, actor, now);
    }
}

static int64_t tick_at(const World *world, double time) {
    int64_t tick = (int64_t)(time / world->tick + 1e-9);
    return tick < world->done ? world->done : tick < world->horizon ? tick : world->horizon - 1;
}

/* The flight then ends with this tick, so that the crowd can take them over. */
static void jam(World *world, Actor *actor, Actor *other, double now) {
    world->horizon = tick_at(world, now) + 1;
    actor->body->touching = other->body->touching = true;
    join_crowd(world, actor, other, now);
    join_crowd(world, other, actor, now);
}

/* How much an impulse of 1 changes its velocity, by axis. */
static void find_mobility(const Actor *actor, bool yields, double mobility[2]) {
    for (int axis = 0; axis < 2; axis++) {
        mobility[axis] = actor->body->driven[axis] && !yields ? 0 : actor->inverse_mass[axis];
    }
}

static double mobility_along(const double first[2], const double second[2], const double way[2]) {
    return (first[0] + second[0]) * way[0] * way[0] + (first[1] + second[1]) * way[1] * way[1];
}

static void exchange(Course *a, const double first[2], Course *b, const double second[2], const double way[2],
                     double impulse) {
    for (int axis = 0; axis < 2; axis++) {
        a->velocity[axis] += first[axis] * way[axis] * impulse;
        b->velocity[axis] -= second[axis] * way[axis] * impulse;
    }
}

static bool touches_another(World *world, const Actor *actor, const Piece *touched) {
    Extent area =
        extent_widen(extent_moved(&actor->body->shape, actor->course.position), 0.01 * actor->scale);
    world_find_cells(world, actor, &area);
    for (size_t i = 0; i < world->pieces.count; i++) {
        const Piece *piece = &world->pieces.items[i];
        Course other = course_at(&piece->actor->course, actor->course.start);
        double gap = separation_of(&actor->piece, actor->course.position, piece, other.position).gap;
        if (!piece_equals(piece, touched) && fabs(gap) < 0.01 * actor->scale) {
            return true;
        }
    }
    return false;
}

/* A body slides over a round obstacle in hops too small to see, which unlike ticks don't depend on the frame
 * rate. It needs the crowd only where it may come to rest. */
static bool skips_over_curve(World *world, const Actor *actor, const Piece *piece, const double normal[2],
                             double closing) {
    const Actor *other = piece->actor;
    const Course *course = &actor->course;
    double tangent[2] = {-normal[1], normal[0]}, friction = pair_friction(actor, other);
    double sliding = fabs(dot(course->velocity, tangent) - dot(other->course.velocity, tangent));
    bool stays =
        !number_less(friction * closing, sliding) &&
        !number_less(-friction * dot(course->acceleration, normal), fabs(dot(course->acceleration, tangent)));
    return other->motion == MOTION_FIXED && !stays && !touches_another(world, actor, piece);
}

/* Changes the velocities of both. Returns false if they would rather lean on each other. */
static bool rebound(World *world, Actor *actor, const Piece *piece) {
    Actor *other = piece->actor;
    Course *a = &actor->course, *b = &other->course;
    Separation separation = separation_of(&actor->piece, a->position, piece, b->position);
    const double *normal = separation.normal, tangent[2] = {-normal[1], normal[0]};
    double first[2], second[2], restitution = pair_restitution(world, actor, other);
    find_mobility(actor, false, first);
    find_mobility(other, false, second);
    if (mobility_along(first, second, normal) == 0) {
        find_mobility(actor, true, first);
        find_mobility(other, true, second);
        restitution = 0;
    }
    double mobility = mobility_along(first, second, normal);
    double closing = greater(dot(b->velocity, normal) - dot(a->velocity, normal), 0);
    double pressing = dot(b->acceleration, normal) - dot(a->acceleration, normal);
    double parting = closing * restitution;
    double hop = sqrt(2 * greater(pressing, 0) * LEAST_HOP * actor->scale);
    bool rests = parting < hop;
    bool is_flat = separation.axis >= 0 && other->motion == MOTION_FIXED &&
                   separation.gaps[1 - separation.axis] <= TOUCH;
    if (mobility <= 1e-3 * greater(greater(first[0], first[1]), greater(second[0], second[1]))) {
        return false;
    }
    if (!is_flat &&
        (rests ? !skips_over_curve(world, actor, piece, normal, closing + hop) : number_equal(closing, 0))) {
        return false;
    }
    parting = !rests ? parting : is_flat ? 0 : hop;
    double impulse = (closing + parting) / mobility;
    exchange(a, first, b, second, normal, impulse);
    double grip = pair_friction(actor, other) * impulse, sideways = mobility_along(first, second, tangent);
    if (grip > 0 && sideways > 0) {
        double sliding = dot(a->velocity, tangent) - dot(b->velocity, tangent);
        exchange(a, first, b, second, tangent, number_clamp(-sliding / sideways, -grip, grip));
    }
    if (is_flat) { /* without rounding errors */
        int axis = separation.axis;
        a->position[axis] -= separation.gap * normal[axis];
        a->velocity[axis] = b->velocity[axis] + parting * normal[axis];
        actor->supports[axis] = (Support){rests ? normal[axis] : 0, *piece};
    }
    return true;
}

static bool has_events_left(World *world, Actor *actor, double now) {
    int64_t tick = tick_at(world, now);
    actor->events = actor->event_tick == tick ? actor->events + 1 : 1;
    actor->event_tick = tick;
    return actor->events <= OWN_EVENTS + SHARED_EVENTS / world->moving;
}

static void run_event(World *world, Actor *actor) {
    Event event = actor->event;
    Actor *other = event.piece.actor;
    bool both_fly =
        actor->motion == MOTION_FLYING && (other->motion == MOTION_FLYING || other->motion == MOTION_FIXED);
    if (event.kind == EVENT_JAM || !both_fly || !has_events_left(world, actor, event.time)) {
        jam(world, actor, other, event.time);
        return;
    }
    actor->course = course_at(&actor->course, event.time);
    other->course = course_at(&other->course, event.time);
    if (event.kind == EVENT_EDGE) {
        actor->supports[event.axis].side = 0;
    } else if (event.kind == EVENT_STOP) {
        actor->course.velocity[1 - event.axis] = other->course.velocity[1 - event.axis];
    } else if (!rebound(world, actor, &event.piece)) {
        jam(world, actor, other, event.time);
        return;
    }
    actor->body->touching = other->body->touching = true;
    choose_course(actor);
    publish_course(world, actor);
    if (other->motion == MOTION_FLYING) {
        choose_course(other);
        publish_course(world, other);
        look_ahead(world, other, event.time);
    }
    look_ahead(world, actor, event.time);
}

static void start_flight(World *world, Actor *actor) {
    if (actor->motion == MOTION_FLYING) {
        memcpy(actor->course.velocity, actor->body->velocity, sizeof actor->course.velocity);
        if (world->done == 0) {
            regain_supports(world, actor);
        }
        choose_course(actor);
    }
    for (int axis = 0; axis < 2; axis++) {
        if (actor->supports[axis].side != 0) {
            actor->body->touching = actor->supports[axis].piece.actor->body->touching = true;
        }
    }
    if (actor->motion == MOTION_FLYING || actor_moves(actor)) {
        publish_course(world, actor);
    }
}

/* The crowd's contacts don't reach as far as an obstacle may move. */
static void warn_crowd(World *world, const Actor *obstacle) {
    Extent area = course_extent(&obstacle->course, &obstacle->body->shape, end_time(world));
    world_find(world, obstacle, &area);
    for (size_t i = 0; i < world->pieces.count; i++) {
        world->pieces.items[i].actor->is_warned = true;
    }
}

static void end_flight(World *world, Actor *actor) {
    RigidBody *body = actor->body;
    actor->course = course_at(&actor->course, end_time(world));
    actor->outruns = actor->is_warned = false;
    memcpy(body->position, actor->course.position, sizeof body->position);
    if (actor->motion == MOTION_FLYING) {
        memcpy(body->velocity, actor->course.velocity, sizeof body->velocity);
    } else if (actor->motion != MOTION_FIXED && actor->motion != MOTION_ASLEEP) {
        actor->motion = MOTION_FLYING;
    }
}

void flight_run(World *world) {
    double start = world_time(world, world->done);
    Actor *first = world->actors, *end = first + world->step.count;
    for (Actor *actor = first; actor < end; actor++) {
        start_flight(world, actor);
    }
    for (Actor *actor = first; actor < end; actor++) {
        if (actor->motion == MOTION_FIXED && actor_moves(actor)) {
            warn_crowd(world, actor);
        }
    }
    for (Actor *actor = first; actor < end; actor++) {
        /* The rest of the crowd is covered by its contacts, and by those that may run into it. */
        if (actor->motion == MOTION_FLYING ||
            (actor->motion != MOTION_FIXED && (actor->outruns || actor->is_warned))) {
            look_ahead(world, actor, start);
        }
    }
    while (world->queue.count > 0) {
        QueueEntry entry = queue_pop(world);
        Actor *actor = &world->actors[entry.actor];
        const Event *event = &actor->event;
        if (entry.time > end_time(world) || entry.version != actor->version || entry.time != event->time ||
            event->kind == EVENT_NONE) {
            continue;
        }
        if (event->version == event->piece.actor->version) {
            run_event(world, actor);
        } else {
            look_ahead(world, actor, entry.time);
        }
    }
    for (Actor *actor = first; actor < end; actor++) {
        end_flight(world, actor);
    }
    world->work += 4 * (size_t)world->step.count;
    world_charge(world);
}
