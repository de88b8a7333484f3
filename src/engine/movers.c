/* Takes one step of physics for each family of siblings. `precise` leaves it all to physics_step. `stepped`
 * moves the bodies, makes one pass over their pairs, and calls physics_step only where that was not enough.
 */
#include "engine/movers.h"

#include "engine/physics/pass.h"

#include <stdlib.h>

/* Per second. It stands in for the endless one of `drag: 1`. */
#define MOST_DRAG 1e6
/* The most that a bounce keeps in a pile of `stepped` bodies. */
#define PILE_RESTITUTION 0.5

/* Bodies that collide with each other, or else bodies that meet only their walls. */
typedef struct {
    Eval *eval;
    const Mover **movers;
    uint32_t count;
    bool collide;
} Family;

/* The `stepped` formula. */

static void integrate(const Mover *mover) {
    double kept = mover->drag > 0 ? pow(1 - mover->drag, mover->dt) : 1;
    for (int axis = BODY_X; axis <= BODY_Y; axis++) {
        double *velocity = &mover->pose->parts[BODY_VELOCITY_X + axis];
        if (mover->held[axis]) {
            continue;
        }
        if (!mover->held[BODY_VELOCITY_X + axis]) {
            *velocity = (*velocity + along(mover->gravity, axis) * mover->dt) * kept;
        }
        mover->pose->parts[axis] += *velocity * mover->dt;
    }
}

static void meet_edges(const Mover *mover, int axis) {
    double *position = &mover->pose->parts[axis];
    double *velocity = &mover->pose->parts[BODY_VELOCITY_X + axis];
    double low = along(mover->bounds.min, axis);
    double high = along(mover->bounds.max, axis);
    double near = along(mover->box.min, axis);
    double far = along(mover->box.max, axis);
    bool falling = number_less(*velocity, 0);
    bool rising = number_less(0, *velocity);
    if (mover->edges == WORD_WRAP) {
        double wrapped = low + number_modulo(*position - low, high - low);
        mover->state->wrapped |= !number_equal(wrapped, *position);
        *position = wrapped;
    } else if (mover->edges == WORD_DESTROY) {
        mover->pose->destroyed |= (!number_less(low, *position + far) && !rising) ||
                                  (!number_less(*position + near, high) && !falling);
    } else if ((falling && !number_less(low, *position + near)) ||
               (rising && !number_less(*position + far, high))) {
        *position = falling ? low - near : high - far;
        *velocity = mover->edges == WORD_BOUNCE ? 0 - *velocity * mover->restitution : 0;
        mover->pose->touching = true;
    }
}

static void meet_all_edges(const Mover *mover) {
    for (int axis = BODY_X; axis <= BODY_Y && mover->edges != WORD_NONE; axis++) {
        if (!mover->held[axis]) {
            meet_edges(mover, axis);
        }
    }
}

static Collider make_collider(const Mover *mover) {
    const Body *body = mover->body;
    const Pose *before = &mover->state->before;
    Box box = mover->box;
    Collider collider = {
        .shape = {{box.min.x, box.min.y}, {box.max.x, box.max.y}},
        .inverse_mass = 1 / mover->mass,
        .restitution = mover->restitution,
        .round = mover->round,
        .fixed = body->fixed,
    };
    for (int axis = BODY_X; axis <= BODY_Y; axis++) {
        bool placed = body->fixed || mover->held[axis];
        collider.position[axis] = mover->pose->parts[axis];
        collider.before[axis] = before->parts[axis];
        collider.velocity[axis] =
            placed ? 0 : mover->pose->parts[BODY_VELOCITY_X + axis] * body->node->clock.rate;
        collider.keeps_position[axis] = placed;
        collider.keeps_velocity[axis] = placed || mover->held[BODY_VELOCITY_X + axis];
    }
    return collider;
}

