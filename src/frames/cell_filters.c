/* The filters that work on the cells of text frames. */
#include "frames/filters.h"
#include "frames/wrapper.h"

#include <stdlib.h>

typedef struct {
    FrameWrapper wrapper;
    int cell_width, cell_height;
    FontFiles fonts;
    Rect kept; /* the cells that a crop keeps; else empty */
    Diagnostics *diagnostics;
} CellFilter;

typedef struct {
    const CellFilter *filter;
    Viewer *inner;
    CellPainter *painter; /* NULL unless pixels are wanted */
    Pixmap canvas;
    CellGrid cropped;
} CellViewer;

static void cell_viewer_free(Viewer *base) {
    CellViewer *viewer = (CellViewer *)base;
    if (viewer->inner) {
        viewer->filter->wrapper.inner->type->viewer_free(viewer->inner);
    }
    cell_painter_free(viewer->painter);
    pixmap_free(&viewer->canvas);
    cell_grid_free(&viewer->cropped);
    free(viewer);
}

static bool cell_viewer_need_pixels(CellViewer *viewer) {
    const CellFilter *filter = viewer->filter;
    const FrameSource *source = &filter->wrapper.base;
    viewer->painter =
        cell_painter_create(filter->cell_width, filter->cell_height, filter->fonts, filter->diagnostics);
    return viewer->painter && (pixmap_create(&viewer->canvas, source->width, source->height) ||
                               report_no_memory(filter->diagnostics));
}

static Viewer *cell_viewer_create(FrameSource *base, unsigned wants) {
    const CellFilter *filter = (const CellFilter *)base;
    CellViewer *viewer = calloc(1, sizeof *viewer);
    if (!viewer) {
        report_no_memory(filter->diagnostics);
        return NULL;
    }
    viewer->filter = filter;
    viewer->inner = filter->wrapper.inner->type->viewer_create(filter->wrapper.inner, WANT_CELLS);
    if (!viewer->inner || ((wants & WANT_PIXELS) && !cell_viewer_need_pixels(viewer))) {
        cell_viewer_free((Viewer *)viewer);
        return NULL;
    }
    return (Viewer *)viewer;
}

static void blank_half(Cell *cell) {
    *cell = (Cell){.foreground = cell->foreground,
                   .background = cell->background,
                   .flags = cell->flags & CELL_INVERSE,
                   .length = 1,
                   .text = " "};
}

static bool cell_viewer_crop(CellViewer *viewer, Picture *picture) {
    Rect kept = viewer->filter->kept;
    CellGrid *cropped = &viewer->cropped;
    if (!cropped->cells && !cell_grid_create(cropped, kept.right - kept.left, kept.bottom - kept.top)) {
        return report_no_memory(viewer->filter->diagnostics);
    }
    cropped->foreground = picture->cells->foreground;
    cropped->background = picture->cells->background;
    for (int row = 0; row < cropped->rows; row++) {
        Cell *first = cell_grid_row(cropped, row), *last = first + cropped->columns - 1;
        memcpy(first, cell_grid_row(picture->cells, kept.top + row) + kept.left,
               (size_t)cropped->columns * sizeof *first);
        if (first->length == 0) {
            blank_half(first);
        }
        if (last->flags & CELL_WIDE) {
            blank_half(last);
        }
    }
    picture->cells = cropped;
    return true;
}

static bool cell_viewer_show(Viewer *base, Snapshot *snapshot, Picture *picture) {
    CellViewer *viewer = (CellViewer *)base;
    if (!viewer->filter->wrapper.inner->type->show(viewer->inner, snapshot, picture)) {
        return false;
    }
    if (!rect_is_empty(viewer->filter->kept)) {
        return cell_viewer_crop(viewer, picture);
    }
    if (!viewer->painter) {
        return true;
    }
    picture->pixels = &viewer->canvas;
    return cell_painter_update(viewer->painter, &viewer->canvas, picture->cells, &picture->damage);
}

static FrameSource *cell_filter_create(FrameSource *inner, const CellFilter *settings, int columns,
                                       int rows) {
    CellFilter *filter = malloc(sizeof *filter);
    if (!filter) {
        report_no_memory(settings->diagnostics);
        return NULL;
    }
    *filter = *settings;
    FrameWrapper *wrapper = &filter->wrapper;
    frame_wrapper_init(wrapper, inner);
    wrapper->type.viewer_create = cell_viewer_create;
    wrapper->type.show = cell_viewer_show;
    wrapper->type.viewer_free = cell_viewer_free;
    wrapper->base.columns = columns;
    wrapper->base.rows = rows;
    wrapper->base.width = filter->cell_width * columns;
    wrapper->base.height = filter->cell_height * rows;
    return &wrapper->base;
}

FrameSource *frame_filter_paint_cells(FrameSource *inner, int cell_width, int cell_height, FontFiles fonts,
                                      const char *name, Diagnostics *diagnostics) {
    if (!frame_size_fits((double)cell_width * inner->columns, (double)cell_height * inner->rows, name,
                         diagnostics)) {
        return NULL;
    }
    CellFilter settings = {
        .cell_width = cell_width, .cell_height = cell_height, .fonts = fonts, .diagnostics = diagnostics};
    return cell_filter_create(inner, &settings, inner->columns, inner->rows);
}

FrameSource *frame_filter_crop_cells(FrameSource *inner, Rect area, Diagnostics *diagnostics) {
    CellFilter settings = {.cell_width = inner->width / inner->columns,
                           .cell_height = inner->height / inner->rows,
                           .kept = area,
                           .diagnostics = diagnostics};
    return cell_filter_create(inner, &settings, area.right - area.left, area.bottom - area.top);
}

FrameSource *frame_filter_drop_cells(FrameSource *inner, Diagnostics *diagnostics) {
    FrameWrapper *wrapper = malloc(sizeof *wrapper);
    if (!wrapper) {
        report_no_memory(diagnostics);
        return NULL;
    }
    frame_wrapper_init(wrapper, inner);
    wrapper->base.columns = wrapper->base.rows = 0;
    return &wrapper->base;
}
