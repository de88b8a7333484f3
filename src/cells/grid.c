#include "cells/grid.h"

#include "base/limits.h"
#include "base/number.h"
#include "draw/flatten.h"
#include "text/runs.h"

#include <inttypes.h>

/* Which cells a shape covers. Cell (c, r) has its centre at (c + 0.5, r + 0.5). */

/* Centres are tested this far to the left and up, so right and bottom edges are in and the others out. The
 * two differ so that a centre on a 45° edge falls to one side. */
#define NUDGE_X NUMBER_TOLERANCE
#define NUDGE_Y (NUMBER_TOLERANCE * 0.9)
#define FILL_TOLERANCE 0.002 /* cells */
#define STROKE_TOLERANCE 0.1

/* Set the first three and zero the rest. */
typedef struct {
    Rect clip;
    void (*stamp)(void *context, int column, int row); /* perhaps more than once for a cell */
    void *context;
    Polylines lines;
    Buffer windings;
} GridShapes;

/* One straight piece of a stroke. */
typedef struct {
    Vec2 from, to;        /* whole cells */
    double start, length; /* along the outline, in the item's units */
} GridLeg;

typedef struct {
    const Stroke *stroke;
    double length; /* of the whole outline */
    double dash_period;
} GridPen;

static void grid_shapes_free(GridShapes *shapes) {
    polylines_free(&shapes->lines);
    buffer_free(&shapes->windings);
}

/* A box around the cells of a rect, ellipse or path. */
static Box grid_shape_bounds(const DrawItem *item) {
    Box box = matrix_apply_box(&item->transform,
                               item->kind == DRAW_PATH ? item->path->bounds : (Box){{0, 0}, item->box.size});
    return (Box){{box.min.x - 1, box.min.y - 1}, {box.max.x + 2, box.max.y + 2}};
}

static Box view_around(Rect clip) {
    return (Box){{clip.left - 2, clip.top - 2}, {clip.right + 2, clip.bottom + 2}};
}

/* A rect or an ellipse, as a box whose corners are quarters of an ellipse. */
static bool box_contains(const DrawItem *item, Vec2 point) {
    Vec2 size = item->box.size;
    if (!(point.x > 0 && point.x < size.x && point.y > 0 && point.y < size.y)) {
        return false;
    }
    double corner = fmin(item->box.corner_radius, fmin(size.x, size.y) / 2);
    Vec2 radius = item->kind == DRAW_ELLIPSE ? (Vec2){size.x / 2, size.y / 2} : (Vec2){corner, corner};
    Vec2 inset = {fmin(point.x, size.x - point.x), fmin(point.y, size.y - point.y)};
    if (inset.x >= radius.x || inset.y >= radius.y) {
        return true;
    }
    double u = 1 - inset.x / radius.x, v = 1 - inset.y / radius.y;
    return u * u + v * v <= 1;
}

static void box_fill(const GridShapes *shapes, const DrawItem *item, const Matrix *inverse, Rect area) {
    for (int row = area.top; row < area.bottom; row++) {
        for (int column = area.left; column < area.right; column++) {
            if (box_contains(item,
                             matrix_apply(inverse, (Vec2){column + 0.5 - NUDGE_X, row + 0.5 - NUDGE_Y}))) {
                shapes->stamp(shapes->context, column, row);
            }
        }
    }
}

/* The y of the line through `a` and `b` at `x`, worked from the nearer end since the other may be far off. */
static double line_at(Vec2 a, Vec2 b, double x) {
    Vec2 near = fabs(x - a.x) <= fabs(x - b.x) ? a : b;
    return a.x == b.x ? a.y : near.y + (x - near.x) / (b.x - a.x) * (b.y - a.y);
}

static Vec2 transposed(Vec2 point) {
    return (Vec2){point.y, point.x};
}

/* The first of low…high whose nudged centre is past `coordinate`. */
static int first_past(double coordinate, double nudge, int low, int high) {
    return (int)fmin(fmax(floor(coordinate + nudge + 0.5), low), high);
}

