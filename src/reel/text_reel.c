/* Text frames as a frame source. Each is read, parsed and painted by the viewer that shows it. */
#include "cells/cell_painter.h"
#include "codec/text/reader.h"
#include "reel/text_index.h"

#include <stdlib.h>

typedef struct {
    FrameSource base;
    ReelFiles files;
    TextIndex index;
    TextReelOptions options;
    double fps;
    Diagnostics *diagnostics;
} TextReel;

typedef struct {
    Snapshot base;
    const TextFrame *frame;
} TextSnapshot;

typedef struct {
    const TextReel *reel;
    unsigned wants;
    Buffer bytes, room;
    CellGrid grid;
    CellPainter *painter; /* with WANT_PIXELS, as is the canvas */
    Pixmap canvas;
} TextViewer;

static Snapshot *text_reel_take(FrameSource *source, int64_t index) {
    TextReel *reel = (TextReel *)source;
    TextSnapshot *snapshot = calloc(1, sizeof *snapshot);
    if (!snapshot) {
        report_no_memory(reel->diagnostics);
        return NULL;
    }
    snapshot->base.weight = sizeof *snapshot;
    snapshot->frame = (const TextFrame *)reel->index.frames.data + index;
    return &snapshot->base;
}

static void text_reel_discard(FrameSource *source, Snapshot *snapshot) {
    (void)source;
    if (snapshot_release(snapshot)) {
        free(snapshot);
    }
}

static double text_reel_time_of(const FrameSource *source, int64_t index) {
    return (double)index / ((const TextReel *)source)->fps;
}

static void text_viewer_free(Viewer *opaque) {
    TextViewer *viewer = (TextViewer *)opaque;
    buffer_free(&viewer->bytes);
    buffer_free(&viewer->room);
    cell_grid_free(&viewer->grid);
    cell_painter_free(viewer->painter);
    pixmap_free(&viewer->canvas);
    free(viewer);
}

static bool viewer_prepare(TextViewer *viewer) {
    const TextReel *reel = viewer->reel;
    const TextReelOptions *options = &reel->options;
    if (!cell_grid_create(&viewer->grid, reel->index.columns, reel->index.rows)) {
        return report_no_memory(reel->diagnostics);
    }
    viewer->grid.foreground = options->foreground;
    viewer->grid.background = options->background;
    if (!(viewer->wants & WANT_PIXELS)) {
        return true;
    }
    viewer->painter =
        cell_painter_create(options->cell_width, options->cell_height, options->font, reel->diagnostics);
    return viewer->painter && (pixmap_create(&viewer->canvas, reel->base.width, reel->base.height) ||
                               report_no_memory(reel->diagnostics));
}

static Viewer *text_viewer_create(FrameSource *source, unsigned wants) {
    const TextReel *reel = (const TextReel *)source;
    TextViewer *viewer = malloc(sizeof *viewer);
    if (!viewer) {
        report_no_memory(reel->diagnostics);
        return NULL;
    }
    *viewer = (TextViewer){.reel = reel, .wants = wants};
    if (!viewer_prepare(viewer)) {
        text_viewer_free((Viewer *)viewer);
        return NULL;
    }
    return (Viewer *)viewer;
}

static bool viewer_read(TextViewer *viewer, const TextFrame *frame) {
    const TextReel *reel = viewer->reel;
    const char *path = reel->files.paths[frame->file];
    int descriptor = text_descriptor_open(&reel->files, frame->file, reel->diagnostics);
    buffer_clear(&viewer->bytes);
    bool has_read = descriptor >= 0 && text_descriptor_read(descriptor, path, frame->offset, frame->length,
                                                            &viewer->bytes, reel->diagnostics);
    text_descriptor_close(&reel->files, descriptor);
    return has_read && ((uint32_t)str_hash(buffer_str(&viewer->bytes)) == frame->hash ||
                        text_report_changed(path, reel->diagnostics));
}

static bool viewer_parse(TextViewer *viewer, const TextFrame *frame) {
    const TextReel *reel = viewer->reel;
    UnicodeDecoder decoder;
    if (!text_decode(&frame->format, buffer_str(&viewer->bytes), &viewer->room, &decoder)) {
        return report_no_memory(reel->diagnostics);
    }
    if (!ansi_draw((Str){decoder.text, decoder.length}, frame->format.dialect, &viewer->grid)) {
        report_file(reel->diagnostics, SEVERITY_ERROR, reel->files.paths[frame->file],
                    "one frame's escapes erase over the limit of %d cells", LIMIT_FRAME_OPERATIONS);
        return false;
    }
    return true;
}

static bool text_viewer_show(Viewer *opaque, Snapshot *snapshot, Picture *picture) {
    TextViewer *viewer = (TextViewer *)opaque;
    const TextFrame *frame = ((const TextSnapshot *)snapshot)->frame;
    text_reel_discard(NULL, snapshot);
    *picture = (Picture){.pixels = viewer->painter ? &viewer->canvas : NULL,
                         .cells = viewer->wants & WANT_CELLS ? &viewer->grid : NULL};
    return viewer_read(viewer, frame) && viewer_parse(viewer, frame) &&
           (!viewer->painter ||
            cell_painter_update(viewer->painter, &viewer->canvas, &viewer->grid, &picture->damage));
}

static void text_reel_free(FrameSource *source) {
    buffer_free(&((TextReel *)source)->index.frames);
    free(source);
}

static const FrameSourceType text_reel_type = {
    .take = text_reel_take,
    .time_of = text_reel_time_of,
    .viewer_create = text_viewer_create,
    .show = text_viewer_show,
    .viewer_free = text_viewer_free,
    .discard = text_reel_discard,
    .free = text_reel_free,
};

FrameSource *text_reel_create(const ReelRequest *request, const ReelFiles *files) {
    TextReel *reel = malloc(sizeof *reel);
    if (!reel) {
        report_no_memory(request->diagnostics);
        return NULL;
    }
    *reel = (TextReel){
        .files = *files, .options = request->text, .fps = request->fps, .diagnostics = request->diagnostics};
    if (!text_index_build(&reel->index, request, files)) {
        text_reel_free(&reel->base);
        return NULL;
    }
    int64_t count = (int64_t)(reel->index.frames.length / sizeof(TextFrame));
    reel->base = (FrameSource){
        .type = &text_reel_type,
        .width = reel->index.columns * request->text.cell_width,
        .height = reel->index.rows * request->text.cell_height,
        .columns = reel->index.columns,
        .rows = reel->index.rows,
        .count = count,
        .whole_count = count,
        .opaque = pixel_alpha(request->text.background) == 255,
    };
    return &reel->base;
}
