/* Gathers a row of text frames, and writes their lines side by side. */
#include "output/text_sheet.h"

#include "frames/sheet.h"

#include <inttypes.h>
#include <stdlib.h>

#define FRAME_GAP "   "
#define MOST_ROW_MEBIBYTES 256 /* only one row of frames is held at a time */

typedef struct {
    Encoder base;
    EncoderSetup setup;
    const StillFormat *format;
    const char *noun;
    int64_t columns;
    Buffer row;       /* the frames of the row under way, back to back */
    size_t cursors[]; /* for each of them, where its next line starts */
} TextSheet;

static void *lane_create(Consumer *consumer) {
    TextSheet *sheet = (TextSheet *)consumer;
    void *coder = sheet->format->coder_create(sheet->setup.source, sheet->setup.options);
    if (!coder) {
        report_no_memory(sheet->setup.pump->diagnostics);
    }
    return coder;
}

static void lane_free(Consumer *consumer, void *coder) {
    ((TextSheet *)consumer)->format->coder_free(coder);
}

static bool frame_encode(Consumer *consumer, void *coder, const LaneFrame *frame, Buffer *packet) {
    TextSheet *sheet = (TextSheet *)consumer;
    return sheet->format->encode(coder, frame->picture, packet) ||
           report_no_memory(sheet->setup.pump->diagnostics);
}

static bool line_write(TextSheet *sheet, int64_t column, bool is_last) {
    const char *line = sheet->row.data + sheet->cursors[column];
    size_t length =
        (size_t)((const char *)memchr(line, '\n', sheet->row.length - sheet->cursors[column]) - line);
    sheet->cursors[column] += length + 1;
    Str after = str_from(is_last ? "\n" : FRAME_GAP);
    return sink_write(sheet->setup.sink, line, length) &&
           sink_write(sheet->setup.sink, after.data, after.length);
}

/* All frames have as many lines, so the row is done when its last frame is. */
static bool row_write(TextSheet *sheet, int64_t last) {
    while (sheet->cursors[last] < sheet->row.length) {
        for (int64_t column = 0; column <= last; column++) {
            if (!line_write(sheet, column, column == last)) {
                return false;
            }
        }
    }
    buffer_clear(&sheet->row);
    return true;
}

/* The first frame stands for the others, so that a hopeless row fails at once. */
static bool row_has_room(const TextSheet *sheet, int64_t index, Str frame) {
    uint64_t needed = index == 0 ? frame.length * (uint64_t)sheet->columns : sheet->row.length + frame.length;
    if (needed <= (uint64_t)MOST_ROW_MEBIBYTES << 20) {
        return true;
    }
    Diagnostic *error =
        report_file(sheet->setup.pump->diagnostics, SEVERITY_ERROR, sheet->setup.path,
                    "a row of %" PRId64 " frames is too long: a %s holds at most %d MiB of text "
                    "in a row",
                    sheet->columns, sheet->noun, MOST_ROW_MEBIBYTES);
    diagnostic_hint(error,
                    "take fewer frames with `--frames A:B` or a lower `--fps`, or make shorter rows with "
                    "`--sheet COLUMNS`");
    return false;
}

static bool frame_write(Consumer *consumer, int64_t index, Str packet) {
    TextSheet *sheet = (TextSheet *)consumer;
    int64_t column = index % sheet->columns;
    if (!row_has_room(sheet, index, packet)) {
        return false;
    }
    sheet->cursors[column] = sheet->row.length;
    buffer_append(&sheet->row, packet.data, packet.length);
    if (sheet->row.failed) {
        return report_no_memory(sheet->setup.pump->diagnostics);
    }
    if (index + 1 == sheet->setup.source->count) {
        return row_write(sheet, column);
    }
    return column + 1 < sheet->columns ||
           (row_write(sheet, column) && sink_write(sheet->setup.sink, "\n", 1));
}

static void sheet_free(Encoder *encoder) {
    buffer_free(&((TextSheet *)encoder)->row);
    free(encoder);
}

Encoder *text_sheet_create(const EncoderSetup *setup, int asked, const StillFormat *format) {
    int64_t columns = sheet_columns(setup->source, asked);
    TextSheet *sheet = calloc(1, sizeof *sheet + (size_t)columns * sizeof sheet->cursors[0]);
    if (!sheet) {
        report_no_memory(setup->pump->diagnostics);
        return NULL;
    }
    sheet->base = (Encoder){.consumer = {.wants = setup->source->columns > 0 ? WANT_CELLS : WANT_PIXELS,
                                         .lane_create = lane_create,
                                         .encode = frame_encode,
                                         .lane_free = lane_free,
                                         .write = frame_write},
                            .free = sheet_free};
    sheet->setup = *setup;
    sheet->format = format;
    sheet->noun = sheet_noun(asked);
    sheet->columns = columns;
    return &sheet->base;
}
