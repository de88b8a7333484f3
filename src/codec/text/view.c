#include "codec/text/view.h"

#include "cells/emulator.h"

#include <inttypes.h>

Theme text_theme_choose(const TextReelOptions *options, const Theme *own) {
    Theme theme = options->theme ? *options->theme : *own;
    theme.foreground = options->has_foreground ? options->foreground : theme.foreground;
    theme.background = options->has_background ? options->background : theme.background;
    return theme;
}

bool text_size_fits(int columns, int rows, const TextReelOptions *options, const char *path,
                    const char *advice, Diagnostics *diagnostics) {
    int64_t cells = (int64_t)(columns ? columns : 1) * rows;
    if (cells > EMULATOR_MOST_CELLS) {
        report_file(diagnostics, SEVERITY_ERROR, path,
                    "this makes the frames at least %dx%d cells, over the limit of %" PRId64 " cells",
                    columns, rows, EMULATOR_MOST_CELLS);
        return false;
    }
    if ((double)cells * options->cell_width * options->cell_height > (double)LIMIT_IMAGE_PIXELS) {
        diagnostic_hint(
            report_file(diagnostics, SEVERITY_ERROR, path,
                        "this makes the frames %dx%d cells of %dx%d, over the limit of %" PRId64 " pixels",
                        columns, rows, options->cell_width, options->cell_height, LIMIT_IMAGE_PIXELS),
            "use a smaller `--cell`%s", advice);
        return false;
    }
    return true;
}

FrameSource text_source_describe(const FrameSourceType *type, int columns, int rows, int64_t count,
                                 const TextReelOptions *options, const Theme *theme) {
    return (FrameSource){
        .type = type,
        .width = columns * options->cell_width,
        .height = rows * options->cell_height,
        .columns = columns,
        .rows = rows,
        .count = count,
        .whole_count = count,
        .opaque = pixel_alpha(theme->background) == 255,
    };
}

bool text_view_start(TextView *view, const FrameSource *source, const TextReelOptions *options,
                     unsigned wants, Diagnostics *diagnostics) {
    view->wants = wants;
    if (!(wants & WANT_PIXELS)) {
        return true;
    }
    view->painter =
        cell_painter_create(options->cell_width, options->cell_height, options->fonts, diagnostics);
    return view->painter &&
           (pixmap_create(&view->canvas, source->width, source->height) || report_no_memory(diagnostics));
}

bool text_view_show(TextView *view, const CellGrid *grid, Picture *picture) {
    *picture = (Picture){.pixels = view->painter ? &view->canvas : NULL,
                         .cells = view->wants & WANT_CELLS ? grid : NULL};
    return !view->painter || cell_painter_update(view->painter, &view->canvas, grid, &picture->damage);
}

void text_view_free(TextView *view) {
    cell_painter_free(view->painter);
    pixmap_free(&view->canvas);
}
