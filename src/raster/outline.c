#include "raster/outline.h"

#include "base/buffer.h"
#include "base/limits.h"
#include "base/number.h"
#include "draw/flatten.h"
#include "raster/stroke.h"

#include <ft2build.h>
#include FT_FREETYPE_H
#include FT_OUTLINE_H

#include <stdlib.h>

/* The scanner
 *
 * How much of each pixel a polygon covers, worked out by FreeType.
 *
 * FreeType counts points and columns in 16 bits, and gives up on a row with some 600 partly covered
 * pixels. So the polygon is cut, in doubles, into tiles that it can take. */

#define TILE_WIDTH 512
#define TILE_HEIGHT 4096
#define TILE_POINTS 32000
/* FreeType walks the whole outline again for each band of rows, so busy tiles are better cut smaller. */
#define BUSY_POINTS 2048
#define BUSY_AREA 4096

static RasterStatus polylines_status(const Polylines *lines) {
    return lines->over_limit ? RASTER_TOO_MANY_SEGMENTS : lines->failed ? RASTER_NO_MEMORY : RASTER_OK;
}

typedef struct {
    int32_t y;
    CoverageRun run;
} RowRun;

typedef struct {
    FT_Library library;
    FT_Vector points[TILE_POINTS];
    char tags[TILE_POINTS];
    short contour_ends[TILE_POINTS];
    RowRun *runs;
    size_t run_count, run_capacity;
    /* Of the polygon in hand: */
    bool even_odd;
    RasterBudget budget;
    RasterStatus status;
    Rect tile;
} Scanner;

/* The side of an upright line that is kept. */
typedef struct {
    bool vertical, keep_greater;
    double at;
} HalfPlane;

/* NULL without memory. */
static Scanner *scanner_create(void) {
    Scanner *scanner = calloc(1, sizeof *scanner);
    if (scanner && FT_Init_FreeType(&scanner->library) != 0) {
        free(scanner);
        return NULL;
    }
    return scanner;
}

static void scanner_free(Scanner *scanner) {
    if (scanner) {
        FT_Done_FreeType(scanner->library);
        free(scanner->runs);
        free(scanner);
    }
}

static double depth_in(HalfPlane half, Vec2 point) {
    double past = (half.vertical ? point.x : point.y) - half.at;
    return half.keep_greater ? past : -past;
}

/* Works from the nearer end, and never leaves the box of the two. */
static Vec2 crossing(HalfPlane half, Vec2 a, Vec2 b) {
    double from_a = fabs(depth_in(half, a)), from_b = fabs(depth_in(half, b));
    Vec2 point = from_a < from_b ? point_between(a, b, from_a / (from_a + from_b))
                                 : point_between(b, a, from_b / (from_a + from_b));
    *(half.vertical ? &point.x : &point.y) = half.at;
    return point;
}

static void keep_point(Polylines *out, Vec2 point, bool *started) {
    (*started ? polylines_line : polylines_move)(out, point);
    *started = true;
}

/* Sutherland and Hodgman's clipping, which keeps the winding number of every point that is left. */
static bool clip_polygon(Scanner *scanner, const Polylines *polygon, HalfPlane half, Polylines *out) {
    polylines_reset(out, polygon->view, polygon->tolerance, 2 * polygon->limit);
    for (size_t i = 0; i < polygon->contour_count; i++) {
        const FlatPoint *points = polygon->points + polygon->contours[i].first;
        size_t count = polygon->contours[i].count;
        Vec2 previous = points[count - 1].at;
        bool was_inside = depth_in(half, previous) >= 0, started = false;
        for (size_t k = 0; k < count; previous = points[k++].at) {
            bool inside = depth_in(half, points[k].at) >= 0;
            if (inside != was_inside) {
                keep_point(out, crossing(half, previous, points[k].at), &started);
            }
            if (inside) {
                keep_point(out, points[k].at, &started);
            }
            was_inside = inside;
        }
    }
    out->limit = polygon->limit;
    scanner->status = polylines_status(out);
    return !out->failed;
}

