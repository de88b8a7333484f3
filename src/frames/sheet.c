/* Lays out a sheet and draws the frames into it. */
#include "frames/sheet.h"

#include "base/limits.h"

#include <inttypes.h>
#include <stdlib.h>

/* The picture never changes, so the sheet serves as its own viewer and holds its only snapshot. */
static Snapshot *sheet_take(FrameSource *base, int64_t index) {
    (void)index;
    return &((ImageSheet *)base)->snapshot;
}

static double sheet_time_of(const FrameSource *base, int64_t index) {
    const FrameSource *frames = ((const ImageSheet *)base)->frames;
    return index > 0 ? frames->type->time_of(frames, frames->count) : 0;
}

static Viewer *sheet_viewer_create(FrameSource *base, unsigned wants) {
    (void)wants;
    return (Viewer *)base;
}

static bool sheet_show(Viewer *viewer, Snapshot *snapshot, Picture *picture) {
    (void)snapshot;
    const ImageSheet *sheet = (const ImageSheet *)viewer;
    *picture = (Picture){.pixels = &sheet->pixels};
    damage_add(&picture->damage, pixmap_rect(&sheet->pixels));
    return true;
}

static void sheet_viewer_free(Viewer *viewer) {
    (void)viewer;
}

static void sheet_discard(FrameSource *base, Snapshot *snapshot) {
    (void)base;
    (void)snapshot;
}

static void sheet_free(FrameSource *base) {
    image_sheet_free((ImageSheet *)base);
}

static const FrameSourceType sheet_type = {
    .take = sheet_take,
    .time_of = sheet_time_of,
    .viewer_create = sheet_viewer_create,
    .show = sheet_show,
    .viewer_free = sheet_viewer_free,
    .discard = sheet_discard,
    .free = sheet_free,
};

ImageSheet *image_sheet_create(FrameSource *frames, int asked, const char *path, Diagnostics *diagnostics) {
    int64_t columns = sheet_columns(frames, asked), rows = (frames->count + columns - 1) / columns;
    int64_t width = columns * frames->width, height = rows * frames->height;
    if (width > LIMIT_IMAGE_PIXELS / height) {
        Diagnostic *error = report_file(diagnostics, SEVERITY_ERROR, path,
                                        "a %s of %" PRId64 " frames would be %" PRId64 "x%" PRId64
                                        ", but an image has at most %" PRId64 " pixels",
                                        sheet_noun(asked), frames->count, width, height, LIMIT_IMAGE_PIXELS);
        diagnostic_hint(error, "take fewer frames with `--frames A:B` or a lower `--fps`, or smaller ones "
                               "with `--scale`");
        diagnostic_hint(error, frames->count % columns != 0
                                   ? "spare cells count too: give `--sheet` a number that fills the last row"
                                   : "to keep every frame, write a `--sheet` for each range of `--frames`");
        return NULL;
    }
    ImageSheet *sheet = calloc(1, sizeof *sheet);
    if (!sheet) {
        report_no_memory(diagnostics);
        return NULL;
    }
    sheet->base = (FrameSource){.type = &sheet_type,
                                .width = (int)width,
                                .height = (int)height,
                                .count = 1,
                                .whole_count = 1,
                                .plays = 1,
                                .opaque = frames->opaque && frames->count % columns == 0};
    sheet->frames = frames;
    sheet->columns = columns;
    return sheet;
}

Rect image_sheet_cell(const ImageSheet *sheet, int64_t index) {
    int width = sheet->frames->width, height = sheet->frames->height;
    int left = (int)(index % sheet->columns) * width, top = (int)(index / sheet->columns) * height;
    return (Rect){left, top, left + width, top + height};
}

typedef struct {
    Consumer consumer;
    ImageSheet *sheet;
} Assembler;

/* Lanes write at once, each to cells of its own. */
static bool cell_fill(Consumer *consumer, void *lane, const LaneFrame *frame, Buffer *packet) {
    (void)lane;
    (void)packet;
    const ImageSheet *sheet = ((Assembler *)consumer)->sheet;
    const Pixmap *pixels = frame->picture->pixels;
    Rect cell = image_sheet_cell(sheet, frame->index);
    for (int y = 0; y < pixels->height; y++) {
        memcpy(pixmap_row(&sheet->pixels, cell.top + y) + cell.left, pixmap_row(pixels, y),
               (size_t)pixels->width * sizeof(Pixel));
    }
    return true;
}

bool image_sheet_assemble(ImageSheet *sheet, const PumpSettings *pump) {
    if (!pixmap_create(&sheet->pixels, sheet->base.width, sheet->base.height)) {
        return report_no_memory(pump->diagnostics);
    }
    Assembler assembler = {{.wants = WANT_PIXELS, .encode = cell_fill}, sheet};
    Consumer *consumer = &assembler.consumer;
    PumpPass pass = {.stage = "frames", .consumers = &consumer, .consumer_count = 1};
    return pump_run(sheet->frames, &pass, pump);
}

void image_sheet_free(ImageSheet *sheet) {
    if (sheet) {
        pixmap_free(&sheet->pixels);
        free(sheet);
    }
}
