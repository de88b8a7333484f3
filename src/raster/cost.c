/* Every figure here errs on the high side. For segments and bytes that only ever costs time, since a list
 * that seems too costly is then drawn. */
#include "raster/cost.h"

#include "base/number.h"
#include "raster/effects/cast.h"
#include "raster/effects/layer.h"
#include "raster/stroke.h"
#include "text/runs.h"

/* Far more than the glyphs of any ordinary font have, CJK included. */
#define GLYPH_CURVES 200
#define GLYPH_CONTOURS 20
#define GLYPH_LENGTH 20  /* in sides of its box */
#define MASKED_GLYPH 120 /* pixels a side; a filled glyph this small is drawn without segments */
#define BYTES_PER_RUN 24 /* of coverage, while it is gathered */

typedef struct {
    double segments, bytes;
} Cost;

/* What matters of a shape. Its length is in its own space, and follows the control points. */
typedef struct {
    double contours, corners, curves, length;
    double curved; /* the length that decides the steps of its curves */
} Outline;

static Outline path_outline(const Path *path) {
    size_t moves = 0, curves = 0;
    double length = 0, curved = 0;
    const Vec2 *p = path->points, *start = p, *pen = p;
    for (size_t i = 0; i < path->verb_count; i++) {
        PathVerb verb = path->verbs[i];
        moves += verb == PATH_MOVE;
        curves += verb == PATH_CUBIC;
        start = verb == PATH_MOVE ? p : start;
        pen = verb == PATH_CLOSE ? start : pen;
        for (int left = verb == PATH_CUBIC ? 3 : verb != PATH_CLOSE; left > 0; left--, pen = p++) {
            double step = fabs(p->x - pen->x) + fabs(p->y - pen->y);
            length += step;
            curved += verb == PATH_CUBIC ? step : 0;
        }
    }
    /* The lines that close it are no longer than the rest. */
    return (Outline){(double)moves, (double)path->verb_count, (double)curves, 2 * length, curved};
}

/* A whole circle takes about 2.4 * sqrt(radius / tolerance) steps, which is half of what this allows. */
static Outline box_outline(Vec2 size, double radius) {
    double length = 2 * (size.x + size.y);
    return (Outline){1, 5, radius > 0 ? 8 : 0, length, fmin(radius, fmax(size.x, size.y) / 2) * 1.3};
}

/* A curve's steps follow the root of its length, so equal curves take the most. */
static double flattened_points(const Outline *outline, double scale, double tolerance) {
    return outline->corners +
           (outline->curves > 0
                ? 4 * outline->curves + 1.5 * sqrt(outline->curves * outline->curved * scale / tolerance)
                : 0);
}

static double dash_count(const Stroke *stroke, const Outline *outline) {
    double period = 0;
    for (size_t i = 0; i < stroke->dash_count; i++) {
        period += stroke->dashes[i];
    }
    /* Each leg may come into view afresh. */
    return period > 0 ? (outline->length / period + 2 * (outline->corners + outline->curves)) *
                            (double)stroke->dash_count
                      : 0;
}

/* Scanning cuts a polygon into tiles, the smaller the more points it has, and each cut adds points. */
static Cost scanning_cost(double points, double length, double contours, Rect bounds) {
    double width = bounds.right - bounds.left, height = bounds.bottom - bounds.top;
    double tile = points < 512 ? 256 : points < 8192 ? 32 : 1, wide_tile = tile > 32 ? tile : 32;
    length = length < points * (width + height) ? length : points * (width + height);
    return (Cost){
        2 * points + 2 * length / tile + 4 * contours * (width / wide_tile + 1) * (height / wide_tile + 1),
        BYTES_PER_RUN * (width * height < 4 * (length + points) ? width * height : 4 * (length + points))};
}

