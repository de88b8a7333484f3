/* Cameras: windows that pan, zoom and roll over their children. */
#include "scene/kind.h"

enum {
    CAMERA_FOCUS = NODE_OWN,
    CAMERA_ZOOM,
    CAMERA_ROLL,
    CAMERA_VIEW
};

static Value derive_middle(const Call *call) {
    return value_vector(call->args[0].vector.x / 2, call->args[0].vector.y / 2);
}

/* size, focus, zoom, roll. An easing that takes `zoom` below zero shows nothing, not a mirror image. */
static Value derive_view(const Call *call) {
    Vec2 size = call->args[0].vector, focus = call->args[1].vector;
    double zoom = fmax(call->args[2].number, 0);
    Matrix lens = matrix_place((Vec2){size.x / 2, size.y / 2}, 0 - call->args[3].number, (Vec2){zoom, zoom});
    Matrix view = matrix_translated(&lens, (Vec2){0 - focus.x, 0 - focus.y});
    return value_internal(arena_copy(call->arena, &view, sizeof view));
}

static const Property properties[] = {
    [NODE_SIZE] = {"size", TYPE_VECTOR, .parts = {NODE_WIDTH, NODE_HEIGHT}, .default_doc = "the canvas's",
                   .doc = "The width and height of its window. Nothing shows outside it."},
    [NODE_WIDTH] = {"width", TYPE_NUMBER, .fallback = "scene.width", .validate = validate_not_negative,
                    .doc = "The first number of `size`."},
    [NODE_HEIGHT] = {"height", TYPE_NUMBER, .fallback = "scene.height", .validate = validate_not_negative,
                     .doc = "The second number of `size`."},
    [CAMERA_FOCUS] = {"focus", TYPE_VECTOR, .derive = derive_middle, .reads = {NODE_SIZE}, .settable = true,
                      .among_children = true, .default_doc = "`size / 2`",
                      .doc = "The point of its children's space that is in the middle of the window. Here, "
                             "`point(child, center)` answers in that space."},
    [CAMERA_ZOOM] = {"zoom", TYPE_NUMBER, .fallback = "1", .validate = validate_positive,
                     .doc = "Magnifies its children about the `focus`: at 2 they look twice as large."},
    [CAMERA_ROLL] = {"roll", TYPE_ANGLE, .fallback = "0deg",
                     .doc = "Turns the camera clockwise about the `focus`, so its children seem to turn the "
                            "other way. The window stays as it is."},
    [CAMERA_VIEW] = {" view", TYPE_INTERNAL, .derive = derive_view, .drawn = true,
                     .reads = {NODE_SIZE, CAMERA_FOCUS, CAMERA_ZOOM, CAMERA_ROLL}},
};

const Kind camera_kind = {
    "camera",
    "A window on its children, anchored at its top left. It can pan, zoom and roll over "
    "them.",
    KIND_PROPERTIES(properties), .is_group = true, .view = CAMERA_VIEW};
