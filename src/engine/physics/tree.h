/* Finds what lies near a place. A tree of extents, halved by count, is as quick for mixed sizes and far-flung
 * positions as for even ones, which a grid is not. */
#ifndef ANIM_ENGINE_PHYSICS_TREE_H
#define ANIM_ENGINE_PHYSICS_TREE_H

#include "base/arena.h"
#include "base/number.h"

/* Two numbers that are worked on at once, and what comparing two pairs gives. */
typedef double Pair __attribute__((vector_size(16), aligned(8), may_alias));
typedef int64_t PairMask __attribute__((vector_size(16)));

static inline Pair pair_at(const double *values) {
    return *(const Pair *)values;
}

typedef struct {
    double min[2], max[2];
} Extent;

/* Stays true if either grows, whatever the rounding, so a search by it misses no contact. */
static inline bool extents_meet(const Extent *a, const Extent *b) {
    PairMask meet = (PairMask)(pair_at(a->min) - pair_at(b->max) <= NUMBER_TOLERANCE) &
                    (PairMask)(pair_at(b->min) - pair_at(a->max) <= NUMBER_TOLERANCE);
    return meet[0] & meet[1] & 1;
}

static inline Extent extent_widen(Extent extent, double margin) {
    return (Extent){{extent.min[0] - margin, extent.min[1] - margin},
                    {extent.max[0] + margin, extent.max[1] + margin}};
}

static inline Extent extent_moved(const Extent *extent, const double by[2]) {
    return (Extent){{by[0] + extent->min[0], by[1] + extent->min[1]},
                    {by[0] + extent->max[0], by[1] + extent->max[1]}};
}

/* Grows `extent` around `other`. Returns whether it grew. */
bool extent_enclose(Extent *extent, const Extent *other);

typedef struct {
    struct ExtentBranch *branches; /* the root is 1, and the children of n are 2n and 2n + 1 */
    struct ExtentEntry *entries;
    struct ExtentPlace *places; /* by index */
    size_t work;                /* operations so far, for the caller to charge and reset */
} ExtentTree;

/* The extents must be finite, and the arena must have `on_failure`. */
ExtentTree extent_tree_build(Arena *arena, const Extent *extents, uint32_t count);
void extent_tree_move(ExtentTree *tree, uint32_t index, Extent extent);
/* Lists, in no order, the indices from `first` on that meet `area`. Returns their number, or stops with
 * `limit` once it has found so many. */
uint32_t extent_tree_find(ExtentTree *tree, const Extent *area, uint32_t first, uint32_t *found,
                          uint32_t limit);

#endif
