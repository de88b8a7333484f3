#include "support/image_checks.h"

#include "codec/png/picture.h"
#include "platform/cpu.h"

#include <libdeflate.h>

/* Arguments are bytes. A chunk is its type and data; those of IDAT and fdAT are compressed on the way. */
#define WORD(byte) "\0\0\0" byte
/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are string literals, to be joined */
#define IHDR(width, height, depth, type, interlace)                                                          \
    BYTES("IHDR" WORD(width) WORD(height) depth type "\0\0" interlace)
#define ACTL(frames) BYTES("acTL" WORD(frames) WORD("\3"))
#define FCTL(number, width, x, ops)                                                                          \
    BYTES("fcTL" WORD(number) WORD(width) WORD("\1") WORD(x) WORD("\0") "\0\5\0\0" ops)
#define FDAT(number, rows) BYTES("fdAT" WORD(number) rows)
/* NOLINTEND(bugprone-macro-parentheses) */
#define IDAT(rows) BYTES("IDAT" rows)
/* Two pixels of red, green, blue or transparent. */
#define INDEXED                                                                                              \
    IHDR("\2", "\1", "\x08", "\3", "\0"), BYTES("PLTE\xff\0\0\0\xff\0\0\0\xff\1\2\3"),                       \
        BYTES("tRNS\xff\xff\xff\0")
#define RED_START INDEXED, ACTL("\2"), FCTL("\0", "\2", "\0", "\0\0"), IDAT("\0\0\0")
#define FILE_OF(...) build_file(*state, (Str[]){__VA_ARGS__, BYTES("IEND"), {0}})

static void append_deflated(Buffer *out, const void *data, size_t size) {
    struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(1);
    void *room = buffer_reserve(out, size + 100);
    out->length += libdeflate_zlib_compress(compressor, data, size, room, size + 100);
    libdeflate_free_compressor(compressor);
}

static void append_word(Buffer *out, size_t value) {
    uint8_t bytes[4];
    png_save_uint_32(bytes, (png_uint_32)value);
    buffer_append(out, bytes, sizeof bytes);
}

static Str build_file(Reporting *reporting, const Str *chunks) {
    Buffer file = {0}, body = {0};
    buffer_append_text(&file, PNG_FILE_SIGNATURE);
    for (; chunks->data; chunks++) {
        size_t plain = memcmp(chunks->data, "IDAT", 4) == 0   ? 4
                       : memcmp(chunks->data, "fdAT", 4) == 0 ? 8
                                                              : chunks->length;
        buffer_clear(&body);
        buffer_append(&body, chunks->data, plain);
        if (plain < chunks->length) {
            append_deflated(&body, chunks->data + plain, chunks->length - plain);
        }
        append_word(&file, body.length - 4);
        buffer_append(&file, body.data, body.length);
        append_word(&file, libdeflate_crc32(0, body.data, body.length));
    }
    Str kept = {memcpy(arena_alloc(&reporting->arena, file.length), file.data, file.length), file.length};
    buffer_free(&file);
    buffer_free(&body);
    return kept;
}

static void reads_stills(void **state) {
    Decoded still = assert_image_shows(*state, FILE_OF(INDEXED, BYTES("teXt"), IDAT("\0\x09\3")), "k.");
    assert_int_equal(still.last_pixel, pixel_rgba(1, 2, 3, 0));
    assert_true(still.plays == 0 && still.delays[0] == 0);
    assert_image_shows(
        *state, FILE_OF(IHDR("\2", "\1", "\x10", "\0", "\0"), BYTES("tRNS\0\1"), IDAT("\0\0\0\0\1")), "k.");
}

static void disposes_and_blends(void **state) {
    Str controls[] = {FCTL("\1", "\2", "\0", "\0\0"), FCTL("\1", "\2", "\0", "\0\1"),
                      FCTL("\1", "\2", "\0", "\1\1"), FCTL("\1", "\2", "\0", "\2\0")};
    const char *expected[] = {"rr .g .b", "rr rg rb", "rr rg .b", "rr .g rb"};
    for (size_t i = 0; i < COUNT_OF(controls); i++) {
        Str file = FILE_OF(INDEXED, FCTL("\0", "\2", "\0", "\0\0"), ACTL("\3"), IDAT("\0\0\0"), controls[i],
                           FDAT("\2", "\0\3\1"), FCTL("\3", "\1", "\1", "\0\0"), FDAT("\4", "\0\2"));
        Decoded decoded = assert_image_shows(*state, file, expected[i]);
        assert_true(decoded.plays == 3 && decoded.delays[2] == 0.05);
    }
}

static void passes_over_a_default_image_that_is_no_frame(void **state) {
    assert_image_shows(*state,
                       FILE_OF(INDEXED, ACTL("\2"), IDAT("\0\0\0"), FCTL("\0", "\1", "\1", "\2\1"),
                               FDAT("\1", "\0\1"), FCTL("\2", "\1", "\0", "\0\0"), FDAT("\3", "\0\2")),
                       ".g b.");
}

