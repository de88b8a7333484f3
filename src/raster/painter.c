#include "raster/painter.h"

#include "base/limits.h"
#include "raster/cost.h"
#include "raster/effects/cache.h"
#include "raster/effects/cast.h"
#include "raster/item.h"
#include "raster/kernels.h"
#include "raster/list_diff.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

/* A larger gradient background is shaded again wherever it is needed, rather than held by every thread. */
#define BACKDROP_BYTES ((size_t)8 << 20)

/* In one frame: as much as filling the largest canvas 512 times. */
#define MOST_PAINTED (512.0 * LIMIT_IMAGE_PIXELS)

/* A gradient background that has stayed the same, and a copy of its paint. */
typedef struct {
    Pixmap pixmap;
    PlacedGradient placed;
    Gradient gradient;
    GradientStop stops[];
} Backdrop;

struct Painter {
    Diagnostics *diagnostics;
    PaintState state;
    Arena scratch; /* for one frame */
    Backdrop *backdrop;
    size_t segments; /* no fewer than a full redraw of the latest list would take */
};

Painter *painter_create(Diagnostics *diagnostics) {
    Painter *painter = calloc(1, sizeof *painter);
    if (!painter) {
        report_no_memory(diagnostics);
        return NULL;
    }
    painter->diagnostics = diagnostics;
    painter->state.kernels = kernels_best();
    return painter;
}

void painter_allow_cancel(Painter *painter, Cancel cancel) {
    painter->state.cancel = cancel;
}

static void backdrop_free(Backdrop *backdrop) {
    if (backdrop) {
        pixmap_free(&backdrop->pixmap);
        free(backdrop);
    }
}

void painter_free(Painter *painter) {
    if (painter) {
        outliner_free(painter->state.outliner);
        results_free(&painter->state.coverages);
        results_free(&painter->state.samples);
        glyph_cache_free(painter->state.glyphs);
        effect_cache_free(painter->state.effects);
        backdrop_free(painter->backdrop);
        arena_free(&painter->scratch);
        free(painter);
    }
}

static void shade_area(Pixmap *pixmap, const PlacedGradient *placed, Rect area) {
    Shader shader = shader_make(placed);
    for (int y = area.top; y < area.bottom; y++) {
        for (int x = area.left; x < area.right; x += SHADER_MOST_PIXELS) {
            int count = area.right - x < SHADER_MOST_PIXELS ? area.right - x : SHADER_MOST_PIXELS;
            shader_row(&shader, x, y, count, pixmap_row(pixmap, y) + x);
        }
    }
}

static Backdrop *backdrop_create(const PlacedGradient *placed, const Pixmap *canvas) {
    size_t stop_bytes = placed->gradient->count * sizeof(GradientStop);
    Backdrop *backdrop = malloc(sizeof *backdrop + stop_bytes);
    if (!backdrop || !pixmap_create(&backdrop->pixmap, canvas->width, canvas->height)) {
        free(backdrop);
        return NULL;
    }
    backdrop->gradient = *placed->gradient;
    backdrop->gradient.stops = memcpy(backdrop->stops, placed->gradient->stops, stop_bytes);
    backdrop->placed = (PlacedGradient){&backdrop->gradient, placed->transform};
    shade_area(&backdrop->pixmap, placed, pixmap_rect(canvas));
    return backdrop;
}

/* Leaves a backdrop only if it shows `paint`. One is made once the paint has proved `steady`. */
static bool prepare_backdrop(Painter *painter, const Pixmap *canvas, const Paint *paint, bool steady) {
    Backdrop *held = painter->backdrop;
    if (held && held->pixmap.width == canvas->width && held->pixmap.height == canvas->height &&
        paint_equal(&(Paint){.gradient = &held->placed}, paint)) {
        return true;
    }
    backdrop_free(held);
    painter->backdrop = NULL;
    if (!paint->gradient || !steady ||
        (size_t)canvas->width * (size_t)canvas->height > BACKDROP_BYTES / sizeof(Pixel)) {
        return true;
    }
    painter->backdrop = backdrop_create(paint->gradient, canvas);
    return painter->backdrop != NULL;
}

