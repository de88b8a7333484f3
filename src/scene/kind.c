/* What all kinds share: the list of them, the properties that every node has, and helpers for drawing. */
#include "scene/kind.h"

#include "base/utf8.h"
#include "scene/effects.h"
#include "scene/kinds/emitter.h"
#include "scene/placement.h"
#include "scene/primitives.h"
#include "scene/sprite.h"

const Kind *const node_kinds[] = {
    &rect_kind,   &circle_kind, &ellipse_kind, &line_kind,    &polygon_kind, &path_kind,
    &text_kind,   &each_kind,   &code_kind,    &image_kind,   &video_kind,   &svg_kind,
    &sprite_kind, &state_kind,  &pixels_kind,  &tilemap_kind, &group_kind,   &mask_kind,
    &row_kind,    &column_kind, &camera_kind,  &emitter_kind, NULL,
};

int kind_property_limit(const Kind *kind) {
    int shared = kind->styled ? STYLE_OWN : NODE_OWN;
    return kind->property_count > shared ? kind->property_count : shared;
}

const Property *kind_property(const Kind *kind, int number) {
    if (number < kind->property_count && kind->properties[number].name) {
        return &kind->properties[number];
    }
    if (kind->standalone || number == 0) {
        return NULL;
    }
    if (number < NODE_OWN) {
        return &node_properties[number];
    }
    return kind->styled && number < STYLE_OWN ? &style_properties[number] : NULL;
}

int kind_find_property(const Kind *kind, Str name) {
    for (int number = kind_first_property(kind), limit = kind_property_limit(kind); number < limit;
         number++) {
        const Property *property = kind_property(kind, number);
        if (property && property->name[0] == name.data[0] && str_is(name, property->name)) {
            return number;
        }
    }
    return 0;
}

static double lowest(Value value) {
    return value.kind == TYPE_VECTOR && value.vector.y < value.vector.x ? value.vector.y : value.number;
}

const char *validate_not_negative(Value value) {
    return lowest(value) < 0 ? "can't be negative" : NULL;
}

const char *validate_positive(Value value) {
    return lowest(value) > 0 ? NULL : "must be above 0";
}

const char *validate_character(Value value) {
    bool fits = utf8_grapheme_count(value.string) == 1 && utf8_grapheme_width(value.string) == 1;
    return fits ? NULL : "must be one character, one cell wide";
}

Value paint_from_word(const Call *call) {
    (void)call;
    return value_color((Color){0, 0, 0, 0});
}

static DrawItem *add_item(const NodeDrawing *drawing) {
    DrawItem *item = draw_list_add(drawing->list);
    if (!item) {
        eval_fail(drawing->eval, drawing->node->span, "out of memory");
    }
    return item;
}

static DrawItem *place_item(const NodeDrawing *drawing, DrawItem *item) {
    item->key = drawing->node->index;
    item->opacity = 1;
    item->transform = drawing->transform;
    item->origin = &drawing->node->span;
    return item;
}

DrawItem *drawing_add(const NodeDrawing *drawing, DrawKind kind) {
    DrawItem *item = add_item(drawing);
    item->kind = kind;
    return place_item(drawing, item);
}

DrawItem *drawing_add_copy(const NodeDrawing *drawing, const DrawItem *shape) {
    DrawItem *item = add_item(drawing);
    *item = *shape;
    return place_item(drawing, item);
}

Matrix drawing_flipped(const NodeDrawing *drawing, int flip_x, int flip_y) {
    bool across = node_value(drawing->eval, drawing->node, flip_x).boolean;
    bool down = node_value(drawing->eval, drawing->node, flip_y).boolean;
    if (!across && !down) {
        return drawing->transform;
    }
    Vec2 corner = node_value(drawing->eval, drawing->node, NODE_CORNER).vector;
    Vec2 size = node_value(drawing->eval, drawing->node, NODE_SIZE).vector;
    Matrix mirror = mirror_box(across, down, corner, size);
    return matrix_multiply(&drawing->transform, &mirror);
}

/* The properties that every node has. */

