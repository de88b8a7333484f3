/* The properties that every node has. */
#include "scene/kind.h"
#include "scene/placement.h"
#include "scene/primitives.h"

#define EDGE_WORDS                                                                                           \
    (WORD_BIT(WORD_NONE) | WORD_BIT(WORD_BOUNCE) | WORD_BIT(WORD_WRAP) | WORD_BIT(WORD_CLAMP) |              \
     WORD_BIT(WORD_DESTROY))

static const char *validate_fraction(Value value) {
    return value.number >= 0 && value.number <= 1 ? NULL : "must be from 0 to 1";
}

static const char *validate_bounds(Value value) {
    const Value *corners = value.items->values;
    bool ordered = value.items->count == 2 && corners[0].vector.x < corners[1].vector.x &&
                   corners[0].vector.y < corners[1].vector.y;
    return ordered ? NULL : "must be two corners, the top left and then the bottom right";
}

const Property node_properties[NODE_OWN] = {
    [NODE_POSITION] = {"position", TYPE_VECTOR, .fallback = "(0, 0)", .parts = {NODE_X, NODE_Y},
                       .doc = "Where its anchor sits in its parent's space; for a body, where it starts."},
    [NODE_X] = {"x", TYPE_NUMBER, .fallback = "0", .doc = "The first part of `position`."},
    [NODE_Y] = {"y", TYPE_NUMBER, .fallback = "0",
                .doc = "The second part of `position`; it grows downwards."},
    [NODE_ANCHOR] = {"anchor", TYPE_VECTOR, .words = ANCHOR_WORDS, .from_word = anchor_from_word,
                     .fallback = "top_left", .default_doc = "by kind",
                     .doc = "Which point of its box sits at `position`, and so the pivot. A vector gives "
                            "fractions of the box."},
    [NODE_ROTATION] = {"rotation", TYPE_ANGLE, .fallback = "0deg", .doc = "Clockwise, about its position."},
    [NODE_SCALE] = {"scale", TYPE_NUMBER, .or_vector = true, .fallback = "1",
                    .doc = "About its position; a negative part mirrors it."},
    [NODE_OPACITY] = {"opacity", TYPE_NUMBER, .fallback = "1",
                      .doc = "From 0 to 1. It fades with its children as one picture."},
    [NODE_VISIBLE] = {"visible", TYPE_BOOL, .fallback = "true",
                      .doc = "Whether it and its children are drawn. A hidden body still moves."},
    [NODE_Z] = {"z", TYPE_NUMBER, .fallback = "0",
                .doc = "Higher siblings draw over lower ones; equal ones keep file order."},
    [NODE_START] = {"start", TYPE_NUMBER, .is_time = true, .constant = true, .fallback = "0s",
                    .doc = "When it appears, on its parent's clock. Its own `t` is 0 then."},
    [NODE_END] = {"end", TYPE_NUMBER, .is_time = true, .constant = true, .default_doc = "never",
                  .doc = "It exists until just before this, on its parent's clock."},
    [NODE_TIME_SCALE] = {"time_scale", TYPE_NUMBER, .constant = true, .fallback = "1",
                         .validate = validate_positive,
                         .doc = "Its clock's rate, for everything in it, physics included."},
    [NODE_EXISTS] = {"exists", TYPE_BOOL, .stored = true,
                     .doc = "Whether it has started, and has neither ended nor been destroyed."},
    [NODE_SIZE] = {"size", TYPE_VECTOR, .derive = derive_path_size, .reads = {NODE_OUTLINE},
                   .doc = "Its box, without stroke, children or its own transform."},
    [NODE_WIDTH] = {"width", TYPE_NUMBER, .derive = primitive_x, .reads = {NODE_SIZE},
                    .doc = "The first part of `size`."},
    [NODE_HEIGHT] = {"height", TYPE_NUMBER, .derive = primitive_y, .reads = {NODE_SIZE},
                     .doc = "The second part of `size`."},
    [NODE_CORNER] = {" box", TYPE_VECTOR, .fallback = "(0, 0)"},
    [NODE_SHIFT] = {" anchor", TYPE_VECTOR, .fallback = "(0, 0)", .derive = derive_shift,
                    .reads = {NODE_ANCHOR, NODE_CORNER, NODE_SIZE}},
    [NODE_SPACE] = {" transform", TYPE_INTERNAL, .derive = derive_space,
                    .reads = {NODE_X, NODE_Y, NODE_ROTATION, NODE_SCALE}},
    [NODE_PLACEMENT] = {" placement", TYPE_INTERNAL, .derive = derive_placement,
                        .reads = {NODE_SPACE, NODE_SHIFT}},
    [NODE_EXTENT] = {" extent", TYPE_INTERNAL, .derive = derive_extent,
                     .reads = {NODE_PLACEMENT, NODE_CORNER, NODE_SIZE}},
    [NODE_OUTLINE] = {" outline", TYPE_INTERNAL, .derive = derive_box_outline,
                      .reads = {NODE_CORNER, NODE_SIZE}},
    [NODE_VELOCITY] = {"velocity", TYPE_VECTOR, .fallback = "(0, 0)",
                       .doc = "Units per second; makes it a body. Each part is taken at the start, and "
                              "whenever that part changes."},
    [NODE_GRAVITY] = {"gravity", TYPE_VECTOR, .fallback = "(0, 0)",
                      .doc = "Units per second squared; makes it a body. It may read positions."},
    [NODE_DRAG] = {"drag", TYPE_NUMBER, .physical = true, .fallback = "0", .validate = validate_fraction,
                   .doc = "The fraction of its speed that a body loses per second."},
    [NODE_EDGES] = {"edges", TYPE_WORD, .physical = true, .words = EDGE_WORDS, .fallback = "none",
                    .doc = "What a body does at its bounds."},
    [NODE_BOUNDS] = {"bounds", TYPE_LIST, TYPE_VECTOR, .physical = true, .fallback = "[(0, 0), scene.size]",
                     .default_doc = "the canvas", .validate = validate_bounds,
                     .doc = "The top left and bottom right of a body's walls, in its parent's space."},
    [NODE_RESTITUTION] =
        {"restitution", TYPE_NUMBER, .physical = true, .fallback = "1", .validate = validate_not_negative,
         .doc = "The fraction of its speed kept in a bounce; of two colliding nodes, the lower counts."},
    [NODE_COLLIDE] =
        {"collide", TYPE_BOOL, .fallback = "false",
         .doc = "Whether it bounces off siblings that also collide. One that is no body stays put."},
    [NODE_MASS] = {"mass", TYPE_NUMBER, .physical = true, .fallback = "1", .validate = validate_positive,
                   .doc = "A body's weight in collisions."},
    [NODE_TOUCHING] = {"touching", TYPE_BOOL, .stored = true, .fallback = "false",
                       .doc = "Whether the last step met a wall or a sibling."},
    [NODE_START_X] = {" x", TYPE_NUMBER, .fallback = "0"},
    [NODE_START_Y] = {" y", TYPE_NUMBER, .fallback = "0"},
    [NODE_ASKED_VELOCITY] = {" velocity", TYPE_VECTOR, .fallback = "(0, 0)"},
};
