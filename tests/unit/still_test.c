#include "export/still.h"

#include "support/test_folder.h"

#include <png.h>

#define IHDR_DEPTH 24
#define IHDR_COLOR_TYPE 25

static Buffer encode(const StillFormat *format, const Pixmap *pixels, const CellGrid *cells, int columns) {
    FrameSource source = {.width = pixels ? pixels->width : 0, .height = pixels ? pixels->height : 0};
    void *coder =
        format->coder_create ? format->coder_create(&source, &(ExportOptions){.columns = columns}) : NULL;
    Buffer out = {0};
    assert_true(format->encode(coder, &(Picture){.pixels = pixels, .cells = cells}, &out));
    if (coder) {
        format->coder_free(coder);
    }
    return out;
}

static void assert_text(Buffer actual, const char *expected) {
    assert_string_equal(buffer_text(&actual), expected);
    buffer_free(&actual);
}

static void ppm_flattens_over_white(void **state) {
    (void)state;
    Pixel pixels[] = {0xff030201, 0x00123456, 0x80000000};
    assert_text(encode(&ppm_still, &(Pixmap){3, 1, pixels}, NULL, 0),
                "P6\n3 1\n255\n\1\2\3\377\377\377\177\177\177");
}

static void cells_get_only_the_escapes_they_need(void **state) {
    (void)state;
    Cell cells[] = {{0, 0, 0, 1, "a"},
                    {0xff0000ff, 0, CELL_BOLD | CELL_WIDE, 3, "日"},
                    {0, 0, 0, 0, ""},
                    {0xff0000ff, 0xff030201, CELL_BOLD, 1, "b"},
                    {0, 0, CELL_UNDERLINE, 1, "c"},
                    {0, 0, 0, 1, "d"},
                    {0, 0, 0, 1, " "},
                    {0, 0, 0, 1, " "}};
    CellGrid grid = {4, 2, PIXEL_WHITE, PIXEL_BLACK, cells};
    assert_text(encode(&txt_still, NULL, &grid, 0), "a日b\ncd  \n");
    assert_text(encode(&ans_still, NULL, &grid, 0),
                "a\033[1;38;2;255;0;0m日\033[48;2;1;2;3mb\033[0m\n\033[4mc\033[0md  \n");
}

static void pixels_become_a_ramp_or_half_blocks(void **state) {
    (void)state;
    const Pixel white = PIXEL_WHITE, black = PIXEL_BLACK, clear = 0x00ffffff;
    Pixel pixels[] = {white, clear, clear, white, black, white, white, clear, clear};
    assert_text(encode(&txt_still, &(Pixmap){3, 3, pixels}, NULL, 0), "@ +\n@  \n");
    assert_text(encode(&txt_still, &(Pixmap){3, 3, pixels}, NULL, 1), "=\n");
    assert_text(encode(&ans_still, &(Pixmap){3, 3, pixels}, NULL, 0),
                "\033[38;2;255;255;255;48;2;255;255;255m▀\033[0;38;2;0;0;0m▄\033[38;2;255;255;255m▄\033[0m\n"
                "\033[38;2;255;255;255m▀\033[0m  \n");
    Pixmap wide;
    assert_true(pixmap_create(&wide, 400, 200));
    Buffer text = encode(&txt_still, &wide, NULL, 0);
    assert_int_equal(text.length, 81 * 20);
    buffer_free(&text);
    pixmap_free(&wide);
}

/* Returns the file's size. */
static size_t assert_png_holds(const Pixmap *pixmap, int color_type, int depth) {
    Buffer file = encode(&png_still, pixmap, NULL, 0);
    assert_int_equal(file.data[IHDR_COLOR_TYPE], color_type);
    assert_int_equal(file.data[IHDR_DEPTH], depth);
    png_image image = {.version = PNG_IMAGE_VERSION};
    Pixmap decoded;
    assert_true(pixmap_create(&decoded, pixmap->width, pixmap->height));
    assert_true(png_image_begin_read_from_memory(&image, file.data, file.length));
    image.format = PNG_FORMAT_RGBA;
    assert_true(png_image_finish_read(&image, NULL, decoded.pixels, 0, NULL));
    for (int i = 0; i < pixmap->width * pixmap->height; i++) {
        assert_int_equal(decoded.pixels[i], pixel_alpha(pixmap->pixels[i]) ? pixmap->pixels[i] : 0);
    }
    size_t size = file.length;
    pixmap_free(&decoded);
    buffer_free(&file);
    return size;
}

