/* Text frames as a frame source. Opening finds where each frame is, and how large the largest is. Each is
 * then read, parsed and painted by the viewer that shows it. */
#include "cells/emulator.h"
#include "codec/text/reader.h"
#include "codec/text/view.h"
#include "reel/reel.h"

#include <stdlib.h>

typedef struct {
    int64_t offset;
    uint32_t file, length;
    uint32_t hash; /* of its bytes, to tell when they change */
    TextFileFormat format;
} TextFrame;

typedef struct {
    Buffer frames; /* of TextFrame */
    int columns, rows;
} TextIndex;

/* Reports and returns -1 on failure. */
static int text_descriptor_open(const ReelFiles *files, size_t index, Diagnostics *diagnostics) {
    int descriptor = files->spool;
    int error = descriptor >= 0 ? 0 : file_open(files->paths[index], OPEN_NO_WAIT, &descriptor);
    if (error) {
        text_report_unreadable(files->paths[index], error, diagnostics);
    }
    return descriptor;
}

static void text_descriptor_close(const ReelFiles *files, int descriptor) {
    if (descriptor != files->spool) {
        descriptor_close(descriptor);
    }
}

typedef struct {
    TextIndex *index;
    const ReelRequest *request;
    TextFile file;
    uint32_t file_number;
    TextPiece piece;
    Buffer room;
    Source source; /* the piece, decoded */
    bool has_warned;
} Scan;

/* Reports bytes of the decoded piece, at their place in the whole file. */
static Diagnostic *report_in_piece(Scan *scan, Severity severity, size_t start, size_t end,
                                   const char *message) {
    Span span = {&scan->source, (uint32_t)start, (uint32_t)end};
    Diagnostic *diagnostic = report(scan->request->diagnostics, severity, span, "%s", message);
    text_place_shift(diagnostic, scan->piece.lines_before, scan->piece.columns_before);
    return diagnostic;
}

static void warn_once(Scan *scan, const AnsiExtent *extent) {
    static const char *const messages[] = {
        [ANSI_LOST_ESCAPE] = "an escape sequence that cannot be shown is left out, here and wherever else",
        [ANSI_LOST_CONTROL] = "a control character is left out, here and wherever else",
        [ANSI_LOST_MARKS] = "a cell cannot hold a character with so many marks, so it shows U+FFFD",
        [ANSI_LOST_SCREEN] = "this clears the screen, so the frame's earlier text does not show",
    };
    if (scan->has_warned || extent->loss == ANSI_LOST_NOTHING) {
        return;
    }
    scan->has_warned = true;
    Diagnostic *warning =
        report_in_piece(scan, SEVERITY_WARNING, extent->loss_start, extent->loss_end, messages[extent->loss]);
    if (extent->loss == ANSI_LOST_SCREEN) {
        diagnostic_hint(warning, "part frames with a form feed, or with a line that `--separator` names");
    }
}

static bool piece_decode(Scan *scan) {
    const TextFileFormat *format = &scan->file.format;
    DecodedText decoded;
    if (!text_decode(format, scan->piece.bytes, &scan->room, &decoded)) {
        return report_no_memory(scan->request->diagnostics);
    }
    scan->source = (Source){scan->file.path, decoded.text};
    if (decoded.problem[0]) {
        Diagnostic *error =
            report_in_piece(scan, SEVERITY_ERROR, decoded.text.length, decoded.text.length, decoded.problem);
        if (scan->file.first == 0 && !decoded.at_nul) {
            diagnostic_hint(
                error,
                "name its encoding: `--encoding cp437` (DOS and ANSI art), `latin1` or `cp1252` (Windows)");
        }
    }
    return !decoded.problem[0];
}

/* Frames are padded, so the limits apply to the widest and the tallest together. */
static bool index_grow(Scan *scan, const AnsiExtent *extent) {
    TextIndex *index = scan->index;
    index->columns = extent->columns > index->columns ? extent->columns : index->columns;
    index->rows = extent->rows > index->rows ? extent->rows : index->rows;
    return text_size_fits(index->columns, index->rows, &scan->request->text, scan->file.path,
                          ", or part the frames with form feeds or `--separator`",
                          scan->request->diagnostics);
}

static bool index_append(Scan *scan) {
    Buffer *frames = &scan->index->frames;
    if (frames->length / sizeof(TextFrame) == LIMIT_FRAMES) {
        return text_report_too_many_frames(scan->file.path, scan->request->diagnostics);
    }
    TextFrame frame = {.offset = scan->piece.offset,
                       .file = scan->file_number,
                       .length = (uint32_t)scan->piece.bytes.length,
                       .hash = (uint32_t)str_hash(scan->piece.bytes),
                       .format = scan->file.format};
    buffer_append(frames, &frame, sizeof frame);
    return !frames->failed || report_no_memory(scan->request->diagnostics);
}

static bool scan_file(Scan *scan) {
    const ReelRequest *request = scan->request;
    size_t earlier = scan->index->frames.length;
    do {
        if (cancel_requested(request->cancel) || !text_file_next(&scan->file, &scan->piece) ||
            !piece_decode(scan)) {
            return false;
        }
        AnsiExtent extent = emulator_measure_frame(scan->source.text, scan->file.format.dialect);
        warn_once(scan, &extent);
        /* Nothing before the first separator or after the last is no frame, but every file gives one. */
        bool is_margin = scan->piece.is_last ? scan->index->frames.length > earlier : scan->piece.is_first;
        if ((extent.columns > 0 || !is_margin) && !(index_grow(scan, &extent) && index_append(scan))) {
            return false;
        }
    } while (!scan->piece.is_last);
    return true;
}

