#include "draw/draw_list.h"

#include <stdlib.h>

DrawList *draw_list_create(void) {
    return calloc(1, sizeof(DrawList));
}

void draw_list_free(DrawList *list) {
    if (list) {
        for (size_t i = 0; list->has_pictures && i < list->count; i++) {
            if (list->items[i].kind == DRAW_PICTURE && list->items[i].picture->video) {
                mipmap_release(list->items[i].picture->mipmap);
            }
        }
        arena_free(&list->arena);
        free(list->items);
        free(list);
    }
}

DrawItem *draw_list_add(DrawList *list) {
    if (list->count == list->capacity) {
        size_t capacity = list->capacity ? list->capacity * 2 : 16;
        /* Layers count their items in 32 bits. */
        DrawItem *items = capacity > UINT32_MAX ? NULL : realloc(list->items, capacity * sizeof *items);
        if (!items) {
            return NULL;
        }
        list->items = items;
        list->capacity = capacity;
    }
    return memset(&list->items[list->count++], 0, sizeof(DrawItem));
}

/* Puts a layer before the items from `first` on. Errors about it point at the first of them. */
static DrawItem *insert_layer(DrawList *list, size_t first) {
    if (!draw_list_add(list)) {
        return NULL;
    }
    DrawItem *layer = &list->items[first];
    size_t count = list->count - 1 - first;
    memmove(layer + 1, layer, count * sizeof *layer);
    *layer = (DrawItem){.kind = DRAW_LAYER,
                        .key = layer[1].key,
                        .opacity = 1,
                        .transform = MATRIX_IDENTITY,
                        .origin = layer[1].origin,
                        .layer = {.count = (uint32_t)count}};
    return layer;
}

bool draw_list_fade(DrawList *list, size_t first, float opacity) {
    if (first >= list->count || opacity >= 1) {
        return true;
    }
    DrawItem *item = &list->items[first];
    if (first + draw_item_extent(item) < list->count || draw_item_blend(item) != BLEND_NORMAL) {
        item = insert_layer(list, first);
        if (!item) {
            return false;
        }
    }
    item->opacity *= opacity;
    return true;
}

bool draw_list_mask(DrawList *list, size_t first, size_t first_mask) {
    if (first == first_mask) {
        list->count = first;
        return true;
    }
    DrawItem *layer = insert_layer(list, first);
    if (!layer) {
        return false;
    }
    layer->layer.mask_count = layer->layer.count - (uint32_t)(first_mask - first);
    layer->layer.count -= layer->layer.mask_count;
    layer->layer.masked = true;
    return true;
}

bool draw_list_apply(DrawList *list, size_t first, const Effect *effect, const Matrix *transform) {
    if (first >= list->count) {
        return true;
    }
    DrawItem *layer = insert_layer(list, first);
    if (layer) {
        layer->layer.effect = effect;
        layer->transform = *transform;
    }
    return layer != NULL;
}

/* Comparing */

static bool stop_equal(const GradientStop *a, const GradientStop *b) {
    return a->offset == b->offset && a->color.r == b->color.r && a->color.g == b->color.g &&
           a->color.b == b->color.b && a->color.a == b->color.a;
}

static bool gradient_equal(const Gradient *a, const Gradient *b) {
    bool equal = a->radial == b->radial && a->from.x == b->from.x && a->from.y == b->from.y &&
                 a->count == b->count && a->straight_alpha == b->straight_alpha && a->spread == b->spread &&
                 a->focus.x == b->focus.x && a->focus.y == b->focus.y && a->focus_radius == b->focus_radius &&
                 (a->radial ? a->radius == b->radius : a->to.x == b->to.x && a->to.y == b->to.y);
    for (size_t i = 0; equal && a->stops != b->stops && i < a->count; i++) {
        equal = stop_equal(&a->stops[i], &b->stops[i]);
    }
    return equal;
}

bool paint_equal(const Paint *a, const Paint *b) {
    if (!a->gradient || !b->gradient) {
        return a->gradient == b->gradient && a->color == b->color;
    }
    return transform_equal(&a->gradient->transform, &b->gradient->transform) &&
           gradient_equal(a->gradient->gradient, b->gradient->gradient);
}

bool stroke_equal(const Stroke *a, const Stroke *b) {
    if (!a || !b || a == b) {
        return a == b;
    }
    bool equal = a->width == b->width && a->cap == b->cap && a->join == b->join &&
                 a->marker_start == b->marker_start && a->marker_end == b->marker_end &&
                 a->miter_limit == b->miter_limit && a->dash_count == b->dash_count &&
                 a->dash_offset == b->dash_offset && a->trim_from == b->trim_from && a->trim_to == b->trim_to;
    for (size_t i = 0; equal && i < a->dash_count; i++) {
        equal = a->dashes[i] == b->dashes[i];
    }
    return equal;
}