/* Notes the edge's direction at the first cell to its right in each row that it crosses. */
static void edge_cross(int32_t *windings, Rect area, Vec2 from, Vec2 to) {
    int top = first_past(fmin(from.y, to.y), NUDGE_Y, area.top, area.bottom);
    int bottom = first_past(fmax(from.y, to.y), NUDGE_Y, area.top, area.bottom);
    size_t width = (size_t)(area.right - area.left);
    for (int row = top; row < bottom; row++) {
        double x = line_at(transposed(from), transposed(to), row + 0.5 - NUDGE_Y);
        int column = first_past(x, NUDGE_X, area.left, area.right);
        if (column < area.right) {
            windings[(size_t)(row - area.top) * width + (size_t)(column - area.left)] +=
                to.y > from.y ? 1 : -1;
        }
    }
}

static bool path_fill(GridShapes *shapes, const DrawItem *item, Rect area) {
    Polylines *lines = &shapes->lines;
    polylines_reset(lines, view_around(area), FILL_TOLERANCE, LIMIT_FRAME_SEGMENTS);
    flatten_path(lines, item->path, &item->transform);
    size_t size = (size_t)(area.right - area.left) * (size_t)(area.bottom - area.top) * sizeof(int32_t);
    int32_t *windings = buffer_reserve(&shapes->windings, size);
    if (lines->failed || !windings) {
        return false;
    }
    memset(windings, 0, size);
    for (size_t i = 0; i < lines->contour_count; i++) {
        const FlatPoint *points = lines->points + lines->contours[i].first;
        for (size_t j = 0, count = lines->contours[i].count; j < count; j++) {
            edge_cross(windings, area, points[j].at, points[(j + 1) % count].at);
        }
    }
    for (int row = area.top; row < area.bottom; row++) {
        int32_t winding = 0;
        for (int column = area.left; column < area.right; column++) {
            winding += *windings++;
            if (item->even_odd ? winding % 2 != 0 : winding != 0) {
                shapes->stamp(shapes->context, column, row);
            }
        }
    }
    return true;
}

static bool within_trim(const GridPen *pen, double distance) {
    double share = pen->stroke->trim_to - pen->stroke->trim_from;
    if (share >= 1 || pen->length == 0) {
        return true;
    }
    double from = number_modulo(pen->stroke->trim_from, 1), here = distance / pen->length;
    return !number_less(share, number_less(here, from) ? here + 1 - from : here - from);
}

static bool within_dash(const GridPen *pen, double distance) {
    const Stroke *stroke = pen->stroke;
    if (stroke->dash_count == 0) {
        return true;
    }
    double left = number_modulo(distance + stroke->dash_offset, pen->dash_period);
    for (size_t i = 0; i < 2 * stroke->dash_count; i++) {
        double dash = stroke->dashes[i % stroke->dash_count];
        if (number_less(left, dash) || (i % 2 == 0 && number_equal(left, 0))) {
            return i % 2 == 0;
        }
        left -= dash;
    }
    return false;
}

/* One stamp for each step along the longer axis. Dashes restart at `contour_start`. */
static void leg_draw(const GridShapes *shapes, const GridPen *pen, GridLeg leg, double contour_start) {
    bool steep = fabs(leg.to.y - leg.from.y) > fabs(leg.to.x - leg.from.x);
    Vec2 from = steep ? transposed(leg.from) : leg.from, to = steep ? transposed(leg.to) : leg.to;
    Rect clip = shapes->clip;
    clip = steep ? (Rect){clip.top, clip.left, clip.bottom, clip.right} : clip;
    int first = (int)number_clamp(fmin(from.x, to.x), clip.left, clip.right);
    int end = (int)number_clamp(fmax(from.x, to.x) + 1, clip.left, clip.right);
    for (int x = first; x < end; x++) {
        double y = number_round(line_at(from, to, x));
        double distance = leg.start + (from.x == to.x ? 0 : (x - from.x) / (to.x - from.x) * leg.length);
        if (y >= clip.top && y < clip.bottom && within_trim(pen, distance) &&
            within_dash(pen, distance - contour_start)) {
            shapes->stamp(shapes->context, steep ? (int)y : x, steep ? x : (int)y);
        }
    }
}

