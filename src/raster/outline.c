#include "raster/outline.h"

#include "base/limits.h"
#include "base/number.h"
#include "draw/flatten.h"
#include "raster/kernels.h"
#include "raster/scanner.h"
#include "raster/stroke.h"

#include <stdlib.h>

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
    bool is_path = shape->kind == DRAW_PATH;
    const struct {
        int32_t numbers[8];
        Matrix transform;
    } head = {{shape->kind, shape->even_odd, stroke ? (int32_t)stroke->dash_count : -1,
               is_path ? (int32_t)shape->path->verb_count : 0, canvas.left, canvas.top, canvas.right,
               canvas.bottom},
              shape->transform};
    const Stroke *used = stroke ? stroke : &(Stroke){0};
    const double pen[] = {used->width,       used->cap,          used->join,
                          used->dash_offset, used->trim_from,    used->trim_to,
                          used->miter_limit, used->marker_start, used->marker_end};
    ResultKey key = {0};
    result_key_add(&key, &head, sizeof head);
    result_key_add(&key, pen, stroke ? sizeof pen : 0);
    result_key_add(&key, used->dashes, used->dash_count * sizeof(double));
    if (is_path) {
        const Path *path = shape->path;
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
