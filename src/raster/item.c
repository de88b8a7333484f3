#include "raster/item.h"

#include "base/number.h"
#include "draw/path.h"
#include "raster/effects/layer.h"
#include "raster/fill.h"
#include "raster/image/fill_image.h"
#include "raster/image/picture_shader.h"
#include "raster/kernels.h"
#include "raster/stroke.h"

#include <stdlib.h>

#define ROUNDNESS 1e-13 /* an ellipse whose axes agree this well is a circle */

typedef struct {
    /* On the canvas. NULL for layers, whose bounds come from what they hold. */
    Box (*bounds)(const DrawItem *item);
    bool (*equal)(const DrawItem *a, const DrawItem *b);
    bool (*draw)(const ItemJob *job);
} ItemKind;

bool job_fail(const ItemJob *job, RasterStatus status) {
    if (job->state->status == RASTER_OK) {
        job->state->status = status;
        job->state->culprit = job->item->origin;
    }
    return false;
}

bool job_reserve(const ItemJob *job, size_t bytes) {
    if (bytes > job->state->budget.bytes) {
        return job_fail(job, RASTER_TOO_LARGE);
    }
    job->state->budget.bytes -= bytes;
    return true;
}

void job_release(const ItemJob *job, size_t bytes) {
    job->state->budget.bytes += bytes;
}

static void job_brush(const ItemJob *job, const Paint *paint, Brush *brush) {
    brush_init(brush, &job->surface, job->state->kernels, paint, job->item->opacity);
    brush->picture = job->picture;
    brush->aliased = job->item->aliased;
}

/* Shapes */

/* A box's mitres are square, so they reach no further than a square cap. */
static double box_stroke_reach(const DrawItem *item) {
    return item->stroke ? fmin(stroke_reach(item->stroke), item->stroke->width * M_SQRT1_2) : 0;
}

static Box rect_bounds(const DrawItem *item) {
    return matrix_apply_box(&item->transform,
                            box_grown((Box){{0, 0}, item->box.size}, box_stroke_reach(item)));
}

/* An ellipse on the canvas is center + u cos θ + v sin θ. */
typedef struct {
    Vec2 center, u, v;
} Ellipse;

static Ellipse place_ellipse(const DrawItem *item) {
    const Matrix *m = &item->transform;
    Vec2 half = {item->box.size.x / 2, item->box.size.y / 2};
    return (Ellipse){matrix_apply(m, half), {m->a * half.x, m->b * half.x}, {m->c * half.y, m->d * half.y}};
}

static Box ellipse_bounds(const DrawItem *item) {
    Ellipse e = place_ellipse(item);
    Vec2 reach = {point_norm((Vec2){e.u.x, e.v.x}), point_norm((Vec2){e.u.y, e.v.y})};
    if (item->stroke) {
        const Matrix *m = &item->transform;
        Vec2 pen = {point_norm((Vec2){m->a, m->c}), point_norm((Vec2){m->b, m->d})};
        reach = point_step(reach, pen, box_stroke_reach(item));
    }
    return (Box){point_step(e.center, reach, -1), point_step(e.center, reach, 1)};
}

static Box path_bounds(const DrawItem *item) {
    return matrix_apply_box(&item->transform,
                            box_grown(item->path->bounds, item->stroke ? stroke_reach(item->stroke) : 0));
}

static bool boxes_equal(const DrawItem *a, const DrawItem *b) {
    return a->box.size.x == b->box.size.x && a->box.size.y == b->box.size.y &&
           a->box.corner_radius == b->box.corner_radius;
}

static bool paths_equal(const DrawItem *a, const DrawItem *b) {
    return !a->path->radii == !b->path->radii && path_equal(a->path, b->path); /* only one may be a card */
}

static bool draw_outline(const ItemJob *job) {
    PaintState *state = job->state;
    if (!state->outliner) {
        state->outliner = outliner_create();
    }
    const Coverage *coverage = NULL;
    RasterStatus status = state->outliner ? outliner_cover(state->outliner, &state->coverages, job->item,
                                                           state->canvas, &state->budget, &coverage)
                                          : RASTER_NO_MEMORY;
    if (status != RASTER_OK) {
        return job_fail(job, status);
    }
    Brush brush;
    job_brush(job, &job->item->paint, &brush);
    for (int i = 0; i < job->surface.clips->count; i++) {
        coverage_paint(coverage, &brush, job->surface.clips->rects[i]);
    }
    return true;
}

