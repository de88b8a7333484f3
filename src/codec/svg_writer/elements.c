/* Walks a draw list: its groups and layers, and the transforms that lead from one to the next. */
#include "base/number.h"
#include "codec/svg_writer/stacking.h"
#include "raster/item.h"

#define LEAST_SCALE 1e-6
#define MOST_LOCAL_REACH 1e6 /* so that a thing that grows from nothing doesn't ask for endless decimals */
#define MOST_SKEW_REACH 8

/* Keys that no node has. */
#define LAYER_KEY ((uint64_t)1 << 32)
#define BACKGROUND_KEY ((uint64_t)2 << 32)

void **memo_find(Builder *builder, Memo *memo, const void *key, size_t size) {
    memo->keys.arena = &builder->document.arena;
    const Symbol *symbol = symbol_intern(&memo->keys, (Str){key, size});
    if (symbol->id == memo->values.count) {
        ARENA_PUSH(memo->keys.arena, memo->values, NULL);
    }
    return &memo->values.items[symbol->id];
}

const char *define_markup(Builder *builder, const Buffer *markup) {
    return document_define(&builder->document, document_check(&builder->document, markup));
}

uint64_t key_with_point(uint64_t key, Vec2 point) {
    return key_with(key_with(key, (uint64_t)llround(number_round(point.x * 16))),
                    (uint64_t)llround(number_round(point.y * 16)));
}

/* Transforms */

static double nearest_turn(double angle, double other) {
    return angle + 360 * number_round((other - angle) / 360);
}

static void set_move(Builder *builder, Element *element, const Matrix *matrix, double tolerance) {
    Document *document = &builder->document;
    Motion motion = builder->is_snapped ? MOTION_STEPPED : MOTION_SMOOTH;
    double x = fabs(matrix->e) < tolerance * 1e-6 ? 0 : matrix->e,
           y = fabs(matrix->f) < tolerance * 1e-6 ? 0 : matrix->f;
    element_set(document, element, ATTRIBUTE_MOVE, (TrackValue){.numbers = (double[]){x, y}, .count = 2},
                tolerance, motion);
    element_set(document, element, ATTRIBUTE_MOVE_X, (TrackValue){.numbers = &x, .count = 1}, tolerance,
                motion);
    element_set(document, element, ATTRIBUTE_MOVE_Y, (TrackValue){.numbers = (double[]){0, y}, .count = 2},
                tolerance, motion);
}

static double without_crumbs(double number) {
    return number_is_whole(number) ? number_round(number) : number;
}

/* The matrix is taken apart into a move, a turn, a skew and a scale. A mirror could be along either axis, so
 * the one that turns least is chosen. */
void set_transform(Builder *builder, Element *element, const Matrix *matrix, double reach, double pixel) {
    const Matrix *m = matrix;
    Document *document = &builder->document;
    double across = hypot(m->a, m->b), area = m->a * m->d - m->b * m->c;
    double angle = nearest_turn(number_direction(m->a, m->b), element->angle);
    if (area < 0 && fabs(angle - element->angle) > 90) {
        angle = nearest_turn(angle + 180, element->angle);
        across = -across;
    }
    element->angle = without_crumbs(angle);
    double scale[] = {without_crumbs(across), without_crumbs(area / across)};
    double lean = (m->a * m->c + m->b * m->d) / area, tolerance = builder->tolerance * pixel;
    double degrees = tolerance / reach * 180 / NUMBER_PI;
    double local_reach = fmin(reach / fmax(fabs(scale[0]), fabs(scale[1])), MOST_LOCAL_REACH);
    /* Squeezed along one axis, it may reach further along that than its bounds tell. */
    double squeeze = fmin(fmax(fabs(scale[0] / scale[1]), fabs(scale[1] / scale[0])), MOST_SKEW_REACH);
    set_move(builder, element, m, tolerance);
    element_set_number(document, element, ATTRIBUTE_ROTATE, element->angle, degrees);
    element_set_number(document, element, ATTRIBUTE_SKEW, without_crumbs(number_direction(1, lean)),
                       degrees / (1 + lean * lean));
    element_set(document, element, ATTRIBUTE_SCALE, (TrackValue){.numbers = scale, .count = 2},
                tolerance / local_reach / squeeze, MOTION_SMOOTH);
}

