#include "raster/outline.h"

#include "base/buffer.h"
#include "base/limits.h"
#include "base/number.h"
#include "draw/flatten.h"
#include "draw/overlap.h"
#include "raster/kernels.h"
#include "raster/stroke.h"

#include <ft2build.h>
#include FT_FREETYPE_H
#include FT_OUTLINE_H

#include <stdlib.h>

/* The scanner
 *
 * How much of each pixel a polygon covers, worked out by FreeType, and corrected where the polygon overlaps
 * itself.
 *
 * FreeType counts points and columns in 16 bits, and gives up on a row with some 600 partly covered
 * pixels. So the polygon is cut, in doubles, into tiles that it can take. */

#define TILE_WIDTH 512
#define TILE_HEIGHT 4096
#define TILE_POINTS 32000
/* FreeType walks the whole outline again for each band of rows, so busy tiles are better cut smaller. */
#define BUSY_POINTS 2048
#define BUSY_AREA 4096
/* A larger polygon is only searched for overlaps tile by tile, which takes less memory. */
#define MOST_SWEPT_POINTS 100000

_Static_assert(TILE_WIDTH <= OVERLAP_MOST_COLUMNS && TILE_HEIGHT <= OVERLAP_MOST_ROWS &&
                   TILE_POINTS <= OVERLAP_MOST_POINTS,
               "a tile can be searched for overlaps");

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
    Chains chains;
    OverlapFinder *finder; /* made when first needed */
    Buffer wrong_pixels;
    /* Of the polygon in hand: */
    bool even_odd, may_overlap;
    RasterBudget budget;
    RasterStatus status;
    Rect tile;
    size_t tile_count;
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
        chains_free(&scanner->chains);
        overlap_finder_free(scanner->finder);
        buffer_free(&scanner->wrong_pixels);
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
    if (scanner->status != RASTER_OK) {
        return;
    }
    const int row = scanner->tile.top + y, left = scanner->tile.left;
    RowRun *run = scanner->runs + scanner->run_count;
    scanner->run_count += count;
    for (const FT_Span *end = spans + count; spans < end; spans++) {
        *run++ = (RowRun){row, {left + spans->x, spans->len, spans->coverage}};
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
    scanner->tile_count++;
    /* It fails only if memory ran out while FreeType was setting up its rasteriser. */
    if (FT_Outline_Render(scanner->library, &outline, &params) != 0) {
        scanner->status = RASTER_NO_MEMORY;
    }
}

/* Joins it to the run before, if it can. */
static void put_run(Scanner *scanner, size_t first, int y, int x, int length, uint8_t level) {
    if (length <= 0 || level == 0) {
        return;
    }
    RowRun *last = scanner->run_count > first ? &scanner->runs[scanner->run_count - 1] : NULL;
    if (last && last->y == y && last->run.x + last->run.length == x && last->run.level == level) {
        last->run.length += length;
    } else {
        scanner->runs[scanner->run_count++] = (RowRun){y, {x, (uint16_t)length, level}};
    }
}

/* Merges the pixels into the runs from `first` on. Both come row by row and from the left. Each pixel adds
 * two runs at most, so the old runs first move up by that much. */
static void replace_pixels(Scanner *scanner, size_t first, const PixelCoverage *pixel, size_t count) {
    if (scanner->run_count + 2 * count > scanner->run_capacity) {
        make_room_for_runs(scanner, 2 * count);
    }
    if (scanner->status != RASTER_OK) {
        return;
    }
    size_t old_count = scanner->run_count - first;
    const RowRun *old =
        memmove(scanner->runs + first + 2 * count, scanner->runs + first, old_count * sizeof *old);
    const PixelCoverage *end = pixel + count;
    scanner->run_count = first;
    for (size_t i = 0; i < old_count; i++) {
        RowRun run = old[i];
        int x = run.run.x, right = x + run.run.length;
        for (; pixel < end && (pixel->y < run.y || (pixel->y == run.y && pixel->x < right)); pixel++) {
            if (pixel->y == run.y && pixel->x >= x) {
                put_run(scanner, first, run.y, x, pixel->x - x, run.run.level);
                x = pixel->x + 1;
            }
            put_run(scanner, first, pixel->y, pixel->x, 1, pixel->level);
        }
        put_run(scanner, first, run.y, x, right - x, run.run.level);
    }
    for (; pixel < end; pixel++) {
        put_run(scanner, first, pixel->y, pixel->x, 1, pixel->level);
    }
}

