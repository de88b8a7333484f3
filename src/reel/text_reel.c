/* Text frames as a frame source. Opening finds where each frame is, and how large the largest is. Each is
 * then read, parsed and painted by the viewer that shows it. */
#include "cells/cell_painter.h"
#include "codec/text/reader.h"
#include "reel/reel.h"

#include <inttypes.h>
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

static void place_shift(int *line, int *column, const TextPiece *piece) {
    int64_t columns = *column + (*line == 1 ? piece->columns_before : 0), lines = *line + piece->lines_before;
    *column = columns < INT32_MAX ? (int)columns : INT32_MAX;
    *line = lines < INT32_MAX ? (int)lines : INT32_MAX;
}

/* Reports bytes of the decoded piece, at their place in the whole file. */
static Diagnostic *report_in_piece(Scan *scan, Severity severity, size_t start, size_t end,
                                   const char *message) {
    Span span = {&scan->source, (uint32_t)start, (uint32_t)end};
    Diagnostic *diagnostic = report(scan->request->diagnostics, severity, span, "%s", message);
    if (diagnostic) {
        place_shift(&diagnostic->place.line, &diagnostic->place.column, &scan->piece);
        place_shift(&diagnostic->place.end_line, &diagnostic->place.end_column, &scan->piece);
    }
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
    const TextReelOptions *options = &scan->request->text;
    index->columns = extent->columns > index->columns ? extent->columns : index->columns;
    index->rows = extent->rows > index->rows ? extent->rows : index->rows;
    int64_t cells = (int64_t)(index->columns ? index->columns : 1) * index->rows;
    if (cells > ANSI_MOST_CELLS) {
        report_file(scan->request->diagnostics, SEVERITY_ERROR, scan->file.path,
                    "this makes the frames at least %dx%d cells, over the limit of %" PRId64 " cells",
                    index->columns, index->rows, ANSI_MOST_CELLS);
        return false;
    }
    if ((double)cells * options->cell_width * options->cell_height > (double)LIMIT_IMAGE_PIXELS) {
        diagnostic_hint(report_file(scan->request->diagnostics, SEVERITY_ERROR, scan->file.path,
                                    "this makes the frames %dx%d cells of %dx%d, over the limit of %" PRId64
                                    " pixels",
                                    index->columns, index->rows, options->cell_width, options->cell_height,
                                    LIMIT_IMAGE_PIXELS),
                        "use a smaller `--cell`, or part the frames with form feeds or `--separator`");
        return false;
    }
    return true;
}

static bool index_append(Scan *scan) {
    Buffer *frames = &scan->index->frames;
    if (frames->length / sizeof(TextFrame) == LIMIT_FRAMES) {
        report_file(scan->request->diagnostics, SEVERITY_ERROR, scan->file.path,
                    "the reel is over the limit of %d frames", LIMIT_FRAMES);
        return false;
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
        AnsiExtent extent;
        /* It fails only at a limit that index_grow reports. */
        ansi_measure(scan->source.text, scan->file.format.dialect, &extent);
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
        cell_painter_create(options->cell_width, options->cell_height, options->fonts, reel->diagnostics);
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
    DecodedText decoded;
    if (!text_decode(&frame->format, buffer_str(&viewer->bytes), &viewer->room, &decoded)) {
        return report_no_memory(reel->diagnostics);
    }
    if (!ansi_draw(decoded.text, frame->format.dialect, &viewer->grid)) {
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
