/* Rectangles. */
#include "scene/style.h"

enum {
    RECT_CORNER_RADIUS = STYLE_OWN
};

static const Property properties[] = {
    WRITTEN_SIZE_PROPERTIES,
    [NODE_OUTLINE] = {" outline", TYPE_INTERNAL, .derive = derive_rounded_outline,
                      .reads = {NODE_SIZE, RECT_CORNER_RADIUS}},
    [RECT_CORNER_RADIUS] = CORNER_RADIUS_PROPERTY,
};

static void draw(const NodeDrawing *drawing) {
    Vec2 size = size_drawn(node_value(drawing->eval, drawing->node, NODE_SIZE).vector);
    DrawItem shape = style_rounded_box(drawing, size, RECT_CORNER_RADIUS);
    style_draw(drawing, &shape);
}

const Kind rect_kind = {"rect", "A rectangle, anchored at its top left.", KIND_PROPERTIES(properties),
                        .styled = true, .draw = draw};
