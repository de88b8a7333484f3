#include "raster/text_paint.h"

#include "draw/cubic.h"
#include "draw/glyph_path.h"
#include "text/color_glyph.h"
#include "text/glyph_loader.h"
#include "text/glyph_table.h"
#include "text/runs.h"

#include <math.h>
#include <stdlib.h>

/* The cache: unhinted glyphs as masks, which are kept, and as paths */

/* The places within a pixel, each way, at which a glyph can be drawn. */
#define GLYPH_PHASES 16

/* All that a mask depends on. It has no padding. */
typedef struct {
    const Typeface *typeface;
    double a, b, c, d; /* font units, y down, to pixels; as in Matrix */
    uint64_t variation : 40, glyph : 16, phase_x : 4, phase_y : 4;
} GlyphKey;

typedef struct {
    GlyphKey glyph;
    uint64_t foreground;
} PictureKey;

struct GlyphCache {
    GlyphLoader loader;
    GlyphTable masks, pictures;
    Buffer tile; /* of a colour glyph that is too large to keep */
    /* The last path. */
    GlyphTracer tracer;
    Arena path_arena;
};

GlyphCache *glyph_cache_create(void) {
    return calloc(1, sizeof(GlyphCache));
}

void glyph_cache_free(GlyphCache *cache) {
    if (!cache) {
        return;
    }
    glyph_loader_free(&cache->loader);
    glyph_table_free(&cache->masks);
    glyph_table_free(&cache->pictures);
    buffer_free(&cache->tile);
    glyph_tracer_free(&cache->tracer);
    arena_free(&cache->path_arena);
    free(cache);
}

static Matrix key_placement(const GlyphKey *key) {
    return (Matrix){key->a,
                    key->b,
                    key->c,
                    key->d,
                    (double)key->phase_x / GLYPH_PHASES,
                    (double)key->phase_y / GLYPH_PHASES};
}

/* Maps an outline to 64ths of a pixel, y still up, and returns the pixels that it touches, y down. */
static Rect outline_place(FT_Outline *outline, const GlyphKey *key) {
    Matrix m = key_placement(key);
    for (int i = 0; i < outline->n_points; i++) {
        FT_Vector *point = &outline->points[i];
        Vec2 placed = matrix_apply(&m, (Vec2){point->x, -point->y});
        *point = (FT_Vector){lrint(placed.x * 64), lrint(placed.y * -64)};
    }
    FT_BBox box;
    FT_Outline_Get_CBox(outline, &box);
    return (Rect){(int)floor(box.xMin / 64.0), (int)floor(box.yMax / -64.0), (int)ceil(box.xMax / 64.0),
                  (int)ceil(box.yMin / -64.0)};
}

/* Its area, which may be empty, counts from the pixel that holds the glyph's origin. The caller has seen to
 * it that the glyph is small. Valid until the next call, and NULL without memory. */
static const GlyphMask *glyph_cache_mask(GlyphCache *cache, const GlyphKey *key, Variation variation) {
    GlyphMask *mask = glyph_table_find(&cache->masks, key, sizeof *key);
    if (mask) {
        return mask;
    }
    FT_Outline *outline = glyph_loader_outline(&cache->loader, key->typeface, variation, key->glyph);
    if (cache->loader.out_of_memory) {
        return NULL;
    }
    Rect area = outline ? outline_place(outline, key) : (Rect){0};
    int width = area.right - area.left, height = area.bottom - area.top;
    mask = glyph_table_add(&cache->masks, key, sizeof *key, sizeof *mask + (size_t)width * (size_t)height);
    if (!mask) {
        return NULL;
    }
    uint8_t *coverage = (uint8_t *)(mask + 1);
    *mask = (GlyphMask){area, coverage, (size_t)width};
    if (!rect_is_empty(area)) {
        FT_Outline_Translate(outline, area.left * -64L, area.bottom * 64L);
        glyph_loader_render(&cache->loader, outline, coverage, width, height);
    }
    return mask;
}