bool open_child(const Parent *parent, Identity identity, const Matrix *to_canvas, Rect bounds,
                Parent *child) {
    *child = *parent;
    if (!(stroke_scale(to_canvas) > LEAST_SCALE) || !matrix_invert(to_canvas, &child->from_canvas) ||
        !transform_is_finite(&child->from_canvas)) {
        return false;
    }
    child->to_canvas = *to_canvas;
    child->element = element_child(&parent->builder->document, parent->element, identity);
    Matrix local = matrix_multiply(&parent->from_canvas, to_canvas);
    Vec2 far = {fmax(fabs(bounds.left - to_canvas->e), fabs(bounds.right - to_canvas->e)),
                fmax(fabs(bounds.top - to_canvas->f), fabs(bounds.bottom - to_canvas->f))};
    double pixel = 1 / stroke_scale(&parent->to_canvas);
    set_transform(parent->builder, child->element, &local, fmax(point_norm(far), 1) * pixel, pixel);
    return true;
}

void mark_shown(const Parent *leaf, Rect bounds, double weight) {
    if (!rect_is_empty(rect_intersect(bounds, leaf->view))) {
        element_mark_seen(leaf->element);
        leaf->builder->shown += weight * leaf->opacity;
    }
}

void set_opacity(const Parent *parent, double opacity) {
    Builder *builder = parent->builder;
    element_set_number(&builder->document, parent->element, ATTRIBUTE_OPACITY, opacity,
                       builder->levels / 255);
}

double length_tolerance(const Parent *parent) {
    return parent->builder->tolerance / stroke_scale(&parent->to_canvas);
}

void set_length(const Parent *parent, AttributeName name, double length) {
    element_set_number(&parent->builder->document, parent->element, name, without_crumbs(length),
                       length_tolerance(parent));
}

Rect bounds_of(const Parent *parent, Box box, const Matrix *to_canvas) {
    return rect_covering(matrix_apply_box(to_canvas, box), parent->builder->reach);
}

/* Layers */

static void build_items(const Parent *parent, const DrawItem *items, const Rect *bounds, size_t count);

/* A clip is lighter on the browser than a mask, and does the same for one solid shape. */
static bool is_clip(const DrawItem *layer, const DrawItem *mask) {
    return layer->layer.is_window ||
           (layer->layer.mask_count == 1 && !layer->layer.by_luminance && mask->kind <= DRAW_PATH &&
            !mask->stroke && !mask->even_odd && !mask->aliased && mask->opacity == 1 &&
            !mask->paint.gradient && pixel_alpha(mask->paint.color) == 255);
}

static void build_masked(const Parent *parent, const DrawItem *layer, const Rect *bounds) {
    const DrawItem *mask = layer + 1 + layer->layer.count;
    const Rect *mask_bounds = bounds + 1 + layer->layer.count;
    Parent group;
    if (!open_child(parent, (Identity){"g", NULL, LAYER_KEY + 1 + is_clip(layer, mask)}, &parent->to_canvas,
                    *bounds, &group)) {
        return;
    }
    Rect area = {0};
    for (size_t i = 0; i < layer->layer.mask_count; i += draw_item_extent(&mask[i])) {
        area = rect_union(area, mask_bounds[i]);
    }
    Parent inside =
        is_clip(layer, mask) ? open_clip(&group) : open_mask(&group, layer->layer.by_luminance, area);
    build_items(&inside, mask, mask_bounds, layer->layer.mask_count);
    group.view = rect_intersect(group.view, area);
    build_items(&group, layer + 1, bounds + 1, layer->layer.count);
}

static bool holds_blend(const DrawItem *layer) {
    for (size_t i = 1; i <= layer->layer.count; i += draw_item_extent(&layer[i])) {
        if (draw_item_blend(&layer[i]) != BLEND_NORMAL) {
            return true;
        }
    }
    return false;
}