static size_t leg_count(const Contour *contour) {
    return contour->closed ? contour->count : contour->count - 1;
}

static double leg_length(const Polylines *lines, const Contour *contour, size_t index) {
    const FlatPoint *from = &lines->points[contour->first + index];
    const FlatPoint *to = &lines->points[contour->first + (index + 1) % contour->count];
    return point_norm(point_difference(to->at, from->at)) + to->detour;
}

static Vec2 vertex_cell(const Polylines *lines, const Contour *contour, size_t index,
                        const Matrix *transform) {
    Vec2 at = matrix_apply(transform, lines->points[contour->first + index % contour->count].at);
    return (Vec2){number_round(fmin(fmax(at.x, -FLAT_FAR), FLAT_FAR)),
                  number_round(fmin(fmax(at.y, -FLAT_FAR), FLAT_FAR))};
}

static GridPen pen_measure(const Polylines *lines, const Stroke *stroke) {
    GridPen pen = {stroke, 0, 0};
    for (size_t i = 0; i < stroke->dash_count; i++) {
        pen.dash_period += stroke->dashes[i] * (stroke->dash_count % 2 ? 2 : 1);
    }
    for (size_t i = 0; i < lines->contour_count; i++) {
        for (size_t j = 0; j < leg_count(&lines->contours[i]); j++) {
            pen.length += leg_length(lines, &lines->contours[i], j);
        }
    }
    return pen;
}

/* In the item's own space, where dashes are measured. */
static void outline_flatten(GridShapes *shapes, const DrawItem *item, const Matrix *inverse) {
    const Matrix *m = &item->transform;
    double stretch = fmax(point_norm((Vec2){m->a, m->b}), point_norm((Vec2){m->c, m->d}));
    Polylines *lines = &shapes->lines;
    polylines_reset(lines, matrix_apply_box(inverse, view_around(shapes->clip)), STROKE_TOLERANCE / stretch,
                    LIMIT_FRAME_SEGMENTS);
    lines->measured = true;
    if (item->kind == DRAW_RECT) {
        flatten_rect(lines, item->box.size, item->box.corner_radius, &MATRIX_IDENTITY);
    } else if (item->kind == DRAW_ELLIPSE) {
        flatten_ellipse(lines, item->box.size, &MATRIX_IDENTITY);
    } else {
        flatten_path(lines, item->path, &MATRIX_IDENTITY);
    }
}

static bool outline_stroke(GridShapes *shapes, const DrawItem *item, const Matrix *inverse) {
    outline_flatten(shapes, item, inverse);
    const Polylines *lines = &shapes->lines;
    if (lines->failed) {
        return false;
    }
    GridPen pen = pen_measure(lines, item->stroke);
    double distance = 0;
    for (size_t i = 0; i < lines->contour_count; i++) {
        const Contour *contour = &lines->contours[i];
        double contour_start = distance;
        for (size_t j = 0; j < leg_count(contour); j++) {
            GridLeg leg = {vertex_cell(lines, contour, j, &item->transform),
                           vertex_cell(lines, contour, j + 1, &item->transform), distance,
                           leg_length(lines, contour, j)};
            leg_draw(shapes, &pen, leg, contour_start);
            distance += leg.length;
        }
    }
    return true;
}

/* False without memory, or with `lines.over_limit` set. */
static bool grid_shape_trace(GridShapes *shapes, const DrawItem *item) {
    Rect area = rect_covering(grid_shape_bounds(item), shapes->clip);
    Matrix inverse;
    if (rect_is_empty(area) || !matrix_invert(&item->transform, &inverse)) {
        return true;
    }
    if (item->stroke) {
        return item->stroke->trim_to <= item->stroke->trim_from || outline_stroke(shapes, item, &inverse);
    }
    if (item->kind == DRAW_PATH) {
        return path_fill(shapes, item, area);
    }
    box_fill(shapes, item, &inverse, area);
    return true;
}

