/* Physics. */
#ifndef ANIM_ENGINE_BODIES_H
#define ANIM_ENGINE_BODIES_H

#include "engine/state.h"

/* One body in the middle of a step: what it read from the frame before. */
typedef struct {
    const Body *body;
    Pose *pose;
    double dt;
    Vec2 gravity;
    double drag, restitution, mass;
    int edges;
    bool collides, round;
    bool held[BODY_PARTS]; /* by a timeline step */
    Box box;               /* relative to its position */
    Box bounds;
} Mover;

/* Steps every running body to `time`, using the values of the present moment. */
void bodies_step(Engine *engine, double time);
/* Starts a body at the present moment, and steps it on to the coming frame. */
void body_start(Engine *engine, const Body *body);
/* Stores what timeline steps set in the present frame, then applies changes of `velocity`. */
void bodies_settle(Engine *engine);
/* A body's walls, in its parent's space. */
Box body_bounds(Eval *eval, const Node *node);

#endif
