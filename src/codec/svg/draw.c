/* Appends a loaded SVG to a draw list. Only what depends on the drawing is allocated there. */
#include "codec/svg/node.h"

typedef struct {
    const Svg *svg;
    const SvgDrawing *drawing;
    DrawList *list;
    const bool *is_hidden; /* by an id's number; NULL if none is */
    bool failed;
} Drawer;

/* What a node gets from its ancestors. */
typedef struct {
    Matrix transform;
    const Symbol *sought; /* until the part with this id is reached, nothing is painted */
    Pixel color;
    bool is_sealed;
} Scope;

static void draw_node(Drawer *drawer, const SvgNode *node, Scope scope);

static void *keep(Drawer *drawer, const void *data, size_t size) {
    void *copy = arena_copy(&drawer->list->arena, data, size);
    drawer->failed |= !copy;
    return copy;
}

static void add_item(Drawer *drawer, DrawItem item) {
    DrawItem *added = drawer->failed ? NULL : draw_list_add(drawer->list);
    drawer->failed |= !added;
    if (added) {
        item.key = drawer->drawing->key;
        item.origin = drawer->drawing->origin;
        *added = item;
    }
}

/* Layers */

static size_t open_layer(Drawer *drawer) {
    add_item(drawer, (DrawItem){.kind = DRAW_LAYER, .opacity = 1, .transform = MATRIX_IDENTITY});
    return drawer->list->count - 1;
}

/* Gives the layer the items after it, of which those from `first_mask` on are its mask. An empty layer is
 * taken out again, which gives NULL. */
static DrawItem *close_layer(Drawer *drawer, size_t index, size_t first_mask, float opacity) {
    DrawList *list = drawer->list;
    if (drawer->failed) {
        return NULL;
    }
    if (first_mask == index + 1) {
        list->count = index;
        return NULL;
    }
    DrawItem *layer = &list->items[index];
    layer->opacity = opacity;
    layer->layer.count = (uint32_t)(first_mask - index - 1);
    layer->layer.mask_count = (uint32_t)(list->count - first_mask);
    return layer;
}

static Color tinted(Pixel color, float alpha) {
    Color result = color_from_pixel(color);
    result.a *= alpha;
    return result;
}

static const Effect *place_effect(Drawer *drawer, const SvgEffect *own, Pixel color) {
    Effect effect = own->effect;
    if (!own->current_shadows) {
        return &own->effect;
    }
    Shadow *shadows = keep(drawer, effect.shadows, effect.shadow_count * sizeof *shadows);
    for (size_t i = 0; shadows && i < effect.shadow_count; i++) {
        if (own->current_shadows >> i & 1) {
            shadows[i].color = color_to_pixel(tinted(color, color_from_pixel(shadows[i].color).a));
        }
    }
    effect.shadows = shadows;
    return keep(drawer, &effect, sizeof effect);
}

static void draw_group(Drawer *drawer, const SvgNode *node, Scope scope) {
    const SvgGroup *group = &node->group;
    DrawList *list = drawer->list;
    bool has_layer = group->mask || group->effect || node->opacity < 1;
    size_t index = has_layer ? open_layer(drawer) : 0;
    for (const SvgNode *child = group->children; child && !drawer->failed; child = child->next) {
        draw_node(drawer, child, scope);
    }
    if (!has_layer) {
        return;
    }
    size_t first_mask = list->count;
    if (group->mask && first_mask > index + 1) {
        draw_node(drawer, group->mask, (Scope){scope.transform, NULL, scope.color, true});
    }
    DrawItem *layer = close_layer(drawer, index, first_mask, node->opacity);
    if (!layer) {
        return;
    }
    layer->layer.masked = group->mask != NULL;
    layer->layer.by_luminance = group->by_luminance;
    if (group->effect) {
        layer->transform = scope.transform;
        layer->layer.effect = place_effect(drawer, group->effect, scope.color);
    } else if (!group->mask && layer->layer.count == 1) {
        *layer = list->items[--list->count];
        layer->opacity *= node->opacity;
    }
}

/* Shapes */

static const PlacedGradient *place_gradient(Drawer *drawer, const SvgGradient *own, const Scope *scope) {
    PlacedGradient placed = {&own->gradient, matrix_multiply(&scope->transform, &own->transform)};
    if (own->is_current) {
        Gradient gradient = own->gradient;
        GradientStop *stops = keep(drawer, gradient.stops, gradient.count * sizeof *stops);
        for (size_t i = 0; stops && i < gradient.count; i++) {
            stops[i].color = own->is_current[i] ? tinted(scope->color, stops[i].color.a) : stops[i].color;
        }
        gradient.stops = stops;
        placed.gradient = keep(drawer, &gradient, sizeof gradient);
    }
    return keep(drawer, &placed, sizeof placed);
}