static bool draw_rect(const ItemJob *job) {
    const DrawItem *item = job->item;
    const Matrix *m = &item->transform;
    bool upright = (m->b == 0 && m->c == 0) || (m->a == 0 && m->d == 0);
    if (item->stroke || item->box.corner_radius > 0 || !upright) {
        return draw_outline(job);
    }
    Box box = rect_bounds(item);
    Rect touched = rect_covering(box, job->state->canvas);
    Brush brush;
    job_brush(job, &item->paint, &brush);
    for (int i = 0; i < job->surface.clips->count; i++) {
        Rect clip = rect_intersect(job->surface.clips->rects[i], touched);
        if (!rect_is_empty(clip)) {
            fill_box(&brush, box, clip);
        }
    }
    return true;
}

static bool draw_disc(const ItemJob *job, Vec2 center, double radius, double hole, Rect touched) {
    Brush brush;
    job_brush(job, &job->item->paint, &brush);
    for (int i = 0; i < job->surface.clips->count; i++) {
        Rect clip = rect_intersect(job->surface.clips->rects[i], touched);
        if (!rect_is_empty(clip)) {
            fill_disc(&brush, center, radius, hole, clip);
        }
    }
    return true;
}

/* The stroke of what is a circle on the canvas. Its pen is round only if it was a circle all along. */
static bool draw_circle_stroke(const ItemJob *job, Vec2 center, double radius) {
    const DrawItem *item = job->item;
    double half_width = item->stroke->width * radius / item->box.size.x;
    double outer = radius + half_width, hole = radius - half_width;
    if (item->box.size.x != item->box.size.y || stroke_is_broken(item->stroke) ||
        !ring_is_fillable(outer, hole)) {
        return draw_outline(job);
    }
    Rect touched = rect_covering(box_grown((Box){center, center}, outer), job->state->canvas);
    return draw_disc(job, center, outer, hole, touched);
}

static bool draw_ellipse(const ItemJob *job) {
    Ellipse e = place_ellipse(job->item);
    double square = e.u.x * e.u.x + e.u.y * e.u.y;
    double mismatch = fabs(e.v.x * e.v.x + e.v.y * e.v.y - square) + fabs(e.u.x * e.v.x + e.u.y * e.v.y);
    if (!(mismatch < square * ROUNDNESS)) {
        return draw_outline(job);
    }
    return job->item->stroke ? draw_circle_stroke(job, e.center, sqrt(square))
                             : draw_disc(job, e.center, sqrt(square), 0, *job->bounds);
}

/* Text */

typedef struct {
    const ItemJob *job;
    bool needs_layer;      /* it is faded and has a background, which must not show through its glyphs */
    double length, passed; /* of all its glyphs' outlines and of those drawn, if the stroke is trimmed */
} TextJob;

static Box text_bounds(const DrawItem *item) {
    return text_paint_bounds(item->text, &item->transform, item->stroke ? stroke_reach(item->stroke) : 0);
}

static bool texts_equal(const DrawItem *a, const DrawItem *b) {
    return a->text == b->text || text_layout_equal(a->text, b->text);
}

static bool draw_text_box(void *context, Box box, Pixel color) {
    TextJob *text = context;
    DrawItem rect = *text->job->item;
    if (rect.opacity < 1) {
        text->needs_layer = true;
        return false;
    }
    rect.kind = DRAW_RECT;
    rect.transform = matrix_translated(&rect.transform, box.min);
    rect.paint = (Paint){.color = color};
    rect.box.size = point_difference(box.max, box.min);
    rect.box.corner_radius = 0;
    ItemJob job = *text->job;
    job.item = &rect;
    return draw_rect(&job);
}

static bool draw_glyph_mask(void *context, const GlyphMask *mask, const Pixel *fill) {
    const ItemJob *job = ((const TextJob *)context)->job;
    Brush brush;
    job_brush(job, fill ? &(Paint){.color = *fill} : &job->item->paint, &brush);
    for (int i = 0; i < job->surface.clips->count; i++) {
        Rect clip = rect_intersect(job->surface.clips->rects[i], mask->area);
        for (int y = clip.top; y < clip.bottom && clip.left < clip.right; y++) {
            const uint8_t *row = mask->coverage + (size_t)(y - mask->area.top) * mask->stride;
            brush_mask(&brush, clip.left, y, clip.right - clip.left, row + (clip.left - mask->area.left));
        }
    }
    return true;
}

