/* Bodies in the middle of a step. All that a step needs is read from their nodes first, so the files that
 * take it evaluate nothing. Failures leave through eval_fail. */
#ifndef ANIM_ENGINE_MOVERS_H
#define ANIM_ENGINE_MOVERS_H

#include "engine/physics/physics.h"

/* What a body read from the frame before. Times and speeds are on its own clock. */
typedef struct {
    const Body *body;
    BodyState *state;
    Pose *pose;  /* which the step changes */
    uint32_t id; /* as RigidBody's */
    /* Its family: the node whose children it collides with, and the serial of the copy that holds that. */
    const Node *parent;
    uint64_t parent_copy;
    double dt;
    Vec2 gravity;
    double drag, restitution, mass, friction;
    int edges;
    bool collides, round;
    bool held[BODY_PARTS]; /* by a timeline step */
    Box box;               /* relative to its position */
    Box bounds;
    TileGrid *grid; /* if its tiles collide */
    Vec2 travel;    /* in this step, of an obstacle or along an axis that is held */
} Mover;

static inline double along(Vec2 vector, int axis) {
    return axis == BODY_X ? vector.x : vector.y;
}

static inline bool mover_has_walls(const Mover *mover) {
    return mover->edges == WORD_BOUNCE || mover->edges == WORD_CLAMP;
}

/* Moves them, and stops them at each other and at their walls. They are in file order, and then the copies'
 * by birth. */
void movers_step(Eval *eval, const Mover *movers, size_t count, bool is_precise);

#endif
