#include "draw/outline.h"

#include "base/buffer.h"
#include "base/number.h"

typedef struct {
    Arena *arena;
    Buffer verbs, points;
    const DrawItem *last; /* unless that was the second of a fill and a stroke */
    Box last_bounds;
    bool failed;
} Gatherer;

static bool is_same_point(Vec2 a, Vec2 b) {
    return number_equal(a.x, b.x) && number_equal(a.y, b.y);
}

/* A shape that is both filled and stroked is two items in a row, and only the fill may be a box. */
static bool repeats_last(const Gatherer *gatherer, const DrawItem *item, Box bounds) {
    const DrawItem *last = gatherer->last;
    return last && !last->stroke != !item->stroke && is_same_point(bounds.min, gatherer->last_bounds.min) &&
           is_same_point(bounds.max, gatherer->last_bounds.max) &&
           (last->kind != DRAW_PATH || item->kind != DRAW_PATH || path_equal(last->path, item->path));
}

static void add_shape(Gatherer *gatherer, const DrawItem *item) {
    const Path *path = item->kind == DRAW_PATH ? item->path
                       : item->kind == DRAW_RECT
                           ? path_rect(gatherer->arena, item->box.size, item->box.corner_radius)
                           : path_ellipse(gatherer->arena, item->box.size);
    if (!path) {
        gatherer->failed = true;
        return;
    }
    Box bounds = matrix_apply_box(&item->transform, path->bounds);
    if (repeats_last(gatherer, item, bounds)) {
        gatherer->last = NULL;
        return;
    }
    gatherer->last = item;
    gatherer->last_bounds = bounds;
    buffer_append(&gatherer->verbs, path->verbs, path->verb_count);
    for (size_t i = 0; i < path->point_count; i++) {
        Vec2 point = matrix_apply(&item->transform, path->points[i]);
        buffer_append(&gatherer->points, &point, sizeof point);
    }
}

static void add_items(Gatherer *gatherer, const DrawItem *items, size_t count) {
    for (const DrawItem *item = items; item < items + count; item += draw_item_extent(item)) {
        if (item->kind == DRAW_LAYER) {
            add_items(gatherer, item + 1, item->layer.count);
        } else if (item->kind == DRAW_RECT || item->kind == DRAW_ELLIPSE || item->kind == DRAW_PATH) {
            add_shape(gatherer, item);
        }
    }
}

const Path *draw_list_outline(DrawList *list) {
    Gatherer gatherer = {.arena = &list->arena};
    if (list->count > 0) {
        add_items(&gatherer, list->items, list->count);
    }
    const Path *path = NULL;
    if (!gatherer.failed && !gatherer.verbs.failed && !gatherer.points.failed) {
        path = path_create(&list->arena, (const uint8_t *)gatherer.verbs.data, gatherer.verbs.length,
                           (const Vec2 *)gatherer.points.data, gatherer.points.length / sizeof(Vec2));
    }
    buffer_free(&gatherer.verbs);
    buffer_free(&gatherer.points);
    return path;
}
