/* Pictures that are not interlaced, 16-bit or colour-keyed: inflated in one call, then unfiltered in place.
 */
#include "codec/pixel_rows.h"
#include "codec/png/picture.h"
#include "codec/png/unfilter.h"

#include <libdeflate.h>
#include <stdlib.h>

/* Larger pictures go through libpng, which needs no second copy of them. */
#define MAX_INFLATED_SIZE ((size_t)256 << 20)

static bool is_common(const PngPicture *picture) {
    if (picture->interlaced || picture->bit_depth > 8) {
        return false;
    }
    return picture->transparency_size == 0 || picture->color_type == PNG_COLOR_TYPE_PALETTE;
}

/* Indices past the palette are opaque black. */
static void load_colors(const PngPicture *picture, Pixel colors[256]) {
    size_t count = (size_t)1 << picture->bit_depth;
    for (size_t i = 0; i < count; i++) {
        const uint8_t *rgb = picture->palette + 3 * i;
        unsigned alpha = i < picture->transparency_size ? picture->transparency[i] : 255;
        if (picture->color_type == PNG_COLOR_TYPE_GRAY) {
            colors[i] = (Pixel)(i * 255 / (count - 1)) * 0x010101U | PIXEL_BLACK;
        } else {
            colors[i] =
                3 * i < picture->palette_size ? pixel_rgba(rgb[0], rgb[1], rgb[2], alpha) : PIXEL_BLACK;
        }
    }
}

static bool inflate_exactly(const Buffer *data, uint8_t *out, size_t size) {
    struct libdeflate_decompressor *inflater = libdeflate_alloc_decompressor();
    bool inflated = inflater && libdeflate_zlib_decompress(inflater, buffer_str(data).data, data->length, out,
                                                           size, NULL) == LIBDEFLATE_SUCCESS;
    libdeflate_free_decompressor(inflater);
    return inflated;
}

/* `rows` starts with a row of zeros, for the first filter to look up to. */
static bool expand_rows(const PngPicture *picture, uint8_t *rows, PngTarget target, bool has_avx2) {
    size_t size = png_picture_row_size(picture), width = (size_t)picture->width;
    int channels = png_picture_channels(picture);
    Pixel colors[256];
    if (channels == 1) {
        load_colors(picture, colors);
    }
    for (size_t y = 0; y < (size_t)picture->height; y++) {
        const uint8_t *above = rows + y * (size + 1) + 1;
        uint8_t *row = rows + (y + 1) * (size + 1) + 1;
        if (!png_unfilter(row[-1], row, above, size, (size_t)channels, has_avx2)) {
            return false;
        }
        if (channels == 1) {
            pixels_from_indices(target.pixels + y * target.stride, row, width, picture->bit_depth, colors);
        } else {
            pixels_from_samples(target.pixels + y * target.stride, row, width, channels, has_avx2);
        }
    }
    return true;
}

bool png_picture_decode_quickly(const PngPicture *picture, PngTarget target, bool has_avx2) {
    size_t stride = png_picture_row_size(picture) + 1, size = stride * (size_t)picture->height;
    if (!is_common(picture) || size > MAX_INFLATED_SIZE) {
        return false;
    }
    uint8_t *rows = malloc(stride + size + PNG_UNFILTER_SLACK);
    if (!rows) {
        return false;
    }
    memset(rows, 0, stride);
    memset(rows + stride + size, 0, PNG_UNFILTER_SLACK);
    bool decoded =
        inflate_exactly(&picture->data, rows + stride, size) && expand_rows(picture, rows, target, has_avx2);
    free(rows);
    return decoded;
}
