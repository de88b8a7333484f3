/* Fills and strokes, for the kinds that share the STYLE_ properties. */
#ifndef ANIM_SCENE_STYLE_H
#define ANIM_SCENE_STYLE_H

#include "scene/kind.h"

/* Appends `shape`, of which only the kind and geometry are set, filled and then stroked as the node asks. */
void style_draw(const NodeDrawing *drawing, const DrawItem *shape);
/* The same for the node's NODE_OUTLINE; it serves as a kind's `draw`. */
void style_draw_outline(const NodeDrawing *drawing);
/* Only the stroke, in the paint of `property`. */
void style_stroke(const NodeDrawing *drawing, const DrawItem *shape, int property);
/* A size as it is drawn: an easing that overshoots below zero shows nothing. */
Vec2 size_drawn(Vec2 size);

/* The rows of a kind whose size is written, and of one that is an outline in its own space. */
#define WRITTEN_SIZE_PROPERTIES                                                                              \
    [NODE_SIZE] = {"size",                                                                                   \
                   TYPE_VECTOR,                                                                              \
                   .required = true,                                                                         \
                   .drawn = true,                                                                            \
                   .parts = {NODE_WIDTH, NODE_HEIGHT},                                                       \
                   .doc = "Its width and height."},                                                          \
    [NODE_WIDTH] = {"width", TYPE_NUMBER, .validate = validate_not_negative,                                 \
                    .doc = "The first number of `size`."},                                                   \
    [NODE_HEIGHT] = {"height", TYPE_NUMBER, .validate = validate_not_negative,                               \
                     .doc = "The second number of `size`."}
#define OUTLINE_BOX_PROPERTIES                                                                               \
    [NODE_CORNER] = {" box", TYPE_VECTOR, .derive = derive_path_corner, .reads = {NODE_OUTLINE}}
#define CENTERED_PROPERTIES                                                                                  \
    [NODE_ANCHOR] = {"anchor",                                                                               \
                     TYPE_VECTOR,                                                                            \
                     .words = ANCHOR_WORDS,                                                                  \
                     .from_word = anchor_from_word,                                                          \
                     .fallback = "center",                                                                   \
                     .doc = "The point of its box that sits at `position`."}
#define PAINT_PROPERTY(label) label, TYPE_PAINT, .words = WORD_MASK(WORD_NONE), .from_word = paint_from_word

#endif
