/* One frame as a PNG: libpng frames the chunks, and png_rows supplies the pixel data. */
#include "export/png_rows.h"
#include "export/still.h"

#include <png.h>
#include <stdlib.h>

typedef struct {
    PngRows *rows;
    PngPalette palette;
    bool known_opaque;
    Buffer data;
    Buffer file; /* of the viewer's last picture, or empty */
} PngCoder;

static void *png_coder_create(const FrameSource *source, const ExportOptions *options) {
    (void)options;
    PngCoder *coder = calloc(1, sizeof *coder);
    if (!coder) {
        return NULL;
    }
    coder->known_opaque = source->opaque;
    coder->rows = png_rows_create();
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

static void chunks_write(png_structp png, png_infop info, PngCoder *coder, const Pixmap *pixmap,
                         PngLayout layout) {
    int color_type = layout.palette     ? PNG_COLOR_TYPE_PALETTE
                     : layout.has_alpha ? PNG_COLOR_TYPE_RGBA
                                        : PNG_COLOR_TYPE_RGB;
    png_set_write_fn(png, &coder->file, on_write, on_flush);
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
    png_set_IHDR(png, info, pixmap->width, pixmap->height,
                 layout.palette ? png_palette_depth(layout.palette) : 8, color_type, PNG_INTERLACE_NONE,
                 PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    if (layout.palette) {
        palette_set(png, info, layout.palette);
    }
    png_write_info(png, info);
    png_write_chunk(png, (png_const_bytep) "IDAT", (png_const_bytep)coder->data.data, coder->data.length);
    png_write_chunk(png, (png_const_bytep) "IEND", NULL, 0);
}

static bool chunks_try(png_structp png, png_infop info, PngCoder *coder, const Pixmap *pixmap,
                       const PngLayout *layout) {
    if (setjmp(png_jmpbuf(png))) {
        return false;
    }
    chunks_write(png, info, coder, pixmap, *layout);
    return !coder->file.failed;
}

static bool pixmap_is_opaque(const Pixmap *pixmap) {
    Pixel all = PIXEL_WHITE;
    for (int y = 0; y < pixmap->height && pixel_alpha(all) == 255; y++) {
        const Pixel *row = pixmap_row(pixmap, y);
        for (int x = 0; x < pixmap->width; x++) {
            all &= row[x];
        }
    }
    return pixel_alpha(all) == 255;
}

static bool file_make(PngCoder *coder, const Pixmap *pixmap) {
    PngLayout layout = {0};
    memset(&coder->palette, 0, sizeof coder->palette);
    if (png_palette_add(&coder->palette, pixmap, pixmap_rect(pixmap))) {
        layout.palette = &coder->palette;
    } else {
        layout.has_alpha = !coder->known_opaque && !pixmap_is_opaque(pixmap);
    }
    buffer_clear(&coder->data);
    if (!png_rows_compress(coder->rows, pixmap, pixmap_rect(pixmap), layout, &coder->data)) {
        return false;
    }
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, NULL, on_error, on_warning);
    png_infop info = png ? png_create_info_struct(png) : NULL;
    bool ok = info && chunks_try(png, info, coder, pixmap, &layout);
    png_destroy_write_struct(&png, &info);
    return ok;
}

static bool png_encode(void *context, const Picture *picture, Buffer *out) {
    PngCoder *coder = context;
    if (picture->damage.count > 0) {
        buffer_clear(&coder->file);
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

const StillFormat png_still = {
    .coder_create = png_coder_create, .coder_free = png_coder_free, .encode = png_encode};
