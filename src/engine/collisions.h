/* Collisions between siblings. Failures leave through eval_fail. */
#ifndef ANIM_ENGINE_COLLISIONS_H
#define ANIM_ENGINE_COLLISIONS_H

#include "engine/bodies.h"
#include "engine/collisions_contact.h"

/* Collides the movers that ask for it, after they have moved. They are in file order. */
void collisions_step(Eval *eval, const Mover *movers, size_t count);
/* One pass over one set of siblings. The result is exactly that of contact_join on every pair i < j, and then
 * contact_resolve on every pair in order; only pairs that cannot touch are left out. */
void collisions_pass(Eval *eval, Collider *colliders, uint32_t count, Span span);

#endif