/* The tile's runs are those from `first` on. */
static void correct_tile(Scanner *scanner, const Polylines *polygon, Rect tile, size_t first) {
    Buffer *wrong = &scanner->wrong_pixels;
    buffer_clear(wrong);
    if (!scanner->finder) {
        scanner->finder = overlap_finder_create();
    }
    if (!scanner->finder || !chains_cut(&scanner->chains, polygon) ||
        !overlap_find(scanner->finder, &scanner->chains, scanner->even_odd, tile, wrong)) {
        scanner->status = RASTER_NO_MEMORY;
    } else if (wrong->length > 0) {
        replace_pixels(scanner, first, (const PixelCoverage *)wrong->data,
                       wrong->length / sizeof(PixelCoverage));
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
        size_t first_run = scanner->run_count;
        render_tile(scanner, polygon, tile);
        if (scanner->may_overlap && scanner->status == RASTER_OK && polygon->point_count <= TILE_POINTS) {
            correct_tile(scanner, polygon, tile, first_run);
        }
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

/* The runs of a single tile are in order already. */
static void copy_runs(const RowRun *runs, size_t count, Coverage *coverage) {
    CoverageRun *out = coverage->runs;
    size_t i = 0;
    for (int y = coverage->area.top, row = 0; y <= coverage->area.bottom; y++) {
        coverage->row_starts[row++] = (uint32_t)i;
        for (; i < count && runs[i].y == y; i++) {
            out[i] = runs[i].run;
        }
    }
}

/* Sorts them into rows by counting. */
static void sort_runs(const RowRun *runs, size_t count, Coverage *coverage) {
    const int top = coverage->area.top;
    size_t rows = (size_t)(coverage->area.bottom - top);
    uint32_t *starts = memset(coverage->row_starts, 0, (rows + 1) * sizeof *starts);
    CoverageRun *out = coverage->runs;
    for (size_t i = 0; i < count; i++) {
        starts[runs[i].y - top]++;
    }
    for (size_t row = 0; row < rows; row++) {
        starts[row + 1] += starts[row];
    }
    for (size_t i = count; i-- > 0;) {
        out[--starts[runs[i].y - top]] = runs[i].run;
    }
}

static Coverage *collect_runs(const Scanner *scanner, Rect area) {
    size_t rows = (size_t)(area.bottom - area.top);
    size_t bytes =
        sizeof(Coverage) + (rows + 1) * sizeof(uint32_t) + scanner->run_count * sizeof(CoverageRun);
    Coverage *coverage = malloc(bytes);
    if (coverage) {
        coverage->bytes = bytes;
        coverage->area = area;
        coverage->runs = (CoverageRun *)(coverage->row_starts + rows + 1);
        (scanner->tile_count > 1 ? sort_runs : copy_runs)(scanner->runs, scanner->run_count, coverage);
    }
    return coverage;
}

static bool might_overlap(Scanner *scanner, const Polylines *polygon) {
    if (polygon->point_count > MOST_SWEPT_POINTS) {
        return true;
    }
    if (!chains_cut(&scanner->chains, polygon)) {
        scanner->status = RASTER_NO_MEMORY;
        return true;
    }
    return !chains_are_simple(&scanner->chains);
}

static bool dashes_keep_apart(const Stroke *stroke) {
    bool apart = true;
    for (size_t i = 1; stroke->cap != CAP_BUTT && i < 2 * stroke->dash_count; i += 2) {
        apart &= stroke->dashes[i % stroke->dash_count] >= stroke->width;
    }
    /* A trim that wraps round may bring two ends together. */
    return apart && (stroke->cap == CAP_BUTT || (stroke->trim_from >= 0 && stroke->trim_to <= 1));
}

/* Whether its kind alone tells that it can't overlap itself. */
static bool is_plainly_simple(const DrawItem *shape) {
    const Stroke *stroke = shape->stroke;
    if (shape->kind == DRAW_PATH) {
        /* One straight line, or a triangle. */
        return stroke ? shape->path->verb_count == 2 && shape->path->point_count == 2 &&
                            dashes_keep_apart(stroke) && !stroke_has_markers(stroke)
                      : shape->path->point_count <= 3;
    }
    if (!stroke) {
        return true;
    }
    /* The pen must leave a hole, and fit round the tightest curve. */
    double narrow = fmin(shape->box.size.x, shape->box.size.y),
           wide = fmax(shape->box.size.x, shape->box.size.y);
    double room = shape->kind == DRAW_ELLIPSE    ? narrow * narrow / wide
                  : shape->box.corner_radius > 0 ? fmin(2 * shape->box.corner_radius, narrow)
                                                 : narrow;
    return !stroke_is_broken(stroke) && stroke->width < room / 3;
}

/* Every contour counts as closed. The caller frees `*coverage`. */
static RasterStatus scanner_cover(Scanner *scanner, const Polylines *polygon, const DrawItem *shape,
                                  Rect canvas, RasterBudget budget, Coverage **coverage) {
    Box bounds = {{INFINITY, INFINITY}, {-INFINITY, -INFINITY}};
    for (size_t i = 0; i < polygon->point_count; i++) {
        box_include(&bounds, polygon->points[i].at);
    }
    Rect area = polygon->point_count ? rect_covering(bounds, canvas) : (Rect){0};
    scanner->even_odd = shape->even_odd && !shape->stroke;
    scanner->budget = budget;
    scanner->status = RASTER_OK;
    scanner->run_count = scanner->tile_count = 0;
    if (rect_is_empty(area)) {
        area = (Rect){0};
    } else {
        scanner->may_overlap = !is_plainly_simple(shape) && might_overlap(scanner, polygon);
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

/* For the common case: a solid colour, and nothing to clip. `row` starts at column `left`. */
static void paint_solid_runs(const CoverageRun *run, const CoverageRun *end, const Brush *brush, Pixel *row,
                             int left) {
    const Pixel color = brush->color;
    for (; run < end; run++) {
        Pixel *pixel = row + (run->x - left);
        if (run->length == 1) {
            *pixel = blend_pixel(*pixel, color, run->level);
        } else if (run->level > 0) {
            brush->kernels->blend_color(pixel, run->length, (color & 0xffffff) | (Pixel)run->level << 24);
        }
    }
}

/* The first of a row's that ends past `x`. */
static const CoverageRun *first_run_after(const CoverageRun *run, const CoverageRun *end, int x) {
    while (run < end && run->x + run->length <= x) {
        const CoverageRun *middle = run + (end - run) / 2;
        if (middle->x + middle->length <= x) {
            run = middle + 1;
        } else {
            run++;
            end = middle;
        }
    }
    return run;
}

void coverage_paint(const Coverage *coverage, const Brush *brush, Rect clip) {
    const Pixel color = brush->color;
    const bool plain = brush_is_plain(brush);
    clip = rect_intersect(clip, coverage->area);
    const bool solid = plain && pixel_alpha(color) == 255 && clip.left == coverage->area.left &&
                       clip.right == coverage->area.right;
    for (int y = clip.top; y < clip.bottom && clip.left < clip.right; y++) {
        const uint32_t *start = &coverage->row_starts[y - coverage->area.top];
        const CoverageRun *run = coverage->runs + start[0], *end = coverage->runs + start[1];
        Pixel *row = surface_at(brush->surface, clip.left, y);
        if (solid) {
            paint_solid_runs(run, end, brush, row, clip.left);
            continue;
        }
        for (run = first_run_after(run, end, clip.left); run < end && run->x < clip.right; run++) {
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

#define FINEST_TOLERANCE 1e-9 /* of a shape's size or its pen's, whichever is less; bounds the work */
/* A shape whose key is this long is kept the first time, since building it again would cost far more. */
#define LONG_KEY 65536

struct Outliner {
    Scanner *scanner;
    Stroker *stroker;
    Polylines center, pieces, polygon;
    Coverage *latest; /* unless it went into the cache */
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

void outliner_free(Outliner *outliner) {
    if (!outliner) {
        return;
    }
    scanner_free(outliner->scanner);
    stroker_free(outliner->stroker);
    polylines_free(&outliner->center);
    polylines_free(&outliner->pieces);
    polylines_free(&outliner->polygon);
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
    double tolerance = OUTLINE_TOLERANCE / scale;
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
    Stroke shaft = *shape->stroke;
    lines->measured = stroke_is_broken(&shaft) || stroke_has_markers(&shaft);
    flatten_shape(lines, shape, &MATRIX_IDENTITY);
    if (stroke_has_markers(&shaft) && !lines->failed) {
        stroke_add_markers(outliner->stroker, &shaft, lines, &outliner->pieces, &shape->transform,
                           &outliner->polygon);
    }
    if (stroke_is_broken(&shaft) && !lines->failed) {
        polylines_reset(&outliner->pieces, view, lines->tolerance, LIMIT_FRAME_SEGMENTS);
        stroke_break(&shaft, lines, &outliner->pieces);
        lines = &outliner->pieces;
    }
    if (lines->failed) {
        return polylines_status(lines);
    }
    stroke_expand(outliner->stroker, &shaft, lines, &shape->transform, &outliner->polygon);
    return polylines_status(&outliner->polygon);
}

static RasterStatus cover_afresh(Outliner *outliner, const DrawItem *shape, Rect canvas,
                                 RasterBudget budget) {
    Box view = {{canvas.left, canvas.top}, {canvas.right, canvas.bottom}};
    /* Each point of a centre line gives one on either side, in view or not. */
    polylines_reset(&outliner->polygon, box_grown(view, 1), OUTLINE_TOLERANCE,
                    (size_t)2 * LIMIT_FRAME_SEGMENTS);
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
    return scanner_cover(outliner->scanner, &outliner->polygon, shape, canvas, budget, &outliner->latest);
}

/* All that the coverage depends on, by value, since a list's pointers die with it. */
static RasterStatus find_coverage(Outliner *outliner, ResultCache *cache, const DrawItem *shape, Rect canvas,
                                  RasterBudget budget, const Coverage **coverage) {
    const Stroke *stroke = shape->stroke;
    const Path *path = shape->kind == DRAW_PATH ? shape->path : NULL;
    const struct {
        int32_t numbers[8];
        Matrix transform;
    } head = {{shape->kind, shape->even_odd, stroke ? (int32_t)stroke->dash_count : -1,
               path ? (int32_t)path->verb_count : 0, canvas.left, canvas.top, canvas.right, canvas.bottom},
              shape->transform};
    const Stroke *used = stroke ? stroke : &(Stroke){0};
    const double pen[] = {used->width,       used->cap,          used->join,
                          used->dash_offset, used->trim_from,    used->trim_to,
                          used->miter_limit, used->marker_start, used->marker_end};
    ResultKey key = {0};
    result_key_add(&key, &head, sizeof head);
    result_key_add(&key, pen, stroke ? sizeof pen : 0);
    result_key_add(&key, used->dashes, used->dash_count * sizeof(double));
    if (path) {
        result_key_add(&key, path->verbs, path->verb_count);
        result_key_add(&key, path->points, path->point_count * sizeof(Vec2));
    } else {
        result_key_add(&key, &shape->box, sizeof shape->box);
    }
    *coverage = results_find(cache, &key);
    if (*coverage) {
        return RASTER_OK;
    }
    RasterStatus status = cover_afresh(outliner, shape, canvas, budget);
    *coverage = outliner->latest;
    if (status == RASTER_OK && (results_has_seen(cache, &key) || key.length > LONG_KEY) &&
        results_keep(cache, &key, outliner->latest, outliner->latest->bytes)) {
        outliner->latest = NULL;
    }
    return status;
}

RasterStatus outliner_cover(Outliner *outliner, ResultCache *cache, const DrawItem *shape, Rect canvas,
                            RasterBudget *budget, const Coverage **coverage) {
    free(outliner->latest);
    outliner->latest = NULL;
    RasterStatus status = find_coverage(outliner, cache, shape, canvas, *budget, coverage);
    if (status != RASTER_OK) {
        return status;
    }
    if ((*coverage)->segments > budget->segments) {
        return RASTER_TOO_MANY_SEGMENTS;
    }
    budget->segments -= (*coverage)->segments;
    return RASTER_OK;
}
