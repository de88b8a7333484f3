#include "reel/text_index.h"

#include "codec/text/reader.h"

#include <inttypes.h>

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
    UnicodeDecoder decoder;
    if (!text_decode(format, scan->piece.bytes, &scan->room, &decoder)) {
        return report_no_memory(scan->request->diagnostics);
    }
    scan->source = (Source){scan->file.path, {decoder.text, decoder.length}};
    if (decoder.problem[0]) {
        Diagnostic *error =
            report_in_piece(scan, SEVERITY_ERROR, decoder.length, decoder.length, decoder.problem);
        if (scan->file.first == 0 && !memchr(scan->piece.bytes.data, '\0', scan->piece.bytes.length)) {
            diagnostic_hint(
                error,
                "name its encoding: `--encoding cp437` (DOS and ANSI art), `latin1` or `cp1252` (Windows)");
        }
    }
    return !decoder.problem[0];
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
        ansi_measure(scan->source.text, scan->file.format.dialect,
                     &extent); /* index_grow has the same limit */
        warn_once(scan, &extent);
        /* Nothing before the first separator or after the last is no frame, but every file gives one. */
        bool is_margin = scan->piece.is_last ? scan->index->frames.length > earlier : scan->piece.is_first;
        if ((extent.columns > 0 || !is_margin) && !(index_grow(scan, &extent) && index_append(scan))) {
            return false;
        }
    } while (!scan->piece.is_last);
    return true;
}

bool text_index_build(TextIndex *index, const ReelRequest *request, const ReelFiles *files) {
    Scan scan = {.index = index, .request = request};
    bool is_sound = true;
    for (; is_sound && scan.file_number < files->count; scan.file_number++) {
        int descriptor = text_descriptor_open(files, scan.file_number, request->diagnostics);
        is_sound = descriptor >= 0 &&
                   text_file_start(&scan.file, descriptor, files->paths[scan.file_number], request) &&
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
