/* Outlines written as SVG path data. */
#include "draw/path_svg.h"
#include "scene/placement.h"
#include "scene/style.h"

enum {
    PATH_DATA = MARKED_OWN
};

static Value derive_outline(const Call *call) {
    Str data = call->args[0].string;
    call_charge(call, data.length);
    char problem[PATH_PROBLEM_SIZE];
    const Path *path = path_from_svg(call->arena, data, problem);
    if (!path) {
        const Node *node = call->data;
        const Expr *source = node->values[PATH_DATA];
        eval_fail(call->eval, source ? source->span : call->span, "bad path data: %s", problem);
    }
    call_charge(call, path->point_count);
    return value_internal(path);
}

static const Property properties[] = {
    OUTLINE_BOX_PROPERTIES,
    MARKER_PROPERTIES,
    [NODE_OUTLINE] = {" outline", TYPE_INTERNAL, .derive = derive_outline, .reads = {PATH_DATA},
                      .drawn = true},
    [PATH_DATA] = {"d", TYPE_STRING, .required = true,
                   .doc = "SVG path data, such as `\"M0 0 L40 20\"`, measured from its `position`. It takes "
                          "the commands `MLHVCSQTAZ` and their relative, lower-case forms."},
};

const Kind path_kind = {"path", "Lines, curves and arcs from SVG path data.", KIND_PROPERTIES(properties),
                        .styled = true, .draw = style_draw_outline};
