#include "raster/text_paint.h"

#include "raster/glyph_cache.h"
#include "text/runs.h"

#include <math.h>

/* Beyond this many pixels a side, masks cost more to keep than outlines do to fill. */
#define LARGEST_MASK 256
/* Covers the rounding of a mask's place and of its outline's points. */
#define ROUNDING_MARGIN 0.125

typedef struct {
    GlyphCache *cache;
    const TextLayout *layout;
    const Matrix *transform;
    Rect clip;
    const TextSink *sink;
    double reach;
} Painting;

static Box box_grown(Box box, double margin) {
    return (Box){{box.min.x - margin, box.min.y - margin}, {box.max.x + margin, box.max.y + margin}};
}

static Box canvas_box(const Matrix *transform, Box box, double reach) {
    return box_grown(matrix_apply_box(transform, box_grown(box, reach)), ROUNDING_MARGIN);
}

static bool may_touch(Box box, Rect clip) {
    return box.max.x > clip.left && box.min.x < clip.right && box.max.y > clip.top && box.min.y < clip.bottom;
}

static bool in_view(const Painting *painting, Box box) {
    return painting->sink->unclipped ||
           may_touch(canvas_box(painting->transform, box, painting->reach), painting->clip);
}

Box text_paint_bounds(const TextLayout *layout, const Matrix *transform, double reach) {
    if (layout->run_count == 0 && layout->box_count == 0) {
        return (Box){{0, 0}, {0, 0}};
    }
    return canvas_box(transform, layout->ink, reach);
}

static Box box_moved(Box box, Vec2 by) {
    return (Box){{box.min.x + by.x, box.min.y + by.y}, {box.max.x + by.x, box.max.y + by.y}};
}

static bool run_paint_outlines(const Painting *painting, const GlyphRun *run, const Pixel *fill) {
    const PlacedGlyph *glyphs = painting->layout->glyphs + run->first;
    for (uint32_t i = 0; i < run->count; i++) {
        Vec2 place = {glyphs[i].x, glyphs[i].y};
        if (!in_view(painting, glyph_run_box(run, box_moved(run->glyph_ink, place)))) {
            continue;
        }
        Vec2 origin = {run->origin.x + place.x * run->scale, run->origin.y + place.y * run->scale};
        const Path *path = glyph_cache_path(painting->cache, run->typeface, glyphs[i].id, origin, run->scale);
        if (!path || !painting->sink->outline(painting->sink->context, path, fill)) {
            return false;
        }
    }
    return true;
}

/* Splits a coordinate into a pixel and the nearest step within it. */
static int pixel_split(double coordinate, uint16_t *phase) {
    double steps = floor(coordinate * GLYPH_PHASES + 0.5);
    double pixel = floor(steps / GLYPH_PHASES);
    *phase = (uint16_t)(steps - pixel * GLYPH_PHASES);
    return (int)pixel;
}

static bool mask_paint(const Painting *painting, GlyphKey *key, Vec2 origin, const Pixel *fill) {
    int x = pixel_split(origin.x, &key->phase_x);
    int y = pixel_split(origin.y, &key->phase_y);
    const GlyphMask *whole = glyph_cache_mask(painting->cache, key);
    if (!whole) {
        return false;
    }
    Rect area = {whole->area.left + x, whole->area.top + y, whole->area.right + x, whole->area.bottom + y};
    GlyphMask mask = {rect_intersect(area, painting->clip), whole->coverage, whole->stride};
    if (rect_is_empty(mask.area)) {
        return true;
    }
    mask.coverage += (size_t)(mask.area.top - area.top) * mask.stride + (size_t)(mask.area.left - area.left);
    return painting->sink->mask(painting->sink->context, &mask, fill);
}

static bool run_paint(const Painting *painting, const GlyphRun *run) {
    const Pixel *fill = run->has_fill ? &run->fill : NULL;
    const Matrix *m = painting->transform;
    Matrix linear = {m->a * run->scale, m->b * run->scale, m->c * run->scale, m->d * run->scale, 0, 0};
    Box ink = canvas_box(&linear, run->glyph_ink, 0);
    bool small = fmax(ink.max.x, 0) - fmin(ink.min.x, 0) <= LARGEST_MASK &&
                 fmax(ink.max.y, 0) - fmin(ink.min.y, 0) <= LARGEST_MASK;
    if (painting->sink->outlines_only || !small) {
        return run_paint_outlines(painting, run, fill);
    }
    GlyphKey key = {.typeface = run->typeface, .a = linear.a, .b = linear.b, .c = linear.c, .d = linear.d};
    Vec2 start = matrix_apply(m, run->origin);
    const PlacedGlyph *glyphs = painting->layout->glyphs + run->first;
    for (uint32_t i = 0; i < run->count; i++) {
        Vec2 offset = matrix_apply(&linear, (Vec2){glyphs[i].x, glyphs[i].y});
        Vec2 origin = {start.x + offset.x, start.y + offset.y};
        key.glyph = glyphs[i].id;
        if (may_touch(box_moved(ink, origin), painting->clip) && !mask_paint(painting, &key, origin, fill)) {
            return false;
        }
    }
    return true;
}

bool text_paint(GlyphCache *cache, const TextLayout *layout, const Matrix *transform, Rect clip,
                const TextSink *sink) {
    Painting painting = {cache, layout, transform, clip, sink, sink->outlines_only ? sink->reach : 0};
    if (rect_is_empty(clip) || !in_view(&painting, layout->ink)) {
        return true;
    }
    for (size_t i = 0; i < layout->box_count && !sink->outlines_only; i++) {
        const SpanBox *box = &layout->boxes[i];
        if (in_view(&painting, box->box) && !sink->box(sink->context, box->box, box->color)) {
            return false;
        }
    }
    for (size_t i = 0; i < layout->run_count; i++) {
        const GlyphRun *run = &layout->runs[i];
        if (run->scale > 0 && in_view(&painting, glyph_run_box(run, run->ink)) &&
            !run_paint(&painting, run)) {
            return false;
        }
    }
    return true;
}
