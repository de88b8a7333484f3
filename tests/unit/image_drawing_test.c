/* Images in the draw list: which source pixel goes where, and that neither clips nor vector code matter. */
#include "raster/item.h"
#include "raster/kernels.h"
#include "support/test_drawing.h"

#define SIDE 48
#define RED 0xff0000ffU
#define BLUE 0xffff0000U

static const Rect whole = {0, 0, SIDE, SIDE};

typedef struct {
    Pixel pixels[SIDE * SIDE];
} Picture;

static unsigned pick(uint64_t *seed, unsigned count) {
    *seed = *seed * 6364136223846793005U + 1442695040888963407U;
    return (unsigned)(*seed >> 33) % count;
}

static DrawItem image_item(const ImagePiece *piece, Matrix transform, bool smooth) {
    return (DrawItem){DRAW_IMAGE, .opacity = 1, .transform = transform, .image = {piece, .smooth = smooth}};
}

static void draw_clipped(Picture *picture, DrawItem item, Rect clip, const Kernels *kernels) {
    PaintState state = {.kernels = kernels, .canvas = whole};
    Rect bounds = item_bounds(&item, whole, NULL);
    Damage clips = {1, {clip}};
    assert_true(items_draw(&state, &(Surface){picture->pixels, whole, &clips}, &item, &bounds, 1));
}

static Picture drawn(DrawItem item) {
    Picture picture = {0};
    draw_clipped(&picture, item, whole, kernels_best());
    return picture;
}

/* A third of the rows are opaque; no pixel is wholly clear. */
static Picture noise(void) {
    Picture picture;
    uint64_t seed = 1;
    for (int i = 0; i < SIDE * SIDE; i++) {
        picture.pixels[i] = pick(&seed, 1 << 24) | (i / SIDE % 3 ? 1 + pick(&seed, 255) : 255) << 24;
    }
    return picture;
}

static void whole_scales_copy_exactly(void **state) {
    (void)state;
    Picture source = noise();
    ImagePiece piece = {&(Pixmap){SIDE, SIDE, source.pixels}, {3, 5, 14, 12}};
    for (int scale = 1; scale <= 4; scale++) {
        int width = 11 * scale, height = 7 * scale;
        Picture plain = drawn(image_item(&piece, (Matrix){scale, 0, 0, scale, 0, 0}, false));
        Picture flipped = drawn(image_item(&piece, (Matrix){-scale, 0, 0, -scale, width, height}, false));
        Picture turned = drawn(image_item(&piece, (Matrix){0, scale, -scale, 0, height, 0}, false));
        for (int y = 0; y < height; y++) {
            for (int x = 0; x < width; x++) {
                Pixel expected = source.pixels[(5 + y / scale) * SIDE + 3 + x / scale];
                assert_int_equal(plain.pixels[y * SIDE + x], expected);
                assert_int_equal(flipped.pixels[(height - 1 - y) * SIDE + width - 1 - x], expected);
                assert_int_equal(turned.pixels[x * SIDE + height - 1 - y], expected);
            }
            assert_int_equal(plain.pixels[y * SIDE + width], 0);
        }
    }
}

static void positions_round_half_up(void **state) {
    (void)state;
    ImagePiece dot = {&(Pixmap){1, 1, (Pixel[]){RED}}, {0, 0, 1, 1}};
    Picture picture = drawn(image_item(&dot, (Matrix){1, 0, 0, 1, 2.5, 0.49}, false));
    assert_memory_equal(picture.pixels, ((Pixel[]){0, 0, 0, RED, 0}), 5 * sizeof(Pixel));
    picture = drawn(image_item(&dot, (Matrix){-1, 0, 0, 1, 3.5, 0.49}, false));
    assert_memory_equal(picture.pixels, ((Pixel[]){0, 0, 0, RED, 0}), 5 * sizeof(Pixel));
}

