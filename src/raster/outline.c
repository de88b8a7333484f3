#include "raster/outline.h"

#include "base/buffer.h"
#include "base/limits.h"
#include "base/number.h"
#include "raster/stroke.h"

#include <stdlib.h>

#define TOLERANCE 0.02        /* pixels */
#define FINEST_TOLERANCE 1e-9 /* of a shape's size or its pen's, whichever is less; bounds the work */
#define CACHE_SLOTS 4096
#define LARGEST_ENTRY (OUTLINE_CACHE_BYTES / 4)

/* A shape is stored only when it is seen a second time, so that moving ones push nothing out. */
typedef struct {
    uint64_t seen_hash;
    char *key;
    size_t key_length;
    Coverage *coverage;
} CacheSlot;

struct Outliner {
    Scanner *scanner;
    Stroker *stroker;
    Polylines center, pieces, polygon;
    Buffer key;
    Coverage *latest; /* unless it went into the cache */
    CacheSlot slots[CACHE_SLOTS];
    size_t cached_bytes, next_eviction;
};

Outliner *outliner_create(void) {
    Outliner *outliner = calloc(1, sizeof *outliner);
    if (!outliner) {
        return NULL;
    }
    outliner->scanner = scanner_create();
    outliner->stroker = stroker_create();
    if (!outliner->scanner || !outliner->stroker) {
        outliner_free(outliner);
        return NULL;
    }
    return outliner;
}

static void evict(Outliner *outliner, CacheSlot *slot) {
    if (slot->coverage) {
        outliner->cached_bytes -= slot->key_length + slot->coverage->bytes;
        free(slot->key);
        free(slot->coverage);
        *slot = (CacheSlot){0};
    }
}

void outliner_free(Outliner *outliner) {
    if (!outliner) {
        return;
    }
    for (size_t i = 0; i < CACHE_SLOTS; i++) {
        evict(outliner, &outliner->slots[i]);
    }
    scanner_free(outliner->scanner);
    stroker_free(outliner->stroker);
    polylines_free(&outliner->center);
    polylines_free(&outliner->pieces);
    polylines_free(&outliner->polygon);
    buffer_free(&outliner->key);
    free(outliner->latest);
    free(outliner);
}

static void flatten_shape(Polylines *lines, const DrawItem *shape, const Matrix *transform) {
    if (shape->kind == DRAW_RECT) {
        flatten_rect(lines, shape->box.size, shape->box.corner_radius, transform);
    } else if (shape->kind == DRAW_ELLIPSE) {
        flatten_ellipse(lines, shape->box.size, transform);
    } else {
        flatten_path(lines, shape->path, transform);
    }
}

/* In the shape's own space. */
static double stroke_tolerance(const DrawItem *shape) {
    const Stroke *stroke = shape->stroke;
    double scale = stroke_scale(&shape->transform);
    double tolerance = TOLERANCE / scale;
    if (shape->kind == DRAW_PATH || stroke_is_broken(stroke)) {
        /* A flat cap is square to the last line, not to the curve, and a wide one shows the difference. */
        tolerance /= number_clamp(stroke->width * scale / 4, 1, 16);
    }
    Vec2 size = shape->kind == DRAW_PATH ? point_difference(shape->path->bounds.max, shape->path->bounds.min)
                                         : shape->box.size;
    return fmax(tolerance, fmin(stroke->width, point_norm(size)) * FINEST_TOLERANCE);
}

/* The pen works in the shape's own space, so that it is stretched along with the shape. */
static RasterStatus trace_stroke(Outliner *outliner, const DrawItem *shape) {
    Matrix inverse;
    if (!matrix_invert(&shape->transform, &inverse)) {
        return RASTER_OK;
    }
    Box view = box_grown(matrix_apply_box(&inverse, outliner->polygon.view), stroke_reach(shape->stroke));
    Polylines *lines = &outliner->center;
    polylines_reset(lines, view, stroke_tolerance(shape), LIMIT_FRAME_SEGMENTS);
    lines->measured = stroke_is_broken(shape->stroke);
    flatten_shape(lines, shape, &MATRIX_IDENTITY);
    if (lines->measured && !lines->failed) {
        polylines_reset(&outliner->pieces, view, lines->tolerance, LIMIT_FRAME_SEGMENTS);
        stroke_break(shape->stroke, lines, &outliner->pieces);
        lines = &outliner->pieces;
    }
    if (lines->failed) {
        return polylines_status(lines);
    }
    stroke_expand(outliner->stroker, shape->stroke, lines, &shape->transform, &outliner->polygon);
    return polylines_status(&outliner->polygon);
}