static void png_takes_the_smallest_exact_layout(void **state) {
    (void)state;
    const int cases[][2] = {{1, 1}, {2, 1}, {3, 2}, {4, 2}, {5, 4}, {16, 4}, {17, 8}, {256, 8}, {257, 8}};
    const int widths[] = {1, 7, 8, 37};
    for (size_t i = 0; i < COUNT_OF(cases) * COUNT_OF(widths) * 2; i++) {
        int colors = cases[i / 2 % COUNT_OF(cases)][0], depth = cases[i / 2 % COUNT_OF(cases)][1];
        bool has_alpha = i % 2;
        Pixmap pixmap;
        assert_true(pixmap_create(&pixmap, widths[i / 2 / COUNT_OF(cases)], 600));
        for (int p = 0; p < pixmap.width * pixmap.height; p++) {
            Pixel color = (Pixel)((p < 300 ? p : p / 90) % colors);
            Pixel translucent = color == 0 ? (Pixel)p : color | (color % 255 + 1) << 24;
            pixmap.pixels[p] = has_alpha ? translucent : color | PIXEL_BLACK;
        }
        int direct = has_alpha ? PNG_COLOR_TYPE_RGBA : PNG_COLOR_TYPE_RGB;
        assert_png_holds(&pixmap, colors <= 256 ? PNG_COLOR_TYPE_PALETTE : direct, depth);
        pixmap_free(&pixmap);
    }
}

static void png_filters_smooth_pictures(void **state) {
    (void)state;
    Pixmap pixmap;
    assert_true(pixmap_create(&pixmap, 200, 200));
    for (unsigned alpha = 254; alpha <= 255; alpha++) {
        for (unsigned i = 0; i < 200 * 200; i++) {
            unsigned x = i % 200, y = i / 200 == 100 ? 99 : i / 200;
            pixmap.pixels[i] = pixel_rgba(x, y, (x + y) / 2, alpha);
        }
        assert_in_range(assert_png_holds(&pixmap, alpha == 255 ? PNG_COLOR_TYPE_RGB : PNG_COLOR_TYPE_RGBA, 8),
                        1, 4000);
    }
    pixmap_free(&pixmap);
}

/* Bands of noise of every size, between and after blank bands, give pieces of one block and of many. */
static void png_splices_blank_bands(void **state) {
    (void)state;
    Pixmap pixmap;
    assert_true(pixmap_create(&pixmap, 1024, 200));
    uint32_t noise = 1;
    for (int size = 0; size < 24; size++) {
        pixmap_fill(&pixmap, pixmap_rect(&pixmap), PIXEL_WHITE);
        for (int i = 0; i < 300 + size * size * size * 7; i++) {
            noise = noise * 1664525 + 1013904223;
            pixmap_row(&pixmap, 33 + size % 8)[i] = (i & 8192 ? noise >> 28 : noise >> 8) | PIXEL_BLACK;
        }
        assert_png_holds(&pixmap, PNG_COLOR_TYPE_RGB, 8);
    }
    pixmap_fill(&pixmap, pixmap_rect(&pixmap), PIXEL_WHITE);
    for (Pixel x = 0; x < 300; x++) {
        pixmap.pixels[x] = x | PIXEL_BLACK;
    }
    pixmap.height = 2 + 32 * 2; /* ends with a whole band */
    assert_png_holds(&pixmap, PNG_COLOR_TYPE_RGB, 8);
    pixmap_free(&pixmap);
}

static void png_reuses_only_an_unchanged_frame(void **state) {
    (void)state;
    Pixel pixel = PIXEL_BLACK;
    Pixmap pixmap = {1, 1, &pixel};
    Picture changed = {.pixels = &pixmap, .damage = {1, {{0, 0, 1, 1}}}}, same = {.pixels = &pixmap};
    void *coder = png_still.coder_create(&(FrameSource){.width = 1, .height = 1}, &(ExportOptions){0});
    Buffer out = {0};
    assert_true(png_still.encode(coder, &changed, &out));
    pixel = PIXEL_WHITE;
    assert_true(png_still.encode(coder, &changed, NULL));
    Buffer fresh = encode(&png_still, &pixmap, NULL, 0);
    for (int i = 0; i < 2; i++) {
        buffer_clear(&out);
        assert_true(png_still.encode(coder, &same, &out));
        assert_true(str_equal(buffer_str(&out), buffer_str(&fresh)));
    }
    png_still.coder_free(coder);
    buffer_free(&out);
    buffer_free(&fresh);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ppm_flattens_over_white),
        cmocka_unit_test(cells_get_only_the_escapes_they_need),
        cmocka_unit_test(pixels_become_a_ramp_or_half_blocks),
        cmocka_unit_test(png_takes_the_smallest_exact_layout),
        cmocka_unit_test(png_filters_smooth_pictures),
        cmocka_unit_test(png_splices_blank_bands),
        cmocka_unit_test(png_reuses_only_an_unchanged_frame),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
