#include "engine/collisions.h"

#include "engine/collisions_tree.h"

#include <stdlib.h>

/* Once more than one in this many of the remaining colliders are near, trying them all beats sorting. */
#define CROWD_SHARE 16
#define SHORT_LIST 32
/* What a pair that touches costs beyond its test, in operations. */
#define CONTACT_WORK 4

typedef struct {
    Eval *eval;
    Span span;
    Collider *colliders;
    uint32_t count;
    ExtentTree tree;
    uint32_t *near;
} Pass;

typedef bool Meeting(Collider *a, Collider *b);

static int compare_indices(const void *first, const void *second) {
    uint32_t a = *(const uint32_t *)first;
    uint32_t b = *(const uint32_t *)second;
    return (a > b) - (a < b);
}

static void charge(Pass *pass) {
    eval_charge(pass->eval, pass->tree.work, pass->span);
    pass->tree.work = 0;
}

static Extent extent_widen(Extent extent, double margin) {
    return (Extent){{extent.min[0] - margin, extent.min[1] - margin},
                    {extent.max[0] + margin, extent.max[1] + margin}};
}

/* How far the collider sticks out of the area; not above 0 if it is inside. */
static double overhang(const Collider *collider, const Extent *area) {
    Extent extent = collider_extent(collider);
    return fmax(fmax(area->min[0] - extent.min[0], extent.max[0] - area->max[0]),
                fmax(area->min[1] - extent.min[1], extent.max[1] - area->max[1]));
}

static bool try_pair(Pass *pass, Meeting *meet, uint32_t first, uint32_t second) {
    pass->tree.work++;
    if (!meet(&pass->colliders[first], &pass->colliders[second])) {
        return false;
    }
    pass->tree.work += CONTACT_WORK;
    extent_tree_move(&pass->tree, second, collider_extent(&pass->colliders[second]));
    return true;
}

/* Meets one collider with each later one. Those that it has yet to meet don't move meanwhile, so a list of
 * those in an area holds until it is pushed out of that area. The next area is wider, so that few are needed.
 */
static void meet_later_ones(Pass *pass, Meeting *meet, uint32_t index) {
    const Collider *collider = &pass->colliders[index];
    const Extent *shape = &collider->shape;
    double margin =
        collider->fixed ? 0 : fmin(shape->max[0] - shape->min[0], shape->max[1] - shape->min[1]) / 4;
    uint32_t done = index;
    for (bool left = true; left;) {
        Extent area = extent_widen(collider_extent(collider), margin);
        uint32_t limit = SHORT_LIST + (pass->count - done) / CROWD_SHARE;
        uint32_t count = extent_tree_find(&pass->tree, &area, done, pass->near, limit);
        if (count == limit) {
            while (++done < pass->count) {
                try_pair(pass, meet, index, done);
            }
            break;
        }
        qsort(pass->near, count, sizeof *pass->near, compare_indices);
        pass->tree.work += count;
        left = false;
        for (uint32_t i = 0; i < count && !left; i++) {
            done = pass->near[i];
            left = try_pair(pass, meet, index, done) && overhang(collider, &area) > 0;
        }
        margin *= 2;
    }
    charge(pass);
}

void collisions_pass(Eval *eval, Collider *colliders, uint32_t count, Span span) {
    Pass pass = {
        .eval = eval,
        .span = span,
        .colliders = colliders,
        .count = count,
        .tree = extent_tree_build(eval->arena, colliders, count),
        .near = arena_array(eval->arena, SHORT_LIST + count / CROWD_SHARE, sizeof(uint32_t)),
    };
    for (uint32_t i = 0; i < count; i++) {
        if (colliders[i].fixed && !colliders[i].round) {
            meet_later_ones(&pass, contact_join, i);
        }
    }
    for (uint32_t i = 0; i < count; i++) {
        meet_later_ones(&pass, contact_resolve, i);
    }
}

static Collider make_collider(const Eval *eval, const Mover *mover) {
    const Body *body = mover->body;
    const Pose *before = &eval->bodies[body->index].before;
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

static void collide_siblings(Eval *eval, const Mover *const *siblings, uint32_t count) {
    Collider *colliders = arena_array(eval->arena, count, sizeof *colliders);
    for (uint32_t i = 0; i < count; i++) {
        colliders[i] = make_collider(eval, siblings[i]);
        Extent extent = collider_extent(&colliders[i]);
        if (!isfinite(extent.max[0] - extent.min[0]) || !isfinite(extent.max[1] - extent.min[1])) {
            eval_fail(eval, siblings[i]->body->node->span,
                      "this node's position or size is no longer a finite number");
        }
    }
    collisions_pass(eval, colliders, count, siblings[0]->body->node->span);
    for (uint32_t i = 0; i < count; i++) {
        if (colliders[i].touching) {
            store_collider(&colliders[i], siblings[i]);
        }
    }
}

static int compare_families(const void *first, const void *second) {
    const Body *a = (*(const Mover *const *)first)->body;
    const Body *b = (*(const Mover *const *)second)->body;
    int by_parent = compare_indices(&a->node->parent->index, &b->node->parent->index);
    return by_parent ? by_parent : compare_indices(&a->index, &b->index);
}

void collisions_step(Eval *eval, const Mover *movers, size_t count) {
    ARENA_LIST(const Mover *) colliding = {0};
    for (size_t i = 0; i < count; i++) {
        if (movers[i].collides) {
            ARENA_PUSH(eval->arena, colliding, &movers[i]);
        }
    }
    if (colliding.count < 2) {
        return;
    }
    qsort((void *)colliding.items, colliding.count, sizeof *colliding.items, compare_families);
    for (size_t first = 0, end = 0; first < colliding.count; first = end) {
        const Node *parent = colliding.items[first]->body->node->parent;
        bool moves = false;
        for (; end < colliding.count && colliding.items[end]->body->node->parent == parent; end++) {
            moves |= !colliding.items[end]->body->fixed;
        }
        if (moves && end - first > 1) {
            collide_siblings(eval, colliding.items + first, (uint32_t)(end - first));
        }
    }
}