static void make_room_for_runs(Scanner *scanner, size_t count) {
    size_t capacity = 2 * (scanner->run_count + count);
    if (capacity * sizeof(RowRun) > scanner->budget.bytes) {
        scanner->status = RASTER_TOO_LARGE;
        return;
    }
    RowRun *runs = realloc(scanner->runs, capacity * sizeof *runs);
    if (!runs) {
        scanner->status = RASTER_NO_MEMORY;
        return;
    }
    scanner->runs = runs;
    scanner->run_capacity = capacity;
}

static void take_spans(int y, int count, const FT_Span *spans, void *context) {
    Scanner *scanner = context;
    if (scanner->run_count + count > scanner->run_capacity) {
        make_room_for_runs(scanner, count);
    }
    for (int i = 0; i < count && scanner->status == RASTER_OK; i++) {
        scanner->runs[scanner->run_count++] = (RowRun){
            scanner->tile.top + y, {scanner->tile.left + spans[i].x, spans[i].len, spans[i].coverage}};
    }
}

/* To 64ths of a pixel. */
static FT_Pos to_fixed(double offset) {
    return (FT_Pos)(offset * 64 + 0.5);
}

static void render_tile(Scanner *scanner, const Polylines *polygon, Rect tile) {
    FT_Outline outline = {.points = scanner->points,
                          .tags = (void *)scanner->tags,
                          .contours = (void *)scanner->contour_ends,
                          .flags = scanner->even_odd ? FT_OUTLINE_EVEN_ODD_FILL : 0};
    /* Only a single pixel can still hold too many points; the first of them decide its shade. */
    for (size_t i = 0; i < polygon->contour_count && outline.n_points < TILE_POINTS; i++) {
        const Contour *contour = &polygon->contours[i];
        size_t step = contour->count / TILE_POINTS + 1;
        for (size_t k = 0; k < contour->count && outline.n_points < TILE_POINTS; k += step) {
            Vec2 at = polygon->points[contour->first + k].at;
            scanner->points[outline.n_points] =
                (FT_Vector){to_fixed(at.x - tile.left), to_fixed(at.y - tile.top)};
            scanner->tags[outline.n_points++] = FT_CURVE_TAG_ON;
        }
        scanner->contour_ends[outline.n_contours++] = (short)(outline.n_points - 1);
    }
    FT_Raster_Params params = {.flags = FT_RASTER_FLAG_AA | FT_RASTER_FLAG_DIRECT | FT_RASTER_FLAG_CLIP,
                               .gray_spans = take_spans,
                               .user = scanner,
                               .clip_box = {0, 0, tile.right - tile.left, tile.bottom - tile.top}};
    scanner->tile = tile;
    /* It fails only if memory ran out while FreeType was setting up its rasteriser. */
    if (FT_Outline_Render(scanner->library, &outline, &params) != 0) {
        scanner->status = RASTER_NO_MEMORY;
    }
}

static bool tile_needs_cutting(Rect tile, size_t points) {
    int width = tile.right - tile.left, height = tile.bottom - tile.top;
    return width > TILE_WIDTH || height > TILE_HEIGHT || (points > TILE_POINTS && width * height > 1) ||
           (points > BUSY_POINTS && width * height > BUSY_AREA);
}

/* The polygon lies within the tile. */
static void scan_tile(Scanner *scanner, const Polylines *polygon, Rect tile) {
    if (polygon->point_count == 0) {
        return;
    }
    if (!tile_needs_cutting(tile, polygon->point_count)) {
        if (polygon->point_count > scanner->budget.segments) {
            scanner->status = RASTER_TOO_MANY_SEGMENTS;
            return;
        }
        scanner->budget.segments -= polygon->point_count;
        render_tile(scanner, polygon, tile);
        return;
    }
    int width = tile.right - tile.left, height = tile.bottom - tile.top;
    bool vertical = width > TILE_WIDTH || width > height;
    int middle = vertical ? tile.left + width / 2 : tile.top + height / 2;
    Rect halves[] = {tile, tile};
    *(vertical ? &halves[0].right : &halves[0].bottom) = middle;
    *(vertical ? &halves[1].left : &halves[1].top) = middle;
    Polylines part = {0};
    for (int i = 0; i < 2 && scanner->status == RASTER_OK; i++) {
        if (clip_polygon(scanner, polygon, (HalfPlane){vertical, i == 1, middle}, &part)) {
            scan_tile(scanner, &part, halves[i]);
        }
    }
    polylines_free(&part);
}

