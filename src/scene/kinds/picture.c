#include "scene/kinds/picture.h"

#include "scene/style.h"

Value derive_natural_size(const Call *call) {
    const Asset *asset = call->args[0].internal;
    return value_vector(asset->size.x, asset->size.y);
}

/* The call's second argument, if it has one, is the length that was given for the other side. */
static Value side_in_proportion(const Call *call, double own, double other) {
    return value_number(call->count < 2 ? own : other > 0 ? call->args[1].number * own / other : 0);
}

Value derive_picture_width(const Call *call) {
    return side_in_proportion(call, call->args[0].vector.x, call->args[0].vector.y);
}

Value derive_picture_height(const Call *call) {
    return side_in_proportion(call, call->args[0].vector.y, call->args[0].vector.x);
}

Value derive_whole_crop(const Call *call) {
    Items *crop = call_new_items(call, 2);
    crop->values[0] = value_vector(0, 0);
    crop->values[1] = call->args[0];
    return value_list(crop);
}

#define CROP_FORM "must be a top left and a size, as in `[(40, 20), 320x180]`"

const char *validate_crop(Value value) {
    return value.items->count != 2                         ? CROP_FORM
           : validate_not_negative(value.items->values[1]) ? "can't have a negative size"
                                                           : NULL;
}

/* A crop that changes has not been validated. */
static const Value *crop_parts(Eval *eval, Value crop, Span span) {
    if (crop.items->count != 2) {
        eval_fail(eval, span, "`crop` " CROP_FORM);
    }
    return crop.items->values;
}

Value derive_crop_size(const Call *call) {
    const Node *node = call->data;
    Vec2 size = size_drawn(crop_parts(call->eval, call->args[0], node->values[RASTER_CROP]->span)[1].vector);
    return value_vector(size.x, size.y);
}

Box picture_fit_in(Vec2 box, int fit, Vec2 content) {
    Vec2 size = box;
    Vec2 matched = {box.y * content.x / content.y, box.x * content.y / content.x};
    if (fit != WORD_STRETCH && !number_equal(matched.x, box.x) && !number_equal(matched.y, box.y)) {
        bool fills_height = (matched.x < box.x) == (fit == WORD_CONTAIN);
        size = fills_height ? (Vec2){matched.x, box.y} : (Vec2){box.x, matched.y};
    }
    Vec2 margin = {(box.x - size.x) / 2, (box.y - size.y) / 2};
    return (Box){margin, {box.x - margin.x, box.y - margin.y}};
}

Box picture_fit(const NodeDrawing *drawing, Vec2 content) {
    Vec2 box = size_drawn(node_value(drawing->eval, drawing->node, NODE_SIZE).vector);
    return picture_fit_in(box, node_value(drawing->eval, drawing->node, PICTURE_FIT).word, content);
}

static bool box_has_area(Box box) {
    return number_less(box.min.x, box.max.x) && number_less(box.min.y, box.max.y);
}

/* Takes `from` to `to`. */
static Matrix box_mapping(Box from, Box to) {
    double x = (to.max.x - to.min.x) / (from.max.x - from.min.x);
    double y = (to.max.y - to.min.y) / (from.max.y - from.min.y);
    return (Matrix){x, 0, 0, y, to.min.x - from.min.x * x, to.min.y - from.min.y * y};
}

PictureView *picture_draw(const NodeDrawing *drawing) {
    Eval *eval = drawing->eval;
    const Node *node = drawing->node;
    const Asset *asset = node_value(eval, node, PICTURE_ASSET).internal;
    const Value *parts =
        crop_parts(eval, node_value(eval, node, RASTER_CROP), node->values[RASTER_CROP]->span);
    Vec2 corner = parts[0].vector, content = parts[1].vector;
    Box crop = {corner, {corner.x + content.x, corner.y + content.y}};
    Box present = box_overlap(crop, (Box){{0, 0}, asset->size}); /* a crop that moves may leave the picture */
    if (!box_has_area(present)) {
        return NULL;
    }
    Box fitted = picture_fit(drawing, content);
    if (!box_has_area(fitted)) {
        return NULL;
    }
    Matrix to_box = box_mapping(crop, fitted), to_pixels = box_mapping(fitted, crop);
    Box shown = box_overlap(matrix_apply_box(&to_box, present),
                            (Box){{0, 0}, node_value(eval, node, NODE_SIZE).vector});
    if (!box_has_area(shown)) {
        return NULL;
    }
    Vec2 size = {shown.max.x - shown.min.x, shown.max.y - shown.min.y};
    DrawItem shape = style_rounded_box(drawing, size, RASTER_CORNER_RADIUS);
    PictureView view = {.size = size,
                        .corner_radius = shape.kind == DRAW_RECT ? shape.box.corner_radius : 0,
                        .outline = shape.kind == DRAW_PATH ? shape.path : NULL,
                        .smooth = node_value(eval, node, RASTER_SMOOTH).boolean,
                        .part = matrix_apply_box(&to_pixels, shown),
                        .crop = present};
    PictureView *kept = arena_copy(&drawing->list->arena, &view, sizeof view);
    DrawItem *item = drawing_add(drawing, DRAW_PICTURE);
    item->transform = matrix_translated(&drawing->transform, shown.min);
    item->picture = kept;
    drawing->list->has_pictures = true;
    return kept;
}
