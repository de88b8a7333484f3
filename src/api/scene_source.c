/* Steps a scene's engine to each frame in `take`, and paints the frame in `show`. */
#include "api/scene_source.h"

#include "api/snapshot_store.h"
#include "base/number.h"
#include "cells/cell_painter.h"
#include "cells/grid.h"
#include "engine/checkpoints.h"
#include "frames/enlarge.h"
#include "frames/filters.h"
#include "platform/memory.h"
#include "raster/painter.h"

#include <stdlib.h>

/* A list to draw; or with `clear: false`, the finished pixels or cells, since each depends on the last. */
typedef struct {
    Snapshot base;
    DrawList *list;
    CellGrid cells;
    Pixmap pixels;
    /* With `pixels`: they hold the scene's frames up to `frame`, and differ from those up to `earlier_frame`
     * only within `damage`. */
    int64_t frame, earlier_frame;
    Damage damage;
} SceneSnapshot;

/* Gives up one share. Accepts NULL. */
static void scene_snapshot_release(SceneSnapshot *snapshot) {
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

/* It stops within a frame when the context's call is cancelled. */
static Painter *scene_painter_create(AnimContext *context) {
    Painter *painter = painter_create(context->diagnostics);
    if (painter) {
        painter_allow_cancel(painter, context_cancel(context));
    }
    return painter;
}

/* The canvas of a scene with `clear: false`. It gathers the scene's own frames in order, so every range and
 * rate shows the same trails. */
typedef struct {
    const SceneLook *look;
    AnimContext *context;
    int64_t drawn; /* how many of the scene's frames the canvas holds */
    Painter *painter;
    Pixmap pixels;
    CellGrid cells;
} Trails;

static bool trails_allocate(Trails *trails) {
    const SceneLook *look = trails->look;
    if (look->columns > 0) {
        return trails->cells.cells || cell_grid_create(&trails->cells, look->columns, look->rows);
    }
    if (!trails->painter) {
        trails->painter = scene_painter_create(trails->context);
    }
    return trails->painter &&
           (trails->pixels.pixels || pixmap_create(&trails->pixels, look->width, look->height));
}

static bool trails_draw(Trails *trails, const DrawList *list, Damage *changed) {
    bool first = trails->drawn == 0;
    if (trails->cells.cells) {
        return grid_draw(&trails->cells, list, first, trails->context->diagnostics);
    }
    Damage damage = {0};
    bool drawn = first ? painter_update(trails->painter, &trails->pixels, NULL, list, &damage)
                       : painter_overlay(trails->painter, &trails->pixels, list, &damage);
    for (int i = 0; i < damage.count; i++) {
        damage_add(changed, damage.rects[i]);
    }
    return drawn;
}

static bool trails_copy(const Trails *trails, SceneSnapshot *snapshot) {
    const CellGrid *cells = &trails->cells;
    if (cells->cells) {
        if (!cell_grid_create(&snapshot->cells, cells->columns, cells->rows)) {
            return false;
        }
        snapshot->base.weight = (size_t)cells->columns * (size_t)cells->rows * sizeof(Cell);
        memcpy(snapshot->cells.cells, cells->cells, snapshot->base.weight);
        snapshot->cells.foreground = cells->foreground;
        snapshot->cells.background = cells->background;
        return true;
    }
    const Pixmap *pixels = &trails->pixels;
    if (!pixmap_create(&snapshot->pixels, pixels->width, pixels->height)) {
        return false;
    }
    snapshot->base.weight = (size_t)pixels->width * (size_t)pixels->height * sizeof(Pixel);
    pixmap_copy(&snapshot->pixels, pixels, pixmap_rect(pixels));
    return true;
}

/* Draws the scene's frames up to and including `frame`, and copies the result into `snapshot`. */
static bool trails_take(Trails *trails, Engine *engine, double fps, int64_t frame, SceneSnapshot *snapshot) {
    if (!trails_allocate(trails)) {
        return report_no_memory(trails->context->diagnostics);
    }
    if (trails->drawn > frame + 1) {
        trails->drawn = 0;
    }
    snapshot->earlier_frame = trails->drawn - 1;
    snapshot->frame = frame;
    for (; trails->drawn <= frame; trails->drawn++) {
        bool found = context_keeps_going(trails->context) && engine_seek(engine, (double)trails->drawn / fps);
        DrawList *list = found ? engine_draw(engine, &trails->look->draw) : NULL;
        if (!list) {
            return false;
        }
        bool drawn = trails_draw(trails, list, &snapshot->damage);
        draw_list_free(list);
        if (!drawn) {
            trails->drawn = 0; /* the canvas holds part of a frame */
            return false;
        }
    }
    return trails_copy(trails, snapshot) || report_no_memory(trails->context->diagnostics);
}

static void trails_free(Trails *trails) {
    if (trails->painter) {
        painter_free(trails->painter);
    }
    pixmap_free(&trails->pixels);
    cell_grid_free(&trails->cells);
}

typedef struct {
    const SceneLook *look;
    AnimContext *context;
    const SceneLook *enlarged_look; /* with `pixelate`, of what is shown; else NULL */
    Diagnostics *diagnostics;
    unsigned wants;
    Engine *engine; /* only for a viewer that is alone, since no other thread can be using it */
    /* Each is made when a snapshot first needs it. */
    Painter *painter;
    CellPainter *cell_painter;
    Pixmap canvas, enlarged;
    CellGrid grid;
    CellGrid inked;       /* the cells being shown, borrowed, with the look's foreground */
    SceneSnapshot *shown; /* the last picture's snapshot; NULL before the first and after a failure */
    bool skipped_shown;   /* it was only checked, so the canvas holds something older */
} SceneViewer;

static bool viewer_need_canvas(SceneViewer *viewer) {
    if (!viewer->canvas.pixels) {
        int width = viewer->look->width, height = viewer->look->height;
        size_t size = (size_t)width * (size_t)height * sizeof(Pixel);
        viewer->canvas = (Pixmap){width, height, memory_allocate_picture(size)};
    }
    return viewer->canvas.pixels || report_no_memory(viewer->diagnostics);
}

static bool show_list(SceneViewer *viewer, const DrawList *list, Picture *picture) {
    if (!viewer->painter) {
        viewer->painter = scene_painter_create(viewer->context);
    }
    if (!viewer->painter) {
        return report_no_memory(viewer->diagnostics);
    }
    /* For `check`, only a list that may pass a limit is drawn. */
    bool needs_drawing = true, canvas_is_old = viewer->skipped_shown;
    if (!(viewer->wants & WANT_PIXELS) &&
        !painter_assess(viewer->painter, viewer->look->width, viewer->look->height, list, &needs_drawing)) {
        return false;
    }
    viewer->skipped_shown = !needs_drawing;
    if (!needs_drawing) {
        return true;
    }
    picture->pixels = &viewer->canvas;
    /* A new canvas is clear. Painting only the items leaves the rest of its pages without memory behind them.
     */
    DrawList clear = {0};
    const DrawList *shown = viewer->shown && !canvas_is_old ? viewer->shown->list
                            : viewer->canvas.pixels         ? NULL
                                                            : &clear;
    if (!viewer_need_canvas(viewer) ||
        !painter_update(viewer->painter, &viewer->canvas, shown, list, &picture->damage)) {
        return false;
    }
    if (shown == &clear) {
        picture->damage = (Damage){1, {pixmap_rect(&viewer->canvas)}};
    }
    return true;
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
                                                   viewer->look->fonts, viewer->diagnostics);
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

static bool show_enlarged(SceneViewer *viewer, Picture *picture) {
    const SceneLook *look = viewer->enlarged_look;
    if (!viewer->enlarged.pixels && !pixmap_create(&viewer->enlarged, look->width, look->height)) {
        return report_no_memory(viewer->diagnostics);
    }
    pixmap_enlarge(&viewer->enlarged, picture->pixels, look->draw.scale, &picture->damage);
    picture->pixels = &viewer->enlarged;
    return true;
}

static bool scene_viewer_show(Viewer *opaque, Snapshot *taken, Picture *picture) {
    SceneViewer *viewer = (SceneViewer *)opaque;
    SceneSnapshot *snapshot = (SceneSnapshot *)taken;
    *picture = (Picture){0};
    bool shown = true;
    if (viewer->look->columns > 0) {
        shown = show_grid(viewer, snapshot, picture);
    } else if (!snapshot->list) {
        show_trails(viewer, snapshot, picture);
    } else if (viewer->wants & WANT_SHAPES) {
        picture->list = snapshot->list;
        picture->list_scale = viewer->enlarged_look ? viewer->enlarged_look->draw.scale : 1;
    } else {
        shown = show_list(viewer, snapshot->list, picture);
    }
    if (shown && viewer->enlarged_look && (viewer->wants & WANT_PIXELS)) {
        shown = show_enlarged(viewer, picture);
    }
    scene_snapshot_release(viewer->shown);
    viewer->shown = shown ? snapshot : NULL;
    if (!shown) {
        scene_snapshot_release(snapshot);
    }
    return shown;
}

static void scene_viewer_free(Viewer *opaque) {
    SceneViewer *viewer = (SceneViewer *)opaque;
    if (viewer->painter) {
        painter_free(viewer->painter);
    }
    if (viewer->cell_painter) {
        cell_painter_free(viewer->cell_painter);
    }
    pixmap_free(&viewer->canvas);
    pixmap_free(&viewer->enlarged);
    cell_grid_free(&viewer->grid);
    scene_snapshot_release(viewer->shown);
    if (viewer->engine) {
        engine_close_videos(viewer->engine);
    }
    free(viewer);
}

typedef struct {
    FrameSource base;
    const SceneInfo *info;
    SceneLook look;  /* of what is drawn */
    SceneLook asked; /* the same, unless that is then enlarged */
    FrameTimes times;
    AnimContext *context;
    Engine *engine;
    bool has_taken;
    Trails trails;
    SnapshotStore store;
} SceneSource;

static bool source_seek(SceneSource *source, double time) {
    double fps = source->info->fps;
    int64_t from = (int64_t)(engine_seek_origin(source->engine, time) * fps);
    for (int64_t frame = from + SEEK_STRIDE; number_less((double)frame / fps, time); frame += SEEK_STRIDE) {
        if (!engine_seek(source->engine, (double)frame / fps) || !context_keeps_going(source->context)) {
            return false;
        }
    }
    return engine_seek(source->engine, time);
}

Engine *scene_source_seek(FrameSource *base, int64_t index) {
    SceneSource *source = (SceneSource *)base;
    engine_expect_seeks(source->engine);
    return source_seek(source, frame_times_scene_time(&source->times, index)) ? source->engine : NULL;
}

static bool take_list(SceneSource *source, double time, SceneSnapshot *snapshot) {
    if (!source_seek(source, time)) {
        return false;
    }
    if (!source->has_taken) { /* each further pass over a range starts here too */
        engine_checkpoint(source->engine);
        source->has_taken = true;
    }
    snapshot->list = engine_draw(source->engine, &source->look.draw);
    if (!snapshot->list) {
        return false;
    }
    const DrawList *list = snapshot->list;
    snapshot->base.weight = list->arena.size + list->capacity * sizeof(DrawItem) + list->picture_bytes;
    return true;
}

static bool take_trails(SceneSource *source, double time, SceneSnapshot *snapshot) {
    double fps = source->info->fps;
    int64_t frame = (int64_t)number_floor(time * fps);
    return trails_take(&source->trails, source->engine, fps, frame, snapshot);
}

/* At a low rate, frames of the scene follow the last picture, and their assertions count too. */
static bool run_unpictured_end(SceneSource *source, int64_t index, double time) {
    double end = scene_last_frame_time(source->info);
    bool is_last = source->times.reaches_end && index == source->times.count - 1;
    return !is_last || !number_less(time, end) || source_seek(source, end);
}

static SceneSnapshot *take_anew(SceneSource *source, int64_t index) {
    SceneSnapshot *snapshot = calloc(1, sizeof *snapshot);
    if (!snapshot) {
        report_no_memory(source->context->diagnostics);
        return NULL;
    }
    double time = frame_times_scene_time(&source->times, index);
    bool taken =
        source->info->clear ? take_list(source, time, snapshot) : take_trails(source, time, snapshot);
    if (!taken || !run_unpictured_end(source, index, time)) {
        scene_snapshot_release(snapshot);
        return NULL;
    }
    return snapshot;
}

/* Steps to the store's next frame, and keeps it if that pays. False after a report. */
static bool store_advance(SceneSource *source) {
    SnapshotStore *store = &source->store;
    int64_t index = store->next++;
    if (snapshot_store_is_empty(store)) {
        uint64_t work = engine_work(source->engine);
        if (!source_seek(source, frame_times_scene_time(&source->times, index)) ||
            !context_keeps_going(source->context)) {
            return false;
        }
        if (engine_work(source->engine) < work ||
            !snapshot_store_pays(store, engine_work(source->engine) - work)) {
            return true;
        }
    }
    SceneSnapshot *snapshot = context_keeps_going(source->context) ? take_anew(source, index) : NULL;
    if (!snapshot) {
        return false;
    }
    snapshot_store_add(store, index, &snapshot->base);
    if (!store->is_filling) { /* the next pass goes on from here */
        engine_checkpoint(source->engine);
    }
    return true;
}

static Snapshot *scene_source_take(FrameSource *base, int64_t index) {
    SceneSource *source = (SceneSource *)base;
    SnapshotStore *store = &source->store;
    while (store->is_filling && store->next <= index) {
        if (!store_advance(source)) {
            snapshot_store_free(store);
            return NULL;
        }
    }
    Snapshot *kept = snapshot_store_find(store, index);
    if (kept) {
        return snapshot_share(kept);
    }
    SceneSnapshot *snapshot = take_anew(source, index);
    if (snapshot && snapshot->list) {
        store->items = snapshot->list->count;
    }
    return snapshot ? &snapshot->base : NULL;
}

static void scene_source_expect_sampling(FrameSource *base, int64_t first) {
    SceneSource *source = (SceneSource *)base;
    if (source->info->clear) {
        snapshot_store_begin(&source->store, base, first + 1);
    }
}

static double scene_source_time_of(const FrameSource *base, int64_t index) {
    return frame_times_show_time(&((const SceneSource *)base)->times, index);
}

static Viewer *scene_source_viewer_create(FrameSource *base, unsigned wants) {
    SceneSource *source = (SceneSource *)base;
    SceneViewer *viewer = malloc(sizeof *viewer);
    if (!viewer) {
        report_no_memory(source->context->diagnostics);
        return NULL;
    }
    *viewer = (SceneViewer){.look = &source->look,
                            .context = source->context,
                            .enlarged_look =
                                source->asked.draw.scale != source->look.draw.scale ? &source->asked : NULL,
                            .diagnostics = source->context->diagnostics,
                            .wants = wants,
                            .engine = wants & WANT_ALONE ? source->engine : NULL};
    return (Viewer *)viewer;
}

static void scene_source_discard(FrameSource *base, Snapshot *snapshot) {
    (void)base;
    scene_snapshot_release((SceneSnapshot *)snapshot);
}

static void scene_source_free(FrameSource *base) {
    SceneSource *source = (SceneSource *)base;
    snapshot_store_free(&source->store);
    trails_free(&source->trails);
    engine_free(source->engine);
    free(source);
}

static const FrameSourceType scene_source_type = {
    .take = scene_source_take,
    .time_of = scene_source_time_of,
    .viewer_create = scene_source_viewer_create,
    .show = scene_viewer_show,
    .viewer_free = scene_viewer_free,
    .discard = scene_source_discard,
    .free = scene_source_free,
    .expect_sampling = scene_source_expect_sampling,
};

void scene_source_keep_tree(FrameSource *base) {
    if (base->type == &scene_source_type && base->columns == 0) {
        snapshot_store_free(&((SceneSource *)base)->store);
        ((SceneSource *)base)->look.draw.keeps_tree = true;
    }
}

void scene_source_expect_seeks(FrameSource *base) {
    if (base->type == &scene_source_type) {
        engine_expect_seeks(((SceneSource *)base)->engine);
    }
}

/* With `pixelate`, the scene is drawn at a scale of 1. False after a report. */
static bool choose_drawn_look(const SceneInfo *info, SceneLook *look, Diagnostics *diagnostics) {
    if (!info->pixelate) {
        return true;
    }
    look->width = (int)number_clamp(number_ceil(look->width / look->draw.scale), 1, info->width);
    look->height = (int)number_clamp(number_ceil(look->height / look->draw.scale), 1, info->height);
    look->draw.scale = 1;
    return frame_size_fits(look->width, look->height, NULL, diagnostics);
}

FrameSource *scene_source_create(const Scene *scene, const SceneLook *look, const FrameTimes *times,
                                 AnimContext *context) {
    Diagnostics *diagnostics = context->diagnostics;
    SceneLook drawn = *look;
    if (!choose_drawn_look(scene_info(scene), &drawn, diagnostics)) {
        return NULL;
    }
    SceneSource *source = calloc(1, sizeof *source);
    if (!source) {
        report_no_memory(diagnostics);
        return NULL;
    }
    source->engine = engine_create(scene, diagnostics);
    if (!source->engine) {
        free(source);
        return NULL;
    }
    source->info = scene_info(scene);
    source->look = drawn;
    source->asked = *look;
    source->times = *times;
    source->context = context;
    source->trails = (Trails){.look = &source->look, .context = context};
    source->base = (FrameSource){
        .type = &scene_source_type,
        .width = look->width,
        .height = look->height,
        .columns = look->columns,
        .rows = look->rows,
        .count = times->count,
        .whole_count = times->count,
        .plays = look->plays,
        .opaque =
            look->draw.has_background ? pixel_alpha(look->draw.background) == 255 : source->info->opaque,
    };
    return &source->base;
}