static void draw_background(const Painter *painter, Pixmap *canvas, const Paint *paint, Rect area) {
    if (painter->backdrop) {
        pixmap_copy(canvas, &painter->backdrop->pixmap, area);
    } else if (paint->gradient) {
        shade_area(canvas, paint->gradient, area);
    } else {
        pixmap_fill(canvas, area, pixel_alpha(paint->color) ? paint->color : 0);
    }
}

static bool report_failure(const Painter *painter, int64_t frame) {
    const PaintState *state = &painter->state;
    Span place = state->culprit ? *state->culprit : (Span){0};
    if (state->status == RASTER_TOO_MANY_SEGMENTS) {
        diagnostic_hint(report(painter->diagnostics, SEVERITY_ERROR, place,
                               "frame %" PRId64 " needs more than %d million path segments", frame,
                               LIMIT_FRAME_SEGMENTS / 1000000),
                        "use fewer shapes, fewer points or longer dashes");
    } else if (state->status == RASTER_TOO_LARGE) {
        diagnostic_hint(report(painter->diagnostics, SEVERITY_ERROR, place,
                               "frame %" PRId64 " needs more than %zu GiB of layers at once", frame,
                               LIMIT_LIVE_BYTES >> 30),
                        "each faded, masked, blurred or shadowed node inside another is a layer; nest fewer, "
                        "or make them smaller");
    } else if (state->status != RASTER_CANCELLED) {
        report_no_memory(painter->diagnostics);
    }
    return false;
}

/* Starts a frame. Returns the bounds of each item, or NULL without memory. */
static const Rect *measure_items(Painter *painter, const Pixmap *canvas, const DrawList *list) {
    arena_reset(&painter->scratch);
    results_next_frame(&painter->state.coverages);
    results_next_frame(&painter->state.samples);
    Rect *bounds = arena_array(&painter->scratch, list->count, sizeof *bounds);
    for (size_t i = 0; bounds && i < list->count; i += draw_item_extent(&list->items[i])) {
        item_bounds(&list->items[i], pixmap_rect(canvas), bounds + i);
    }
    return bounds;
}

/* An estimate: a fill takes its bounds, and a stroke a band around them. */
static double painted_pixels(const DrawItem *item, Rect bounds) {
    double width = bounds.right > bounds.left ? bounds.right - bounds.left : 0;
    double height = bounds.bottom > bounds.top ? bounds.bottom - bounds.top : 0;
    if (!item->stroke) {
        return width * height;
    }
    const Matrix *m = &item->transform;
    double pen = 1 + item->stroke->width * sqrt(fabs(m->a * m->d - m->b * m->c));
    return fmin(width * height, 2 * pen * (width + height));
}

/* Also finds whether any layer is blurred or has shadows. */
static bool is_affordable(const Painter *painter, const DrawList *list, const Rect *bounds,
                          bool *has_filters) {
    double painted = 0;
    for (size_t i = 0; i < list->count; i++) {
        const DrawItem *item = &list->items[i];
        painted += painted_pixels(item, bounds[i]);
        if (item->kind == DRAW_LAYER && layer_is_filtered(item)) {
            *has_filters = true;
            painted += filter_painted_pixels(item, bounds + i);
        }
        if (painted > MOST_PAINTED && item->origin) {
            diagnostic_hint(report(painter->diagnostics, SEVERITY_ERROR, *item->origin,
                                   "the shapes of frame %" PRId64
                                   " together pass the limit of 2^36 painted pixels",
                                   list->frame),
                            "use fewer or smaller %s, or a smaller canvas",
                            *has_filters ? "shapes, blurs and shadows" : "shapes");
            return false;
        }
    }
    return true;
}

static RasterBudget frame_budget(void) {
    return (RasterBudget){LIMIT_FRAME_SEGMENTS, LIMIT_LIVE_BYTES - RESULTS_IDLE_BYTES - BACKDROP_BYTES};
}

