/* Collisions between siblings. Everything is in their parent's space, and arrays are by axis. Failures
 * leave through eval_fail. */
#ifndef ANIM_ENGINE_COLLISIONS_H
#define ANIM_ENGINE_COLLISIONS_H

#include "base/number.h"
#include "engine/state.h"

typedef struct {
    double min[2], max[2];
} Extent;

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
    const double *at = collider->position;
    const Extent *shape = &collider->shape;
    return (Extent){{at[0] + shape->min[0], at[1] + shape->min[1]},
                    {at[0] + shape->max[0], at[1] + shape->max[1]}};
}

/* Stays true if either grows, whatever the rounding, so a search by it misses no contact. */
static inline bool extents_meet(const Extent *a, const Extent *b) {
    return a->min[0] - b->max[0] <= NUMBER_TOLERANCE && b->min[0] - a->max[0] <= NUMBER_TOLERANCE &&
           a->min[1] - b->max[1] <= NUMBER_TOLERANCE && b->min[1] - a->max[1] <= NUMBER_TOLERANCE;
}

/* Notes where two fixed boxes form one flat surface, so that nothing catches on the seam.
 * Returns whether they meet. */
bool contact_join(Collider *a, Collider *b);
/* If they touch, parts them and makes them bounce. `a` is the earlier in the file. Returns whether they do.
 */
bool contact_resolve(Collider *a, Collider *b);

/* Collides the movers that ask for it, after they have moved. They are in file order. */
void collisions_step(Eval *eval, const Mover *movers, size_t count);
/* One pass over one set of siblings. The result is exactly that of contact_join on every pair i < j, and then
 * contact_resolve on every pair in order; only pairs that cannot touch are left out. */
void collisions_pass(Eval *eval, Collider *colliders, uint32_t count, Span span);

#endif
