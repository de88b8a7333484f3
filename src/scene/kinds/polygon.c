/* Points joined by straight lines. */
#include "scene/placement.h"
#include "scene/style.h"

enum {
    POLYGON_POINTS = MARKED_OWN,
    POLYGON_CLOSED
};

static Value derive_outline(const Call *call) {
    const Items *list = call->args[0].items;
    call_charge(call, list->count);
    Vec2 *points = arena_array(call->arena, list->count, sizeof *points);
    for (size_t i = 0; i < list->count; i++) {
        points[i] = list->values[i].vector;
    }
    return value_internal(path_polygon(call->arena, points, list->count, call->args[1].boolean));
}

static const Property properties[] = {
    OUTLINE_BOX_PROPERTIES,
    MARKER_PROPERTIES,
    [NODE_OUTLINE] = {" outline", TYPE_INTERNAL, .derive = derive_outline,
                      .reads = {POLYGON_POINTS, POLYGON_CLOSED}, .drawn = true},
    [POLYGON_POINTS] = {"points", TYPE_LIST, TYPE_VECTOR, .required = true,
                        .doc = "Its corners, measured from its `position`."},
    [POLYGON_CLOSED] = {"closed", TYPE_BOOL, .fallback = "true",
                        .doc = "Whether the stroke returns to the first point."},
};

const Kind polygon_kind = {"polygon", "Points joined by straight lines.", KIND_PROPERTIES(properties),
                           .styled = true, .draw = style_draw_outline};