/* Drawing the list */

static const Cell space = {.length = 1, .text = " "};
static const Cell default_blank = {.length = 1, .text = "."};
static const Cell default_stamp = {.length = 1, .text = "#"};

/* The frame itself, or a layer. A layer's colours keep their alpha, and are 0 where nothing is drawn. */
typedef struct {
    CellGrid grid;
    Rect area; /* of the frame */
    const Cell *blank;
    bool is_layer;
} GridSurface;

typedef struct {
    const DrawList *list;
    Diagnostics *diagnostics;
    GridShapes shapes;
    size_t layer_bytes;
} GridState;

/* A paint, ready to be read at any cell. */
typedef struct {
    Pixel color;
    const Gradient *gradient;
    Matrix to_gradient;
} GridPaint;

typedef struct {
    GridSurface *surface;
    const DrawItem *item;
    GridPaint ink;
} GridStamp;

static GridPaint grid_paint_from(const Paint *paint) {
    GridPaint ink = {.color = paint->color};
    if (paint->gradient) {
        const Gradient *gradient = paint->gradient->gradient;
        ink.color = color_to_pixel(gradient->stops[gradient->count - 1].color);
        ink.gradient = matrix_invert(&paint->gradient->transform, &ink.to_gradient) ? gradient : NULL;
    }
    return ink;
}

static double gradient_offset(const Gradient *gradient, Vec2 point) {
    Vec2 away = point_difference(point, gradient->from),
         axis = point_difference(gradient->to, gradient->from);
    double length = gradient->radial ? gradient->radius : axis.x * axis.x + axis.y * axis.y;
    return length > 0 ? (gradient->radial ? point_norm(away) : away.x * axis.x + away.y * axis.y) / length
                      : 1;
}

static Pixel grid_paint_at(const GridPaint *ink, int column, int row) {
    if (!ink->gradient) {
        return ink->color;
    }
    double offset =
        gradient_offset(ink->gradient, matrix_apply(&ink->to_gradient, (Vec2){column + 0.5, row + 0.5}));
    const GradientStop *stops = ink->gradient->stops;
    for (size_t i = 0; i < ink->gradient->count; i++) {
        if (offset < stops[i].offset) {
            return color_to_pixel(i == 0 ? stops[0].color
                                         : color_lerp(stops[i - 1].color, stops[i].color,
                                                      (offset - stops[i - 1].offset) /
                                                          (stops[i].offset - stops[i - 1].offset)));
        }
    }
    return ink->color;
}

static Pixel faded(Pixel color, double opacity) {
    return (color & 0xffffff) | (Pixel)(pixel_alpha(color) * opacity + 0.5) << 24;
}

static bool surface_holds(const GridSurface *surface, int column, int row) {
    return column >= surface->area.left && column < surface->area.right && row >= surface->area.top &&
           row < surface->area.bottom;
}

static Cell *surface_cell(const GridSurface *surface, int column, int row) {
    return cell_grid_row(&surface->grid, row - surface->area.top) + (column - surface->area.left);
}

/* Lays the cell's colours, which have alpha, over the background that is there. The frame's own colours are
 * opaque or its defaults, so where its background is see-through they are laid over black. */
static void colors_settle(const GridSurface *surface, Cell *cell, Pixel under) {
    if (surface->is_layer) {
        cell->background = pixel_over(cell->background, under);
        return;
    }
    const CellGrid *grid = &surface->grid;
    Pixel paper = pixel_over(cell->background, under ? under : pixel_over(grid->background, PIXEL_BLACK));
    Pixel ink = pixel_over(cell->foreground, paper);
    cell->foreground = ink == grid->foreground || str_is((Str){cell->text, cell->length}, " ") ? 0 : ink;
    cell->background = pixel_alpha(cell->background) == 0 ? under : paper == grid->background ? 0 : paper;
}