static void scan_within(Scanner *scanner, const Polylines *polygon, Box bounds, Rect area) {
    const HalfPlane sides[] = {{true, true, area.left},
                               {true, false, area.right},
                               {false, true, area.top},
                               {false, false, area.bottom}};
    Polylines parts[2] = {{0}};
    for (size_t i = 0; i < COUNT_OF(sides) && scanner->status == RASTER_OK; i++) {
        if (depth_in(sides[i], bounds.min) < 0 || depth_in(sides[i], bounds.max) < 0) {
            Polylines *part = &parts[polygon == &parts[0]];
            clip_polygon(scanner, polygon, sides[i], part);
            polygon = part;
        }
    }
    if (scanner->status == RASTER_OK) {
        scan_tile(scanner, polygon, area);
    }
    polylines_free(&parts[0]);
    polylines_free(&parts[1]);
}

/* Sorts the runs into rows by counting. */
static Coverage *collect_runs(const Scanner *scanner, Rect area) {
    size_t rows = (size_t)(area.bottom - area.top);
    size_t bytes =
        sizeof(Coverage) + (rows + 1) * sizeof(uint32_t) + scanner->run_count * sizeof(CoverageRun);
    Coverage *coverage = calloc(1, bytes);
    if (!coverage) {
        return NULL;
    }
    uint32_t *starts = coverage->row_starts;
    coverage->bytes = bytes;
    coverage->area = area;
    coverage->runs = (CoverageRun *)(starts + rows + 1);
    for (size_t i = 0; i < scanner->run_count; i++) {
        starts[scanner->runs[i].y - area.top]++;
    }
    for (size_t row = 0; row < rows; row++) {
        starts[row + 1] += starts[row];
    }
    for (size_t i = scanner->run_count; i-- > 0;) {
        coverage->runs[--starts[scanner->runs[i].y - area.top]] = scanner->runs[i].run;
    }
    return coverage;
}

/* Every contour counts as closed. The caller frees `*coverage`. */
static RasterStatus scanner_cover(Scanner *scanner, const Polylines *polygon, bool even_odd, Rect canvas,
                                  RasterBudget budget, Coverage **coverage) {
    Box bounds = {{INFINITY, INFINITY}, {-INFINITY, -INFINITY}};
    for (size_t i = 0; i < polygon->point_count; i++) {
        box_include(&bounds, polygon->points[i].at);
    }
    Rect area = polygon->point_count ? rect_covering(bounds, canvas) : (Rect){0};
    scanner->even_odd = even_odd;
    scanner->budget = budget;
    scanner->status = RASTER_OK;
    scanner->run_count = 0;
    if (rect_is_empty(area)) {
        area = (Rect){0};
    } else {
        scan_within(scanner, polygon, bounds, area);
    }
    if (scanner->status != RASTER_OK) {
        return scanner->status;
    }
    *coverage = collect_runs(scanner, area);
    if (!*coverage) {
        return RASTER_NO_MEMORY;
    }
    (*coverage)->segments = budget.segments - scanner->budget.segments;
    return RASTER_OK;
}

void coverage_paint(const Coverage *coverage, const Brush *brush, Rect clip) {
    const Pixel color = brush->color;
    const bool plain = brush_is_plain(brush);
    clip = rect_intersect(clip, coverage->area);
    for (int y = clip.top; y < clip.bottom && clip.left < clip.right; y++) {
        const uint32_t *start = &coverage->row_starts[y - coverage->area.top];
        const CoverageRun *run = coverage->runs + start[0], *end = coverage->runs + start[1];
        Pixel *row = surface_at(brush->surface, clip.left, y);
        for (; run < end; run++) {
            int left = run->x > clip.left ? run->x : clip.left;
            int right = run->x + run->length < clip.right ? run->x + run->length : clip.right;
            if (plain && right - left == 1) {
                cover_pixel(row + (left - clip.left), color, run->level);
            } else if (left < right) {
                brush_span(brush, left, y, right - left, run->level);
            }
        }
    }
}

/* The outliner, which flattens or strokes a shape, scans it, and caches the result */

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
        const double pen[] = {stroke->width,     stroke->cap,     stroke->join,       stroke->dash_offset,
                              stroke->trim_from, stroke->trim_to, stroke->miter_limit};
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
