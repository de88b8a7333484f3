/* The bodies of one step, what lies near each of them, and the loop over its ticks. */
#include "engine/physics/world.h"

/* For the same work, the solver does better on few ticks with many sweeps than on more with fewer. */
#define TICKS_PER_SECOND 100
#define MOST_TICKS 1000

static void open_actor(Actor *actor, RigidBody *body) {
    const Extent *shape = &body->shape;
    double half = lesser(shape->max[0] / 2 - shape->min[0] / 2, shape->max[1] / 2 - shape->min[1] / 2);
    actor->body = body;
    actor->piece = (Piece){actor, *shape, body->round ? half : 0, 0};
    actor->scale = number_clamp(half, LEAST_SCALE, MOST_SCALE);
    actor->motion = body->memory ? MOTION_FLYING : MOTION_FIXED;
    for (int axis = 0; axis < 2; axis++) {
        if (body->round) {
            actor->piece.core.min[axis] = actor->piece.core.max[axis] =
                shape->min[axis] / 2 + shape->max[axis] / 2;
        }
        actor->inverse_mass[axis] = body->placed[axis] ? 0 : body->inverse_mass;
        actor->course.position[axis] = body->position[axis];
        actor->course.velocity[axis] = body->memory ? 0 : body->velocity[axis];
    }
}

void world_open(World *world, const PhysicsStep *step) {
    Arena *arena = step->eval->arena;
    *world = (World){
        .step = *step,
        .arena = arena,
        .solver_room = {.arena = arena},
        .actors = arena_array(arena, step->count, sizeof(Actor)),
        .found = arena_array(arena, step->count, sizeof(uint32_t)),
        .ground_body = {.id = UINT32_MAX, .placed = {true, true}},
        .ticks = (int64_t)number_clamp(ceil(step->duration * TICKS_PER_SECOND - 1e-6), 1, MOST_TICKS),
    };
    world->tick = step->duration / (double)world->ticks;
    open_actor(&world->ground, &world->ground_body);
    for (uint32_t i = 0; i < step->count; i++) {
        open_actor(&world->actors[i], &step->bodies[i]);
        world->moving += step->bodies[i].memory != NULL;
    }
}

/* Work here is counted in steps that are about an eighth of an operation of the evaluator. */
void world_charge(World *world) {
    eval_charge(world->step.eval, (world->work + world->tree.work) / 8, world->step.span);
    world->work = (world->work + world->tree.work) % 8;
    world->tree.work = 0;
}

static void add_walls(World *world, const Actor *actor, const Extent *area) {
    const Extent *walls = &actor->body->walls;
    const Piece everywhere = {&world->ground, .core = {{-INFINITY, -INFINITY}, {INFINITY, INFINITY}}};
    for (int axis = 0; axis < 2; axis++) {
        if (actor->body->placed[axis]) {
            continue;
        }
        if (area->min[axis] <= walls->min[axis] + TOUCH && isfinite(walls->min[axis])) {
            ARENA_PUSH(world->arena, world->pieces, everywhere);
            world->pieces.items[world->pieces.count - 1].core.max[axis] = walls->min[axis];
        }
        if (area->max[axis] >= walls->max[axis] - TOUCH && isfinite(walls->max[axis])) {
            ARENA_PUSH(world->arena, world->pieces, everywhere);
            world->pieces.items[world->pieces.count - 1].core.min[axis] = walls->max[axis];
        }
    }
}

void world_find(World *world, const Actor *actor, const Extent *area) {
    world->pieces.count = 0;
    add_walls(world, actor, area);
    Extent wider = extent_widen(*area, TOUCH);
    uint32_t count =
        world->step.collide ? extent_tree_find(&world->tree, &wider, 0, world->found, world->step.count) : 0;
    for (uint32_t i = 0; i < count; i++) {
        const Actor *other = &world->actors[world->found[i]];
        if (other != actor) {
            ARENA_PUSH(world->arena, world->pieces, other->piece);
        }
    }
    world->work += 4 + 2 * (size_t)count;
    world_charge(world);
}

