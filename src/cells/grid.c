#include "cells/grid.h"

#include "base/limits.h"
#include "base/number.h"
#include "cells/grid_shapes.h"
#include "text/runs.h"

#include <inttypes.h>

static const Cell space = {.length = 1, .text = " "};
static const Cell default_blank = {.length = 1, .text = "."};
static const Cell default_stamp = {.length = 1, .text = "#"};

/* The frame itself, or a layer. A layer's colours keep their alpha, and are 0 where nothing is drawn. */
typedef struct {
    CellGrid grid;
    Rect area; /* of the frame */
    const Cell *blank;
    bool is_layer;
} Surface;

typedef struct {
    const DrawList *list;
    Diagnostics *diagnostics;
    GridShapes shapes;
    size_t layer_bytes;
} Drawing;

/* A paint, ready to be read at any cell. */
typedef struct {
    Pixel color;
    const Gradient *gradient;
    Matrix to_gradient;
} Ink;

typedef struct {
    Surface *surface;
    const DrawItem *item;
    Ink ink;
} Stamping;

static Ink ink_from(const Paint *paint) {
    Ink ink = {.color = paint->color};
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

static Pixel ink_at(const Ink *ink, int column, int row) {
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

static bool surface_holds(const Surface *surface, int column, int row) {
    return column >= surface->area.left && column < surface->area.right && row >= surface->area.top &&
           row < surface->area.bottom;
}

static Cell *surface_cell(const Surface *surface, int column, int row) {
    return cell_grid_row(&surface->grid, row - surface->area.top) + (column - surface->area.left);
}

/* Lays the cell's colours, which have alpha, over the background that is there. The frame's own colours are
 * opaque or its defaults, so where its background is see-through they are laid over black. */
static void colors_settle(const Surface *surface, Cell *cell, Pixel under) {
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
static void surface_put(Surface *surface, int column, int row, const Cell *cell) {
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

static void surface_stamp(Surface *surface, int column, int row, Cell cell, double opacity) {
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
    Stamping *stamping = context;
    Cell cell = stamping->item->stamp ? *stamping->item->stamp : default_stamp;
    /* Wide characters go side by side, not over each other's halves. */
    if ((cell.flags & CELL_WIDE) && surface_cell(stamping->surface, column, row)->length == 0 &&
        memcmp(surface_cell(stamping->surface, column - 1, row)->text, cell.text, sizeof cell.text) == 0) {
        return;
    }
    cell.foreground = ink_at(&stamping->ink, column, row);
    surface_stamp(stamping->surface, column, row, cell, stamping->item->opacity);
}

static Span item_origin(const DrawItem *item) {
    return item->origin ? *item->origin : (Span){0};
}

static bool shape_draw(Drawing *drawing, Surface *surface, const DrawItem *item) {
    Stamping stamping = {surface, item, ink_from(&item->paint)};
    drawing->shapes.clip = surface->area;
    drawing->shapes.context = &stamping;
    bool drawn = grid_shape_trace(&drawing->shapes, item);
    drawing->shapes.context = NULL;
    if (!drawn && drawing->shapes.lines.over_limit) {
        report(drawing->diagnostics, SEVERITY_ERROR, item_origin(item),
               "this shape has more than %d path segments in frame %" PRId64, LIMIT_FRAME_SEGMENTS,
               drawing->list->frame);
        return false;
    }
    return drawn || report_no_memory(drawing->diagnostics);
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

static bool text_check(const Drawing *drawing, const DrawItem *item) {
    const char *distortion = text_distortion(&item->transform);
    if (!distortion) {
        return true;
    }
    Diagnostic *error =
        report(drawing->diagnostics, SEVERITY_ERROR, item_origin(item),
               "a grid cannot show %s text (in frame %" PRId64 ")", distortion, drawing->list->frame);
    diagnostic_hint(error,
                    "leave `rotation`, `scale` and flips off the text and the nodes around it, or give the "
                    "scene a `size` instead of a `grid`");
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

static void text_draw(Surface *surface, const DrawItem *item) {
    const TextLayout *layout = item->text;
    Box bounds = text_bounds(item);
    Rect area = rect_covering(bounds, surface->area);
    if (rect_is_empty(area)) {
        return;
    }
    int left = (int)bounds.min.x, top = (int)bounds.min.y;
    Ink ink = ink_from(&item->paint);
    size_t end = first_cell_from_row(layout, area.bottom - top);
    for (size_t i = first_cell_from_row(layout, area.top - top); i < end; i++) {
        const PlacedCell *placed = &layout->cells[i];
        int column = left + placed->column, row = top + placed->row;
        if (column < area.left - 1 || column >= area.right) {
            continue;
        }
        Cell cell = cell_from_grapheme((Str){layout->text.data + placed->offset, placed->length});
        cell.foreground = placed->has_fill ? placed->fill : ink_at(&ink, column, row);
        cell.background = placed->background;
        cell.flags |= placed->bold ? CELL_BOLD : 0;
        surface_stamp(surface, column, row, cell, item->opacity);
    }
}

static bool items_draw(Drawing *drawing, Surface *surface, const DrawItem *items, size_t count);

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

static bool layer_draw(Drawing *drawing, Surface *layer, Rect area, const DrawItem *items, size_t count) {
    *layer = (Surface){.area = area, .blank = &space, .is_layer = true};
    if (!cell_grid_create(&layer->grid, area.right - area.left, area.bottom - area.top)) {
        return report_no_memory(drawing->diagnostics);
    }
    return items_draw(drawing, layer, items, count);
}

static void layer_merge(Surface *surface, const Surface *picture, const Surface *mask, double opacity) {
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

static bool group_draw(Drawing *drawing, Surface *surface, const DrawItem *item) {
    const DrawItem *inside = item + 1;
    Rect area = layer_area(inside, item->layer.count, surface->area);
    size_t bytes = (size_t)(area.right - area.left) * (size_t)(area.bottom - area.top) * sizeof(Cell) *
                   (item->layer.masked ? 2 : 1);
    if (drawing->layer_bytes + bytes > LIMIT_LIVE_BYTES) {
        report(drawing->diagnostics, SEVERITY_ERROR, item_origin(item),
               "the faded and masked groups of frame %" PRId64 " need more than %zu GiB at once",
               drawing->list->frame, LIMIT_LIVE_BYTES >> 30);
        return false;
    }
    drawing->layer_bytes += bytes;
    Surface picture, mask = {0};
    bool drawn = layer_draw(drawing, &picture, area, inside, item->layer.count) &&
                 (!item->layer.masked ||
                  layer_draw(drawing, &mask, area, inside + item->layer.count, item->layer.mask_count));
    if (drawn) {
        layer_merge(surface, &picture, item->layer.masked ? &mask : NULL, item->opacity);
    }
    cell_grid_free(&picture.grid);
    cell_grid_free(&mask.grid);
    drawing->layer_bytes -= bytes;
    return drawn;
}

static bool items_draw(Drawing *drawing, Surface *surface, const DrawItem *items, size_t count) {
    for (size_t i = 0; i < count; i++) {
        const DrawItem *item = &items[i];
        if (item->kind == DRAW_LAYER) {
            if (!group_draw(drawing, surface, item)) {
                return false;
            }
            i += (size_t)item->layer.count + item->layer.mask_count;
        } else if (item->kind == DRAW_IMAGE) {
            diagnostic_hint(report(drawing->diagnostics, SEVERITY_ERROR, item_origin(item),
                                   "a character grid cannot show an image"),
                            "draw it with `text`, or give the scene a `size` instead of a `grid`");
            return false;
        } else if (item->kind == DRAW_TEXT) {
            if (!text_check(drawing, item)) {
                return false;
            }
            text_draw(surface, item);
        } else if (!shape_draw(drawing, surface, item)) {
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
    Ink ink = ink_from(background);
    for (int row = 0; row < grid->rows; row++) {
        Cell *cells = cell_grid_row(grid, row);
        for (int column = 0; column < grid->columns; column++) {
            Pixel color = ink_at(&ink, column, row);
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
    Surface frame = {*grid, {0, 0, grid->columns, grid->rows}, blank, false};
    Drawing drawing = {.list = list, .diagnostics = diagnostics, .shapes = {.stamp = shape_stamp}};
    bool drawn = items_draw(&drawing, &frame, list->items, list->count);
    grid_shapes_free(&drawing.shapes);
    return drawn;
}
