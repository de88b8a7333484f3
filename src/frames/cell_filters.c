/* The filters that work on the cells of text frames. */
#include "frames/filters.h"
#include "frames/wrapper.h"

#include <stdlib.h>

typedef struct {
    FrameWrapper wrapper;
    int cell_width, cell_height;
    FontFiles fonts;
    Diagnostics *diagnostics;
} CellFilter;

typedef struct {
    const CellFilter *filter;
    Viewer *inner;
    CellPainter *painter; /* NULL unless pixels are wanted */
    Pixmap canvas;
} CellViewer;

static void cell_viewer_free(Viewer *base) {
    CellViewer *viewer = (CellViewer *)base;
    if (viewer->inner) {
        viewer->filter->wrapper.inner->type->viewer_free(viewer->inner);
    }
    cell_painter_free(viewer->painter);
    pixmap_free(&viewer->canvas);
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

static bool cell_viewer_show(Viewer *base, Snapshot *snapshot, Picture *picture) {
    CellViewer *viewer = (CellViewer *)base;
    if (!viewer->filter->wrapper.inner->type->show(viewer->inner, snapshot, picture)) {
        return false;
    }
    if (!viewer->painter) {
        return true;
    }
    picture->pixels = &viewer->canvas;
    return cell_painter_update(viewer->painter, &viewer->canvas, picture->cells, &picture->damage);
}

FrameSource *frame_filter_paint_cells(FrameSource *inner, int cell_width, int cell_height, FontFiles fonts,
                                      const char *name, Diagnostics *diagnostics) {
    if (!frame_size_fits((double)cell_width * inner->columns, (double)cell_height * inner->rows, name,
                         diagnostics)) {
        return NULL;
    }
    CellFilter *filter = malloc(sizeof *filter);
    if (!filter) {
        report_no_memory(diagnostics);
        return NULL;
    }
    *filter = (CellFilter){
        .cell_width = cell_width, .cell_height = cell_height, .fonts = fonts, .diagnostics = diagnostics};
    FrameWrapper *wrapper = &filter->wrapper;
    frame_wrapper_init(wrapper, inner);
    wrapper->type.viewer_create = cell_viewer_create;
    wrapper->type.show = cell_viewer_show;
    wrapper->type.viewer_free = cell_viewer_free;
    wrapper->base.width = cell_width * inner->columns;
    wrapper->base.height = cell_height * inner->rows;
    return &wrapper->base;
}
