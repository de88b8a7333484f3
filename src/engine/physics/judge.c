/* In `stepped` physics, one pass over the pairs is right for separate impacts, but not for bodies that are
 * pressed together: parting one pair pushes it into the next. This finds where the pass left such a fault. */
#include "engine/physics/world.h"

/* Overlaps, as shares of the smaller scale. */
#define SLIGHT 1e-4
#define VISIBLE 0.1
#define DEEP 0.5
/* A body whose way over a map has more cells than this around it is not looked into any further. */
#define MOST_CELLS 1024

/* What was found among bodies whose ways meet. */
typedef struct {
    size_t count;
    bool has_gravity;
    bool is_held;      /* something holds it up, or its members are pulled together */
    bool is_pushed;    /* by an obstacle or a timeline */
    bool needs_solver; /* the pass knows nothing of friction and tiles */
    bool was_crowded;
    bool sinks;       /* it has an overlap that only counts under gravity */
    bool is_squeezed; /* a body is pressed into an obstacle, or through it */
    bool stays_sunk;  /* it overlapped after the step before, too */
} Findings;

typedef struct {
    World world;
    const PassResult *results;
    Extent *ways; /* around each body, before and after */
} Trial;

static bool meets_solid_cell(World *world, const Extent *way, Actor *map) {
    const double *at = map->body->position, *velocity = map->body->velocity;
    Extent area = extent_widen(extent_moved(way, (double[]){-at[0], -at[1]}),
                               magnitude(velocity) * world->step.duration);
    Rect cells = grid_cells(map->body->grid, &area);
    if ((double)(cells.right - cells.left) * (cells.bottom - cells.top) > MOST_CELLS) {
        return true;
    }
    size_t first = world->pieces.count;
    world_add_cells(world, map, cells);
    bool meets = false;
    area = extent_widen(area, -TOUCH);
    for (size_t i = first; i < world->pieces.count; i++) {
        meets |= extents_meet(&area, &world->pieces.items[i].core);
    }
    world->pieces.count = first;
    return meets;
}

static bool crossed(const Separation *before, const Separation *after) {
    int axis = before->axis;
    return axis >= 0 && after->sides[axis] != before->sides[axis] && after->gaps[1 - axis] <= 0;
}

/* Returns whether the pass left them overlapping. */
static bool examine_pair(const Trial *trial, const Actor *actor, const Piece *piece, Findings *findings) {
    const World *world = &trial->world;
    const Actor *other = piece->actor;
    const RigidBody *body = actor->body, *others = other->body;
    bool is_wall = other == &world->ground, is_fixed = other->motion == MOTION_FIXED;
    const PassResult *result = &trial->results[actor - world->actors];
    const double *others_place = is_fixed ? others->position : trial->results[other - world->actors].position;
    Separation before = separation_of(&actor->piece, body->position, piece, others->position);
    Separation after = separation_of(&actor->piece, result->position, piece, others_place);
    if (is_wall && before.gap < -TOUCH) {
        return false; /* it is on its way in */
    }
    findings->is_held |= is_fixed || !number_equal(body->gravity[0], others->gravity[0]) ||
                         !number_equal(body->gravity[1], others->gravity[1]);
    findings->is_pushed |= is_fixed && (others->velocity[0] != 0 || others->velocity[1] != 0);
    bool may_touch = result->touching || (is_fixed && actor_moves(other));
    findings->needs_solver |= may_touch && pair_friction(actor, other) > 0;
    double depth = -after.gap / (is_fixed ? actor->scale : lesser(actor->scale, other->scale));
    findings->is_squeezed |=
        is_fixed && result->touching && (depth > (is_wall ? SLIGHT : VISIBLE) || crossed(&before, &after));
    if (depth <= SLIGHT) {
        return false;
    }
    double apart[2] = {body->velocity[0] - others->velocity[0], body->velocity[1] - others->velocity[1]};
    findings->sinks |=
        depth > DEEP || magnitude(apart) <= 2 * magnitude(body->gravity) * world->step.duration;
    return true;
}

static void add_to_group(World *world, Actor *actor) {
    actor->motion = MOTION_SOLVED;
    ARENA_PUSH(world->arena, world->island, actor);
}

static void examine(Trial *trial, const Actor *actor, Findings *findings) {
    World *world = &trial->world;
    const RigidBody *body = actor->body;
    const Extent *way = &trial->ways[actor - world->actors];
    bool overlaps = false;
    world_find(world, actor, way);
    for (size_t i = 0; i < world->pieces.count; i++) {
        Piece piece = world->pieces.items[i];
        if (piece.actor->body->grid) {
            findings->needs_solver |= meets_solid_cell(world, way, piece.actor);
            continue;
        }
        overlaps |= examine_pair(trial, actor, &piece, findings);
        if (piece.actor->motion == MOTION_FLYING) {
            add_to_group(world, piece.actor);
        }
    }
    world->work += 4 * world->pieces.count;
    findings->count++;
    findings->has_gravity |= body->gravity[0] != 0 || body->gravity[1] != 0;
    findings->is_pushed |= body->placed[0] || body->placed[1] || body->driven[0] || body->driven[1];
    findings->was_crowded |= body->memory->crowded > 0;
    findings->stays_sunk |= overlaps && body->memory->overlapped;
    body->memory->overlapped = overlaps;
}

static Verdict decide(const Findings *findings) {
    bool is_wrong = findings->sinks || findings->stays_sunk || (findings->is_squeezed && findings->count > 1);
    if (findings->has_gravity && (findings->was_crowded || (findings->is_held && is_wrong))) {
        return findings->count > 1 ? VERDICT_SETTLE : VERDICT_SOLVE;
    }
    if (findings->needs_solver) {
        return VERDICT_SOLVE;
    }
    return findings->is_pushed && (findings->stays_sunk || findings->was_crowded) ? VERDICT_SHOVE
                                                                                  : VERDICT_KEEP;
}

void physics_judge_pass(const PhysicsStep *step, const PassResult *results, Verdict *verdicts) {
    Trial trial = {.results = results, .ways = arena_array(step->eval->arena, step->count, sizeof(Extent))};
    World *world = &trial.world;
    world_open(world, step);
    for (uint32_t i = 0; i < step->count; i++) {
        const RigidBody *body = &step->bodies[i];
        double ahead[2];
        for (int axis = 0; axis < 2; axis++) {
            ahead[axis] = body->position[axis] + body->velocity[axis] * step->duration;
        }
        Extent after = extent_moved(&body->shape, results[i].position),
               led = extent_moved(&body->shape, ahead);
        trial.ways[i] = extent_moved(&body->shape, body->position);
        extent_enclose(&trial.ways[i], &after);
        extent_enclose(&trial.ways[i], &led);
    }
    if (step->collide) {
        world->tree = extent_tree_build(world->arena, trial.ways, step->count);
    }
    for (uint32_t i = 0; i < step->count; i++) {
        if (world->actors[i].motion != MOTION_FLYING) {
            continue;
        }
        Findings findings = {0};
        world->island.count = 0;
        add_to_group(world, &world->actors[i]);
        for (size_t next = 0; next < world->island.count; next++) {
            examine(&trial, world->island.items[next], &findings);
        }
        for (size_t next = 0; next < world->island.count; next++) {
            verdicts[world->island.items[next] - world->actors] = decide(&findings);
        }
    }
}
