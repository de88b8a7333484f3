/* FreeType counts points and columns in 16 bits, and gives up on a row with some 600 partly covered
 * pixels. So the polygon is cut, in doubles, into tiles that it can take. */
#include "raster/scanner.h"

#include "base/buffer.h"
#include "base/number.h"
#include "draw/overlap.h"
#include "raster/row_runs.h"
#include "raster/stroke.h"

#include <ft2build.h>
#include FT_FREETYPE_H
#include FT_OUTLINE_H

#include <stdlib.h>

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

struct Scanner {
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
    size_t tile_start;   /* the first of its runs */
    bool tile_is_sorted; /* row by row, and from the left */
};

/* The side of an upright line that is kept. */
typedef struct {
    bool vertical, keep_greater;
    double at;
} HalfPlane;

Scanner *scanner_create(void) {
    Scanner *scanner = calloc(1, sizeof *scanner);
    if (scanner && FT_Init_FreeType(&scanner->library) != 0) {
        free(scanner);
        return NULL;
    }
    return scanner;
}

void scanner_free(Scanner *scanner) {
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
    if (count > 0 && scanner->run_count > scanner->tile_start) {
        scanner->tile_is_sorted &= row_run_precedes(run - 1, &(RowRun){row, {.x = left + spans->x}});
    }
    scanner->run_count += count;
    for (const FT_Span *end = spans + count; spans < end; spans++) {
        *run++ = (RowRun){row, {left + spans->x, spans->len, spans->coverage}};
    }
}

/* Adds the outline's runs, row by row and from the left. FreeType 2.12 gives them so, but 2.13.3 scans a
 * busy outline in upright strips. False without memory. */
static bool scan_outline(Scanner *scanner, FT_Outline *outline, Rect tile) {
    FT_Raster_Params params = {.flags = FT_RASTER_FLAG_AA | FT_RASTER_FLAG_DIRECT | FT_RASTER_FLAG_CLIP,
                               .gray_spans = take_spans,
                               .user = scanner,
                               .clip_box = {0, 0, tile.right - tile.left, tile.bottom - tile.top}};
    scanner->tile = tile;
    scanner->tile_count++;
    scanner->tile_start = scanner->run_count;
    scanner->tile_is_sorted = true;
    /* It fails only if memory ran out while FreeType was setting up its rasteriser. */
    return FT_Outline_Render(scanner->library, outline, &params) == 0 &&
           (scanner->tile_is_sorted ||
            row_runs_sort(scanner->runs + scanner->tile_start, scanner->run_count - scanner->tile_start));
}

/* To 64ths of a pixel. */
static FT_Pos to_fixed(double offset) {
    return (FT_Pos)(offset * 64 + 0.5);
}

/* Rows that only upright edges cross are all alike, so one of them is scanned and then repeated. */

#define LEAST_ALIKE_ROWS 16

typedef struct {
    FT_Pos top, bottom;
} RowSpan;

static void edge_rows(const FT_Vector *from, const FT_Vector *to, RowSpan *inside, RowSpan *touched) {
    FT_Pos top = from->y < to->y ? from->y : to->y, bottom = from->y < to->y ? to->y : from->y;
    *inside = (RowSpan){(top + 63) >> 6, bottom >> 6};
    *touched = (RowSpan){top >> 6, (bottom + 63) >> 6};
}

/* Those of the longest upright edge, or none if another edge slants or ends among them. */
static RowSpan find_alike_rows(const FT_Outline *outline) {
    RowSpan rows = {0}, inside, touched;
    const FT_Vector *points = outline->points;
    for (int i = 1; i < outline->n_points; i++) {
        if (points[i].x == points[i - 1].x) {
            edge_rows(&points[i - 1], &points[i], &inside, &touched);
            rows = inside.bottom - inside.top > rows.bottom - rows.top ? inside : rows;
        }
    }
    for (int contour = 0, first = 0; contour < outline->n_contours;
         first = outline->contours[contour++] + 1) {
        int last = outline->contours[contour];
        for (int i = first, before = last; i <= last; before = i++) {
            if (rows.bottom - rows.top < LEAST_ALIKE_ROWS) {
                return (RowSpan){0};
            }
            edge_rows(&points[before], &points[i], &inside, &touched);
            bool spans =
                points[before].x == points[i].x && inside.top <= rows.top && inside.bottom >= rows.bottom;
            if (spans || touched.bottom <= rows.top || touched.top >= rows.bottom) {
                continue;
            }
            /* An upright edge keeps the rows that it spans, and any other the larger part beside it. */
            if (points[before].x == points[i].x && inside.bottom - inside.top >= LEAST_ALIKE_ROWS) {
                rows = (RowSpan){inside.top > rows.top ? inside.top : rows.top,
                                 inside.bottom < rows.bottom ? inside.bottom : rows.bottom};
            } else if (touched.top - rows.top > rows.bottom - touched.bottom) {
                rows.bottom = touched.top;
            } else {
                rows.top = touched.bottom;
            }
        }
    }
    return rows.bottom - rows.top < LEAST_ALIKE_ROWS ? (RowSpan){0} : rows;
}

/* Gives `extra` more rows the runs of `row`, and moves those below it down. The tile's are from `first` on.
 */
static void repeat_row(Scanner *scanner, size_t first, int row, int extra) {
    size_t start = first, end = scanner->run_count;
    for (; end > first && scanner->runs[end - 1].y > row; end--) {
        scanner->runs[end - 1].y += extra;
    }
    while (start < end && scanner->runs[start].y < row) {
        start++;
    }
    size_t count = end - start, added = count * (size_t)extra;
    if (scanner->run_count + added > scanner->run_capacity) {
        make_room_for_runs(scanner, added);
    }
    if (scanner->status != RASTER_OK || added == 0) {
        return;
    }
    RowRun *runs = scanner->runs, *out = runs + end;
    memmove(out + added, out, (scanner->run_count - end) * sizeof *runs);
    for (int y = row + 1; y <= row + extra; y++) {
        for (size_t i = start; i < end; i++) {
            *out++ = (RowRun){y, runs[i].run};
        }
    }
    scanner->run_count += added;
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
    RowSpan alike = find_alike_rows(&outline);
    int extra = alike.bottom > alike.top ? (int)(alike.bottom - alike.top) - 1 : 0;
    for (int i = 0; extra > 0 && i < outline.n_points; i++) {
        scanner->points[i].y -= scanner->points[i].y >= alike.bottom * 64 ? (FT_Pos)extra * 64 : 0;
    }
    size_t first_run = scanner->run_count;
    if (!scan_outline(scanner, &outline, tile)) {
        scanner->status = RASTER_NO_MEMORY;
    } else if (extra > 0) {
        repeat_row(scanner, first_run, tile.top + (int)alike.top, extra);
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

RasterStatus scanner_cover(Scanner *scanner, const Polylines *polygon, const DrawItem *shape, Rect canvas,
                           RasterBudget budget, Coverage **coverage) {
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
    *coverage = row_runs_collect(scanner->runs, scanner->run_count, scanner->tile_count <= 1, area);
    if (!*coverage) {
        return RASTER_NO_MEMORY;
    }
    (*coverage)->segments = budget.segments - scanner->budget.segments;
    return RASTER_OK;
}
