/* Path data, measured, then filled and stroked in pixels and cells. After a `|` come the numbers of Setting.
 */
#include "base/number.h"
#include "cells/grid.h"
#include "draw/path.h"
#include "draw/path_svg.h"
#include "raster/painter.h"
#include "targets.h"

#include <math.h>

typedef enum {
    WIDTH,
    STYLE,
    SCALE_X,
    SCALE_Y,
    ANGLE,
    DASH,
    GAP,
    DASH_OFFSET,
    TRIM_FROM,
    TRIM_TO,
    SETTING_COUNT
} Setting;

static void read_settings(Str text, double settings[SETTING_COUNT]) {
    size_t count = 0;
    for (size_t at = 0; at < text.length && count < SETTING_COUNT;) {
        double value = 0;
        size_t length = number_scan((Str){text.data + at, text.length - at}, &value);
        if (length > 0 && isfinite(value)) {
            settings[count++] = value;
        }
        at += length > 0 ? length : 1;
    }
}

static Stroke stroke_from(const double settings[SETTING_COUNT]) {
    int style = (int)fmod(fabs(settings[STYLE]), 9);
    bool is_dashed = settings[DASH] >= 0 && settings[GAP] >= 0 && settings[DASH] + settings[GAP] > 0;
    return (Stroke){.width = settings[WIDTH] > 0 ? settings[WIDTH] : 1,
                    .cap = (LineCap)(style % 3),
                    .join = (LineJoin)(style / 3),
                    .dashes = &settings[DASH],
                    .dash_count = is_dashed ? 2 : 0,
                    .dash_offset = settings[DASH_OFFSET],
                    .trim_from = settings[TRIM_FROM],
                    .trim_to = settings[TRIM_TO]};
}

static bool draw_path(const Path *path, const double settings[SETTING_COUNT], Diagnostics *diagnostics) {
    static const Cell stamp = {0};
    Stroke stroke = stroke_from(settings);
    DrawItem fill = {.kind = DRAW_PATH,
                     .opacity = 1,
                     .even_odd = settings[STYLE] < 0,
                     .transform = matrix_place((Vec2){4, 4}, settings[ANGLE],
                                               (Vec2){settings[SCALE_X], settings[SCALE_Y]}),
                     .paint.color = pixel_rgba(200, 100, 0, 200),
                     .stamp = &stamp,
                     .path = path};
    DrawItem items[] = {fill, fill};
    items[1].stroke = &stroke;
    DrawList list = {.items = items, .count = COUNT_OF(items), .blank = &stamp};

    Painter *painter = painter_create(diagnostics);
    Pixmap canvas;
    CellGrid grid;
    Damage damage;
    REQUIRE(painter && pixmap_create(&canvas, 40, 32) && cell_grid_create(&grid, 20, 12));
    bool drawn =
        painter_update(painter, &canvas, NULL, &list, &damage) && grid_draw(&grid, &list, true, diagnostics);
    cell_grid_free(&grid);
    pixmap_free(&canvas);
    painter_free(painter);
    return drawn;
}

void fuzz_path(Str input) {
    double settings[SETTING_COUNT] = {[WIDTH] = 3, [SCALE_X] = 1, [SCALE_Y] = 1, [TRIM_TO] = 1};
    const char *bar = memchr(input.data, '|', input.length);
    Str data = {input.data, bar ? (size_t)(bar - input.data) : input.length};
    read_settings((Str){input.data + data.length, input.length - data.length}, settings);

    Arena arena = {0};
    char problem[PATH_PROBLEM_SIZE] = "";
    const Path *path = path_from_svg(&arena, data, problem);
    REQUIRE(path || problem[0]);
    if (path) {
        REQUIRE(!(path_length(path) < 0));
        path_place(path, settings[TRIM_FROM]);
        Diagnostics *diagnostics = diagnostics_create();
        fuzz_finish(diagnostics, draw_path(path, settings, diagnostics));
    }
    arena_free(&arena);
}
