/* Collisions between siblings. Everything is in their parent's space, and arrays are by axis. Failures
 * leave through eval_fail. */
#ifndef ANIM_ENGINE_PHYSICS_PASS_H
#define ANIM_ENGINE_PHYSICS_PASS_H

#include "engine/physics/tree.h"
#include "scene/eval.h"

typedef struct {
    double position[2];
    double before[2];   /* its position before this step, which tells the side that it came from */
    double velocity[2]; /* per second of the scene */
    Extent shape;       /* relative to its position */
    double inverse_mass, restitution;
    bool round; /* the circle inside `shape`, which is then square */
    bool fixed;
    bool keeps_position[2], keeps_velocity[2];
    bool touching;
    unsigned seams; /* the ends of its faces at which a fixed neighbour carries on; see contact_join */
} Collider;

static inline Extent collider_extent(const Collider *collider) {
    return extent_moved(&collider->shape, collider->position);
}

/* Notes where two fixed boxes form one flat surface, so that nothing catches on the seam.
 * Returns whether they meet. */
bool contact_join(Collider *a, Collider *b);
/* If they touch, parts them and makes them bounce. `a` is the earlier in the file. Returns whether they do.
 */
bool contact_resolve(Collider *a, Collider *b);

/* One pass over one set of siblings. The result is exactly that of contact_join on every pair i < j, and then
 * contact_resolve on every pair in order; only pairs that cannot touch are left out. */
void collisions_pass(Eval *eval, Collider *colliders, uint32_t count, Span span);

#endif