static void store_collider(const Collider *collider, const Mover *mover) {
    mover->pose->touching = true;
    for (int axis = BODY_X; axis <= BODY_Y; axis++) {
        mover->pose->parts[axis] = collider->position[axis];
        if (!collider->keeps_velocity[axis]) {
            mover->pose->parts[BODY_VELOCITY_X + axis] =
                collider->velocity[axis] / mover->body->node->clock.rate;
        }
    }
}

static void check_extent(Eval *eval, const Mover *mover) {
    Box box = mover->box;
    const double *at = mover->pose->parts;
    if (!isfinite((at[BODY_X] + box.max.x) - (at[BODY_X] + box.min.x)) ||
        !isfinite((at[BODY_Y] + box.max.y) - (at[BODY_Y] + box.min.y))) {
        eval_fail(eval, mover->body->node->span, "this node's position or size is no longer a finite number");
    }
}

/* Solid tiles take no part in it. */
static void pass_over_pairs(const Family *family) {
    Eval *eval = family->eval;
    Collider *colliders = arena_array(eval->arena, family->count, sizeof *colliders);
    uint32_t count = 0;
    for (uint32_t i = 0; i < family->count; i++) {
        check_extent(eval, family->movers[i]);
        if (!family->movers[i]->grid) {
            colliders[count++] = make_collider(family->movers[i]);
        }
    }
    collisions_pass(eval, colliders, count, family->movers[0]->body->node->span);
    for (uint32_t i = 0; i < family->count; i++) {
        if (!family->movers[i]->grid && (colliders++)->touching) {
            store_collider(colliders - 1, family->movers[i]);
        }
    }
}

/* To and from RigidBody. */

static Extent extent_of(Box box) {
    return (Extent){{box.min.x, box.min.y}, {box.max.x, box.max.y}};
}

static double duration_of(const Mover *mover) {
    return mover->dt / mover->body->node->clock.rate;
}

/* As it was before the step, but for a map that moves by itself: others see only where that has got to. */
static RigidBody make_rigid_body(const Mover *mover) {
    const Body *body = mover->body;
    const double *before = body->fixed ? mover->pose->parts : mover->state->before.parts;
    double rate = body->node->clock.rate;
    bool is_obstacle = body->fixed || mover->grid;
    RigidBody rigid = {
        .id = mover->id,
        .memory = is_obstacle ? NULL : &mover->state->memory,
        .drag = mover->drag > 0 ? fmin(-log1p(-mover->drag) * rate, MOST_DRAG) : 0,
        .shape = extent_of(mover->box),
        .round = mover->round,
        .grid = mover->grid,
        .inverse_mass = 1 / mover->mass,
        .restitution = mover->restitution,
        .friction = mover->friction,
        .walls = mover_has_walls(mover) && !is_obstacle
                     ? extent_of(mover->bounds)
                     : (Extent){{-INFINITY, -INFINITY}, {INFINITY, INFINITY}},
        .wall_restitution = mover->edges == WORD_BOUNCE ? mover->restitution : 0,
    };
    for (int axis = BODY_X; axis <= BODY_Y; axis++) {
        double travel = body->fixed || mover->held[axis] ? along(mover->travel, axis)
                                                         : mover->pose->parts[axis] - before[axis];
        rigid.placed[axis] = is_obstacle || mover->held[axis];
        rigid.driven[axis] = mover->held[BODY_VELOCITY_X + axis];
        rigid.position[axis] = before[axis];
        rigid.velocity[axis] =
            rigid.placed[axis] ? travel / duration_of(mover) : before[BODY_VELOCITY_X + axis] * rate;
        rigid.gravity[axis] = rigid.placed[axis] ? 0 : along(mover->gravity, axis) * rate * rate;
    }
    return rigid;
}

