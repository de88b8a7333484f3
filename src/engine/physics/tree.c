#include "engine/physics/tree.h"

#define LEAF_SIZE 8
#define MAX_DEPTH 32

typedef struct ExtentEntry {
    Extent extent;
    uint32_t index;
} ExtentEntry;

typedef struct ExtentBranch {
    Extent extent;       /* around every place that its entries have had */
    uint32_t first, end; /* its entries */
    uint32_t last_index;
} ExtentBranch;

typedef struct ExtentPlace {
    uint32_t entry, leaf;
} ExtentPlace;

bool extent_enclose(Extent *extent, const Extent *other) {
    bool grew = false;
    for (int axis = 0; axis < 2; axis++) {
        grew |= other->min[axis] < extent->min[axis];
        grew |= other->max[axis] > extent->max[axis];
        extent->min[axis] = other->min[axis] < extent->min[axis] ? other->min[axis] : extent->min[axis];
        extent->max[axis] = other->max[axis] > extent->max[axis] ? other->max[axis] : extent->max[axis];
    }
    return grew;
}

static double middle_of(const ExtentEntry *entry, int axis) {
    return entry->extent.min[axis] * 0.5 + entry->extent.max[axis] * 0.5;
}

/* Hoare's selection: nothing before `median` is beyond it along the axis, and nothing after is short of it.
 * Scattered pivots keep it linear on rows and rings. */
static void select_median(ExtentTree *tree, int64_t low, int64_t high, int64_t median, int axis) {
    ExtentEntry *entries = tree->entries;
    for (uint32_t draw = 1; low < high; draw = draw * 1664525U + 1013904223U) {
        double pivot = middle_of(&entries[low + (int64_t)((draw * (uint64_t)(high - low)) >> 32U)], axis);
        int64_t left = low;
        int64_t right = high;
        while (left <= right) {
            while (middle_of(&entries[left], axis) < pivot) {
                left++;
            }
            while (middle_of(&entries[right], axis) > pivot) {
                right--;
            }
            if (left <= right) {
                ExtentEntry swapped = entries[left];
                entries[left++] = entries[right];
                entries[right--] = swapped;
            }
        }
        low = right < median ? left : low;
        high = median < left ? right : high;
    }
}

static int widest_axis(const ExtentEntry *entries, uint32_t first, uint32_t end) {
    Extent spread = {{INFINITY, INFINITY}, {-INFINITY, -INFINITY}};
    for (uint32_t i = first; i < end; i++) {
        double x = middle_of(&entries[i], 0);
        double y = middle_of(&entries[i], 1);
        extent_enclose(&spread, &(Extent){{x, y}, {x, y}});
    }
    return spread.max[1] - spread.min[1] > spread.max[0] - spread.min[0];
}

static void build_branch(ExtentTree *tree, uint32_t number, uint32_t first, uint32_t end) {
    ExtentBranch *branch = &tree->branches[number];
    *branch = (ExtentBranch){{{INFINITY, INFINITY}, {-INFINITY, -INFINITY}}, first, end, 0};
    tree->work += end - first;
    if (end - first <= LEAF_SIZE) {
        for (uint32_t i = first; i < end; i++) {
            const ExtentEntry *entry = &tree->entries[i];
            extent_enclose(&branch->extent, &entry->extent);
            branch->last_index = entry->index > branch->last_index ? entry->index : branch->last_index;
            tree->places[entry->index] = (ExtentPlace){i, number};
        }
        return;
    }
    uint32_t median = first + (end - first) / 2;
    select_median(tree, first, end - 1, median, widest_axis(tree->entries, first, end));
    build_branch(tree, 2 * number, first, median);
    build_branch(tree, 2 * number + 1, median, end);
    for (uint32_t i = 2 * number; i <= 2 * number + 1; i++) {
        const ExtentBranch *child = &tree->branches[i];
        extent_enclose(&branch->extent, &child->extent);
        branch->last_index = child->last_index > branch->last_index ? child->last_index : branch->last_index;
    }
}

ExtentTree extent_tree_build(Arena *arena, const Extent *extents, uint32_t count) {
    size_t leaves = 1;
    while (leaves * LEAF_SIZE < count) {
        leaves *= 2;
    }
    ExtentTree tree = {
        .branches = arena_array(arena, 2 * leaves, sizeof(ExtentBranch)),
        .entries = arena_array(arena, count, sizeof(ExtentEntry)),
        .places = arena_array(arena, count, sizeof(ExtentPlace)),
    };
    for (uint32_t i = 0; i < count; i++) {
        tree.entries[i] = (ExtentEntry){extents[i], i};
    }
    build_branch(&tree, 1, 0, count);
    return tree;
}

void extent_tree_move(ExtentTree *tree, uint32_t index, Extent extent) {
    ExtentPlace place = tree->places[index];
    tree->entries[place.entry].extent = extent;
    uint32_t number = place.leaf;
    while (number > 0 && extent_enclose(&tree->branches[number].extent, &extent)) {
        number /= 2;
    }
}

uint32_t extent_tree_find(ExtentTree *tree, const Extent *area, uint32_t first, uint32_t *found,
                          uint32_t limit) {
    uint32_t pending[MAX_DEPTH] = {1};
    int pending_count = 1;
    uint32_t count = 0;
    while (pending_count > 0 && count < limit) {
        uint32_t number = pending[--pending_count];
        const ExtentBranch *branch = &tree->branches[number];
        tree->work++;
        if (branch->last_index < first || !extents_meet(&branch->extent, area)) {
            continue;
        }
        if (branch->end - branch->first > LEAF_SIZE) {
            pending[pending_count++] = 2 * number;
            pending[pending_count++] = 2 * number + 1;
            continue;
        }
        tree->work += branch->end - branch->first;
        for (uint32_t i = branch->first; i < branch->end && count < limit; i++) {
            const ExtentEntry *entry = &tree->entries[i];
            found[count] = entry->index;
            count += extents_meet(&entry->extent, area) && entry->index >= first;
        }
    }
    return count;
}