static Cost outline_cost(Outline outline, const DrawItem *item, Rect bounds) {
    const Stroke *stroke = item->stroke;
    const Matrix *m = &item->transform;
    double scale = fabs(m->a) + fabs(m->b) + fabs(m->c) + fabs(m->d);
    if (!stroke) {
        return scanning_cost(flattened_points(&outline, scale, OUTLINE_TOLERANCE), outline.length * scale,
                             outline.contours, bounds);
    }
    double width = (stroke_has_markers(stroke) ? stroke_marker_reach(stroke) : stroke->width) * scale;
    double half_turn = 8 + sqrt(width / OUTLINE_TOLERANCE); /* points */
    double ends =
        2 * (outline.contours + dash_count(stroke, &outline) + (stroke_has_markers(stroke) ? 6 : 1));
    double turns = outline.corners + 3 * outline.curves;
    double points =
        10 * flattened_points(&outline, scale, OUTLINE_TOLERANCE / number_clamp(width / 4, 1, 16)) +
        half_turn * turns + (stroke->cap == CAP_ROUND ? half_turn : 4) * ends;
    return scanning_cost(points, 2 * (outline.length * scale + width * (turns + ends)),
                         2 * outline.contours + turns, bounds);
}

static Cost text_cost(const DrawItem *item, Rect bounds) {
    const TextLayout *layout = item->text;
    /* If it is faded, it may be drawn in a layer. */
    Cost cost = {layout->box_count * outline_cost(box_outline(layout->size, 0), item, bounds).segments,
                 (BYTES_PER_RUN + sizeof(Pixel)) * (double)rect_area(bounds)};
    double scale = stroke_scale(&item->transform);
    for (const GlyphRun *run = layout->runs; run < layout->runs + layout->run_count; run++) {
        Box ink = run->glyph_ink;
        box_include(&ink, (Vec2){0, 0});
        double side = fmax(ink.max.x - ink.min.x, ink.max.y - ink.min.y) * run->scale;
        if (item->stroke || !(side * scale < MASKED_GLYPH)) {
            Outline glyph = {GLYPH_CONTOURS, GLYPH_CURVES, GLYPH_CURVES, GLYPH_LENGTH * side,
                             GLYPH_LENGTH * side};
            cost.segments += run->count * outline_cost(glyph, item, bounds).segments;
        }
    }
    return cost;
}

static Cost items_cost(const DrawItem *items, const Rect *bounds, size_t count);

static Cost layer_cost(const DrawItem *layer, const Rect *bounds) {
    Cost cost = items_cost(layer + 1, bounds + 1, draw_item_extent(layer) - 1);
    double pixels = 2 * (double)rect_area(*bounds); /* its picture and its mask */
    if (layer_is_filtered(layer)) {
        /* A cast that reaches far draws the contents again, at a size and a place of its own. */
        pixels = layer_reach(layer).has_far
                     ? INFINITY
                     : 2 * pixels + 4 * (double)rect_area(layer_contents_bounds(layer, bounds));
    }
    return (Cost){cost.segments, cost.bytes + pixels * sizeof(Pixel)};
}

static Cost item_cost(const DrawItem *item, const Rect *bounds) {
    switch (item->kind) {
    case DRAW_RECT:
    case DRAW_ELLIPSE:
        return outline_cost(
            box_outline(item->box.size, item->kind == DRAW_ELLIPSE ? INFINITY : item->box.corner_radius),
            item, *bounds);
    case DRAW_PICTURE:
        return outline_cost(box_outline(item->picture->size, INFINITY), item, *bounds);
    case DRAW_PATH:
        return outline_cost(path_outline(item->path), item, *bounds);
    case DRAW_TEXT:
        return text_cost(item, *bounds);
    case DRAW_LAYER:
        return layer_cost(item, bounds);
    case DRAW_IMAGE:
        break;
    }
    return (Cost){0, 0};
}

/* Segments add up over a frame, but each item gives its memory back. */
static Cost items_cost(const DrawItem *items, const Rect *bounds, size_t count) {
    Cost total = {0, 0};
    for (size_t i = 0; i < count; i += draw_item_extent(&items[i])) {
        /* What a layer holds may cast a far shadow from out of view, but then the layer's cost is infinite.
         */
        if (!rect_is_empty(bounds[i])) {
            Cost cost = item_cost(&items[i], &bounds[i]);
            total.segments += cost.segments;
            total.bytes = cost.bytes > total.bytes ? cost.bytes : total.bytes;
        }
    }
    return total;
}

