/* Where a node and its box lie in its parent's space. */
#ifndef ANIM_SCENE_PLACEMENT_H
#define ANIM_SCENE_PLACEMENT_H

#include "scene/builtin.h"

/* A `scale`, which is a number or a vector. */
static inline Vec2 scale_axes(Value scale) {
    return scale.kind == TYPE_VECTOR ? scale.vector : (Vec2){scale.number, scale.number};
}

/* The derived rows of node_properties. */
CallFunction anchor_from_word, derive_shift, derive_origin, derive_shift_from_origin, derive_space,
    derive_placement, derive_extent, derive_box_outline;
/* For kinds whose first argument is a Path, or a Box. */
CallFunction derive_path_corner, derive_path_size, derive_box_corner, derive_box_size;

/* Flips a box within itself. `derive_mirror` takes the same arguments. */
Matrix mirror_box(bool across, bool down, Vec2 corner, Vec2 size);
CallFunction derive_mirror;
/* A Box around Boxes, and one from a corner and a size. */
CallFunction derive_union, derive_box;

/* Matrices, or vectors to move by, applied in turn. */
CallFunction place_chain;
/* One Matrix, and then the inverse of another. */
CallFunction place_relative;
/* A Matrix, a fraction and an outline; for `place_point`, a Matrix, an anchor, a corner and a size. */
CallFunction place_along, place_heading, place_point;

#endif