/* Reads and checks every file. Reports failure, unless it was cancelled. */
static bool text_index_build(TextIndex *index, const ReelRequest *request, const ReelFiles *files) {
    Scan scan = {.index = index, .request = request};
    bool is_sound = true;
    for (; is_sound && scan.file_number < files->count; scan.file_number++) {
        int descriptor = text_descriptor_open(files, scan.file_number, request->diagnostics);
        is_sound = descriptor >= 0 &&
                   text_file_start(&scan.file, descriptor, files->paths[scan.file_number],
                                   request->text.encoding, request->text.separator, request->diagnostics) &&
                   scan_file(&scan);
        text_descriptor_close(files, descriptor);
    }
    text_file_free(&scan.file);
    buffer_free(&scan.room);
    if (is_sound && index->columns == 0) {
        report_file(request->diagnostics, SEVERITY_ERROR, files->paths[0], "%s",
                    files->count > 1 ? "this file and the reel's others hold no text"
                                     : "the file holds no text");
        return false;
    }
    return is_sound;
}

typedef struct {
    FrameSource base;
    ReelFiles files;
    TextIndex index;
    TextReelOptions options;
    Theme theme, dos_theme;
    double fps;
    Diagnostics *diagnostics;
} TextReel;

typedef struct {
    Snapshot base;
    const TextFrame *frame;
} TextSnapshot;

typedef struct {
    const TextReel *reel;
    Buffer bytes, room;
    Emulator *emulator;
    CellGrid grid;
    TextView view;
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
    emulator_free(viewer->emulator);
    text_view_free(&viewer->view);
    free(viewer);
}

static bool viewer_prepare(TextViewer *viewer, unsigned wants) {
    const TextReel *reel = viewer->reel;
    viewer->emulator = emulator_create();
    if (!viewer->emulator || !cell_grid_create(&viewer->grid, reel->index.columns, reel->index.rows)) {
        return report_no_memory(reel->diagnostics);
    }
    return text_view_start(&viewer->view, &reel->base, &reel->options, wants, reel->diagnostics);
}

static Viewer *text_viewer_create(FrameSource *source, unsigned wants) {
    const TextReel *reel = (const TextReel *)source;
    TextViewer *viewer = malloc(sizeof *viewer);
    if (!viewer) {
        report_no_memory(reel->diagnostics);
        return NULL;
    }
    *viewer = (TextViewer){.reel = reel};
    if (!viewer_prepare(viewer, wants)) {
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
    DecodedText decoded;
    if (!text_decode(&frame->format, buffer_str(&viewer->bytes), &viewer->room, &decoded)) {
        return report_no_memory(reel->diagnostics);
    }
    const Theme *theme = frame->format.dialect.is_dos ? &reel->dos_theme : &reel->theme;
    viewer->grid.foreground = theme->foreground;
    viewer->grid.background = theme->background;
    EmulatorStatus status = emulator_draw_frame(viewer->emulator, decoded.text, frame->format.dialect,
                                                theme->colors, &viewer->grid);
    if (status == EMULATOR_NO_MEMORY) {
        report_no_memory(reel->diagnostics);
    } else if (status != EMULATOR_OK) {
        report_file(reel->diagnostics, SEVERITY_ERROR, reel->files.paths[frame->file],
                    "one frame's escapes erase or move over the limit of %d cells", LIMIT_FRAME_OPERATIONS);
    }
    return status == EMULATOR_OK;
}

static bool text_viewer_show(Viewer *opaque, Snapshot *snapshot, Picture *picture) {
    TextViewer *viewer = (TextViewer *)opaque;
    const TextFrame *frame = ((const TextSnapshot *)snapshot)->frame;
    text_reel_discard(NULL, snapshot);
    return viewer_read(viewer, frame) && viewer_parse(viewer, frame) &&
           text_view_show(&viewer->view, &viewer->grid, picture);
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

static Theme theme_or_builtin(const TextReelOptions *options, const char *name) {
    Theme builtin = {0};
    theme_builtin(name, &builtin);
    return text_theme_choose(options, &builtin);
}

FrameSource *text_reel_create(const ReelRequest *request, const ReelFiles *files) {
    TextReel *reel = malloc(sizeof *reel);
    if (!reel) {
        report_no_memory(request->diagnostics);
        return NULL;
    }
    *reel = (TextReel){.files = *files,
                       .options = request->text,
                       .theme = theme_or_builtin(&request->text, "xterm"),
                       .dos_theme = theme_or_builtin(&request->text, "vga"),
                       .fps = request->fps,
                       .diagnostics = request->diagnostics};
    if (!text_index_build(&reel->index, request, files)) {
        text_reel_free(&reel->base);
        return NULL;
    }
    int64_t count = (int64_t)(reel->index.frames.length / sizeof(TextFrame));
    reel->base = text_source_describe(&text_reel_type, reel->index.columns, reel->index.rows, count,
                                      &request->text, &reel->theme);
    return &reel->base;
}