/* What is left of a wide character that loses its other half keeps its background. */
static void surface_put(GridSurface *surface, int column, int row, const Cell *cell) {
    Pixel kept[4]; /* from the column before to the one after a wide cell */
    int width = cell->flags & CELL_WIDE ? 2 : 1;
    for (int i = 0; i < width + 2; i++) {
        int x = column - 1 + i;
        kept[i] = surface_holds(surface, x, row) && (i == 0 || i > width)
                      ? surface_cell(surface, x, row)->background
                      : cell->background;
    }
    cell_grid_put(&surface->grid, column - surface->area.left, row - surface->area.top, cell, surface->blank);
    for (int i = 0; i < width + 2; i++) {
        if (surface_holds(surface, column - 1 + i, row)) {
            surface_cell(surface, column - 1 + i, row)->background = kept[i];
        }
    }
}

static void surface_stamp(GridSurface *surface, int column, int row, Cell cell, double opacity) {
    cell.foreground = faded(cell.foreground, opacity);
    cell.background = faded(cell.background, opacity);
    int seen = (cell.flags & CELL_WIDE) && column + 1 == surface->area.left ? column + 1 : column;
    if (pixel_alpha(cell.foreground | cell.background) == 0 || !surface_holds(surface, seen, row)) {
        return;
    }
    if (pixel_alpha(cell.foreground) == 0 && !(cell.flags & CELL_WIDE)) {
        cell = (Cell){.background = cell.background, .length = 1, .text = " "};
    }
    colors_settle(surface, &cell, surface_cell(surface, seen, row)->background);
    surface_put(surface, column, row, &cell);
}

static void shape_stamp(void *context, int column, int row) {
    GridStamp *stamping = context;
    Cell cell = stamping->item->stamp ? *stamping->item->stamp : default_stamp;
    /* Wide characters go side by side, not over each other's halves. */
    if ((cell.flags & CELL_WIDE) && surface_cell(stamping->surface, column, row)->length == 0 &&
        memcmp(surface_cell(stamping->surface, column - 1, row)->text, cell.text, sizeof cell.text) == 0) {
        return;
    }
    cell.foreground = grid_paint_at(&stamping->ink, column, row);
    surface_stamp(stamping->surface, column, row, cell, stamping->item->opacity);
}

static Span item_origin(const DrawItem *item) {
    return item->origin ? *item->origin : (Span){0};
}

static bool shape_draw(GridState *state, GridSurface *surface, const DrawItem *item) {
    GridStamp stamping = {surface, item, grid_paint_from(&item->paint)};
    state->shapes.clip = surface->area;
    state->shapes.context = &stamping;
    bool drawn = grid_shape_trace(&state->shapes, item);
    state->shapes.context = NULL;
    if (!drawn && state->shapes.lines.over_limit) {
        report(state->diagnostics, SEVERITY_ERROR, item_origin(item),
               "this shape has more than %d path segments in frame %" PRId64, LIMIT_FRAME_SEGMENTS,
               state->list->frame);
        return false;
    }
    return drawn || report_no_memory(state->diagnostics);
}

/* What `m` does to text besides moving it, or NULL. */
static const char *text_distortion(const Matrix *m) {
    if (!number_equal(m->b, 0) || !number_equal(m->c, 0) || (m->a < 0 && m->d < 0)) {
        return "rotated";
    }
    if (m->a < 0 || m->d < 0) {
        return "mirrored";
    }
    return number_equal(m->a, 1) && number_equal(m->d, 1) ? NULL : "scaled";
}

