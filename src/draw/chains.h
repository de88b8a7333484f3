/* A polygon cut into monotone chains: the stretches of its contours that only go down, or only up. */
#ifndef ANIM_DRAW_CHAINS_H
#define ANIM_DRAW_CHAINS_H

#include "base/buffer.h"
#include "draw/flatten.h"

/* Points are ordered by y and then by x, so a level edge goes down if it runs to the right. */
typedef struct {
    const Vec2 *top, *bottom;
    int direction; /* 1 if the contour goes down here, else -1. It is also the step from `top` to `bottom` */
    uint32_t next; /* the chain that the contour goes on with */
} Chain;

/* Zero it first. */
typedef struct {
    Chain *items;
    size_t count;
    Buffer memory;
} Chains;

/* Every contour counts as closed. False without memory. */
bool chains_cut(Chains *chains, const Polylines *polygon);
void chains_free(Chains *chains);

/* True only if the polygon winds at most once round any point, and the same way round them all. It gives up
 * on one that has very many chains side by side. */
bool chains_are_simple(Chains *chains);

enum {
    CHAIN_LEFT = 1,
    CHAIN_RIGHT = 2,
    CHAINS_CROSS = CHAIN_LEFT | CHAIN_RIGHT
};

/* The side that something is on, if it is `lead` to the left. */
static inline unsigned chain_side(double lead) {
    return (lead <= 0 ? 0 : CHAIN_LEFT) | (lead >= 0 ? 0 : CHAIN_RIGHT);
}

/* The sides of `b` that `a` is on at their corners, down to `until`. Their top edges must share a height. */
unsigned chain_sides(Chain a, Chain b, Vec2 until);

#endif