/* The same for a colour glyph. */
static const GlyphPicture *glyph_cache_picture(GlyphCache *cache, const PictureKey *key,
                                               Variation variation) {
    GlyphPicture *picture = glyph_table_find(&cache->pictures, key, sizeof *key);
    if (picture) {
        return picture;
    }
    ColorGlyph glyph = {key->glyph.typeface, variation, key->glyph.glyph};
    Matrix placement = key_placement(&key->glyph);
    Rect area = {0};
    Box ink;
    if (color_glyph_ink(&cache->loader, &glyph, &ink)) {
        ink = matrix_apply_box(&placement, ink);
        area =
            (Rect){(int)floor(ink.min.x), (int)floor(ink.min.y), (int)ceil(ink.max.x), (int)ceil(ink.max.y)};
    }
    Pixmap pixmap = {area.right - area.left, area.bottom - area.top, NULL};
    picture = glyph_table_add(&cache->pictures, key, sizeof *key,
                              sizeof *picture + (size_t)pixmap.width * (size_t)pixmap.height * sizeof(Pixel));
    if (!picture) {
        return NULL;
    }
    pixmap.pixels = (Pixel *)(picture + 1);
    *picture = (GlyphPicture){area, pixmap.pixels, .stride = (size_t)pixmap.width};
    placement.e -= area.left;
    placement.f -= area.top;
    return color_glyph_draw(&cache->loader, &glyph, &placement, (Pixel)key->foreground, &pixmap) ? picture
                                                                                                 : NULL;
}

/* In the layout's space. Valid until the next call, and NULL without memory. */
static const Path *glyph_cache_path(GlyphCache *cache, const GlyphRun *run, uint32_t glyph, Vec2 origin) {
    arena_reset(&cache->path_arena);
    return glyph_path(&cache->tracer, &cache->loader, run, glyph, origin, run->scale, &cache->path_arena);
}

/* Painting */

/* Beyond this many pixels a side, masks cost more to keep than outlines do to fill. */
#define LARGEST_MASK 256
#define PICTURE_TILE 128
/* Covers the rounding of a mask's place and of its outline's points. */
#define ROUNDING_MARGIN 0.125

typedef struct {
    GlyphCache *cache;
    const TextLayout *layout;
    const Matrix *transform;
    Rect clip;
    const TextSink *sink;
    double reach;
} TextPainting;

static Box canvas_box(const Matrix *transform, Box box, double reach) {
    return box_grown(matrix_apply_box(transform, box_grown(box, reach)), ROUNDING_MARGIN);
}

static bool may_touch(Box box, Rect clip) {
    return box.max.x > clip.left && box.min.x < clip.right && box.max.y > clip.top && box.min.y < clip.bottom;
}

