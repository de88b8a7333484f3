/* Rectangles. */
#include "scene/style.h"

enum {
    RECT_CORNER_RADIUS = STYLE_OWN
};

static Value derive_outline(const Call *call) {
    double radius = call->args[1].number;
    return value_internal(path_rect(call->arena, size_drawn(call->args[0].vector), radius > 0 ? radius : 0));
}

static const Property properties[] = {
    WRITTEN_SIZE_PROPERTIES,
    [NODE_OUTLINE] = {" outline", TYPE_INTERNAL, .derive = derive_outline,
                      .reads = {NODE_SIZE, RECT_CORNER_RADIUS}},
    [RECT_CORNER_RADIUS] = {"corner_radius", TYPE_NUMBER, .fallback = "0", .validate = validate_not_negative,
                            .doc =
                                "The radius of its rounded corners. At most half the shorter side is used."},
};

static void draw(const NodeDrawing *drawing) {
    Vec2 size = size_drawn(node_value(drawing->eval, drawing->node, NODE_SIZE).vector);
    double radius = node_number(drawing->eval, drawing->node, RECT_CORNER_RADIUS);
    style_draw(drawing, &(DrawItem){DRAW_RECT, .box = {size, radius > 0 ? radius : 0}});
}

const Kind rect_kind = {"rect", "A rectangle, anchored at its top left.", KIND_PROPERTIES(properties),
                        .styled = true, .draw = draw};