Rect grid_cells(const TileGrid *grid, const Extent *area) {
    double low[2], high[2];
    for (int axis = 0; axis < 2; axis++) {
        double first = (area->min[axis] - 4 * TOUCH - grid->origin[axis]) / grid->step[axis];
        double last = (area->max[axis] + 4 * TOUCH - grid->origin[axis]) / grid->step[axis];
        low[axis] = lesser(first, last);
        high[axis] = greater(first, last);
    }
    return rect_covering((Box){{low[0], low[1]}, {high[0], high[1]}}, grid->tiles.cells);
}

static bool grid_is_solid(const TileGrid *grid, int column, int row) {
    Rect cells = grid->tiles.cells;
    return column >= cells.left && column < cells.right && row >= cells.top && row < cells.bottom &&
           grid->tiles.is_solid(grid->tiles.map, column, row);
}

static Piece cell_piece(Actor *map, int column, int row) {
    const TileGrid *grid = map->body->grid;
    Piece piece = {.actor = map};
    for (int axis = 0; axis < 2; axis++) {
        double step = grid->step[axis], index = axis ? row : column;
        double first = grid->origin[axis] + index * step, last = grid->origin[axis] + (index + 1) * step;
        piece.core.min[axis] = lesser(first, last);
        piece.core.max[axis] = greater(first, last);
        for (int way = -1; way <= 1; way += 2) {
            if (grid_is_solid(grid, column + (axis ? 0 : way), row + (axis ? way : 0))) {
                piece.covered |= face_bit(axis, way * step);
            }
        }
    }
    return piece;
}

void world_add_cells(World *world, Actor *map, Rect cells) {
    for (int row = cells.top; row < cells.bottom; row++) {
        for (int column = cells.left; column < cells.right; column++) {
            if (grid_is_solid(map->body->grid, column, row)) {
                ARENA_PUSH(world->arena, world->pieces, cell_piece(map, column, row));
                world->work += 8;
            }
            world->work++;
        }
        world_charge(world);
    }
}

void world_find_cells(World *world, const Actor *actor, const Extent *area) {
    world_find(world, actor, area);
    for (size_t i = world->pieces.count; i-- > 0;) {
        Actor *map = world->pieces.items[i].actor;
        if (map->body->grid) {
            const double *at = map->course.position;
            Extent within = extent_moved(area, (double[]){-at[0], -at[1]});
            world->pieces.items[i] = world->pieces.items[--world->pieces.count];
            world_add_cells(world, map, grid_cells(map->body->grid, &within));
        }
    }
}

/* What has sunk into a cell leaves by the nearest face that is open, or else upwards. */
static void leave_by_open_face(Separation *separation, const Extent *core, const Extent *cell,
                               unsigned covered, double radius) {
    int best_axis = 1;
    double best_side = -1, best = -INFINITY;
    for (int face = 3; face >= 0; face--) {
        int axis = face / 2;
        double side = face % 2 ? 1 : -1;
        double gap = side > 0 ? core->min[axis] - cell->max[axis] : cell->min[axis] - core->max[axis];
        if (!(covered & face_bit(axis, side)) && gap > best && side == separation->sides[axis]) {
            best = gap, best_axis = axis, best_side = side;
        }
    }
    separation->axis = best_axis;
    separation->gap = (isfinite(best) ? best : cell->min[1] - core->max[1]) - radius;
    separation->normal[best_axis] = best_side;
    separation->normal[1 - best_axis] = 0;
}

