#include "codec/text/text.h"

#include "codec/netpbm/netpbm.h"
#include "codec/png/huffman.h"
#include "codec/png/png.h"
#include "codec/rgb_row.h"
#include "platform/cpu.h"
#include "support/test_folder.h"

#include <libdeflate.h>
#include <png.h>

#define IHDR_DEPTH 24
#define IHDR_COLOR_TYPE 25

static Buffer encode(const StillFormat *format, const Pixmap *pixels, const CellGrid *cells, int columns) {
    FrameSource source = {.width = pixels ? pixels->width : 0, .height = pixels ? pixels->height : 0};
    void *coder =
        format->coder_create ? format->coder_create(&source, &(EncodeOptions){.columns = columns}) : NULL;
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

static void rgb_rows_are_alike_with_vector_code(void **state) {
    (void)state;
    enum {
        COUNT = 64
    };
    Pixel pixels[COUNT];
    for (unsigned i = 0; i < COUNT; i++) {
        pixels[i] = pixel_rgba(i, i * 3, 255 - i, i < 19 || i > 44 ? 255 : i < 34 ? 0 : i * 5);
    }
    for (size_t count = 0; count <= COUNT; count++) {
        uint8_t scalar[COUNT * 3 + 8] = {0}, vector[COUNT * 3 + 8] = {0};
        rgb_row_pack(scalar, pixels, count, false);
        rgb_row_pack(vector, pixels, count, cpu_has_avx2());
        assert_memory_equal(scalar, vector, sizeof scalar);
    }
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
static size_t assert_png_holds_at(int effort, const Pixmap *pixmap, int color_type, int depth) {
    void *coder = png_still.coder_create(&(FrameSource){0}, &(EncodeOptions){.quality.effort = effort});
    Buffer file = {0};
    assert_true(png_still.encode(coder, &(Picture){.pixels = pixmap}, &file));
    png_still.coder_free(coder);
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

static size_t assert_png_holds(const Pixmap *pixmap, int color_type, int depth) {
    return assert_png_holds_at(0, pixmap, color_type, depth);
}

static uint32_t noise_next(uint32_t *noise) {
    *noise = *noise * 1664525 + 1013904223;
    return *noise >> 8;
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

/* Runs, noise, copies of earlier stretches and repeated rows, in `colors` colours. */
static void pixmap_scribble(Pixmap *pixmap, unsigned colors, Pixel alpha, uint32_t *noise) {
    size_t width = (size_t)pixmap->width, count = width * (size_t)pixmap->height;
    for (size_t at = 0; at < count;) {
        uint32_t kind = noise_next(noise) % 256;
        size_t length = kind == 0 ? width * 2 : 1 + noise_next(noise) % (kind < 8 ? 400 : 9);
        size_t distance = kind == 0 ? width : kind % 2 ? 1 : 1 + noise_next(noise) % 40000;
        for (; length > 0 && at < count; length--, at++) {
            bool copies = kind < 200 && distance <= at;
            pixmap->pixels[at] = copies ? pixmap->pixels[at - distance] : noise_next(noise) % colors | alpha;
        }
    }
}

/* The widest rows are beyond deflate's window, and the tallest picture takes several blocks. */
static void png_is_exact_at_every_effort(void **state) {
    (void)state;
    const int sizes[][2] = {{67, 300}, {641, 120}, {33001, 3}, {700, 700}};
    const struct {
        unsigned colors;
        Pixel alpha;
        int color_type, depth;
    } kinds[] = {{2, PIXEL_BLACK, PNG_COLOR_TYPE_PALETTE, 1},
                 {16, PIXEL_BLACK, PNG_COLOR_TYPE_PALETTE, 4},
                 {200, PIXEL_BLACK, PNG_COLOR_TYPE_PALETTE, 8},
                 {1 << 24, PIXEL_BLACK, PNG_COLOR_TYPE_RGB, 8},
                 {1 << 24, 0x80000000, PNG_COLOR_TYPE_RGBA, 8}};
    uint32_t noise = 1;
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        Pixmap pixmap;
        assert_true(pixmap_create(&pixmap, sizes[i][0], sizes[i][1]));
        for (size_t k = 0; k < COUNT_OF(kinds); k++) {
            pixmap_scribble(&pixmap, kinds[k].colors, kinds[k].alpha, &noise);
            assert_png_holds_at(1, &pixmap, kinds[k].color_type, kinds[k].depth);
            size_t usual = assert_png_holds_at(2, &pixmap, kinds[k].color_type, kinds[k].depth);
            if (i < 2) {
                assert_in_range(assert_png_holds_at(3, &pixmap, kinds[k].color_type, kinds[k].depth), 1,
                                usual - 1);
            }
        }
        pixmap_free(&pixmap);
    }
}

/* Counts that double would want codes of up to 18 bits. */
static void deflate_limits_the_length_of_codes(void **state) {
    (void)state;
    Buffer data = {0}, packed = {0}, unpacked = {0};
    for (int symbol = 0; symbol < 18; symbol++) {
        for (int i = 0; i < 1 << symbol; i++) {
            buffer_append_byte(&data, symbol);
        }
    }
    assert_true(deflate_block_write(&(DeflateBlock){.data = buffer_str(&data), .is_last = true},
                                    &(DeflateCarry){0}, &packed));
    struct libdeflate_decompressor *decompressor = libdeflate_alloc_decompressor();
    assert_int_equal(libdeflate_deflate_decompress(decompressor, packed.data, packed.length,
                                                   buffer_reserve(&unpacked, data.length), data.length, NULL),
                     LIBDEFLATE_SUCCESS);
    assert_memory_equal(unpacked.data, data.data, data.length);
    libdeflate_free_decompressor(decompressor);
    buffer_free(&data);
    buffer_free(&packed);
    buffer_free(&unpacked);
}

/* Patches come and go, and take the picture through every layout and filter. */
static void png_bytes_do_not_depend_on_earlier_frames(void **state) {
    (void)state;
    Pixmap pixmap;
    assert_true(pixmap_create(&pixmap, 120, 80));
    void *coder = png_still.coder_create(&(FrameSource){0}, &(EncodeOptions){0});
    uint32_t noise = 1;
    for (int frame = 0; frame < 300; frame++) {
        int top = (int)(noise_next(&noise) % 70), phase = frame % 20;
        Rect area =
            phase == 0 || phase == 16 ? pixmap_rect(&pixmap) : (Rect){0, top, 120, top + 1 + frame % 10};
        pixmap_fill(&pixmap, area, phase == 12 ? noise_next(&noise) : PIXEL_WHITE);
        for (int i = area.top * 120; phase % 4 == 0 && phase % 12 != 0 && i < area.bottom * 120; i++) {
            pixmap.pixels[i] = noise_next(&noise) | PIXEL_BLACK;
        }
        Buffer reused = {0}, fresh = encode(&png_still, &pixmap, NULL, 0);
        assert_true(png_still.encode(coder, &(Picture){.pixels = &pixmap, .damage = {1, {area}}}, &reused));
        assert_true(str_equal(buffer_str(&reused), buffer_str(&fresh)));
        buffer_free(&reused);
        buffer_free(&fresh);
    }
    png_still.coder_free(coder);
    pixmap_free(&pixmap);
}

static void png_reuses_only_an_unchanged_frame(void **state) {
    (void)state;
    Pixel pixel = PIXEL_BLACK;
    Pixmap pixmap = {1, 1, &pixel};
    Picture changed = {.pixels = &pixmap, .damage = {1, {{0, 0, 1, 1}}}}, same = {.pixels = &pixmap};
    void *coder = png_still.coder_create(&(FrameSource){.width = 1, .height = 1}, &(EncodeOptions){0});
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
        cmocka_unit_test(png_is_exact_at_every_effort),
        cmocka_unit_test(deflate_limits_the_length_of_codes),
        cmocka_unit_test(png_bytes_do_not_depend_on_earlier_frames),
        cmocka_unit_test(rgb_rows_are_alike_with_vector_code),

        cmocka_unit_test(png_reuses_only_an_unchanged_frame),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