static bool text_check(const GridState *state, const DrawItem *item) {
    const char *distortion = text_distortion(&item->transform);
    if (!distortion) {
        return true;
    }
    Diagnostic *error =
        report(state->diagnostics, SEVERITY_ERROR, item_origin(item),
               "a grid cannot show %s text (in frame %" PRId64 ")", distortion, state->list->frame);
    diagnostic_hint(error, "leave `rotation`, `scale`, flips and a camera's `zoom` and `roll` off the text "
                           "and the nodes around it, or give the scene a `size` instead of a `grid`");
    return false;
}

static Box text_bounds(const DrawItem *item) {
    Vec2 corner = {number_round(item->transform.e), number_round(item->transform.f)};
    return (Box){corner, {corner.x + item->text->size.x, corner.y + item->text->size.y}};
}

static size_t first_cell_from_row(const TextLayout *layout, int row) {
    size_t low = 0, high = layout->cell_count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (layout->cells[middle].row < row) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

static void text_draw(GridSurface *surface, const DrawItem *item) {
    const TextLayout *layout = item->text;
    Box bounds = text_bounds(item);
    Rect area = rect_covering(bounds, surface->area);
    if (rect_is_empty(area)) {
        return;
    }
    int left = (int)bounds.min.x, top = (int)bounds.min.y;
    GridPaint ink = grid_paint_from(&item->paint);
    size_t end = first_cell_from_row(layout, area.bottom - top);
    for (size_t i = first_cell_from_row(layout, area.top - top); i < end; i++) {
        const PlacedCell *placed = &layout->cells[i];
        int column = left + placed->column, row = top + placed->row;
        if (column < area.left - 1 || column >= area.right) {
            continue;
        }
        Cell cell = cell_from_grapheme((Str){layout->text.data + placed->offset, placed->length});
        cell.foreground = placed->has_fill ? placed->fill : grid_paint_at(&ink, column, row);
        cell.background = placed->background;
        cell.flags |= (placed->bold ? CELL_BOLD : 0) | (placed->italic ? CELL_ITALIC : 0) |
                      (placed->underline ? CELL_UNDERLINE : 0);
        surface_stamp(surface, column, row, cell, item->opacity);
    }
}

static bool items_draw(GridState *state, GridSurface *surface, const DrawItem *items, size_t count);

/* With a column to spare on each side, so that no wide character is cut before it reaches the frame. */
static Rect layer_area(const DrawItem *items, size_t count, Rect clip) {
    Rect area = {0};
    for (size_t i = 0; i < count; i++) {
        if (items[i].kind != DRAW_LAYER && items[i].kind != DRAW_IMAGE) {
            Box box = items[i].kind == DRAW_TEXT ? text_bounds(&items[i]) : grid_shape_bounds(&items[i]);
            area = rect_union(area, rect_covering(box, clip));
        }
    }
    return rect_is_empty(area) ? area : (Rect){area.left - 1, area.top, area.right + 1, area.bottom};
}

static bool layer_draw(GridState *state, GridSurface *layer, Rect area, const DrawItem *items, size_t count) {
    *layer = (GridSurface){.area = area, .blank = &space, .is_layer = true};
    if (!cell_grid_create(&layer->grid, area.right - area.left, area.bottom - area.top)) {
        return report_no_memory(state->diagnostics);
    }
    return items_draw(state, layer, items, count);
}

static void layer_merge(GridSurface *surface, const GridSurface *picture, const GridSurface *mask,
                        double opacity) {
    for (int row = picture->area.top; row < picture->area.bottom; row++) {
        for (int column = picture->area.left; column < picture->area.right; column++) {
            const Cell *cell = surface_cell(picture, column, row);
            const Cell *cover = mask ? surface_cell(mask, column, row) : NULL;
            double coverage =
                cover ? pixel_alpha(pixel_over(cover->foreground, cover->background)) / 255.0 : 1;
            if (cell->length > 0) {
                surface_stamp(surface, column, row, *cell, opacity * coverage);
            }
        }
    }
}

static bool group_draw(GridState *state, GridSurface *surface, const DrawItem *item) {
    const DrawItem *inside = item + 1;
    Rect area = layer_area(inside, item->layer.count, surface->area);
    size_t bytes = (size_t)(area.right - area.left) * (size_t)(area.bottom - area.top) * sizeof(Cell) *
                   (item->layer.masked ? 2 : 1);
    if (state->layer_bytes + bytes > LIMIT_LIVE_BYTES) {
        report(state->diagnostics, SEVERITY_ERROR, item_origin(item),
               "the faded and masked groups of frame %" PRId64 " need more than %zu GiB at once",
               state->list->frame, LIMIT_LIVE_BYTES >> 30);
        return false;
    }
    state->layer_bytes += bytes;
    GridSurface picture, mask = {0};
    bool drawn = layer_draw(state, &picture, area, inside, item->layer.count) &&
                 (!item->layer.masked ||
                  layer_draw(state, &mask, area, inside + item->layer.count, item->layer.mask_count));
    if (drawn) {
        layer_merge(surface, &picture, item->layer.masked ? &mask : NULL, item->opacity);
    }
    cell_grid_free(&picture.grid);
    cell_grid_free(&mask.grid);
    state->layer_bytes -= bytes;
    return drawn;
}

static bool items_draw(GridState *state, GridSurface *surface, const DrawItem *items, size_t count) {
    for (size_t i = 0; i < count; i++) {
        const DrawItem *item = &items[i];
        if (item->kind == DRAW_LAYER) {
            if (!group_draw(state, surface, item)) {
                return false;
            }
            i += (size_t)item->layer.count + item->layer.mask_count;
        } else if (item->kind == DRAW_IMAGE) {
            diagnostic_hint(report(state->diagnostics, SEVERITY_ERROR, item_origin(item),
                                   "a character grid cannot show an image"),
                            "draw it with `text`, or give the scene a `size` instead of a `grid`");
            return false;
        } else if (item->kind == DRAW_TEXT) {
            if (!text_check(state, item)) {
                return false;
            }
            text_draw(surface, item);
        } else if (!shape_draw(state, surface, item)) {
            return false;
        }
    }
    return true;
}

/* Cells hold only opaque colours, so a see-through background has to be the grid's default. */
static Pixel default_background(const Paint *paint) {
    if (!paint->gradient) {
        return pixel_alpha(paint->color) == 255 ? PIXEL_BLACK : paint->color;
    }
    const Gradient *gradient = paint->gradient->gradient;
    for (size_t i = 0; i < gradient->count; i++) {
        if (pixel_alpha(color_to_pixel(gradient->stops[i].color)) < 255) {
            return 0;
        }
    }
    return PIXEL_BLACK;
}

static void grid_clear(CellGrid *grid, const Paint *background, const Cell *blank) {
    grid->background = default_background(background);
    GridPaint ink = grid_paint_from(background);
    for (int row = 0; row < grid->rows; row++) {
        Cell *cells = cell_grid_row(grid, row);
        for (int column = 0; column < grid->columns; column++) {
            Pixel color = grid_paint_at(&ink, column, row);
            cells[column] = *blank;
            cells[column].background =
                color == grid->background || pixel_alpha(color) < 128 ? 0 : color | PIXEL_BLACK;
        }
    }
}

bool grid_draw(CellGrid *grid, const DrawList *list, bool clear, Diagnostics *diagnostics) {
    const Cell *blank = list->blank ? list->blank : &default_blank;
    if (blank->flags & CELL_WIDE) {
        report_file(diagnostics, SEVERITY_ERROR, NULL,
                    "the scene's `blank` must be one cell wide, but '%.*s' takes two", blank->length,
                    blank->text);
        return false;
    }
    if (clear) {
        grid_clear(grid, &list->background, blank);
    }
    GridSurface frame = {*grid, {0, 0, grid->columns, grid->rows}, blank, false};
    GridState state = {.list = list, .diagnostics = diagnostics, .shapes = {.stamp = shape_stamp}};
    bool drawn = items_draw(&state, &frame, list->items, list->count);
    grid_shapes_free(&state.shapes);
    return drawn;
}