/* See-through tiles show an overlap as well as a gap. */
static void tiles_neither_gap_nor_overlap(void **state) {
    (void)state;
    Pixel glass[36];
    for (size_t i = 0; i < COUNT_OF(glass); i++) {
        glass[i] = 0x800000ff;
    }
    ImagePiece tile = {&(Pixmap){6, 6, glass}, {0, 0, 6, 6}};
    static const double angles[] = {0, 30, 45, 90, 135, 180, 217},
                        scales[] = {0.7, 1, 1.1, 1.25, -2.5, M_SQRT2};
    for (size_t i = 0; i < COUNT_OF(angles) * COUNT_OF(scales) * 4; i++) {
        double scale = scales[i / 4 % COUNT_OF(scales)], center = i & 1 ? 24.5 : 24;
        Matrix map =
            matrix_place((Vec2){center, center}, angles[i / 4 / COUNT_OF(scales)], (Vec2){scale, scale});
        Picture picture = {0};
        for (int row = -9; row < 9; row++) {
            for (int column = -9; column < 9; column++) {
                DrawItem item =
                    image_item(&tile, matrix_translated(&map, (Vec2){column * 6, row * 6}), i & 2);
                item.image.hard_edges = true;
                draw_clipped(&picture, item, whole, kernels_best());
            }
        }
        for (size_t k = 0; k < COUNT_OF(picture.pixels); k++) {
            assert_int_equal(picture.pixels[k], glass[0]);
        }
    }
}

static void clips_and_vector_code_change_nothing(void **state) {
    (void)state;
    Picture source = noise();
    uint64_t seed = 2;
    for (int round = 0; round < 600; round++) {
        ImagePiece piece = {&(Pixmap){SIDE, SIDE, source.pixels}, {(int)pick(&seed, SIDE), 9, SIDE, SIDE}};
        Vec2 scale = {pick(&seed, 33) / 4.0 - 4, pick(&seed, 33) / 4.0 - 4};
        Vec2 position = {pick(&seed, 4 * SIDE) / 4.0, pick(&seed, 4 * SIDE) / 4.0};
        DrawItem item = image_item(&piece, matrix_place(position, round % 3 ? 0 : pick(&seed, 360), scale),
                                   round % 4 == 0);
        item.opacity = round % 5 ? 1 : 0.6F;
        Picture once = source, in_parts = source;
        int x = 1 + (int)pick(&seed, SIDE - 1), y = 1 + (int)pick(&seed, SIDE - 1);
        draw_clipped(&once, item, whole, &scalar_kernels);
        draw_clipped(&in_parts, item, (Rect){0, 0, x, SIDE}, kernels_best());
        draw_clipped(&in_parts, item, (Rect){x, 0, SIDE, y}, kernels_best());
        draw_clipped(&in_parts, item, (Rect){x, y, SIDE, SIDE}, kernels_best());
        assert_memory_equal(&once, &in_parts, sizeof once);
    }
}

static void smoothing_is_bilinear_and_weighs_by_alpha(void **state) {
    (void)state;
    Pixel pixels[] = {RED, BLUE, 0x0000ff00, RED, BLUE, 0x0000ff00};
    ImagePiece piece = {&(Pixmap){3, 2, pixels}, {0, 0, 3, 2}};
    Picture picture = drawn(image_item(&piece, (Matrix){2, 0, 0, 2, 0, 0}, true));
    const Pixel expected[] = {RED, 0xff4000bf, 0xffbf0040, 0xbfff0000, 0x40ff0000, 0, 0};
    for (size_t y = 0; y < 4; y++) {
        assert_memory_equal(picture.pixels + y * SIDE, expected, sizeof expected);
    }
}