static const Stroke *place_stroke(Drawer *drawer, const SvgShape *shape, const Scope *scope) {
    const SvgDrawing *drawing = drawer->drawing;
    bool is_trimmed = !scope->is_sealed && (drawing->trim_from != 0 || drawing->trim_to != 1);
    double shrink = shape->keeps_width && drawing->enlargement > 0 ? drawing->enlargement : 1;
    if (!is_trimmed && shrink == 1) {
        return shape->stroke;
    }
    Stroke stroke = *shape->stroke;
    if (is_trimmed) {
        stroke.trim_from = drawing->trim_from;
        stroke.trim_to = drawing->trim_to;
    }
    double width = stroke.width / shrink;
    if (shrink != 1 && isnormal(width)) {
        double *dashes =
            stroke.dash_count ? keep(drawer, stroke.dashes, stroke.dash_count * sizeof *dashes) : NULL;
        for (size_t i = 0; dashes && i < stroke.dash_count; i++) {
            dashes[i] /= shrink;
        }
        stroke.width = width;
        stroke.dashes = dashes;
        stroke.dash_offset /= shrink;
    }
    return keep(drawer, &stroke, sizeof stroke);
}

static DrawItem shape_item(Drawer *drawer, const SvgShape *shape, const Scope *scope) {
    const SvgGeometry *geometry = &shape->geometry;
    DrawItem item = {.kind = DRAW_PATH,
                     .opacity = 1,
                     .even_odd = shape->even_odd,
                     .transform = scope->transform,
                     .paint.color = PIXEL_BLACK};
    if (shape->stroke || geometry->kind == DRAW_PATH) {
        item.stroke = shape->stroke ? place_stroke(drawer, shape, scope) : NULL;
        item.path = geometry->path;
        return item;
    }
    Box box = geometry->path->bounds;
    item.kind = geometry->kind;
    item.transform = matrix_translated(&scope->transform, box.min);
    item.box.size = (Vec2){box.max.x - box.min.x, box.max.y - box.min.y};
    item.box.corner_radius = geometry->corner_radius;
    return item;
}

static void draw_shape(Drawer *drawer, const SvgNode *node, const Scope *scope) {
    const SvgShape *shape = &node->shape;
    const Paint *fill = shape->stroke || scope->is_sealed ? NULL : drawer->drawing->fill;
    DrawItem item = shape_item(drawer, shape, scope);
    if (shape->tiles && !fill) {
        size_t index = open_layer(drawer);
        draw_node(drawer, shape->tiles, (Scope){scope->transform, NULL, scope->color, true});
        size_t first_mask = drawer->list->count;
        add_item(drawer, item);
        DrawItem *layer = close_layer(drawer, index, first_mask, node->opacity);
        if (layer) {
            layer->layer.masked = true;
        }
        return;
    }
    item.opacity = node->opacity;
    if (fill) {
        item.paint = *fill;
    } else if (shape->gradient) {
        item.paint.gradient = place_gradient(drawer, shape->gradient, scope);
    } else {
        item.paint.color = shape->color.is_current ? scope->color : shape->color.pixel;
    }
    add_item(drawer, item);
}

static void draw_picture(Drawer *drawer, const SvgNode *node, const Scope *scope) {
    add_item(drawer, (DrawItem){.kind = DRAW_PICTURE,
                                .opacity = node->opacity,
                                .transform = scope->transform,
                                .picture = keep(drawer, node->picture, sizeof *node->picture)});
    drawer->list->has_pictures = true;
}

/* Any node */

static void draw_node(Drawer *drawer, const SvgNode *node, Scope scope) {
    if (node->id && !scope.is_sealed && !(node->is_copy && drawer->svg->has_original.items[node->id->id])) {
        if (drawer->is_hidden && drawer->is_hidden[node->id->id]) {
            return;
        }
        scope.sought = node->id == scope.sought ? NULL : scope.sought;
    }
    if (scope.sought && (node->kind != SVG_GROUP || !node->has_ids)) {
        return;
    }
    scope.transform = matrix_multiply(&scope.transform, &node->transform);
    scope.is_sealed |= node->is_sealed;
    scope.color = node->is_foreign ? PIXEL_BLACK : scope.color;
    if (node->kind == SVG_GROUP) {
        draw_group(drawer, node, scope);
    } else if (node->kind == SVG_SHAPE) {
        draw_shape(drawer, node, &scope);
    } else {
        draw_picture(drawer, node, &scope);
    }
}

bool svg_draw(const Svg *svg, const SvgDrawing *drawing, DrawList *list) {
    Scope scope = {.transform = drawing->transform, .color = drawing->color};
    scope.sought = drawing->part.length ? symbol_find(&svg->ids, drawing->part) : NULL;
    if (!svg->root || (drawing->part.length && !scope.sought)) {
        return true;
    }
    bool *is_hidden = drawing->hidden_count ? arena_alloc(&list->arena, svg->ids.count) : NULL;
    Drawer drawer = {svg, drawing, list, is_hidden, .failed = drawing->hidden_count && !is_hidden};
    for (size_t i = 0; is_hidden && i < drawing->hidden_count; i++) {
        const Symbol *id = symbol_find(&svg->ids, drawing->hidden[i]);
        if (id) {
            is_hidden[id->id] = true;
        }
    }
    size_t first = list->count;
    draw_node(&drawer, svg->root, scope);
    list->count = drawer.failed ? first : list->count;
    return !drawer.failed;
}
