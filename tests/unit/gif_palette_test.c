#include "codec/gif/palettes.h"
#include "codec/palette/flat.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>

#define WIDTH 320
#define HEIGHT 64

static Pixmap picture_of(Pixel (*color_at)(unsigned x, unsigned y)) {
    Pixmap pixmap;
    assert_true(pixmap_create(&pixmap, WIDTH, HEIGHT));
    for (unsigned i = 0; i < WIDTH * HEIGHT; i++) {
        pixmap.pixels[i] = color_at(i % WIDTH, i / WIDTH);
    }
    return pixmap;
}

static Pixel reds(unsigned x, unsigned y) {
    return pixel_rgba(x * 3 / 4, y / 2, 0, 255);
}

static Pixel blues(unsigned x, unsigned y) {
    return pixel_rgba(0, y / 2, x * 3 / 4, 255);
}

static Pixel square_on_bands(unsigned x, unsigned y) {
    return x >= 100 && x < 130 && y >= 10 && y < 40 ? PIXEL_WHITE : pixel_rgba(x / 16, 0, 40, 255);
}

/* 300 nearly equal greys, on a few pixels of a flat ground. */
static Pixel faint_specks(unsigned x, unsigned y) {
    return y == 30 && x < 300 ? pixel_rgba(100 + x % 7, 100 + x / 7 % 7, 100 + x / 49, 255) : PIXEL_BLACK;
}

static void plan_for(const Pixmap *pixmap, ColorPlan *plan) {
    ColorSample sample = {0};
    sample_take(&sample, pixmap, 10000, 0);
    assert_true(sample_plan(&sample, plan));
    sample_free(&sample);
}

static void bands_are_flat_but_not_plain(void **state) {
    (void)state;
    Pixmap pixmap = picture_of(square_on_bands);
    Histogram flats = {0}, fills = {0};
    flat_colors_find(&pixmap, pixmap_rect(&pixmap), &flats);
    flat_colors_drop_bands(&pixmap, &flats, &fills);
    assert_int_equal(flats.count, WIDTH / 16 + 1);
    assert_int_equal(fills.count, 1);
    assert_non_null(histogram_find(&fills, PIXEL_WHITE));
    histogram_free(&flats);
    histogram_free(&fills);
    pixmap_free(&pixmap);
}

static void invisible_differences_get_no_entries(void **state) {
    (void)state;
    Pixmap faint = picture_of(faint_specks), gradient = picture_of(reds);
    ColorPlan plan;
    plan_for(&faint, &plan);
    assert_in_range(plan.palette.count, 2, 31);
    plan_for(&gradient, &plan);
    assert_in_range(plan.palette.count, 200, PALETTE_COLORS);
    pixmap_free(&faint);
    pixmap_free(&gradient);
}

static void only_a_frame_that_is_served_badly_leaves_the_global_palette(void **state) {
    (void)state;
    Pixmap red = picture_of(reds), blue = picture_of(blues);
    PaletteSet palettes = {.mode = PALETTES_OPEN, .may_switch = true, .count = 1};
    plan_for(&red, &palettes.plans[0]);
    PlanChooser chooser = {0};
    assert_ptr_equal(palette_set_choose(&palettes, &chooser, &red), &palettes.plans[0]);
    const ColorPlan *own = palette_set_choose(&palettes, &chooser, &blue);
    assert_in_range(sparse_pixels_error(&chooser.sparse, &own->palette), 0, 8 * ERROR_UNIT);
    assert_ptr_equal(palette_set_choose(&palettes, &chooser, &blue), own);
    assert_ptr_equal(palette_set_choose(&palettes, &chooser, &red), &palettes.plans[0]);
    plan_chooser_free(&chooser);
    pixmap_free(&red);
    pixmap_free(&blue);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bands_are_flat_but_not_plain),
        cmocka_unit_test(invisible_differences_get_no_entries),
        cmocka_unit_test(only_a_frame_that_is_served_badly_leaves_the_global_palette),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
