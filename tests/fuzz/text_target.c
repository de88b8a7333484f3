/* A file of text frames or a cast, as cells and pixels. The first byte chooses which, and the encoding and
 * the separator. */
#include "codec/cast/cast.h"
#include "reel/reel.h"
#include "targets.h"

#include <sys/mman.h>
#include <unistd.h>

#define MOST_FRAMES 4
#define AS_CAST 64
#define MOST_CELLS 20000
#define MOST_PAINTED_CELLS 400

static uint64_t cells_hash(const CellGrid *grid) {
    return str_hash(
        (Str){(const char *)grid->cells, (size_t)grid->columns * (size_t)grid->rows * sizeof(Cell)});
}

static bool show_frames(FrameSource *source) {
    int64_t cells = (int64_t)source->columns * source->rows;
    REQUIRE(source->count >= 1 && cells >= 1);
    if (cells > MOST_CELLS) {
        return true;
    }
    Viewer *viewer =
        source->type->viewer_create(source, WANT_CELLS | (cells <= MOST_PAINTED_CELLS ? WANT_PIXELS : 0));
    bool shown = viewer != NULL;
    /* The first frames, the last, and then the first again, which must not have changed. */
    int64_t count = source->count < MOST_FRAMES ? source->count : MOST_FRAMES;
    uint64_t first_hash = 0;
    for (int64_t i = 0; shown && i < count + 2; i++) {
        int64_t index = i < count ? i : i == count ? source->count - 1 : 0;
        REQUIRE(source->type->time_of(source, index) < source->type->time_of(source, index + 1));
        Snapshot *snapshot = source->type->take(source, index);
        Picture picture;
        shown = snapshot && source->type->show(viewer, snapshot, &picture);
        if (shown && index == 0) {
            REQUIRE(i == 0 || cells_hash(picture.cells) == first_hash);
            first_hash = cells_hash(picture.cells);
        }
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

static FrameSource *cast_source(const ReelRequest *request, int file) {
    RecordingRequest asked = {
        .path = "fuzz.cast", .descriptor = file, .text = request->text, .diagnostics = request->diagnostics};
    Recording recording;
    return cast_reader.open(&asked, &recording) ? recording.source : NULL;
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
    ReelFiles files = {.paths = &name, .count = 1, .spool = file};
    FrameSource *source = choice & AS_CAST ? cast_source(&request, file) : text_reel_create(&request, &files);
    bool shown = source && show_frames(source);
    if (source) {
        source->type->free(source);
    }
    close(file);
    fuzz_finish(request.diagnostics, shown);
}