Separation separation_of(const Piece *piece, const double at[2], const Piece *other,
                         const double other_at[2]) {
    Extent first = extent_moved(&piece->core, at), second = extent_moved(&other->core, other_at);
    double radius = piece->radius + other->radius;
    Separation separation = {.axis = -1};
    double *gaps = separation.gaps;
    for (int axis = 0; axis < 2; axis++) {
        double beyond = first.min[axis] - second.max[axis], before = second.min[axis] - first.max[axis];
        gaps[axis] = greater(beyond, before);
        /* Of two on one spot, the earlier goes left. */
        separation.sides[axis] =
            beyond > before || (beyond == before && piece->actor > other->actor) ? 1 : -1;
    }
    if (radius > 0 && gaps[0] > TOUCH && gaps[1] > TOUCH) {
        double distance = magnitude(gaps);
        separation.gap = distance - radius;
        separation.normal[0] = separation.sides[0] * gaps[0] / distance;
        separation.normal[1] = separation.sides[1] * gaps[1] / distance;
        return separation;
    }
    int axis = gaps[1] > gaps[0];
    separation.gap = gaps[axis] - radius;
    separation.normal[axis] = separation.sides[axis];
    separation.axis = piece->radius > 0 && other->radius > 0 ? -1 : axis;
    if (separation.gap < -TOUCH && (other->covered & face_bit(axis, separation.sides[axis]))) {
        leave_by_open_face(&separation, &first, &second, other->covered, radius);
    }
    return separation;
}

double pair_restitution(const World *world, const Actor *actor, const Actor *other) {
    return other == &world->ground ? actor->body->wall_restitution
                                   : lesser(actor->body->restitution, other->body->restitution);
}

/* A body outside a wall is put against it, unless it is on its way in: then that wall is open to it. */
static void bring_within_walls(RigidBody *body) {
    for (int axis = 0; axis < 2; axis++) {
        double below = body->walls.min[axis] - (body->position[axis] + body->shape.min[axis]);
        double above = body->position[axis] + body->shape.max[axis] - body->walls.max[axis];
        bool fits = below + above <= 0;
        double pull = body->gravity[axis] != 0 ? body->gravity[axis] : body->velocity[axis];
        double inwards = (fits ? below > 0 : pull < 0) ? 1 : -1, depth = inwards > 0 ? below : above;
        bool enters = pull * inwards > 0 || number_less(0, body->velocity[axis] * inwards);
        if (!body->placed[axis] && depth > 0 && !enters) {
            body->position[axis] += inwards * depth;
        }
    }
}

static void build_tree(World *world) {
    const PhysicsStep *step = &world->step;
    Extent *extents = arena_array(world->arena, step->count, sizeof *extents);
    for (uint32_t i = 0; i < step->count; i++) {
        extents[i] = extent_moved(&step->bodies[i].shape, step->bodies[i].position);
    }
    world->tree = extent_tree_build(world->arena, extents, step->count);
}

static void remember(const Actor *actor) {
    BodyMemory *memory = actor->body->memory;
    for (int axis = 0; axis < 2; axis++) {
        memory->supports[axis] = (int8_t)actor->supports[axis].side;
        memory->velocity[axis] = actor->body->velocity[axis];
    }
}

void physics_forget(BodyMemory *memory) {
    *memory = (BodyMemory){.overlapped = memory->overlapped};
}

bool physics_fly(RigidBody *body, double duration) {
    Course course = {.position = {body->position[0], body->position[1]},
                     .velocity = {body->velocity[0], body->velocity[1]}};
    for (int axis = 0; axis < 2; axis++) {
        course_release(&course, body, axis);
    }
    Extent way = extent_widen(course_extent(&course, &body->shape, duration), TOUCH);
    Extent room = body->walls;
    if (extent_enclose(&room, &way)) {
        return false;
    }
    course = course_at(&course, duration);
    memcpy(body->position, course.position, sizeof course.position);
    memcpy(body->velocity, course.velocity, sizeof course.velocity);
    body->touching = false;
    body->memory->supports[0] = body->memory->supports[1] = 0;
    return true;
}

void physics_step(const PhysicsStep *step) {
    for (uint32_t i = 0; i < step->count; i++) {
        step->bodies[i].touching = false;
        bring_within_walls(&step->bodies[i]);
    }
    World world;
    world_open(&world, step);
    if (step->collide) {
        build_tree(&world);
    }
    while (world.done < world.ticks) {
        world.horizon = crowd_solve(&world) ? world.done + 1 : world.ticks;
        flight_run(&world);
        world.done = world.horizon;
    }
    for (uint32_t i = 0; i < step->count; i++) {
        if (step->bodies[i].memory) {
            remember(&world.actors[i]);
        }
    }
}
