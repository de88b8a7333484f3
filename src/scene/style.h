/* Fills and strokes, for the kinds that share the STYLE_ properties. */
#ifndef ANIM_SCENE_STYLE_H
#define ANIM_SCENE_STYLE_H

#include "scene/kind.h"

enum {
    MARKED_START = STYLE_OWN,
    MARKED_END,
    MARKED_OWN, /* the first number for a kind with MARKER_PROPERTIES */
};

/* Appends `shape`, of which only the kind and geometry are set, filled and then stroked as the node asks. */
void style_draw(const NodeDrawing *drawing, const DrawItem *shape);
/* The same for the node's NODE_OUTLINE. It serves as the `draw` of a kind with MARKER_PROPERTIES. */
void style_draw_outline(const NodeDrawing *drawing);
/* Only the stroke, in the paint of `property`. Returns its pen, or NULL if nothing shows. */
Stroke *style_stroke(const NodeDrawing *drawing, const DrawItem *shape, int property);
/* The same for the NODE_OUTLINE, with its markers. */
void style_stroke_outline(const NodeDrawing *drawing, int property);
/* A colour or a gradient, as it lies on the node. */
Paint drawing_paint(const NodeDrawing *drawing, Value paint);
/* A size as it is drawn: an easing that overshoots below zero shows nothing. */
Vec2 size_drawn(Vec2 size);

/* A box of this size, rounded as the node's CORNER_RADIUS_PROPERTY with this number says, for style_draw. It
 * is a DRAW_RECT if the corners are alike, and else a DRAW_PATH. */
DrawItem style_rounded_box(const NodeDrawing *drawing, Vec2 size, int property);
/* The same as a NODE_OUTLINE, which reads NODE_SIZE and that property. */
CallFunction derive_rounded_outline;
const char *validate_corner_radius(Value value);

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
#define CORNER_RADIUS_PROPERTY                                                                               \
    {                                                                                                        \
        "corner_radius", TYPE_NUMBER, TYPE_NUMBER,                                                           \
            .or_corners = true, .fallback = "0", .validate = validate_corner_radius,                         \
            .doc = "Rounds its corners: one radius, or a list of four, clockwise from the top left. Radii "  \
                   "that are too "                                                                           \
                   "large for a side all shrink in proportion."                                              \
    }
#define MARKER_PROPERTY(label)                                                                               \
    label, TYPE_WORD, .pixels_only = true, .fallback = "none",                                               \
                      .words = WORD_MASK(WORD_NONE) | WORD_MASK(WORD_ARROW) | WORD_MASK(WORD_TRIANGLE) |     \
                               WORD_MASK(WORD_DOT) | WORD_MASK(WORD_BAR)
#define MARKER_PROPERTIES                                                                                    \
    [MARKED_START] = {MARKER_PROPERTY("marker_start"),                                                       \
                      .doc = "A head where the stroke begins. It points backwards."},                        \
    [MARKED_END] = {MARKER_PROPERTY("marker_end"),                                                           \
                    .doc = "A head whose tip is where the stroke ends. It takes the stroke's paint, grows "  \
                           "with its width and follows `trim`."}
#define PAINT_PROPERTY(label) label, TYPE_PAINT, .words = WORD_MASK(WORD_NONE), .from_word = paint_from_word

#endif
