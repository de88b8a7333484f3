/* A shape looks the same in whatever order FreeType reports its spans. */
#include "support/test_drawing.h"

#include <ft2build.h>
#include FT_FREETYPE_H
#include FT_OUTLINE_H

#define WIDTH 700 /* more than one tile */
#define HEIGHT 120

static int strips = 1, renders;
static bool starts_right;

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl*,readability-identifier-naming): the linker names these
 */
FT_Error __real_FT_Outline_Render(FT_Library library, FT_Outline *outline, FT_Raster_Params *params);
FT_Error __wrap_FT_Outline_Render(FT_Library library, FT_Outline *outline, FT_Raster_Params *params);

FT_Error __wrap_FT_Outline_Render(FT_Library library, FT_Outline *outline, FT_Raster_Params *params) {
    FT_Error error = 0;
    renders++;
    for (int i = 0; i < strips && !error; i++) {
        int strip = starts_right ? strips - 1 - i : i;
        FT_Raster_Params part = *params;
        part.clip_box.xMin = params->clip_box.xMax * strip / strips;
        part.clip_box.xMax = params->clip_box.xMax * (strip + 1) / strips;
        error = __real_FT_Outline_Render(library, outline, &part);
    }
    return error;
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl*,readability-identifier-naming) */

static void assert_order_is_free(Reporting *reporting, DrawItem item) {
    DrawList list = {.items = &item, .count = 1};
    strips = 1;
    renders = 0;
    Pixmap whole = paint_list(reporting, &list, WIDTH, HEIGHT);
    assert_true(renders > 0);
    for (int round = 0; round < 8; round++) {
        strips = 2 + round / 2;
        starts_right = round % 2;
        Pixmap cut = paint_list(reporting, &list, WIDTH, HEIGHT);
        for (int y = 0; y < HEIGHT; y++) {
            assert_memory_equal(pixmap_row(&cut, y), pixmap_row(&whole, y), WIDTH * sizeof(Pixel));
        }
        pixmap_free(&cut);
    }
    pixmap_free(&whole);
}

static void strips_change_no_pixel(void **state) {
    Arena arena = {0};
    const DrawItem shapes[] = {
        /* One tile, and two. */
        shape_polygon(&arena, POINTS({3, 5}, {300, 40}, {120, 110}), true),
        shape_polygon(&arena, POINTS({3, 5}, {690, 40}, {120, 110}), true),
        /* Rows that are alike, of which one is repeated. */
        shape_polygon(&arena, POINTS({5.5, 9}, {90, 2}, {200.5, 12}, {200.5, 100}, {90, 115}, {5.5, 105}),
                      true),
        /* A stroke that crosses itself, whose pixels are corrected. */
        stroked(shape_polygon(&arena, POINTS({9, 9}, {400, 100}, {400, 20}, {9, 110}), true),
                PEN(.width = 7)),
    };
    for (size_t i = 0; i < COUNT_OF(shapes); i++) {
        assert_order_is_free(*state, shapes[i]);
    }
    arena_free(&arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        REPORTING_TEST(strips_change_no_pixel),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