static RasterStatus cover_afresh(Outliner *outliner, const DrawItem *shape, Rect canvas,
                                 RasterBudget budget) {
    Box view = {{canvas.left, canvas.top}, {canvas.right, canvas.bottom}};
    /* Each point of a centre line gives one on either side, in view or not. */
    polylines_reset(&outliner->polygon, box_grown(view, 1), TOLERANCE, (size_t)2 * LIMIT_FRAME_SEGMENTS);
    RasterStatus status;
    if (shape->stroke) {
        status = trace_stroke(outliner, shape);
    } else {
        flatten_shape(&outliner->polygon, shape, &shape->transform);
        status = polylines_status(&outliner->polygon);
    }
    if (status != RASTER_OK) {
        return status;
    }
    return scanner_cover(outliner->scanner, &outliner->polygon, shape->even_odd && !shape->stroke, canvas,
                         budget, &outliner->latest);
}

static void append_array(Buffer *key, const void *items, size_t count, size_t item_size) {
    buffer_append(key, &count, sizeof count);
    if (count > 0) {
        buffer_append(key, items, count * item_size);
    }
}

/* All that the coverage depends on, by value, since a list's pointers die with it. */
static void write_key(Buffer *key, const DrawItem *shape, Rect canvas) {
    const Stroke *stroke = shape->stroke;
    const int head[] = {shape->kind, shape->even_odd, stroke != NULL, canvas.right, canvas.bottom};
    buffer_clear(key);
    buffer_append(key, head, sizeof head);
    buffer_append(key, &shape->transform, sizeof shape->transform);
    if (stroke) {
        const double pen[] = {stroke->width,       stroke->cap,       stroke->join,
                              stroke->dash_offset, stroke->trim_from, stroke->trim_to};
        buffer_append(key, pen, sizeof pen);
        append_array(key, stroke->dashes, stroke->dash_count, sizeof(double));
    }
    if (shape->kind == DRAW_PATH) {
        append_array(key, shape->path->verbs, shape->path->verb_count, 1);
        append_array(key, shape->path->points, shape->path->point_count, sizeof(Vec2));
    } else {
        buffer_append(key, &shape->box, sizeof shape->box);
    }
}

/* Moves the latest coverage into the slot. False without memory. */
static bool remember(Outliner *outliner, CacheSlot *slot, Str key) {
    size_t bytes = key.length + outliner->latest->bytes;
    if (bytes > LARGEST_ENTRY) {
        return true;
    }
    evict(outliner, slot);
    while (outliner->cached_bytes + bytes > OUTLINE_CACHE_BYTES) {
        evict(outliner, &outliner->slots[outliner->next_eviction++ % CACHE_SLOTS]);
    }
    char *copy = malloc(key.length);
    if (!copy) {
        return false;
    }
    *slot = (CacheSlot){0, memcpy(copy, key.data, key.length), key.length, outliner->latest};
    outliner->cached_bytes += bytes;
    outliner->latest = NULL;
    return true;
}

static RasterStatus find_coverage(Outliner *outliner, const DrawItem *shape, Rect canvas, RasterBudget budget,
                                  const Coverage **coverage) {
    write_key(&outliner->key, shape, canvas);
    if (outliner->key.failed) {
        return RASTER_NO_MEMORY;
    }
    Str key = buffer_str(&outliner->key);
    uint64_t hash = str_hash(key);
    CacheSlot *slot = &outliner->slots[(hash ^ hash >> 32) % CACHE_SLOTS];
    if (slot->coverage && str_equal(key, (Str){slot->key, slot->key_length})) {
        *coverage = slot->coverage;
        return RASTER_OK;
    }
    RasterStatus status = cover_afresh(outliner, shape, canvas, budget);
    *coverage = outliner->latest;
    if (status == RASTER_OK && slot->seen_hash == hash && !remember(outliner, slot, key)) {
        return RASTER_NO_MEMORY;
    }
    slot->seen_hash = hash;
    return status;
}

RasterStatus outliner_cover(Outliner *outliner, const DrawItem *shape, Rect canvas, RasterBudget *budget,
                            const Coverage **coverage) {
    free(outliner->latest);
    outliner->latest = NULL;
    RasterStatus status = find_coverage(outliner, shape, canvas, *budget, coverage);
    if (status != RASTER_OK) {
        return status;
    }
    if ((*coverage)->segments > budget->segments) {
        return RASTER_TOO_MANY_SEGMENTS;
    }
    budget->segments -= (*coverage)->segments;
    return RASTER_OK;
}