static bool draw_items(Painter *painter, Pixmap *canvas, const DrawList *list, const Rect *bounds,
                       const Damage *damage) {
    PaintState *state = &painter->state;
    state->canvas = pixmap_rect(canvas);
    state->budget = frame_budget();
    state->status = RASTER_OK;
    Surface surface = {canvas->pixels, state->canvas, damage};
    return items_draw(state, &surface, list->items, bounds, list->count);
}

static bool redraw(Painter *painter, Pixmap *canvas, const DrawList *list, const Rect *bounds,
                   const Damage *damage) {
    for (int i = 0; i < damage->count; i++) {
        draw_background(painter, canvas, &list->background, damage->rects[i]);
    }
    bool drawn = draw_items(painter, canvas, list, bounds, damage);
    painter->segments += LIMIT_FRAME_SEGMENTS - painter->state.budget.segments;
    return drawn;
}

static void forget_effects(Painter *painter) {
    effect_cache_free(painter->state.effects);
    painter->state.effects = NULL;
}

static bool prepare_effects(Painter *painter, const Pixmap *canvas, const DrawList *shown,
                            const DrawList *list, const Rect *bounds) {
    PaintState *state = &painter->state;
    if (!state->effects) {
        state->effects = effect_cache_create();
    }
    return state->effects &&
           effect_cache_advance(state->effects, shown, list, bounds, pixmap_rect(canvas), &painter->scratch);
}

bool painter_update(Painter *painter, Pixmap *canvas, const DrawList *shown, const DrawList *list,
                    Damage *damage) {
    const Rect *bounds = measure_items(painter, canvas, list);
    bool steady = shown && paint_equal(&shown->background, &list->background);
    damage->count = 1;
    damage->rects[0] = pixmap_rect(canvas);
    if (!bounds || !prepare_backdrop(painter, canvas, &list->background, steady) ||
        (steady && !list_diff(shown, list, bounds, pixmap_rect(canvas), &painter->scratch, damage))) {
        return report_no_memory(painter->diagnostics);
    }
    bool has_filters = false;
    if (!is_affordable(painter, list, bounds, &has_filters)) {
        return false;
    }
    if (!has_filters) {
        forget_effects(painter);
    } else if (!prepare_effects(painter, canvas, shown, list, bounds)) {
        return report_no_memory(painter->diagnostics);
    }
    if (steady || has_filters) {
        bool drawn = redraw(painter, canvas, list, bounds, damage);
        if (drawn && painter->segments <= LIMIT_FRAME_SEGMENTS) {
            return true;
        }
        if (painter->state.status == RASTER_NO_MEMORY || painter->state.status == RASTER_CANCELLED) {
            return report_failure(painter, list->frame);
        }
    }
    /* The limits are on the whole frame, whatever came before it, so only a full redraw may judge them. */
    painter->segments = 0;
    forget_effects(painter);
    return redraw(painter, canvas, list, bounds, &(Damage){.count = 1, .rects = {pixmap_rect(canvas)}}) ||
           report_failure(painter, list->frame);
}

bool painter_overlay(Painter *painter, Pixmap *canvas, const DrawList *list, Damage *damage) {
    const Rect *bounds = measure_items(painter, canvas, list);
    if (!bounds || !list_diff(NULL, list, bounds, pixmap_rect(canvas), &painter->scratch, damage)) {
        return report_no_memory(painter->diagnostics);
    }
    bool has_filters = false;
    forget_effects(painter);
    return is_affordable(painter, list, bounds, &has_filters) &&
           (draw_items(painter, canvas, list, bounds, damage) || report_failure(painter, list->frame));
}

bool painter_assess(Painter *painter, int width, int height, const DrawList *list, bool *is_in_doubt) {
    const Rect *bounds = measure_items(painter, &(Pixmap){.width = width, .height = height}, list);
    if (!bounds) {
        return report_no_memory(painter->diagnostics);
    }
    bool has_filters = false;
    *is_in_doubt = !list_is_well_within(list, bounds, frame_budget());
    return is_affordable(painter, list, bounds, &has_filters);
}