static bool in_view(const TextPainting *painting, Box box) {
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

static bool is_picture(const TextPainting *painting, const PlacedGlyph *glyph) {
    return glyph->colored && painting->sink->picture && !painting->sink->outlines_only;
}

/* Hands over the part of `whole`, moved by (x, y), that is in the clip. */
static bool picture_paint(const TextPainting *painting, const GlyphPicture *whole, int x, int y,
                          Pixel color) {
    Rect area = {whole->area.left + x, whole->area.top + y, whole->area.right + x, whole->area.bottom + y};
    GlyphPicture picture = {rect_intersect(area, painting->clip), whole->pixels, whole->stride,
                            pixel_alpha(color)};
    if (rect_is_empty(picture.area)) {
        return true;
    }
    picture.pixels +=
        (size_t)(picture.area.top - area.top) * picture.stride + (size_t)(picture.area.left - area.left);
    return painting->sink->picture(painting->sink->context, &picture);
}

static int tile_start(int coordinate) {
    return (int)floor((double)coordinate / PICTURE_TILE) * PICTURE_TILE;
}

/* The tiles lie on a grid of the canvas, so that no pixel depends on the clip. */
static bool large_picture_paint(const TextPainting *painting, const GlyphRun *run, uint32_t id, Vec2 origin) {
    GlyphCache *cache = painting->cache;
    Pixel color = run->has_fill ? run->fill : painting->sink->color;
    ColorGlyph glyph = {run->typeface, run->variation, id};
    Box ink;
    if (pixel_alpha(color) == 0 || !color_glyph_ink(&cache->loader, &glyph, &ink)) {
        return !cache->loader.out_of_memory;
    }
    Matrix placement =
        matrix_multiply(painting->transform, &(Matrix){run->scale, 0, 0, run->scale, origin.x, origin.y});
    TextPainting part = *painting;
    part.clip = rect_covering(matrix_apply_box(&placement, ink), painting->clip);
    size_t size = sizeof(Pixel[PICTURE_TILE][PICTURE_TILE]);
    Pixmap tile = {PICTURE_TILE, PICTURE_TILE, buffer_reserve(&cache->tile, size)};
    GlyphPicture picture = {pixmap_rect(&tile), tile.pixels, .stride = PICTURE_TILE};
    if (!tile.pixels) {
        return false;
    }
    for (int y = tile_start(part.clip.top); y < part.clip.bottom; y += PICTURE_TILE) {
        for (int x = tile_start(part.clip.left); x < part.clip.right; x += PICTURE_TILE) {
            Matrix within = placement;
            within.e -= x;
            within.f -= y;
            memset(tile.pixels, 0, size);
            if (!color_glyph_draw(&cache->loader, &glyph, &within, color, &tile) ||
                !picture_paint(&part, &picture, x, y, color)) {
                return false;
            }
        }
    }
    return true;
}

static bool outline_paint(const TextPainting *painting, const Path *path, const Pixel *fill) {
    return path && painting->sink->outline(painting->sink->context, path, fill);
}

static bool run_paint_outlines(const TextPainting *painting, const GlyphRun *run, const Pixel *fill) {
    const PlacedGlyph *glyphs = painting->layout->glyphs + run->first;
    for (uint32_t i = 0; i < run->count; i++) {
        Vec2 place = {glyphs[i].x, glyphs[i].y};
        if (!in_view(painting, glyph_run_box(run, box_moved(run->glyph_ink, place)))) {
            continue;
        }
        Vec2 origin = {run->origin.x + place.x * run->scale, run->origin.y + place.y * run->scale};
        if (is_picture(painting, &glyphs[i])
                ? !large_picture_paint(painting, run, glyphs[i].id, origin)
                : !outline_paint(painting, glyph_cache_path(painting->cache, run, glyphs[i].id, origin),
                                 fill)) {
            return false;
        }
    }
    return true;
}

/* Splits a coordinate into a pixel and the nearest step within it. */
static int pixel_split(double coordinate, unsigned *phase) {
    double steps = floor(coordinate * GLYPH_PHASES + 0.5);
    double pixel = floor(steps / GLYPH_PHASES);
    *phase = (unsigned)(steps - pixel * GLYPH_PHASES);
    return (int)pixel;
}

static bool mask_paint(const TextPainting *painting, const GlyphMask *whole, int x, int y,
                       const Pixel *fill) {
    Rect area = {whole->area.left + x, whole->area.top + y, whole->area.right + x, whole->area.bottom + y};
    GlyphMask mask = {rect_intersect(area, painting->clip), whole->coverage, whole->stride};
    if (rect_is_empty(mask.area)) {
        return true;
    }
    mask.coverage += (size_t)(mask.area.top - area.top) * mask.stride + (size_t)(mask.area.left - area.left);
    return painting->sink->mask(painting->sink->context, &mask, fill);
}

/* `key` is set for the run. */
static bool small_glyph_paint(const TextPainting *painting, const GlyphRun *run, const PlacedGlyph *glyph,
                              GlyphKey *key, Vec2 origin) {
    unsigned phase_x, phase_y;
    int x = pixel_split(origin.x, &phase_x), y = pixel_split(origin.y, &phase_y);
    key->glyph = glyph->id;
    key->phase_x = phase_x;
    key->phase_y = phase_y;
    if (is_picture(painting, glyph)) {
        Pixel color = run->has_fill ? run->fill : painting->sink->color;
        const GlyphPicture *picture =
            glyph_cache_picture(painting->cache, &(PictureKey){*key, color | PIXEL_BLACK}, run->variation);
        return picture && picture_paint(painting, picture, x, y, color);
    }
    const GlyphMask *mask = glyph_cache_mask(painting->cache, key, run->variation);
    return mask && mask_paint(painting, mask, x, y, run->has_fill ? &run->fill : NULL);
}

static bool run_paint(const TextPainting *painting, const GlyphRun *run) {
    const Matrix *m = painting->transform;
    Matrix linear = {m->a * run->scale, m->b * run->scale, m->c * run->scale, m->d * run->scale, 0, 0};
    Box ink = canvas_box(&linear, run->glyph_ink, 0);
    bool small = fmax(ink.max.x, 0) - fmin(ink.min.x, 0) <= LARGEST_MASK &&
                 fmax(ink.max.y, 0) - fmin(ink.min.y, 0) <= LARGEST_MASK;
    if (painting->sink->outlines_only || !small) {
        return run_paint_outlines(painting, run, run->has_fill ? &run->fill : NULL);
    }
    GlyphKey key = {run->typeface, linear.a, linear.b,
                    linear.c,      linear.d, .variation = variation_bits(run->variation)};
    Vec2 start = matrix_apply(m, run->origin);
    const PlacedGlyph *glyphs = painting->layout->glyphs + run->first;
    for (uint32_t i = 0; i < run->count; i++) {
        Vec2 offset = matrix_apply(&linear, (Vec2){glyphs[i].x, glyphs[i].y});
        Vec2 origin = {start.x + offset.x, start.y + offset.y};
        if (may_touch(box_moved(ink, origin), painting->clip) &&
            !small_glyph_paint(painting, run, &glyphs[i], &key, origin)) {
            return false;
        }
    }
    return true;
}

static bool underline_paint(const TextPainting *painting, const SpanBox *underline) {
    Box box = underline->box;
    Vec2 corners[] = {box.min, {box.max.x, box.min.y}, box.max, {box.min.x, box.max.y}};
    arena_reset(&painting->cache->path_arena);
    return outline_paint(painting,
                         path_polygon(&painting->cache->path_arena, corners, COUNT_OF(corners), true),
                         underline->kind == BOX_FILLED_UNDERLINE ? &underline->color : NULL);
}

bool text_paint_has_underline(const TextLayout *layout) {
    for (size_t i = 0; i < layout->box_count; i++) {
        if (layout->boxes[i].kind != BOX_BACKGROUND) {
            return true;
        }
    }
    return false;
}

bool text_paint(GlyphCache *cache, const TextLayout *layout, const Matrix *transform, Rect clip,
                const TextSink *sink) {
    TextPainting painting = {cache, layout, transform, clip, sink, sink->outlines_only ? sink->reach : 0};
    if (rect_is_empty(clip) || !in_view(&painting, layout->ink)) {
        return true;
    }
    for (size_t i = 0; i < layout->box_count && !sink->outlines_only; i++) {
        const SpanBox *box = &layout->boxes[i];
        if (box->kind == BOX_BACKGROUND && in_view(&painting, box->box) &&
            !sink->box(sink->context, box->box, box->color)) {
            return false;
        }
    }
    for (size_t i = 0; i < layout->box_count; i++) {
        const SpanBox *box = &layout->boxes[i];
        if (box->kind != BOX_BACKGROUND && in_view(&painting, box->box) && !underline_paint(&painting, box)) {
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
