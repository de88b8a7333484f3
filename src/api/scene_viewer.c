/* Turns a scene's snapshots into pictures, on one thread. */
#include "api/scene_snapshot.h"
#include "cells/cell_painter.h"
#include "cells/grid.h"

#include <stdlib.h>

typedef struct {
    const SceneLook *look;
    AnimContext *context;
    Diagnostics *diagnostics;
    unsigned wants;
    /* Each is made when a snapshot first needs it. */
    Painter *painter;
    CellPainter *cell_painter;
    Pixmap canvas;
    CellGrid grid;
    CellGrid inked;       /* the cells being shown, borrowed, with the look's foreground */
    SceneSnapshot *shown; /* the last picture's snapshot; NULL before the first and after a failure */
} SceneViewer;

void scene_snapshot_release(SceneSnapshot *snapshot) {
    if (!snapshot || !snapshot_release(&snapshot->base)) {
        return;
    }
    if (snapshot->list) {
        draw_list_free(snapshot->list);
    }
    cell_grid_free(&snapshot->cells);
    pixmap_free(&snapshot->pixels);
    free(snapshot);
}

static bool painting_goes_on(void *context) {
    return context_keeps_going(context);
}

Painter *scene_painter_create(AnimContext *context) {
    Painter *painter = painter_create(context->diagnostics);
    if (painter) {
        painter_allow_cancel(painter, (Cancel){painting_goes_on, context});
    }
    return painter;
}

Viewer *scene_viewer_create(const SceneLook *look, unsigned wants, AnimContext *context) {
    SceneViewer *viewer = malloc(sizeof *viewer);
    if (!viewer) {
        report_no_memory(context->diagnostics);
        return NULL;
    }
    *viewer =
        (SceneViewer){.look = look, .context = context, .diagnostics = context->diagnostics, .wants = wants};
    return (Viewer *)viewer;
}

static bool viewer_need_canvas(SceneViewer *viewer) {
    return viewer->canvas.pixels ||
           pixmap_create(&viewer->canvas, viewer->look->width, viewer->look->height) ||
           report_no_memory(viewer->diagnostics);
}

static bool show_list(SceneViewer *viewer, const DrawList *list, Picture *picture) {
    if (!viewer->painter) {
        viewer->painter = scene_painter_create(viewer->context);
    }
    if (!viewer->painter) {
        return report_no_memory(viewer->diagnostics);
    }
    picture->pixels = &viewer->canvas;
    const DrawList *shown = viewer->shown ? viewer->shown->list : NULL;
    return viewer_need_canvas(viewer) &&
           painter_update(viewer->painter, &viewer->canvas, shown, list, &picture->damage);
}

static void show_trails(const SceneViewer *viewer, const SceneSnapshot *snapshot, Picture *picture) {
    picture->pixels = &snapshot->pixels;
    if (viewer->shown && viewer->shown->frame == snapshot->earlier_frame) {
        picture->damage = snapshot->damage;
    } else {
        damage_add(&picture->damage, pixmap_rect(&snapshot->pixels));
    }
}

static bool paint_cells(SceneViewer *viewer, const CellGrid *grid, Picture *picture) {
    if (!viewer->cell_painter) {
        viewer->cell_painter = cell_painter_create(viewer->look->cell_width, viewer->look->cell_height,
                                                   viewer->look->font, viewer->diagnostics);
    }
    picture->pixels = &viewer->canvas;
    return viewer->cell_painter && viewer_need_canvas(viewer) &&
           cell_painter_update(viewer->cell_painter, &viewer->canvas, grid, &picture->damage);
}

static bool show_grid(SceneViewer *viewer, const SceneSnapshot *snapshot, Picture *picture) {
    const CellGrid *grid = &snapshot->cells;
    if (snapshot->list) {
        if (!viewer->grid.cells &&
            !cell_grid_create(&viewer->grid, viewer->look->columns, viewer->look->rows)) {
            return report_no_memory(viewer->diagnostics);
        }
        if (!grid_draw(&viewer->grid, snapshot->list, true, viewer->diagnostics)) {
            return false;
        }
        grid = &viewer->grid;
    }
    viewer->inked = *grid;
    viewer->inked.foreground = viewer->look->foreground;
    if (viewer->wants & WANT_CELLS) {
        picture->cells = &viewer->inked;
    }
    return !(viewer->wants & WANT_PIXELS) || paint_cells(viewer, &viewer->inked, picture);
}

bool scene_viewer_show(Viewer *opaque, Snapshot *taken, Picture *picture) {
    SceneViewer *viewer = (SceneViewer *)opaque;
    SceneSnapshot *snapshot = (SceneSnapshot *)taken;
    *picture = (Picture){0};
    bool shown = true;
    if (viewer->look->columns > 0) {
        shown = show_grid(viewer, snapshot, picture);
    } else if (!snapshot->list) {
        show_trails(viewer, snapshot, picture);
    } else if (viewer->wants & WANT_PIXELS) {
        shown = show_list(viewer, snapshot->list, picture);
    }
    scene_snapshot_release(viewer->shown);
    viewer->shown = shown ? snapshot : NULL;
    if (!shown) {
        scene_snapshot_release(snapshot);
    }
    return shown;
}

void scene_viewer_free(Viewer *opaque) {
    SceneViewer *viewer = (SceneViewer *)opaque;
    if (viewer->painter) {
        painter_free(viewer->painter);
    }
    if (viewer->cell_painter) {
        cell_painter_free(viewer->cell_painter);
    }
    pixmap_free(&viewer->canvas);
    cell_grid_free(&viewer->grid);
    scene_snapshot_release(viewer->shown);
    free(viewer);
}
