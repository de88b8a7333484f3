/* Ellipses, and circles: ellipses whose size follows from a radius. */
#include "scene/placement.h"
#include "scene/style.h"

enum {
    CIRCLE_RADIUS = STYLE_OWN
};

static Value derive_outline(const Call *call) {
    return value_internal(path_ellipse(call->arena, size_drawn(call->args[0].vector)));
}

static Value derive_circle_size(const Call *call) {
    double radius = call->args[0].number > 0 ? call->args[0].number : 0;
    return value_vector(2 * radius, 2 * radius);
}

static const Property ellipse_properties[] = {
    CENTERED_PROPERTIES,
    WRITTEN_SIZE_PROPERTIES,
    [NODE_OUTLINE] = {" outline", TYPE_INTERNAL, .derive = derive_outline, .reads = {NODE_SIZE}},
};

static const Property circle_properties[] = {
    CENTERED_PROPERTIES,
    [NODE_SIZE] = {"size", TYPE_VECTOR, .derive = derive_circle_size, .reads = {CIRCLE_RADIUS},
                   .drawn = true},
    [NODE_OUTLINE] = {" outline", TYPE_INTERNAL, .derive = derive_outline, .reads = {NODE_SIZE}},
    [CIRCLE_RADIUS] = {"radius", TYPE_NUMBER, .required = true, .validate = validate_not_negative,
                       .doc = "Distance from the centre to the edge."},
};

static void draw(const NodeDrawing *drawing) {
    Vec2 size = size_drawn(node_value(drawing->eval, drawing->node, NODE_SIZE).vector);
    style_draw(drawing, &(DrawItem){DRAW_ELLIPSE, .box = {size, 0}});
}

const Kind ellipse_kind = {"ellipse",
                           "An ellipse, anchored at its centre.",
                           KIND_PROPERTIES(ellipse_properties),
                           .styled = true,
                           .always_anchored = true,
                           .draw = draw};
const Kind circle_kind = {
    "circle",
    "A circle, anchored at its centre. Its outline starts at the top and runs clockwise.",
    KIND_PROPERTIES(circle_properties),
    .styled = true,
    .always_anchored = true,
    .is_round = true,
    .draw = draw};
