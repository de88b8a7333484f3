/* Straight lines. */
#include "scene/placement.h"
#include "scene/style.h"

enum {
    LINE_FROM = MARKED_OWN,
    LINE_TO
};

static Value derive_outline(const Call *call) {
    Vec2 ends[] = {call->args[0].vector, call->args[1].vector};
    return value_internal(path_polygon(call->arena, ends, COUNT_OF(ends), false));
}

static const Property properties[] = {
    OUTLINE_BOX_PROPERTIES,
    MARKER_PROPERTIES,
    [NODE_OUTLINE] = {" outline", TYPE_INTERNAL, .derive = derive_outline, .reads = {LINE_FROM, LINE_TO},
                      .drawn = true},
    [STYLE_FILL] = {PAINT_PROPERTY("fill"), .fallback = "none",
                    .doc = "Colours the line if it has no `stroke`."},
    [STYLE_STROKE] = {PAINT_PROPERTY("stroke"), .fallback = "black", .grid_fallback = "white",
                      .yields_to = STYLE_FILL, .doc = "The colour or gradient of the line."},
    [LINE_FROM] = {"from", TYPE_VECTOR, .fallback = "(0, 0)",
                   .doc = "Where it begins, measured from its `position`."},
    [LINE_TO] = {"to", TYPE_VECTOR, .required = true, .doc = "Where it ends, measured from its `position`."},
};

static void draw(const NodeDrawing *drawing) {
    style_stroke_outline(drawing, STYLE_FILL);
    style_stroke_outline(drawing, STYLE_STROKE);
}

const Kind line_kind = {"line", "A straight line between two points.", KIND_PROPERTIES(properties),
                        .styled = true, .draw = draw};
