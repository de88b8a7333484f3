/* Moves a plain array of bodies through a span of time. Everything is in their parent's space and on the
 * scene's clock, and arrays are by axis. Failures leave through eval_fail. */
#ifndef ANIM_ENGINE_PHYSICS_PHYSICS_H
#define ANIM_ENGINE_PHYSICS_PHYSICS_H

#include "engine/physics/tree.h"
#include "scene/kind.h"

/* The solid cells of a map, relative to its position. */
typedef struct {
    SolidTiles tiles;
    double origin[2], step[2]; /* cell n spans origin + n * step to the next; a mirrored step is negative */
} TileGrid;

typedef struct {
    uint32_t id;        /* the same in every step. Two that share one only get worse first guesses */
    BodyMemory *memory; /* NULL for an obstacle */
    double position[2], velocity[2];
    double gravity[2];
    double drag;          /* per second: the speed falls as exp(-drag * time) */
    Extent shape;         /* relative to its position */
    bool round;           /* the circle inside `shape`, which is then square */
    const TileGrid *grid; /* if set, its cells collide in place of `shape`, which encloses them */
    double inverse_mass, restitution, friction;
    bool placed[2]; /* its position is given, and `velocity` leads to the next one; an obstacle's both are */
    bool driven[2]; /* its velocity is given, and only what can't give way stops it */
    Extent walls;   /* infinite where it has none */
    double wall_restitution;
    bool touching; /* set by a step */
} RigidBody;

typedef struct {
    Eval *eval; /* for its arena, and to charge the work */
    Span span;
    RigidBody *bodies;
    uint32_t count;
    bool collide;    /* else they meet only their walls */
    double duration; /* in seconds */
} PhysicsStep;

/* Moves the bodies along exact courses from one impact to the next, and holds up those that lean on others.
 */
void physics_step(const PhysicsStep *step);

/* The same for one body that doesn't collide, at less cost. Returns false, with nothing done, if it may meet
 * a wall. */
bool physics_fly(RigidBody *body, double duration);

/* For a body that has taken a step in another way. */
void physics_forget(BodyMemory *memory);

/* Where a single pass of collisions left a body. */
typedef struct {
    double position[2];
    bool touching;
} PassResult;

typedef enum {
    VERDICT_KEEP,   /* the pass's result stands */
    VERDICT_SOLVE,  /* physics_step must take this body's step instead */
    VERDICT_SETTLE, /* the same, in a pile, which must come to rest whatever its restitution */
    VERDICT_SHOVE,  /* the same, but only for its position: an obstacle pushes it, and gives it no speed */
} Verdict;

/* Gives a verdict for each body that is no obstacle. The bodies are as they were before the pass. */
void physics_judge_pass(const PhysicsStep *step, const PassResult *results, Verdict *verdicts);

#endif
