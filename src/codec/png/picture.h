/* One compressed picture of a PNG or APNG, and the two ways to its pixels, which give the same result. */
#ifndef ANIM_CODEC_PNG_PICTURE_H
#define ANIM_CODEC_PNG_PICTURE_H

#include "base/buffer.h"
#include "base/color.h"

#include <png.h>

#define PNG_FILE_SIGNATURE "\x89PNG\r\n\x1a\n"

typedef struct {
    int width, height;
    int bit_depth, color_type; /* a valid pair */
    bool interlaced;
    size_t palette_size, transparency_size; /* the bytes of PLTE and tRNS; 0 without */
    uint8_t palette[3 * 256], transparency[256];
    Buffer data; /* the zlib stream */
} PngPicture;

/* Where the pixels go; `stride` counts pixels. */
typedef struct {
    Pixel *pixels;
    size_t stride;
} PngTarget;

static inline int png_picture_channels(const PngPicture *picture) {
    int colors = (picture->color_type & ~PNG_COLOR_MASK_ALPHA) == PNG_COLOR_TYPE_RGB ? 3 : 1;
    return colors + ((picture->color_type & PNG_COLOR_MASK_ALPHA) != 0);
}

/* Without its filter byte. */
static inline size_t png_picture_row_size(const PngPicture *picture) {
    return ((size_t)picture->width * (size_t)(png_picture_channels(picture) * picture->bit_depth) + 7) / 8;
}

typedef struct {
    bool out_of_memory;
    char message[128];
} PngFailure;

/* Any picture, through libpng. */
bool png_picture_decode(const PngPicture *picture, PngTarget target, PngFailure *failure);
/* The common kinds, without libpng. False for the rest and for any fault, which are left to libpng. */
bool png_picture_decode_quickly(const PngPicture *picture, PngTarget target, bool has_avx2);
/* For data whose deflate stream is whole: gives it a sound zlib header and checksum, which browsers don't
 * check. False for any other data. */
bool png_picture_mend(PngPicture *picture, PngFailure *failure);

#endif