static void store_rigid_body(const RigidBody *rigid, const Mover *mover, bool with_velocity) {
    mover->pose->touching = rigid->touching || (!rigid->memory && mover->pose->touching);
    for (int axis = BODY_X; axis <= BODY_Y; axis++) {
        if (rigid->placed[axis]) {
            continue;
        }
        mover->pose->parts[axis] = rigid->position[axis];
        if (with_velocity && !rigid->driven[axis]) {
            mover->pose->parts[BODY_VELOCITY_X + axis] =
                rigid->velocity[axis] / mover->body->node->clock.rate + 0.0;
        }
    }
}

static PhysicsStep make_step(const Family *family) {
    const Mover *first = family->movers[0];
    PhysicsStep step = {family->eval,
                        first->body->node->span,
                        arena_array(family->eval->arena, family->count, sizeof(RigidBody)),
                        family->count,
                        family->collide,
                        duration_of(first)};
    for (uint32_t i = 0; i < family->count; i++) {
        step.bodies[i] = make_rigid_body(family->movers[i]);
    }
    return step;
}

/* The two modes. */

static void step_precisely(const Family *family) {
    for (uint32_t i = 0; i < family->count; i++) {
        check_extent(family->eval, family->movers[i]);
    }
    PhysicsStep step = make_step(family);
    physics_step(&step);
    for (uint32_t i = 0; i < family->count; i++) {
        store_rigid_body(&step.bodies[i], family->movers[i], true);
    }
}

/* Returns false, with nothing done, if it needs more than that. */
static bool fly_alone(const Mover *mover) {
    Mover bare = *mover;
    bare.grid = NULL;
    RigidBody rigid = make_rigid_body(&bare);
    if (!physics_fly(&rigid, duration_of(mover))) {
        return false;
    }
    store_rigid_body(&rigid, mover, true);
    return true;
}

static bool may_need_solver(const Mover *mover) {
    bool is_held = mover->held[BODY_X] || mover->held[BODY_Y] || mover->held[BODY_VELOCITY_X] ||
                   mover->held[BODY_VELOCITY_Y];
    return mover->gravity.x != 0 || mover->gravity.y != 0 || mover->travel.x != 0 || mover->travel.y != 0 ||
           is_held || mover->friction > 0 || mover->grid;
}

/* The formula leaves a body that lies still with the rebound of one step's fall, which it never gets to use.
 */
static void drop_idle_rebound(RigidBody *rigid, const Mover *mover) {
    for (int axis = 0; axis < 2 && mover->state->before.touching && !rigid->memory->crowded; axis++) {
        double fall = rigid->gravity[axis] * duration_of(mover);
        if (rigid->velocity[axis] * fall < 0 && !number_less(fabs(fall), fabs(rigid->velocity[axis]))) {
            rigid->velocity[axis] = 0;
        }
    }
}

static void mend_pass(const Family *family) {
    bool may_need = false;
    for (uint32_t i = 0; i < family->count; i++) {
        may_need |= may_need_solver(family->movers[i]);
    }
    if (!may_need) {
        return;
    }
    Arena *arena = family->eval->arena;
    PhysicsStep step = make_step(family);
    PassResult *results = arena_array(arena, family->count, sizeof *results);
    Verdict *verdicts = arena_array(arena, family->count, sizeof *verdicts);
    for (uint32_t i = 0; i < family->count; i++) {
        const Pose *pose = family->movers[i]->pose;
        results[i] = (PassResult){{pose->parts[BODY_X], pose->parts[BODY_Y]}, pose->touching};
    }
    physics_judge_pass(&step, results, verdicts);
    uint32_t *places = arena_array(arena, family->count, sizeof *places);
    bool any = false;
    step.count = 0;
    for (uint32_t i = 0; i < family->count; i++) {
        RigidBody *rigid = &step.bodies[i];
        double most = verdicts[i] == VERDICT_SHOVE    ? 0
                      : verdicts[i] == VERDICT_SETTLE ? PILE_RESTITUTION
                                                      : INFINITY;
        rigid->restitution = fmin(rigid->restitution, most);
        rigid->wall_restitution = fmin(rigid->wall_restitution, most);
        if (verdicts[i] == VERDICT_SETTLE) {
            drop_idle_rebound(rigid, family->movers[i]);
        }
        any |= verdicts[i] != VERDICT_KEEP;
        if (verdicts[i] != VERDICT_KEEP || !rigid->memory) {
            places[step.count] = i;
            step.bodies[step.count++] = *rigid;
        } else {
            physics_forget(rigid->memory);
        }
    }
    if (any) {
        physics_step(&step);
    }
    for (uint32_t i = 0; i < step.count && any; i++) {
        store_rigid_body(&step.bodies[i], family->movers[places[i]], verdicts[places[i]] != VERDICT_SHOVE);
    }
}