#define EDGE_WORDS                                                                                           \
    (WORD_MASK(WORD_NONE) | WORD_MASK(WORD_BOUNCE) | WORD_MASK(WORD_WRAP) | WORD_MASK(WORD_CLAMP) |          \
     WORD_MASK(WORD_DESTROY))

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
                       .doc = "Where the node's anchor is, in its parent's coordinates. For a body, this is "
                              "only where it starts."},
    [NODE_X] = {"x", TYPE_NUMBER, .fallback = "0",
                .doc = "The first number of `position`. It grows to the right."},
    [NODE_Y] = {"y", TYPE_NUMBER, .fallback = "0",
                .doc = "The second number of `position`. It grows downwards."},
    [NODE_ANCHOR] = {"anchor", TYPE_VECTOR, .words = ANCHOR_WORDS, .from_word = anchor_from_word,
                     .fallback = "top_left", .default_doc = "depends on the kind",
                     .doc = "The point of its box that sits at `position`, and that it turns and scales "
                            "around. A vector gives fractions of the box, so `(0.5, 1)` is `bottom`."},
    [NODE_ROTATION] = {"rotation", TYPE_ANGLE, .fallback = "0deg",
                       .doc = "Turns it clockwise around its `position`."},
    [NODE_SCALE] = {"scale", TYPE_NUMBER, .or_vector = true, .fallback = "1",
                    .doc = "Enlarges or shrinks it around its `position`. A vector scales x and y "
                           "separately, and `(-1, 1)` mirrors it left to right."},
    [NODE_OPACITY] = {"opacity", TYPE_NUMBER, .fallback = "1",
                      .doc = "From 0 (invisible) to 1 (solid). The node and its children fade as one "
                             "picture, so they don't show through each other."},
    [NODE_BLUR] = {"blur", TYPE_NUMBER, .pixels_only = true, .fallback = "0",
                   .validate = validate_not_negative,
                   .doc = "Blurs it and its children as one picture. The number is the Gaussian's sigma, as "
                          "in CSS's `blur()`."},
    [NODE_SHADOW] = {"shadow", TYPE_COLOR, .pixels_only = true, .words = WORD_MASK(WORD_NONE),
                     .from_word = paint_from_word, .fallback = "none",
                     .doc = "The colour of a shadow behind it, in the shape of what it and its children "
                            "draw. With a `shadow_blur` and no offset, it is a glow."},
    [NODE_SHADOW_BLUR] =
        {"shadow_blur", TYPE_NUMBER, .pixels_only = true, .fallback = "0", .validate = validate_not_negative,
         .doc = "How soft its shadow is: the blur radius of CSS's `box-shadow`, which is twice the sigma."},
    [NODE_SHADOW_OFFSET] = {"shadow_offset", TYPE_VECTOR, .pixels_only = true, .fallback = "(0, 0)",
                            .doc = "How far its shadow is moved. It turns and scales with the node."},
    [NODE_BLEND] = {"blend", TYPE_WORD, .pixels_only = true, .words = BLEND_WORDS, .fallback = "normal",
                    .doc = "How its colours mix with those behind it, as in CSS's `mix-blend-mode`. `add` is "
                           "`plus-lighter` there."},
    [NODE_VISIBLE] = {"visible", TYPE_BOOL, .fallback = "true",
                      .doc = "Whether it and its children are drawn. A hidden body still moves."},
    [NODE_Z] = {"z", TYPE_NUMBER, .fallback = "0",
                .doc = "A node with a higher `z` is drawn in front of its siblings. With equal `z`, the "
                       "later in the file is in front."},
    [NODE_START] = {"start", TYPE_NUMBER, .is_time = true, .constant = true, .fallback = "0s",
                    .doc =
                        "When it appears, counted from its parent's start. Its own `t` is 0 at that moment."},
    [NODE_END] =
        {"end", TYPE_NUMBER, .is_time = true, .constant = true, .default_doc = "never",
         .doc =
             "When it disappears, counted from its parent's start. At exactly this time it is already gone."},
    [NODE_TIME_SCALE] =
        {"time_scale", TYPE_NUMBER, .constant = true, .fallback = "1", .validate = validate_positive,
         .doc = "How fast time passes for it and its children, physics included: 2 is twice as fast."},
    [NODE_EXISTS] = {"exists", TYPE_BOOL, .stored = true,
                     .doc = "Whether it has started, and has neither ended nor been destroyed."},
    [NODE_SIZE] = {"size", TYPE_VECTOR, .derive = derive_path_size, .reads = {NODE_OUTLINE},
                   .doc = "The width and height of its box, before `rotation` and `scale`. The stroke "
                          "doesn't count, and children count only in a group."},
    [NODE_WIDTH] = {"width", TYPE_NUMBER, .derive = primitive_x, .reads = {NODE_SIZE},
                    .doc = "The first number of `size`."},
    [NODE_HEIGHT] = {"height", TYPE_NUMBER, .derive = primitive_y, .reads = {NODE_SIZE},
                     .doc = "The second number of `size`."},
    [NODE_CORNER] = {" box", TYPE_VECTOR, .fallback = "(0, 0)"},
    [NODE_SHIFT] = {" anchor", TYPE_VECTOR, .fallback = "(0, 0)", .derive = derive_shift,
                    .reads = {NODE_ANCHOR, NODE_CORNER, NODE_SIZE}},
    [NODE_OFFSET] = {" offset", TYPE_VECTOR, .form = FORM_LAYOUT_OFFSET},
    [NODE_SPACE] = {" transform", TYPE_INTERNAL, .derive = derive_space,
                    .reads = {NODE_X, NODE_Y, NODE_ROTATION, NODE_SCALE, NODE_OFFSET}},
    [NODE_PLACEMENT] = {" placement", TYPE_INTERNAL, .derive = derive_placement,
                        .reads = {NODE_SPACE, NODE_SHIFT}},
    [NODE_EXTENT] = {" extent", TYPE_INTERNAL, .derive = derive_extent,
                     .reads = {NODE_PLACEMENT, NODE_CORNER, NODE_SIZE}},
    [NODE_OUTLINE] = {" outline", TYPE_INTERNAL, .derive = derive_box_outline,
                      .reads = {NODE_CORNER, NODE_SIZE}},
    [NODE_VELOCITY] =
        {"velocity", TYPE_VECTOR, .fallback = "(0, 0)",
         .doc =
             "Its speed along x and y, in units per second. Setting it makes the node a body. Physics then "
             "changes the speed; if the x or y that you wrote changes later, the body takes that new value."},
    [NODE_GRAVITY] = {"gravity", TYPE_VECTOR, .fallback = "(0, 0)",
                      .doc = "Its acceleration, in units per second squared. Setting it makes the node a "
                             "body. It is read at every step, so it can pull towards another node."},
    [NODE_DRAG] = {"drag", TYPE_NUMBER, .physical = true, .fallback = "0", .validate = validate_fraction,
                   .doc = "The fraction of its speed that a body loses per second."},
    [NODE_EDGES] = {"edges", TYPE_WORD, .physical = true, .words = EDGE_WORDS, .fallback = "none",
                    .doc = "What a body does when it reaches its `bounds`. `clamp` stops it at the wall, and "
                           "`destroy` removes it once it is outside."},
    [NODE_BOUNDS] = {"bounds", TYPE_LIST, TYPE_VECTOR, .physical = true, .fallback = "[(0, 0), scene.size]",
                     .default_doc = "the canvas", .validate = validate_bounds,
                     .doc = "The walls for `edges`, as the top left and bottom right corners in its parent's "
                            "coordinates: `[(0, 0), (200, 100)]`."},
    [NODE_RESTITUTION] = {"restitution", TYPE_NUMBER, .physical = true, .fallback = "1",
                          .validate = validate_not_negative,
                          .doc = "The fraction of its speed that it keeps after a bounce. When two nodes "
                                 "collide, the lower value is used."},
    [NODE_COLLIDE] = {"collide", TYPE_BOOL, .fallback = "false",
                      .doc = "Whether it bounces off siblings that also set `collide`. If it is not a body, "
                             "it is an obstacle that nothing can push."},
    [NODE_MASS] = {"mass", TYPE_NUMBER, .physical = true, .fallback = "1", .validate = validate_positive,
                   .doc = "In a collision, the body with more mass is pushed less."},
    [NODE_FRICTION] = {"friction", TYPE_NUMBER, .physical = true, .fallback = "0",
                       .validate = validate_fraction,
                       .doc = "From 0 to 1: how much it slows a body that slides along it, or is slowed "
                              "itself. When two nodes touch, the higher value is used."},
    [NODE_TOUCHING] = {"touching", TYPE_BOOL, .stored = true, .fallback = "false",
                       .doc = "Whether it hit a wall or a sibling in the latest step of physics."},
    [NODE_START_X] = {" x", TYPE_NUMBER, .fallback = "0"},
    [NODE_START_Y] = {" y", TYPE_NUMBER, .fallback = "0"},
    [NODE_ASKED_VELOCITY] = {" velocity", TYPE_VECTOR, .fallback = "(0, 0)"},
};
