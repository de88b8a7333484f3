#include "codec/gif/palettes.h"
#include "codec/palette/flat.h"
#include "codec/palette/quantize.h"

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
    assert_true(sample_plan(&sample, false, plan));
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

static Pixel fill_on_reds(unsigned x, unsigned y) {
    return x < 100 ? pixel_rgba(20, 200, 90, 255) : reds(x, y);
}

static void a_new_fill_needs_no_other_palette(void **state) {
    (void)state;
    Pixmap red = picture_of(reds), filled = picture_of(fill_on_reds);
    PaletteSet palettes = {.mode = PALETTES_OPEN, .may_switch = true, .count = 1};
    plan_for(&red, &palettes.plans[0]);
    PlanChooser chooser = {0};
    sparse_pixels_take(&chooser.sparse, &red);
    palettes.usual_errors[0] = sparse_pixels_error(&chooser.sparse, &palettes.plans[0].palette);
    assert_ptr_equal(palette_set_choose(&palettes, &chooser, &filled), &palettes.plans[0]);
    plan_chooser_free(&chooser);
    pixmap_free(&red);
    pixmap_free(&filled);
}

/* The first split parts the dark greys from the light ones, though a fixed entry serves the dark ones. */
static void no_entry_is_wasted_beside_a_fixed_one(void **state) {
    (void)state;
    const unsigned greys[] = {12, 14, 200, 240};
    Histogram colors = {0};
    for (size_t i = 0; i < COUNT_OF(greys); i++) {
        histogram_add(&colors, pixel_rgba(greys[i], greys[i], greys[i], 255), 1);
    }
    Palette palette = {0};
    palette_add(&palette, pixel_rgba(10, 10, 10, 255));
    assert_true(quantize(&colors, 3, 0, &palette));
    palette_sort(&palette);
    assert_int_equal(palette.colors[2], pixel_rgba(200, 200, 200, 255));
    assert_int_equal(palette.colors[3], pixel_rgba(240, 240, 240, 255));
    histogram_free(&colors);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bands_are_flat_but_not_plain),
        cmocka_unit_test(invisible_differences_get_no_entries),
        cmocka_unit_test(only_a_frame_that_is_served_badly_leaves_the_global_palette),
        cmocka_unit_test(a_new_fill_needs_no_other_palette),
        cmocka_unit_test(no_entry_is_wasted_beside_a_fixed_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
