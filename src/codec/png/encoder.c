/* Writing one frame as a PNG. libpng frames the chunks, and rows.c supplies the pixel data. */
#include "codec/png/encoder.h"

#include "codec/png/delay.h"
#include "codec/png/png.h"

#include <libdeflate.h>
#include <png.h>
#include <stdlib.h>

/* Chunks, which apng_encoder.c writes too */

static void on_error(png_structp png, png_const_charp message) {
    (void)message;
    png_longjmp(png, 1);
}

static void on_warning(png_structp png, png_const_charp message) {
    (void)png;
    (void)message;
}

static void on_write(png_structp png, png_bytep data, size_t size) {
    buffer_append(png_get_io_ptr(png), data, size);
}

static void on_flush(png_structp png) {
    (void)png;
}

static void palette_set(png_structp png, png_infop info, const PngPalette *palette) {
    png_color colors[256] = {0};
    png_byte alphas[256];
    int alpha_count = 0;
    for (int i = 0; i < palette->count; i++) {
        Pixel pixel = palette->colors[i];
        colors[i] = (png_color){pixel & 255, pixel >> 8 & 255, pixel >> 16 & 255};
        alphas[i] = pixel_alpha(pixel);
        alpha_count = alphas[i] < 255 ? i + 1 : alpha_count;
    }
    png_set_PLTE(png, info, colors, palette->count);
    if (alpha_count > 0) {
        png_set_tRNS(png, info, alphas, alpha_count, NULL);
    }
}

bool png_writer_open(PngWriter *writer, Buffer *out) {
    writer->png = png_create_write_struct(PNG_LIBPNG_VER_STRING, NULL, on_error, on_warning);
    writer->info = writer->png ? png_create_info_struct(writer->png) : NULL;
    if (!writer->info) {
        return false;
    }
    png_set_write_fn(writer->png, out, on_write, on_flush);
    png_set_user_limits(writer->png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
    return true;
}

static bool writer_is_sound(const PngWriter *writer) {
    const Buffer *out = png_get_io_ptr(writer->png);
    return !out->failed;
}

static void header_write(png_structp png, png_infop info, int width, int height, const PngLayout *layout) {
    int color_type = layout->palette     ? PNG_COLOR_TYPE_PALETTE
                     : layout->has_alpha ? PNG_COLOR_TYPE_RGBA
                                         : PNG_COLOR_TYPE_RGB;
    png_set_IHDR(png, info, width, height, png_layout_depth(*layout), color_type, PNG_INTERLACE_NONE,
                 PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    if (layout->palette) {
        palette_set(png, info, layout->palette);
    }
    png_write_info(png, info);
}

bool png_writer_header(PngWriter *writer, int width, int height, const PngLayout *layout) {
    if (setjmp(png_jmpbuf(writer->png))) {
        return false;
    }
    header_write(writer->png, writer->info, width, height, layout);
    return writer_is_sound(writer);
}

bool png_writer_chunk(PngWriter *writer, const char *name, Str data) {
    if (setjmp(png_jmpbuf(writer->png))) {
        return false;
    }
    png_write_chunk(writer->png, (png_const_bytep)name, (png_const_bytep)data.data, data.length);
    return writer_is_sound(writer);
}

void png_writer_close(PngWriter *writer) {
    png_destroy_write_struct(&writer->png, &writer->info);
}

/* Still pictures */

typedef struct {
    PngRows *rows;
    bool known_opaque;
    Buffer data;
    Buffer file; /* of the viewer's last picture, or empty */
} PngCoder;

static void *png_coder_create(const FrameSource *source, const EncodeOptions *options) {
    PngCoder *coder = calloc(1, sizeof *coder);
    if (!coder) {
        return NULL;
    }
    coder->known_opaque = source->opaque;
    coder->rows = png_rows_create(options->quality.effort);
    if (!coder->rows) {
        free(coder);
        return NULL;
    }
    return coder;
}

static void png_coder_free(void *context) {
    PngCoder *coder = context;
    png_rows_free(coder->rows);
    buffer_free(&coder->data);
    buffer_free(&coder->file);
    free(coder);
}

static bool file_make(PngCoder *coder, const Pixmap *pixmap) {
    PngLayout layout;
    buffer_clear(&coder->data);
    if (!png_rows_compress_whole(coder->rows, pixmap, coder->known_opaque, &layout, &coder->data)) {
        return false;
    }
    PngWriter writer;
    bool ok = png_writer_open(&writer, &coder->file) &&
              png_writer_header(&writer, pixmap->width, pixmap->height, &layout) &&
              png_writer_chunk(&writer, "IDAT", buffer_str(&coder->data)) &&
              png_writer_chunk(&writer, "IEND", str_from(""));
    png_writer_close(&writer);
    return ok;
}

static bool png_encode(void *context, const Picture *picture, Buffer *out) {
    PngCoder *coder = context;
    if (picture->damage.count > 0) {
        buffer_clear(&coder->file);
        png_rows_forget(coder->rows, &picture->damage);
    }
    if (!out) {
        return true;
    }
    if (coder->file.length == 0 && !file_make(coder, picture->pixels)) {
        return false;
    }
    buffer_append(out, coder->file.data, coder->file.length);
    return !out->failed;
}

#define HEADER_BYTES 33 /* the signature and IHDR */

bool png_add_delay(Buffer *file, double seconds) {
    PngDelay delay = png_delay_nearest(seconds, UINT32_MAX);
    png_byte chunk[20] = {0, 0, 0, 8, 'd', 'e', 'L', 'y'};
    png_save_uint_32(chunk + 8, delay.numerator);
    png_save_uint_32(chunk + 12, delay.denominator);
    png_save_uint_32(chunk + 16, libdeflate_crc32(0, chunk + 4, 12));
    if (!buffer_reserve(file, sizeof chunk)) {
        return false;
    }
    char *place = file->data + HEADER_BYTES;
    memmove(place + sizeof chunk, place, file->length - HEADER_BYTES);
    memcpy(place, chunk, sizeof chunk);
    file->length += sizeof chunk;
    return true;
}

const StillFormat png_still = {
    .coder_create = png_coder_create, .coder_free = png_coder_free, .encode = png_encode};
