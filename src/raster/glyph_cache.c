#include "raster/glyph_cache.h"

#include "text/glyph_table.h"

#include <math.h>
#include <stdlib.h>

/* Outlines are enlarged by this before they are taken apart, so that their implied midpoints are exact. */
#define PATH_SHIFT 1

struct GlyphCache {
    GlyphLoader loader;
    GlyphTable masks;
    /* The last path. */
    Buffer verbs, points;
    Arena path_arena;
};

typedef struct {
    GlyphCache *cache;
    Vec2 origin, pen;
    double scale;
} PathWriter;

GlyphCache *glyph_cache_create(void) {
    return calloc(1, sizeof(GlyphCache));
}

void glyph_cache_free(GlyphCache *cache) {
    if (!cache) {
        return;
    }
    glyph_loader_free(&cache->loader);
    glyph_table_free(&cache->masks);
    buffer_free(&cache->verbs);
    buffer_free(&cache->points);
    arena_free(&cache->path_arena);
    free(cache);
}

/* Maps an outline to 64ths of a pixel, y still up, and returns the pixels that it touches, y down. */
static Rect outline_place(FT_Outline *outline, const GlyphKey *key) {
    Matrix m = {key->a,
                key->b,
                key->c,
                key->d,
                (double)key->phase_x / GLYPH_PHASES,
                (double)key->phase_y / GLYPH_PHASES};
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

const GlyphMask *glyph_cache_mask(GlyphCache *cache, const GlyphKey *key) {
    GlyphMask *mask = glyph_table_find(&cache->masks, key, sizeof *key);
    if (mask) {
        return mask;
    }
    FT_Outline *outline = glyph_loader_outline(&cache->loader, key->typeface, key->glyph);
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

static Vec2 writer_point(const PathWriter *writer, const FT_Vector *point) {
    return (Vec2){writer->origin.x + point->x * writer->scale, writer->origin.y - point->y * writer->scale};
}

static int writer_add(PathWriter *writer, PathVerb verb, const Vec2 *points, size_t count) {
    buffer_append_byte(&writer->cache->verbs, verb);
    buffer_append(&writer->cache->points, points, count * sizeof *points);
    writer->pen = points[count - 1];
    return 0;
}

static void writer_close(PathWriter *writer) {
    if (writer->cache->verbs.length > 0) {
        buffer_append_byte(&writer->cache->verbs, PATH_CLOSE);
    }
}

static int writer_move(const FT_Vector *to, void *writer) {
    writer_close(writer);
    return writer_add(writer, PATH_MOVE, (Vec2[]){writer_point(writer, to)}, 1);
}

static int writer_line(const FT_Vector *to, void *writer) {
    return writer_add(writer, PATH_LINE, (Vec2[]){writer_point(writer, to)}, 1);
}

static Vec2 two_thirds_towards(Vec2 from, Vec2 to) {
    return (Vec2){from.x + (to.x - from.x) * 2 / 3, from.y + (to.y - from.y) * 2 / 3};
}

static int writer_quadratic(const FT_Vector *control, const FT_Vector *to, void *context) {
    PathWriter *writer = context;
    Vec2 middle = writer_point(writer, control), end = writer_point(writer, to);
    Vec2 points[] = {two_thirds_towards(writer->pen, middle), two_thirds_towards(end, middle), end};
    return writer_add(writer, PATH_CUBIC, points, 3);
}

static int writer_cubic(const FT_Vector *first, const FT_Vector *second, const FT_Vector *to, void *writer) {
    Vec2 points[] = {writer_point(writer, first), writer_point(writer, second), writer_point(writer, to)};
    return writer_add(writer, PATH_CUBIC, points, 3);
}

const Path *glyph_cache_path(GlyphCache *cache, const Typeface *typeface, uint32_t glyph, Vec2 origin,
                             double scale) {
    static const FT_Outline_Funcs steps = {writer_move,  writer_line, writer_quadratic,
                                           writer_cubic, PATH_SHIFT,  0};
    buffer_clear(&cache->verbs);
    buffer_clear(&cache->points);
    arena_reset(&cache->path_arena);
    PathWriter writer = {.cache = cache, .origin = origin, .scale = scale / (1 << PATH_SHIFT)};
    FT_Outline *outline = glyph_loader_outline(&cache->loader, typeface, glyph);
    if (outline) {
        (void)FT_Outline_Decompose(outline, &steps, &writer); /* a damaged glyph keeps what came before */
        writer_close(&writer);
    }
    if (cache->loader.out_of_memory || cache->verbs.failed || cache->points.failed) {
        return NULL;
    }
    return path_create(&cache->path_arena, (const uint8_t *)cache->verbs.data, cache->verbs.length,
                       (const Vec2 *)cache->points.data, cache->points.length / sizeof(Vec2));
}
