#include "support/image_checks.h"

#include "base/limits.h"

#include <stdio.h>

#define PAM(depth, maxval, rest) "P7\nWIDTH 2\n# note\nHEIGHT 1\nDEPTH " #depth "\nMAXVAL " #maxval "\n" rest

static void reads_every_kind(void **state) {
    assert_image_shows(*state, BYTES("P1 3 2 101\n0 1#c\n0"), "kwk/wkw");
    assert_image_shows(*state, BYTES("P2#c\n2#c\n1\t7\n0 7\n"), "kw");
    assert_image_shows(*state, BYTES("P3\r\n2 1\r\n300\r\n300 0 0  0 0 300"), "rb");
    assert_image_shows(*state, BYTES("P4 9 2\n\x80\xff\x40\x00"), "kwwwwwwwk/wkwwwwwww");
    assert_image_shows(*state, BYTES("P5 2 1 255#c\n\xff\0"), "wk");
    assert_image_shows(*state, BYTES("P6 1 1 65535\n\0\0\xff\xff\0\0"), "g");
    assert_image_shows(*state, BYTES(PAM(1, 1, "TUPLTYPE BLACKANDWHITE\nENDHDR\n\0\1")), "kw");
    assert_image_shows(*state, BYTES(PAM(2, 255, "ENDHDR\n\xff\xff\xff\0")), "w.");
    assert_image_shows(*state, BYTES(PAM(4, 1, "TUPLTYPE RGB_ALPHA\nENDHDR\n\1\0\0\1\1\1\1\0")), "r.");
    assert_image_shows(*state, BYTES(PAM(4, 1, "TUPLTYPE RGB\nENDHDR\n\1\0\0\1\1\1\1\0")), "rw");
}

static void samples_may_look_like_space_and_are_rounded(void **state) {
    assert_int_equal(decode_image(*state, BYTES("P6 1 1 255\n\n #")).last_pixel, pixel_rgba(10, 32, 35, 255));
    assert_int_equal(decode_image(*state, BYTES("P3 1 1 4 1 2 3")).last_pixel, pixel_rgba(64, 128, 191, 255));
}

static void reads_streams(void **state) {
    Decoded decoded =
        assert_image_shows(*state, BYTES("P6 1 1 255\n\xff\0\0P5 1 1 1\n\1\nP4 1 1\n\x80\n"), "r w k");
    assert_int_equal(decoded.plays, 0);
    assert_true(decoded.delays[0] == 0);
    assert_image_fails(*state, BYTES("P1 1 1 0 P1 2 1 00"),
                       "image 2 of this Netpbm file: it is 2x1, but the first image is 1x1");
    assert_image_fails(*state, BYTES("P1 1 1 0 junk"), "what follows image 1 is not another image");
}

static void reads_a_file_larger_than_its_window(void **state) {
    enum {
        PIXELS = 301 * 200
    };
    Reporting *reporting = *state;
    FILE *file = tmpfile();
    assert_non_null(file);
    for (Pixel i = 0; i < 2 * PIXELS; i++) {
        fputs(i % PIXELS ? "" : "P6 301 200 255\n", file);
        fwrite(&i, 3, 1, file);
    }
    assert_int_equal(fflush(file), 0);
    ImageReader *reader =
        image_reader_from_file("picture", fileno(file), IMAGE_ALLOW_NOTHING, reporting->diagnostics);
    ImageReader *skipper =
        image_reader_from_file("picture", fileno(file), IMAGE_ALLOW_NOTHING, reporting->diagnostics);
    Pixel count = 0;
    ImageFrame frame;
    while (image_reader_skip(skipper, &frame) == IMAGE_FRAME) {
        assert_int_equal(image_reader_next(reader, &frame), IMAGE_FRAME);
        assert_true(frame.opaque);
        for (int i = 0; i < PIXELS; i++) {
            assert_int_equal(frame.pixels->pixels[i], count++ | PIXEL_BLACK);
        }
    }
    assert_int_equal(count, 2 * PIXELS);
    assert_string_equal(reporting_take(reporting), "");
    image_reader_free(reader);
    image_reader_free(skipper);
    fclose(file);
}

static void caps_the_frames(void **state) {
    Reporting *reporting = *state;
    Buffer file = {0};
    for (int i = 0; i <= LIMIT_FRAMES; i++) {
        buffer_append_text(&file, "P4 1 1\n0");
    }
    ImageReader *reader =
        image_reader_from_memory("picture", buffer_str(&file), IMAGE_ALLOW_NOTHING, reporting->diagnostics);
    int count = 0;
    for (ImageFrame frame; image_reader_skip(reader, &frame) == IMAGE_FRAME;) {
        count++;
    }
    assert_int_equal(count, LIMIT_FRAMES);
    assert_holds(reporting_take(reporting), "the limit is 1000000 frames");
    image_reader_free(reader);
    buffer_free(&file);
}

static void explains_faults(void **state) {
    assert_image_fails(*state, BYTES("P6 0 1 255\n"), "holds no pixels");
    assert_image_fails(*state, BYTES("P6 16384 8193 255\n"), "over the limit");
    assert_image_fails(*state, BYTES("P6 16384 8192 255\n"), "too few for 16384x8192 pixels");
    assert_image_fails(*state, BYTES("P6 99999999999 1 255\n"), "its width is too large");
    assert_image_fails(*state, BYTES("P6 1 -1 255\n"), "its height is not a whole number");
    assert_image_fails(*state, BYTES("P5 1 1 65536\nab"), "its maxval is 65536");
    assert_image_fails(*state, BYTES("P5 1 1 3\n\4"), "a sample is 4, over its maxval of 3");
    assert_image_fails(*state, BYTES("P5\r\n1 1\r\n255\r\na"), "CR LF");
    assert_image_fails(*state, BYTES("P1 1 1 2"), "neither 0 nor 1");
    assert_image_fails(*state, BYTES("P7\nWIDTH 1\nENDHDR\n"), "has no HEIGHT");
    assert_image_fails(*state, BYTES("P7\nWIDTH 1\nWIDTH 1\n"), "a second line `WIDTH`");
    assert_image_fails(*state, BYTES(PAM(0, 1, "ENDHDR\n")), "its DEPTH is 0");
}

static void names_other_kinds_of_file(void **state) {
    assert_image_fails(*state, BYTES(""), "the file is empty");
    assert_image_fails(*state, BYTES("P1 wins"), "not a GIF, APNG, PNG, Netpbm, WebP or JPEG image");
    assert_image_fails(*state, BYTES("P7 332\n"), "not a GIF, APNG, PNG, Netpbm, WebP or JPEG image");
    assert_image_fails(*state, BYTES("\xff\xd8\xff\xe0"), "this JPEG: the file is cut off");
    assert_image_fails(*state, BYTES("RIFF\1\2\0\0WEBPVP8 "), "this WebP: the file is cut off");
    assert_image_fails(*state, BYTES("<!DOCTYPE html>"), "a web page");
    assert_image_fails(*state, BYTES("version https://"), "git lfs pull");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        REPORTING_TEST(reads_every_kind),
        REPORTING_TEST(samples_may_look_like_space_and_are_rounded),
        REPORTING_TEST(reads_streams),
        REPORTING_TEST(caps_the_frames),
        REPORTING_TEST(reads_a_file_larger_than_its_window),
        REPORTING_TEST(explains_faults),
        REPORTING_TEST(names_other_kinds_of_file),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