static void blends_interlaced_16_bit_frames(void **state) {
    Str file = FILE_OF(IHDR("\2", "\1", "\x10", "\4", "\1"), ACTL("\2"), FCTL("\0", "\2", "\0", "\0\0"),
                       IDAT("\0\xff\xff\xff\xff\0\0\0\xff\xff"), FCTL("\1", "\1", "\1", "\0\1"),
                       FDAT("\2", "\0\xff\xff\x80\x80"));
    assert_int_equal(assert_image_shows(*state, file, "wk w?").last_pixel, pixel_rgba(128, 128, 128, 255));
}

static void explains_faults(void **state) {
    assert_image_fails(*state, FILE_OF(INDEXED), "holds no picture");
    assert_image_fails(*state, FILE_OF(IDAT("\0")), "does not start with an IHDR");
    assert_image_fails(*state, FILE_OF(IHDR("\1", "\1", "\4", "\2", "\0")), "no colour type 2 with 4 bits");
    assert_image_fails(*state, FILE_OF(IHDR("\1", "\1", "\4", "\3", "\0"), IDAT("\0\0")),
                       "palette is missing");
    assert_image_fails(*state, FILE_OF(BYTES("IHDR\xff\xff\xff\xff\xff\xff\xff\xff\x08\0\0\0\0")),
                       "over the limit");
    assert_image_fails(*state, FILE_OF(IHDR("\xff", "\xff", "\x08", "\6", "\0")), "too few for 255x255");
    assert_image_fails(*state, FILE_OF(INDEXED, IDAT("\0\0")), "pixel data is damaged");
    assert_image_fails(*state, FILE_OF(INDEXED, IDAT("\5\0\0")), "pixel data is damaged");
    assert_image_fails(*state, FILE_OF(INDEXED, BYTES("WHAT")), "WHAT chunk is unknown");
    assert_image_fails(*state, FILE_OF(RED_START, FCTL("\2", "\1", "\0", "\0\0"), FDAT("\3", "\0\0")),
                       "frame 2 of this PNG: its chunks are out of order");
    assert_image_fails(*state, FILE_OF(RED_START, FCTL("\1", "\2", "\1", "\0\0"), FDAT("\2", "\0\0\0")),
                       "outside the 2x1 canvas");
    assert_image_fails(*state, FILE_OF(RED_START, FCTL("\1", "\1", "\0", "\3\0"), FDAT("\2", "\0\0")),
                       "dispose op 3");
    assert_image_fails(*state, FILE_OF(RED_START, FCTL("\1", "\1", "\0", "\0\0")), "no pixel data");
    Str file = FILE_OF(RED_START);
    assert_int_equal(decode_image(*state, file).status, IMAGE_END);
    assert_holds(reporting_take(*state), "announces 2 frames, but has 1");
    assert_image_fails(*state, (Str){file.data, file.length - 14}, "cut off");
    ((char *)file.data)[file.length - 14] ^= 1;
    assert_image_fails(*state, file, "IDAT chunk fails its checksum");
}

static void compare_paths(int color_type, int bit_depth, int width, uint32_t seed) {
    enum {
        HEIGHT = 30,
        STRIDE = 70
    };
    PngPicture picture = {.width = width, .height = HEIGHT, .bit_depth = bit_depth, .color_type = color_type};
    uint8_t rows[HEIGHT * (4 * STRIDE + 1)];
    size_t stride = png_picture_row_size(&picture) + 1;
    for (size_t i = 0; i < sizeof rows; i++) {
        seed = seed * 1664525 + 1013904223;
        /* Odd widths get small steps and long runs, as drawings have, and so Paeth's ties. */
        uint8_t sample = width % 2 ? (seed >> 26 == 0) * (seed >> 20 & 3) : seed >> 24;
        rows[i] = i % stride ? sample : (seed >> 24) % 5;
    }
    if (color_type == PNG_COLOR_TYPE_PALETTE) {
        picture.palette_size = 3 * (((size_t)1 << bit_depth) - 1);
        picture.transparency_size = 1;
        memcpy(picture.palette, rows, picture.palette_size);
    }
    append_deflated(&picture.data, rows, stride * HEIGHT);
    Pixel quick[HEIGHT * STRIDE] = {0}, general[HEIGHT * STRIDE] = {0};
    PngFailure failure;
    assert_true(png_picture_decode(&picture, (PngTarget){general, STRIDE}, &failure));
    for (int vector = 0; vector < 2; vector++) {
        memset(quick, 0, sizeof quick);
        assert_true(
            png_picture_decode_quickly(&picture, (PngTarget){quick, STRIDE}, vector && cpu_has_avx2()));
        assert_memory_equal(quick, general, sizeof quick);
    }
    buffer_free(&picture.data);
}

static void the_quick_path_equals_libpng(void **state) {
    (void)state;
    static const int kinds[][2] = {{0, 1}, {0, 2}, {0, 4}, {0, 8}, {2, 8}, {3, 1},
                                   {3, 2}, {3, 4}, {3, 8}, {4, 8}, {6, 8}};
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        for (int width = 1; width < 70; width++) {
            compare_paths(kinds[i][0], kinds[i][1], width, (uint32_t)width);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        REPORTING_TEST(reads_stills),
        REPORTING_TEST(disposes_and_blends),
        REPORTING_TEST(passes_over_a_default_image_that_is_no_frame),
        REPORTING_TEST(blends_interlaced_16_bit_frames),
        REPORTING_TEST(explains_faults),
        cmocka_unit_test(the_quick_path_equals_libpng),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
