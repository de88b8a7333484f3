/* The image formats: each file is decoded, and then skipped through. */
#include "codec/gif/gif.h"
#include "codec/jpeg/jpeg.h"
#include "codec/netpbm/netpbm.h"
#include "codec/png/png.h"
#include "codec/webp/webp.h"
#include "codec/y4m/y4m.h"
#include "targets.h"

#include <libdeflate.h>
#include <stdlib.h>

#define MOST_PIXELS 65536
#define MOST_COMPARED_PIXELS 1024
#define MOST_FRAMES 16
#define PNG_SIGNATURE_SIZE 8
#define CHUNK_OVERHEAD 12

/* `before` holds the previous picture, and is given this one. */
static void require_true_claims(const ImageFrame *frame, Pixel *before, bool is_first) {
    Rect changed = frame->changed;
    for (int y = 0; y < frame->pixels->height; y++) {
        const Pixel *row = pixmap_row(frame->pixels, y);
        for (int x = 0; x < frame->pixels->width; x++, before++) {
            bool may_differ =
                x >= changed.left && x < changed.right && y >= changed.top && y < changed.bottom;
            REQUIRE(may_differ || (!is_first && row[x] == *before));
            REQUIRE(!frame->opaque || pixel_alpha(row[x]) == 255);
            *before = row[x];
        }
    }
}

/* The number of pictures, or -1 if the end was not reached. */
static int count_pictures(Str file, ImageTolerance tolerance, bool draws) {
    static Pixel before[MOST_COMPARED_PIXELS];
    Diagnostics *diagnostics = diagnostics_create();
    ImageReader *reader = image_reader_from_memory("fuzz", file, tolerance, diagnostics);
    int64_t pixels = reader ? (int64_t)image_reader_width(reader) * image_reader_height(reader) : 0;
    ImageStatus status = reader ? IMAGE_FRAME : IMAGE_FAILED;
    int count = 0;
    for (; status == IMAGE_FRAME && count < MOST_FRAMES && (!draws || pixels <= MOST_PIXELS); count++) {
        ImageFrame frame;
        status = draws ? image_reader_next(reader, &frame) : image_reader_skip(reader, &frame);
        REQUIRE(status != IMAGE_FRAME || frame.delay >= 0);
        if (status == IMAGE_FRAME && draws && pixels <= MOST_COMPARED_PIXELS) {
            require_true_claims(&frame, before, count == 0);
        }
    }
    image_reader_free(reader);
    fuzz_finish(diagnostics, status != IMAGE_FAILED);
    return status == IMAGE_END ? count - 1 : -1;
}

static void read_image(const ImageDecoder *decoder, Str file) {
    static const ImageTolerance tolerances[] = {IMAGE_ALLOW_ODDITIES, IMAGE_ALLOW_DAMAGE};
    for (size_t i = 0; i < COUNT_OF(tolerances) && decoder->sniff(file); i++) {
        int drawn = count_pictures(file, tolerances[i], true);
        int skipped = count_pictures(file, tolerances[i], false);
        REQUIRE(drawn != 0 && (drawn < 0 || drawn == skipped));
    }
}

void fuzz_netpbm(Str input) {
    read_image(&netpbm_decoder, input);
}

void fuzz_gif(Str input) {
    read_image(&gif_decoder, input);
}

void fuzz_jpeg(Str input) {
    read_image(&jpeg_decoder, input);
}

void fuzz_webp(Str input) {
    read_image(&webp_decoder, input);
}

void fuzz_y4m(Str input) {
    read_image(&y4m_decoder, input);
}

static void append_big_endian(Buffer *out, uint32_t value) {
    uint8_t bytes[] = {value >> 24, value >> 16 & 255, value >> 8 & 255, value & 255};
    buffer_append(out, bytes, sizeof bytes);
}

/* As a zlib stream of one stored block. */
static void append_stored(Buffer *out, const char *data, uint16_t size) {
    uint8_t head[] = {0x78, 1, 1, size & 255, size >> 8, ~size & 255, ~size >> 8 & 255};
    buffer_append(out, head, sizeof head);
    buffer_append(out, data, size);
    append_big_endian(out, libdeflate_adler32(1, data, size));
}

/* `chunk` is the type and the data. Pixel data that starts with 0, as no zlib stream can, is bare rows. */
static void append_chunk(Buffer *out, Str chunk) {
    size_t rows = memcmp(chunk.data, "IDAT", 4) == 0   ? 4
                  : memcmp(chunk.data, "fdAT", 4) == 0 ? 8
                                                       : chunk.length;
    bool is_bare = rows < chunk.length && chunk.length <= UINT16_MAX && chunk.data[rows] == 0;
    Buffer body = {0};
    buffer_append(&body, chunk.data, is_bare ? rows : chunk.length);
    if (is_bare) {
        append_stored(&body, chunk.data + rows + 1, (uint16_t)(chunk.length - rows - 1));
    }
    append_big_endian(out, (uint32_t)body.length - 4);
    buffer_append(out, body.data, body.length);
    append_big_endian(out, libdeflate_crc32(0, body.data, body.length));
    buffer_free(&body);
}

/* Checksums would stop nearly every mutation, so each whole chunk is given the right ones. */
void fuzz_png(Str input) {
    if (input.length < PNG_SIGNATURE_SIZE) {
        return;
    }
    Buffer file = {0};
    size_t at = PNG_SIGNATURE_SIZE;
    buffer_append(&file, input.data, at);
    while (input.length - at >= CHUNK_OVERHEAD) {
        const uint8_t *head = (const uint8_t *)input.data + at;
        size_t size = (size_t)head[0] << 24 | (size_t)head[1] << 16 | (size_t)head[2] << 8 | head[3];
        if (size > input.length - at - CHUNK_OVERHEAD) {
            break;
        }
        append_chunk(&file, (Str){input.data + at + 4, size + 4});
        at += size + CHUNK_OVERHEAD;
    }
    buffer_append(&file, input.data + at, input.length - at);
    /* With no room to spare, so that reading past the end is caught. */
    char *exact = malloc(file.length);
    REQUIRE(exact && !file.failed);
    memcpy(exact, file.data, file.length);
    read_image(&png_decoder, (Str){exact, file.length});
    free(exact);
    buffer_free(&file);
}
