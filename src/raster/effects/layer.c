#include "raster/effects/layer.h"

#include "raster/effects/cache.h"
#include "raster/effects/card.h"
#include "raster/effects/cast.h"
#include "raster/effects/filter.h"
#include "raster/window.h"

#include <stdlib.h>

/* Measuring */

static Rect run_bounds(const DrawItem *items, size_t count, Rect canvas, Rect *all) {
    Rect bounds = {0};
    for (size_t i = 0; i < count; i += draw_item_extent(&items[i])) {
        bounds = rect_union(bounds, item_bounds(&items[i], canvas, all ? all + i : NULL));
    }
    return bounds;
}

Rect layer_measure_contents(const DrawItem *layer, Rect canvas, Rect *all) {
    size_t count = layer->layer.count;
    Rect picture = run_bounds(layer + 1, count, canvas, all ? all + 1 : NULL);
    Rect mask = run_bounds(layer + 1 + count, layer->layer.mask_count, canvas, all ? all + 1 + count : NULL);
    return layer->layer.masked ? rect_intersect(picture, mask) : picture;
}

Rect layer_contents_bounds(const DrawItem *layer, const Rect *all) {
    Rect picture = {0}, mask = {0};
    for (size_t i = 1; i < draw_item_extent(layer); i += draw_item_extent(&layer[i])) {
        Rect *side = i <= layer->layer.count ? &picture : &mask;
        *side = rect_union(*side, all[i]);
    }
    return layer->layer.masked ? rect_intersect(picture, mask) : picture;
}

Rect layer_bounds(const DrawItem *layer, Rect canvas, Rect *all) {
    if (!layer_is_filtered(layer)) {
        return layer_measure_contents(layer, canvas, all);
    }
    Reach reach = layer_reach(layer);
    Rect contents = layer_measure_contents(layer, reach_canvas(&reach, canvas), all);
    return reach.has_far ? canvas : rect_intersect(reach_outset(contents, reach.inked), canvas);
}

/* Comparing */

static bool points_equal(Vec2 a, Vec2 b) {
    return a.x == b.x && a.y == b.y;
}

static bool shadows_equal(const Shadow *a, const Shadow *b) {
    return a->color == b->color && points_equal(a->sigma, b->sigma) && points_equal(a->offset, b->offset) &&
           a->spread == b->spread && a->inner == b->inner && a->hard == b->hard &&
           a->knocked_out == b->knocked_out;
}

bool layer_filters_equal(const DrawItem *a, const DrawItem *b) {
    const Effect *first = a->layer.effect, *second = b->layer.effect;
    bool equal = a->layer.masked == b->layer.masked && a->layer.is_window == b->layer.is_window &&
                 a->layer.by_luminance == b->layer.by_luminance;
    if (!first || !second) {
        return equal && first == second;
    }
    equal = equal && transform_equal(&a->transform, &b->transform) &&
            points_equal(first->blur, second->blur) && first->shadow_count == second->shadow_count &&
            first->without_picture == second->without_picture;
    for (size_t i = 0; equal && i < first->shadow_count; i++) {
        equal = shadows_equal(&first->shadows[i], &second->shadows[i]);
    }
    return equal;
}

bool layers_equal(const DrawItem *a, const DrawItem *b) {
    return draw_item_blend(a) == draw_item_blend(b) && layer_filters_equal(a, b);
}

/* Drawing */

/* It is charged as if all of the item were being drawn, so that the limit does not depend on what has
 * changed. */
bool layer_open(const ItemJob *job, Surface *picture) {
    size_t charge = rect_area(*job->bounds) * sizeof(Pixel);
    *picture = (Surface){NULL, damage_bounds(job->surface.clips), job->surface.clips};
    if (!job_reserve(job, charge)) {
        return false;
    }
    size_t count = rect_area(picture->area);
    picture->pixels = calloc(count > 0 ? count : 1, sizeof(Pixel)); /* for 0, calloc may give NULL */
    if (!picture->pixels) {
        job_release(job, charge);
        return job_fail(job, RASTER_NO_MEMORY);
    }
    return true;
}

void layer_close(const ItemJob *job, Surface *picture) {
    if (picture->pixels) {
        job_release(job, rect_area(*job->bounds) * sizeof(Pixel));
        free(picture->pixels);
    }
}

