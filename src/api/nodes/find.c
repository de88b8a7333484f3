/* anim_find_node: paints each item of a frame alone, on a few pixels around the point. */
#include "api/nodes/nodes.h"
#include "raster/painter.h"
#include "text/layout.h"

#include <stddef.h>

#define REACH 2 /* pixels on each side of the point, so that a hairline can be hit */

typedef struct {
    Painter *painter;
    Pixmap window;
    Vec2 corner; /* of the window, on the canvas */
    bool failed;
} Probe;

static bool probe_hits(Probe *probe, const DrawItem *item) {
    DrawItem alone = {item->kind,
                      .opacity = 1,
                      .even_odd = item->even_odd,
                      .transform = item->transform,
                      .paint = {.color = PIXEL_BLACK},
                      .origin = item->origin};
    if (item->kind == DRAW_TEXT) { /* the gaps between letters count too */
        alone.kind = DRAW_RECT;
        alone.box.size = text_layout_size(item->text);
    } else if (item->paint.gradient || pixel_alpha(item->paint.color) > 0 || item->stamp ||
               item->kind == DRAW_IMAGE || item->kind == DRAW_PICTURE) {
        Paint paint = alone.paint;
        alone = *item;
        alone.paint = paint;
    } else {
        return false;
    }
    alone.transform.e -= probe->corner.x;
    alone.transform.f -= probe->corner.y;
    DrawList list = {.items = &alone, .count = 1, .has_pictures = item->kind == DRAW_PICTURE};
    Damage damage = {0};
    probe->failed = !painter_update(probe->painter, &probe->window, NULL, &list, &damage);
    for (int y = 0; y < probe->window.height && !probe->failed; y++) {
        for (int x = 0; x < probe->window.width; x++) {
            if (pixel_alpha(pixmap_row(&probe->window, y)[x]) > 0) {
                return true;
            }
        }
    }
    return false;
}

/* The frontmost item that shows in the window, or NULL. */
static const DrawItem *probe_items(Probe *probe, const DrawItem *items, size_t count) {
    const DrawItem *front = NULL;
    for (const DrawItem *item = items; item < items + count && !probe->failed;
         item += draw_item_extent(item)) {
        const DrawItem *hit = NULL;
        if (item->kind != DRAW_LAYER) {
            hit = probe_hits(probe, item) ? item : NULL;
        } else if (!item->layer.masked ||
                   probe_items(probe, item + 1 + item->layer.count, item->layer.mask_count)) {
            hit = probe_items(probe, item + 1, item->layer.count);
        }
        front = hit ? hit : front;
    }
    return front;
}

/* A letter of an `each` and an emitter's copy are not in the tree, so they count as what made them. */
static int64_t id_of_item(const AnimInput *input, const DrawItem *item) {
    const Node *node = (const Node *)((const char *)item->origin - offsetof(Node, span));
    while (node_with_id(input, node->index) != node) {
        node = node->parent;
    }
    return node_authored(node)->index;
}

static bool input_find_node(AnimInput *input, const DrawList *list, Vec2 point, int64_t *id) {
    AnimContext *context = input->context;
    bool on_grid = input->look.columns > 0;
    double scale = on_grid ? 1 : input->look.draw.scale;
    int reach = on_grid ? 0 : REACH;
    Probe probe = {painter_create(context->diagnostics),
                   .corner = {floor(point.x * scale) - reach, floor(point.y * scale) - reach}};
    if (probe.painter && pixmap_create(&probe.window, 2 * reach + 1, 2 * reach + 1)) {
        painter_allow_cancel(probe.painter, context_cancel(context));
        const DrawItem *item = list->count > 0 ? probe_items(&probe, list->items, list->count) : NULL;
        *id = item && item->origin && !probe.failed ? id_of_item(input, item) : -1;
    } else {
        probe.failed = !report_no_memory(context->diagnostics);
    }
    if (probe.painter) {
        painter_free(probe.painter);
    }
    pixmap_free(&probe.window);
    return !probe.failed;
}

AnimStatus anim_find_node(AnimInput *input, int64_t index, double x, double y, int64_t *id) {
    Engine *engine;
    *id = -1;
    AnimStatus status = input_seek_nodes(input, index, &engine);
    if (status != ANIM_OK) {
        return status;
    }
    const SceneInfo *info = scene_info(input->scene);
    if (!(x >= 0 && x <= info->width && y >= 0 && y <= info->height)) {
        return ANIM_OK;
    }
    DrawList *list = engine_draw(engine, &input->look.draw);
    bool searched = list && input_find_node(input, list, (Vec2){x, y}, id);
    if (list) {
        draw_list_free(list);
    }
    return context_end(input->context, searched);
}