static void step_family(const Family *family, bool is_precise) {
    bool moves = false;
    for (uint32_t i = 0; i < family->count; i++) {
        moves |= !family->movers[i]->body->fixed;
    }
    if (!moves) {
        return;
    }
    if (is_precise) {
        step_precisely(family);
        return;
    }
    if (family->collide && family->count > 1) {
        pass_over_pairs(family);
    }
    bool is_finite = true;
    for (uint32_t i = 0; i < family->count; i++) {
        const Mover *mover = family->movers[i];
        if (mover_has_walls(mover)) {
            meet_all_edges(mover);
        }
        is_finite &= isfinite(mover->pose->parts[BODY_X]) && isfinite(mover->pose->parts[BODY_Y]);
    }
    if (is_finite) {
        mend_pass(family);
    }
}

static bool are_siblings(const Mover *a, const Mover *b) {
    return a->parent == b->parent && a->parent_copy == b->parent_copy;
}

static int compare_families(const void *first, const void *second) {
    const Mover *a = *(const Mover *const *)first, *b = *(const Mover *const *)second;
    if (are_siblings(a, b)) {
        return (a > b) - (a < b);
    }
    bool is_earlier =
        a->parent != b->parent ? a->parent->index < b->parent->index : a->parent_copy < b->parent_copy;
    return is_earlier ? -1 : 1;
}

/* Does what needs no other body. Returns whether that is all that its walls need. */
static bool move_alone(const Mover *mover, bool is_precise) {
    if (is_precise && !mover->grid) {
        return !mover->collides && fly_alone(mover);
    }
    if (!is_precise || !fly_alone(mover)) {
        integrate(mover);
    }
    if (mover_has_walls(mover) && (mover->grid || (!mover->collides && mover->friction == 0))) {
        meet_all_edges(mover);
    }
    return !mover_has_walls(mover) || mover->friction == 0;
}

void movers_step(Eval *eval, const Mover *movers, size_t count, bool is_precise) {
    ARENA_LIST(const Mover *) colliding = {0}, walled = {0};
    for (const Mover *mover = movers; mover < movers + count; mover++) {
        mover->pose->touching = false;
        bool is_done = mover->body->fixed || move_alone(mover, is_precise);
        if (mover->collides) {
            ARENA_PUSH(eval->arena, colliding, mover);
        } else if (!is_done) {
            ARENA_PUSH(eval->arena, walled, mover);
        }
    }
    step_family(&(Family){eval, walled.items, (uint32_t)walled.count, false}, is_precise);
    if (colliding.count > 1) {
        qsort((void *)colliding.items, colliding.count, sizeof *colliding.items, compare_families);
    }
    for (size_t first = 0, end = 0; first < colliding.count; first = end) {
        while (end < colliding.count && are_siblings(colliding.items[end], colliding.items[first])) {
            end++;
        }
        step_family(&(Family){eval, colliding.items + first, (uint32_t)(end - first), true}, is_precise);
    }
    for (const Mover *mover = movers; mover < movers + count; mover++) {
        if (!mover_has_walls(mover)) {
            meet_all_edges(mover);
        }
    }
}