void layer_blend(const ItemJob *job, const Surface *picture, BlendMode mode) {
    const Kernels *kernels = job->state->kernels;
    unsigned alpha = level_of(job->item->opacity);
    for (int i = 0; i < job->surface.clips->count; i++) {
        Rect clip = job->surface.clips->rects[i];
        for (int y = clip.top; y < clip.bottom; y++) {
            Pixel *row = surface_at(&job->surface, clip.left, y);
            if (mode == BLEND_NORMAL) {
                kernels->blend_pixels(row, clip.right - clip.left, surface_at(picture, clip.left, y), alpha);
            } else {
                kernels->blend_mode(row, clip.right - clip.left, surface_at(picture, clip.left, y), alpha,
                                    mode);
            }
        }
    }
}

/* With SVG's weights, in 65,536ths. */
static void brightness_to_alpha(Pixel *row, int count) {
    for (int i = 0; i < count; i++) {
        unsigned sum = (row[i] & 255) * 13926 + (row[i] >> 8 & 255) * 46885 + (row[i] >> 16 & 255) * 4725;
        row[i] = divide_by_255(((sum + 32768) >> 16) * pixel_alpha(row[i])) << 24;
    }
}

static void mask_row(Pixel *row, const Pixel *mask, int count) {
    for (int i = 0; i < count; i++) {
        row[i] = (row[i] & 0xffffff) | divide_by_255(pixel_alpha(row[i]) * pixel_alpha(mask[i])) << 24;
    }
}

static bool apply_mask(const ItemJob *job) {
    const DrawItem *layer = job->item;
    size_t first = 1 + layer->layer.count;
    Surface mask;
    bool ok = layer_open(job, &mask) &&
              items_draw(job->state, &mask, layer + first, job->bounds + first, layer->layer.mask_count);
    for (int i = 0; ok && i < mask.clips->count; i++) {
        Rect clip = mask.clips->rects[i];
        for (int y = clip.top; y < clip.bottom; y++) {
            Pixel *cover = surface_at(&mask, clip.left, y);
            if (layer->layer.by_luminance) {
                brightness_to_alpha(cover, clip.right - clip.left);
            }
            mask_row(surface_at(&job->surface, clip.left, y), cover, clip.right - clip.left);
        }
    }
    layer_close(job, &mask);
    return ok;
}

bool layer_draw_contents(const ItemJob *job, Rect canvas, const Surface *surface) {
    PaintState *state = job->state;
    const DrawItem *layer = job->item;
    Rect outer = state->canvas;
    state->canvas = canvas;
    bool ok = items_draw(state, surface, layer + 1, job->bounds + 1, layer->layer.count) &&
              (!layer->layer.masked || apply_mask(&(ItemJob){state, layer, job->bounds, *surface, NULL}));
    state->canvas = outer;
    return ok;
}

static bool draw_card(const ItemJob *job, const Card *card, Rect canvas, const Surface *surface) {
    return card_draw(&(ItemJob){job->state, job->item, job->bounds, *surface, NULL}, card) &&
           (card->is_blurred || layer_draw_contents(job, canvas, surface));
}

static bool draw_kept(const ItemJob *job, KeptPicture *kept) {
    size_t charge = rect_area(*job->bounds) * sizeof(Pixel); /* as it would be without the cache */
    Surface picture = {kept->pixels, kept->area, &kept->stale};
    if (!job_reserve(job, charge)) {
        return false;
    }
    bool ok = kept->stale.count == 0 || filter_draw(job, &picture);
    if (ok) {
        kept->stale.count = 0;
        layer_blend(job, &picture, draw_item_blend(job->item));
    }
    job_release(job, charge);
    return ok;
}

bool layer_draw(const ItemJob *job) {
    const DrawItem *layer = job->item;
    if (layer_is_upright_window(layer)) {
        return window_draw(job->state, &job->surface, layer, job->bounds);
    }
    Rect canvas = job->state->canvas;
    bool is_filtered = layer_is_filtered(layer), is_card = false;
    Card card;
    if (is_filtered) {
        Reach reach = layer_reach(layer);
        canvas = reach_canvas(&reach, canvas);
        is_card = card_find(layer, canvas, job->bounds, &card);
        if (is_card && layer->opacity >= 1 && draw_item_blend(layer) == BLEND_NORMAL) {
            return draw_card(job, &card, canvas, &job->surface);
        }
        KeptPicture *kept = is_card ? NULL : effect_cache_find(job->state->effects, layer, *job->bounds);
        if (kept) {
            return draw_kept(job, kept);
        }
    }
    Surface picture;
    bool ok = layer_open(job, &picture) && (is_card       ? draw_card(job, &card, canvas, &picture)
                                            : is_filtered ? filter_draw(job, &picture)
                                                          : layer_draw_contents(job, canvas, &picture));
    if (ok) {
        layer_blend(job, &picture, draw_item_blend(layer));
    }
    layer_close(job, &picture);
    return ok;
}
