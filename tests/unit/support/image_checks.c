#include "image_checks.h"

#include <stdlib.h>

static char pixel_letter(Pixel pixel) {
    static const Pixel known[] = {0xff0000ff, 0xff00ff00, 0xffff0000, PIXEL_WHITE, PIXEL_BLACK};
    size_t i = 0;
    while (i < COUNT_OF(known) && known[i] != pixel) {
        i++;
    }
    return pixel_alpha(pixel) ? "rgbwk?"[i] : '.';
}

static void spell(Decoded *decoded, char letter) {
    size_t length = strlen(decoded->spelling);
    if (length + 1 < sizeof decoded->spelling) {
        decoded->spelling[length] = letter;
    }
}

static void record_frame(Decoded *decoded, const ImageFrame *frame, Pixmap *before) {
    Rect changed = frame->changed;
    for (int y = 0; y < before->height; y++) {
        if (y > 0 || decoded->count > 0) {
            spell(decoded, y > 0 ? '/' : ' ');
        }
        for (int x = 0; x < before->width; x++) {
            Pixel pixel = pixmap_row(frame->pixels, y)[x];
            bool inside = x >= changed.left && x < changed.right && y >= changed.top && y < changed.bottom;
            assert_true(inside || (decoded->count > 0 && pixel == pixmap_row(before, y)[x]));
            assert_true(!frame->opaque || pixel_alpha(pixel) == 255);
            spell(decoded, pixel_letter(pixel));
            decoded->last_pixel = pixmap_row(before, y)[x] = pixel;
        }
    }
    decoded->delays[decoded->count++ % COUNT_OF(decoded->delays)] = frame->delay;
}

static void assert_skips_alike(Reporting *reporting, Str bytes, const Decoded *decoded) {
    ImageReader *reader =
        image_reader_from_memory("picture", bytes, IMAGE_ALLOW_NOTHING, reporting->diagnostics);
    ImageFrame frame;
    for (int i = 0; i < decoded->count; i++) {
        assert_int_equal(image_reader_skip(reader, &frame), IMAGE_FRAME);
        assert_true(decoded->count > (int)COUNT_OF(decoded->delays) || frame.delay == decoded->delays[i]);
    }
    assert_int_equal(image_reader_skip(reader, &frame), IMAGE_END);
    assert_int_equal(image_reader_plays(reader), decoded->plays);
    image_reader_free(reader);
}

Decoded decode_image(Reporting *reporting, Str bytes) {
    Decoded decoded = {.status = IMAGE_FAILED};
    ImageReader *reader =
        image_reader_from_memory("picture", bytes, IMAGE_ALLOW_NOTHING, reporting->diagnostics);
    if (reader) {
        int width = image_reader_width(reader), height = image_reader_height(reader);
        Pixmap before; /* a damaged header can make the picture huge, so only a corner is examined */
        assert_true(pixmap_create(&before, width < 64 ? width : 64, height < 64 ? height : 64));
        ImageFrame frame;
        while ((decoded.status = image_reader_next(reader, &frame)) == IMAGE_FRAME) {
            record_frame(&decoded, &frame, &before);
        }
        decoded.plays = image_reader_plays(reader);
        pixmap_free(&before);
        image_reader_free(reader);
    }
    assert_int_equal(decoded.status == IMAGE_FAILED,
                     diagnostics_total(reporting->diagnostics, SEVERITY_ERROR) > 0);
    if (decoded.status == IMAGE_END) {
        assert_skips_alike(reporting, bytes, &decoded);
    }
    return decoded;
}

/* The copy is of the exact size, so that a sanitizer sees any read past it. */
static Decoded decode_changed(Reporting *reporting, Str bytes, size_t at, int flipped_bits) {
    char *copy = malloc(bytes.length);
    assert_non_null(copy);
    memcpy(copy, bytes.data, bytes.length);
    copy[at] = (char)(copy[at] ^ flipped_bits);
    Decoded decoded = decode_image(reporting, (Str){copy, bytes.length});
    diagnostics_clear(reporting->diagnostics);
    free(copy);
    return decoded;
}

Decoded assert_image_shows(Reporting *reporting, Str bytes, const char *spelling) {
    Decoded whole = decode_image(reporting, bytes);
    assert_string_equal(reporting_take(reporting), "");
    assert_string_equal(whole.spelling, spelling);
    uint32_t seed = 1;
    for (size_t i = 0; i < bytes.length; i++) {
        Decoded cut = decode_changed(reporting, (Str){bytes.data, i + 1}, 0, 0);
        bool is_plain_netpbm =
            bytes.data[0] == 'P' && bytes.data[1] <= '3'; /* a cut number is still a number */
        assert_true(is_plain_netpbm || strncmp(cut.spelling, spelling, strlen(cut.spelling)) == 0);
        for (int k = 0; k < 4; k++) {
            seed = seed * 1664525 + 1013904223;
            decode_changed(reporting, bytes, i, (int)(seed >> 24));
        }
    }
    return whole;
}

void assert_image_fails(Reporting *reporting, Str bytes, const char *message) {
    assert_int_equal(decode_image(reporting, bytes).status, IMAGE_FAILED);
    const char *text = reporting_take(reporting);
    assert_holds(text, "picture");
    assert_holds(text, message);
}