bool list_is_well_within(const DrawList *list, const Rect *bounds, RasterBudget budget) {
    Cost cost = items_cost(list->items, bounds, list->count);
    return cost.segments < (double)budget.segments && cost.bytes < (double)budget.bytes;
}

/* Blurs and shadows */

#define FILTER_COST 16   /* blurring a pixel takes about as long as filling this many */
#define ITEM_PIXELS 1024 /* what even the smallest item costs */
#define EVERYWHERE ((Rect){-1000000000, -1000000000, 1000000000, 1000000000})

/* A far cast moves its source, so anything may come onto the canvas. */
static double pixels_anywhere(Rect bounds, Rect canvas) {
    return fmin((double)bounds.right - bounds.left, canvas.right - canvas.left) *
           fmin((double)bounds.bottom - bounds.top, canvas.bottom - canvas.top);
}

/* Returns how many of the layer's casts are far, and makes `canvas` hold the source of any cast. */
static int count_far_casts(const DrawItem *layer, Rect *canvas) {
    const Effect *effect = layer->layer.effect;
    Reach reach = layer_reach(layer);
    Rect own = *canvas;
    int count = 0;
    *canvas = reach_canvas(&reach, own);
    for (size_t i = 0; reach.has_far && i <= effect->shadow_count; i++) {
        Cast cast = cast_make(layer, i > 0 ? &effect->shadows[i - 1] : NULL);
        *canvas = cast.is_far ? rect_union(*canvas, cast_source(&cast, own)) : *canvas;
        count += cast.is_far;
    }
    return count;
}

static double cast_count(const DrawItem *layer) {
    return 1 + (double)layer->layer.effect->shadow_count;
}

/* For drawing a layer's contents as the source of a far cast. `extent` gets their bounds. */
static double redrawn_pixels(const DrawItem *layer, Rect canvas, Rect *extent) {
    double pixels = 0;
    *extent = (Rect){0};
    for (size_t i = 1; i < draw_item_extent(layer); i += draw_item_extent(&layer[i])) {
        const DrawItem *item = &layer[i];
        Rect bounds, inner = canvas;
        if (item->kind != DRAW_LAYER) {
            bounds = item_bounds(item, EVERYWHERE, NULL);
        } else if (!layer_is_filtered(item)) {
            pixels += redrawn_pixels(item, canvas, &bounds);
        } else {
            int far_casts = count_far_casts(item, &inner);
            pixels += (1 + far_casts) * redrawn_pixels(item, inner, &bounds);
            pixels += cast_count(item) * pixels_anywhere(bounds, inner);
            bounds = far_casts > 0 ? EVERYWHERE : reach_outset(bounds, layer_reach(item).inked);
            pixels += cast_count(item) * FILTER_COST * pixels_anywhere(bounds, canvas);
        }
        pixels += ITEM_PIXELS + pixels_anywhere(bounds, canvas);
        *extent = rect_union(*extent, bounds);
    }
    return pixels;
}

double filter_painted_pixels(const DrawItem *layer, const Rect *bounds) {
    if (rect_is_empty(*bounds)) {
        return 0;
    }
    /* Each cast reads all of the contents, which reach beyond the canvas. */
    double pixels = cast_count(layer) * (FILTER_COST * (double)rect_area(*bounds) +
                                         (double)rect_area(layer_contents_bounds(layer, bounds)));
    Rect canvas = *bounds, extent; /* a layer with a far cast covers its canvas */
    int far_casts = count_far_casts(layer, &canvas);
    if (far_casts > 0) {
        pixels += far_casts * redrawn_pixels(layer, canvas, &extent);
        pixels += far_casts * FILTER_COST * pixels_anywhere(extent, canvas);
    }
    return pixels;
}