static void smooth_edges_cover_by_area_and_keep_to_the_piece(void **state) {
    (void)state;
    Picture source;
    for (int i = 0; i < SIDE * SIDE; i++) {
        source.pixels[i] = i % SIDE >= 4 && i % SIDE < 12 && i / SIDE >= 4 && i / SIDE < 12 ? RED : BLUE;
    }
    ImagePiece piece = {&(Pixmap){SIDE, SIDE, source.pixels}, {4, 4, 12, 12}};
    static const double scales[] = {0.3, 1, 1.7};
    for (size_t i = 0; i < 9; i++) {
        double scale = scales[i % 3], area = 0;
        Matrix place =
            matrix_place((Vec2){24.25, 20.5}, (const double[]){0, 20, 45}[i / 3], (Vec2){scale, scale});
        Picture picture = drawn(image_item(&piece, place, true));
        for (size_t k = 0; k < COUNT_OF(picture.pixels); k++) {
            assert_true(picture.pixels[k] == 0 || (picture.pixels[k] & 0xffffff) == 0xff);
            area += pixel_alpha(picture.pixels[k]) / 255.0;
        }
        assert_near(area, 64 * scale * scale, 0.6);
    }
}

static void reducing_averages(void **state) {
    (void)state;
    Picture source;
    for (int i = 0; i < SIDE * SIDE; i++) {
        source.pixels[i] = i % 8 ? PIXEL_BLACK : PIXEL_WHITE;
    }
    ImagePiece piece = {&(Pixmap){SIDE, SIDE, source.pixels}, whole};
    Picture picture = drawn(image_item(&piece, (Matrix){0.125, 0, 0, 0.125, 0, 0}, true));
    for (int x = 0; x < 7; x++) {
        assert_int_equal(picture.pixels[SIDE + x], x < 6 ? 0xff202020 : 0);
    }
}

static void extreme_transforms_are_drawn_or_skipped(void **state) {
    (void)state;
    ImagePiece dot = {&(Pixmap){1, 1, (Pixel[]){RED}}, {0, 0, 1, 1}};
    const Matrix unseen[] = {
        {1, 0, 0, 1, 1e300, 0},           {0, 0, 0, 0, 5.5, 5.5},        {1, 1, 1, 1, 5, 5},
        {1e-150, 0, 0, 1e-150, 5.2, 5.2}, {1e-300, 0, 0, 1e300, 5.2, 0}, {NAN, 0, 0, 1, 0, 0}};
    for (int smooth = 0; smooth < 2; smooth++) {
        Picture huge = drawn(image_item(&dot, (Matrix){1e15, 1e14, -1e14, 1e15, -5e14, -5e14}, smooth));
        for (size_t k = 0; k < COUNT_OF(huge.pixels); k++) {
            assert_int_equal(huge.pixels[k], RED);
        }
        for (size_t i = 0; i < COUNT_OF(unseen); i++) {
            Picture picture = drawn(image_item(&dot, unseen[i], smooth));
            assert_memory_equal(&picture, &(Picture){0}, sizeof picture);
        }
    }
}

static void rebuilt_pictures_are_equal_if_their_pixels_are(void **state) {
    (void)state;
    Pixel pixels[] = {RED, BLUE}, copy[] = {RED, BLUE};
    Pixmap pixmap = {2, 1, pixels};
    ImagePiece piece = {&pixmap, {0, 0, 2, 1}}, rebuilt = {&(Pixmap){2, 1, copy}, piece.area};
    ImagePiece half = {&pixmap, {0, 0, 1, 1}};
    DrawItem a = image_item(&piece, MATRIX_IDENTITY, false), b = image_item(&rebuilt, MATRIX_IDENTITY, false);
    assert_true(item_equal(&a, &b));
    copy[1] = RED;
    assert_false(item_equal(&a, &b));
    b.image.piece = &half;
    assert_false(item_equal(&a, &b));
    b = image_item(&piece, MATRIX_IDENTITY, true);
    assert_false(item_equal(&a, &b));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(whole_scales_copy_exactly),
        cmocka_unit_test(positions_round_half_up),
        cmocka_unit_test(tiles_neither_gap_nor_overlap),
        cmocka_unit_test(clips_and_vector_code_change_nothing),
        cmocka_unit_test(smoothing_is_bilinear_and_weighs_by_alpha),
        cmocka_unit_test(smooth_edges_cover_by_area_and_keep_to_the_piece),
        cmocka_unit_test(reducing_averages),
        cmocka_unit_test(extreme_transforms_are_drawn_or_skipped),
        cmocka_unit_test(rebuilt_pictures_are_equal_if_their_pixels_are),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
