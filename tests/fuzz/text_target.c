/* A file of text frames, as cells and pixels. The first byte chooses the encoding and the separator. */
#include "reel/reel.h"
#include "targets.h"

#include <sys/mman.h>
#include <unistd.h>

#define MOST_FRAMES 4
#define MOST_CELLS 20000
#define MOST_PAINTED_CELLS 400

static bool show_frames(FrameSource *source) {
    int64_t cells = (int64_t)source->columns * source->rows;
    REQUIRE(source->count >= 1 && cells >= 1);
    if (cells > MOST_CELLS) {
        return true;
    }
    Viewer *viewer =
        source->type->viewer_create(source, WANT_CELLS | (cells <= MOST_PAINTED_CELLS ? WANT_PIXELS : 0));
    bool shown = viewer != NULL;
    for (int64_t i = 0; shown && i < source->count && i < MOST_FRAMES; i++) {
        Snapshot *snapshot = source->type->take(source, i);
        Picture picture;
        shown = snapshot && source->type->show(viewer, snapshot, &picture);
        for (int64_t at = 0; shown && at < cells && at < MOST_PAINTED_CELLS; at++) {
            const Cell *cell = &picture.cells->cells[at];
            REQUIRE(cell->length <= CELL_TEXT_BYTES);
            fuzz_require_harmless((Str){cell->text, cell->length});
        }
    }
    if (viewer) {
        source->type->viewer_free(viewer);
    }
    return shown;
}

void fuzz_text(Str input) {
    if (input.length == 0) {
        return;
    }
    unsigned choice = (unsigned char)input.data[0];
    int file = memfd_create("frames", 0);
    REQUIRE(file >= 0 && write(file, input.data + 1, input.length - 1) == (ssize_t)input.length - 1);
    const char *name = choice & 8 ? "fuzz.ans" : "fuzz.txt";
    ReelRequest request = {.input_descriptor = -1,
                           .fps = 10,
                           .text = {.encoding = (Encoding)(choice & 3),
                                    .separator = choice & 4 ? "---" : NULL,
                                    .cell_width = 3,
                                    .cell_height = 5,
                                    .foreground = pixel_rgba(255, 255, 255, 255),
                                    .background = PIXEL_BLACK},
                           .diagnostics = diagnostics_create()};
    ReelFiles files = {&name, 1, file};
    FrameSource *source = text_reel_create(&request, &files);
    bool shown = source && show_frames(source);
    if (source) {
        source->type->free(source);
    }
    close(file);
    fuzz_finish(request.diagnostics, shown);
}