static void build_layer(Stacking *stacking, const DrawItem *layer, const Rect *bounds) {
    const Parent *parent = stacking->parent;
    const Effect *effect = layer->layer.effect;
    Identity identity = {"g", blend_attributes(draw_item_blend(layer)), layer->key};
    if (!layer->layer.is_group) {
        identity.key = layer[1].kind == DRAW_TEXT && layer[1].key == layer->key && !layer->layer.masked
                           ? text_hash(layer[1].text)
                           : LAYER_KEY;
        if (!identity.fixed && !layer->layer.masked && holds_blend(layer)) {
            identity.fixed = " style=\"isolation:isolate\"";
        }
    }
    Parent group;
    if (layer->layer.is_group ? !stacking_open_child(stacking, identity, &layer->transform, *bounds, &group)
                              : !open_child(parent, identity, effect ? &layer->transform : &parent->to_canvas,
                                            *bounds, &group)) {
        return;
    }
    set_opacity(&group, layer->opacity);
    set_filter(&group, effect, *bounds);
    group.opacity *= layer->opacity;
    if (effect && !rect_is_empty(group.view)) {
        group.view = rect_covering(box_grown(box_of_rect(group.view), effect_reach(effect, &group.to_canvas)),
                                   parent->builder->reach);
    }
    if (layer->layer.masked) {
        build_masked(&group, layer, bounds);
    } else {
        build_items(&group, layer + 1, bounds + 1, layer->layer.count);
    }
}

/* A text is one thing whose content may change. But pieces of text come and go, so each is known by what it
 * says. */
static bool has_pieces(const DrawItem *items, size_t count) {
    size_t fills = 0;
    for (size_t i = 0; i < count && fills < 2; i += draw_item_extent(&items[i])) {
        fills += items[i].kind == DRAW_TEXT && !items[i].stroke;
    }
    return fills > 1;
}

static void build_items(const Parent *parent, const DrawItem *items, const Rect *bounds, size_t count) {
    bool by_content = has_pieces(items, count);
    Stacking stacking = {parent, .count = count};
    for (size_t i = 0; i < count; i += draw_item_extent(&items[i])) {
        const DrawItem *item = &items[i];
        if (item->kind != DRAW_LAYER || !item->layer.is_group) {
            stacking_close(&stacking);
        }
        if (item->kind == DRAW_LAYER) {
            build_layer(&stacking, item, &bounds[i]);
        } else if (item->aliased && !parent->is_clip && build_pixelated(parent, item, bounds[i])) {
            continue;
        } else if (item->kind == DRAW_TEXT) {
            build_text(parent, item, bounds[i],
                       (by_content ? text_hash(item->text) : 0) + (item->stroke != NULL));
        } else if (item->kind == DRAW_IMAGE) {
            /* `pixelate` gives a sprite hard edges too, but that is its node's only image. */
            bool has_company = parent->element->has_tiles || (i + 1 < count && item[1].kind == DRAW_IMAGE);
            build_image(parent, item, bounds[i], item->image.hard_edges && (!item->aliased || has_company));
        } else if (item->kind == DRAW_PICTURE) {
            build_picture(parent, item, bounds[i]);
        } else if (i + 1 < count && !item->aliased && shapes_can_join(item, item + 1)) {
            build_shape(parent, item, item + 1, rect_union(bounds[i], bounds[i + 1]), 0);
            i++;
        } else {
            build_shape(parent, item->stroke ? NULL : item, item->stroke ? item : NULL, bounds[i], 0);
        }
    }
    stacking_close(&stacking);
    keep_tiles_out_of_view(parent);
}

void build_list(const Parent *parent, const DrawList *list) {
    Builder *builder = parent->builder;
    builder->is_snapped = list->is_snapped;
    if (list->background.gradient || pixel_alpha(list->background.color) > 0) {
        DrawItem background = {DRAW_RECT, .opacity = 1, .transform = MATRIX_IDENTITY,
                               .paint = list->background,
                               .box = {.size = {parent->view.right, parent->view.bottom}}};
        build_shape(parent, &background, NULL, parent->view, BACKGROUND_KEY);
    }
    Rect *bounds = arena_array(&builder->document.scratch, list->count, sizeof *bounds);
    for (size_t i = 0; i < list->count; i += draw_item_extent(&list->items[i])) {
        item_bounds(&list->items[i], builder->reach, &bounds[i]);
    }
    build_items(parent, list->items, bounds, list->count);
}