static bool draw_glyph_picture(void *context, const GlyphPicture *picture) {
    const ItemJob *job = ((const TextJob *)context)->job;
    unsigned opacity = divide_by_255(level_of(job->item->opacity) * picture->alpha);
    for (int i = 0; i < job->surface.clips->count; i++) {
        Rect clip = rect_intersect(job->surface.clips->rects[i], picture->area);
        for (int y = clip.top; y < clip.bottom; y++) {
            const Pixel *row = picture->pixels + (size_t)(y - picture->area.top) * picture->stride;
            for (int x = clip.left; x < clip.right; x++) {
                cover_pixel(surface_at(&job->surface, x, y), row[x - picture->area.left], opacity);
            }
        }
    }
    return true;
}

static bool draw_glyph_outline(void *context, const Path *path, const Pixel *fill) {
    ItemJob job = *((const TextJob *)context)->job;
    DrawItem glyph = *job.item;
    glyph.kind = DRAW_PATH;
    glyph.path = path;
    glyph.even_odd = false;
    if (fill && !glyph.stroke) {
        glyph.paint = (Paint){.color = *fill};
    }
    job.item = &glyph;
    return draw_outline(&job);
}

static bool measure_glyph(void *context, const Path *path, const Pixel *fill) {
    (void)fill;
    TextJob *text = context;
    RasterBudget *budget = &text->job->state->budget;
    if (path->point_count > budget->segments) {
        return job_fail(text->job, RASTER_TOO_MANY_SEGMENTS);
    }
    budget->segments -= path->point_count;
    text->length += path_length(path);
    return true;
}

static bool draw_trimmed_glyph(void *context, const Path *path, const Pixel *fill) {
    TextJob *text = context;
    const DrawItem *item = text->job->item;
    double length = path_length(path), start = text->passed;
    text->passed += length;
    if (!(length > 0)) {
        return true;
    }
    Stroke stroke = stroke_trimmed_part(item->stroke, start / text->length, text->passed / text->length);
    DrawItem part = *item;
    part.stroke = &stroke;
    ItemJob job = *text->job;
    job.item = &part;
    return !(stroke.trim_to > stroke.trim_from) || draw_glyph_outline(&(TextJob){.job = &job}, path, fill);
}

static bool draw_text_in_layer(const ItemJob *job) {
    DrawItem solid = *job->item;
    solid.opacity = 1;
    Surface picture = {0};
    bool ok = layer_open(job, &picture) && items_draw(job->state, &picture, &solid, job->bounds, 1);
    if (ok) {
        layer_blend(job, &picture, BLEND_NORMAL);
    }
    layer_close(job, &picture);
    return ok;
}

static bool draw_text(const ItemJob *job) {
    PaintState *state = job->state;
    const DrawItem *item = job->item;
    if (item->opacity < 1 && text_paint_has_underline(item->text)) {
        return draw_text_in_layer(job);
    }
    if (!state->glyphs) {
        state->glyphs = glyph_cache_create();
    }
    TextJob text = {.job = job};
    TextSink sink = {.context = &text,
                     .box = draw_text_box,
                     .mask = draw_glyph_mask,
                     .outline = draw_glyph_outline,
                     .picture = draw_glyph_picture,
                     .color = item->paint.gradient ? PIXEL_BLACK : item->paint.color,
                     .outlines_only = item->stroke != NULL,
                     .reach = item->stroke ? stroke_reach(item->stroke) : 0};
    /* Whether faded text needs a layer must not depend on which part of it is being drawn. */
    Rect clip = item->opacity < 1 ? *job->bounds : damage_bounds(job->surface.clips);
    bool ok = state->glyphs != NULL;
    if (ok && item->stroke && stroke_is_trimmed(item->stroke)) {
        sink.unclipped = true; /* a trim runs through all the glyphs in turn */
        sink.outline = measure_glyph;
        ok = text_paint(state->glyphs, item->text, &item->transform, clip, &sink);
        sink.outline = draw_trimmed_glyph;
    }
    if (ok && text_paint(state->glyphs, item->text, &item->transform, clip, &sink)) {
        return true;
    }
    return text.needs_layer ? draw_text_in_layer(job) : job_fail(job, RASTER_NO_MEMORY);
}

/* Images */

static bool draw_image(const ItemJob *job) {
    PaintState *state = job->state;
    return fill_image(&job->surface, state->kernels, &state->samples, job->item, *job->bounds) ||
           job_fail(job, RASTER_NO_MEMORY);
}

