/* The quick way to shrink a picture gives the very bytes of the plain one. */
#include "raster/image/sampler.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>

enum {
    WIDTH = 300,
    HEIGHT = 120
};

static uint32_t next_random(uint64_t *state) {
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(*state >> 32);
}

/* Halves and quarters put many means exactly between two levels. */
static const double footprints[] = {0.4, 1, 1.001, 1.5, 2, 2.84, 4, 7.3, 40, 254};
static const double offsets[] = {0, 0.25, 0.5, 0.123456};

static void check_picture(Pixel kept, Pixel added, uint64_t state) {
    static Pixel pixels[WIDTH * HEIGHT];
    for (size_t i = 0; i < COUNT_OF(pixels); i++) {
        pixels[i] = (next_random(&state) & kept) | added;
    }
    int tried = 0;
    for (int round = 0; round < 60; round++) {
        Vec2 step = {footprints[next_random(&state) % COUNT_OF(footprints)],
                     footprints[next_random(&state) % COUNT_OF(footprints)]};
        Vec2 size = {WIDTH / step.x, HEIGHT / step.y};
        bool flips_x = round % 3 == 0, flips_y = round % 5 == 0;
        Sampler sampler = {
            .pixels = pixels,
            .stride = WIDTH,
            .width = WIDTH,
            .height = HEIGHT,
            .origin = {offsets[round % 4] + size.x * flips_x, offsets[round / 4 % 4] + size.y * flips_y},
            .inverse = {.a = flips_x ? -step.x : step.x, .d = flips_y ? -step.y : step.y},
            .footprint = step};
        if (!sampler_has_bands(&sampler)) {
            continue;
        }
        tried++;
        int left = round % 2 ? -2 : (int)size.x / 2, count = (int)size.x + 3 - left;
        ShrunkBand *band =
            shrunk_band_create(&sampler, round % 7 ? kernels_best() : &scalar_kernels, left, count);
        assert_non_null(band);
        for (int y = -2; y < size.y + 2; y++) {
            Pixel quick[RUN_PIXELS], plain[RUN_PIXELS];
            shrunk_band_sample(band, y, quick);
            sample_smooth(&sampler, left, y, count, plain);
            assert_memory_equal(quick, plain, (size_t)count * sizeof(Pixel));
        }
        free(band);
    }
    assert_true(tried > 40);
}

static void test_opaque_noise(void **state) {
    (void)state;
    check_picture(0xffffffff, 0xff000000, 1);
}

static void test_translucent_noise(void **state) {
    (void)state;
    check_picture(0xffffffff, 0, 2);
}

static void test_pictures_that_are_nearly_clear(void **state) {
    (void)state;
    check_picture(0x01ff01ff, 0, 3);
    check_picture(0x00ffffff, 0, 4);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_opaque_noise),
        cmocka_unit_test(test_translucent_noise),
        cmocka_unit_test(test_pictures_that_are_nearly_clear),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
