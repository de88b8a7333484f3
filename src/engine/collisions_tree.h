/* Finds the colliders near a place. A tree of extents, halved by count, is as quick for mixed sizes and
 * far-flung positions as for even ones, which a grid is not. */
#ifndef ANIM_ENGINE_COLLISIONS_TREE_H
#define ANIM_ENGINE_COLLISIONS_TREE_H

#include "base/arena.h"
#include "engine/collisions_contact.h"

typedef struct {
    struct ExtentBranch *branches; /* the root is 1, and the children of n are 2n and 2n + 1 */
    struct ExtentEntry *entries;
    struct ExtentPlace *places; /* by collider */
    size_t work;                /* operations so far, for the caller to charge and reset */
} ExtentTree;

/* The colliders' extents must be finite, and the arena must have `on_failure`. */
ExtentTree extent_tree_build(Arena *arena, const Collider *colliders, uint32_t count);
void extent_tree_move(ExtentTree *tree, uint32_t index, Extent extent);
/* Lists, in no order, the indices above `after` that meet `area`. Returns their number, or stops with
 * `limit` once it has found so many. */
uint32_t extent_tree_find(ExtentTree *tree, const Extent *area, uint32_t after, uint32_t *found,
                          uint32_t limit);

#endif