DrawItem picture_rect(const DrawItem *item) {
    const PictureView *view = item->picture;
    const Matrix *m = &item->transform;
    DrawItem rect = *item;
    rect.kind = DRAW_RECT;
    rect.paint = (Paint){.color = PIXEL_BLACK};
    rect.box.size = view->size;
    rect.box.corner_radius = view->corner_radius;
    if (!view->smooth && !view->outline && view->corner_radius == 0 && m->b == 0 && m->c == 0) {
        Box box = rect_bounds(&rect);
        rect.transform = (Matrix){1, 0, 0, 1, number_round(box.min.x), number_round(box.min.y)};
        rect.box.size =
            (Vec2){number_round(box.max.x) - rect.transform.e, number_round(box.max.y) - rect.transform.f};
    }
    return rect;
}

static Box picture_bounds(const DrawItem *item) {
    DrawItem rect = picture_rect(item);
    return rect_bounds(&rect);
}

static bool draw_picture(const ItemJob *job) {
    PictureSampling sampling;
    if (!picture_sampling(job->item->picture, &job->item->transform, &sampling)) {
        return true;
    }
    PictureShader *shader =
        picture_shader_create(job->item->picture, &sampling, damage_bounds(job->surface.clips));
    if (!shader) {
        return job_fail(job, RASTER_NO_MEMORY);
    }
    DrawItem rect = picture_rect(job->item);
    if (job->item->picture->outline) {
        rect.kind = DRAW_PATH;
        rect.path = job->item->picture->outline;
    }
    bool drawn = (rect.kind == DRAW_PATH ? draw_outline : draw_rect)(
        &(ItemJob){job->state, &rect, job->bounds, job->surface, shader});
    free(shader);
    return drawn;
}

/* Any kind */

static const ItemKind kinds[] = {
    [DRAW_RECT] = {rect_bounds, boxes_equal, draw_rect},
    [DRAW_ELLIPSE] = {ellipse_bounds, boxes_equal, draw_ellipse},
    [DRAW_PATH] = {path_bounds, paths_equal, draw_outline},
    [DRAW_TEXT] = {text_bounds, texts_equal, draw_text},
    [DRAW_IMAGE] = {image_bounds, images_equal, draw_image},
    [DRAW_PICTURE] = {picture_bounds, pictures_equal, draw_picture},
    [DRAW_LAYER] = {NULL, layers_equal, layer_draw},
};

Rect item_bounds(const DrawItem *item, Rect canvas, Rect *all) {
    Rect bounds = {0};
    if (item->kind == DRAW_LAYER) {
        bounds = layer_bounds(item, canvas, all);
    } else if (transform_is_finite(&item->transform)) {
        bounds = rect_covering(kinds[item->kind].bounds(item), canvas);
    }
    if (!(item->opacity > 0) || rect_is_empty(bounds)) {
        bounds = (Rect){0};
    }
    if (all) {
        *all = bounds;
    }
    return bounds;
}

bool item_equal(const DrawItem *a, const DrawItem *b) {
    return a->kind == b->kind && transform_equal(&a->transform, &b->transform) && a->opacity == b->opacity &&
           a->even_odd == b->even_odd && paint_equal(&a->paint, &b->paint) &&
           stroke_equal(a->stroke, b->stroke) && kinds[a->kind].equal(a, b);
}

static inline bool keeps_going(PaintState *state, Rect bounds) {
    enum {
        ITEM_PIXELS = 1 << 10, /* what even the smallest item costs */
        PIXELS_BETWEEN_ASKING = 1 << 24
    };
    state->unasked_pixels +=
        (uint64_t)(bounds.right - bounds.left) * (uint64_t)(bounds.bottom - bounds.top) + ITEM_PIXELS;
    if (state->unasked_pixels >= PIXELS_BETWEEN_ASKING) {
        state->unasked_pixels = 0;
        if (cancel_requested(state->cancel)) {
            state->status = RASTER_CANCELLED;
            return false;
        }
    }
    return true;
}

bool job_keeps_going(const ItemJob *job, Rect area) {
    return keeps_going(job->state, area);
}

bool items_draw(PaintState *state, const Surface *surface, const DrawItem *items, const Rect *bounds,
                size_t count) {
    Damage clips;
    for (size_t i = 0; i < count; i += draw_item_extent(&items[i])) {
        clips.count = 0;
        for (int k = 0; k < surface->clips->count; k++) {
            Rect clip = rect_intersect(surface->clips->rects[k], bounds[i]);
            if (!rect_is_empty(clip)) {
                clips.rects[clips.count++] = clip;
            }
        }
        ItemJob job = {state, &items[i], &bounds[i], {surface->pixels, surface->area, &clips}, NULL};
        if (clips.count > 0 && !(keeps_going(state, bounds[i]) && kinds[items[i].kind].draw(&job))) {
            return false;
        }
    }
    return true;
}
