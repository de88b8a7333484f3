/* Pictures as video stores them: a plane of luma, then two of chroma, then perhaps one of alpha. */
#ifndef ANIM_CODEC_YUV_H
#define ANIM_CODEC_YUV_H

#include "base/pixmap.h"

/* The shares of red and blue in luma. */
typedef struct {
    float red, blue;
} YuvMatrix;

#define YUV_BT601 ((YuvMatrix){0.299F, 0.114F})
#define YUV_BT709 ((YuvMatrix){0.2126F, 0.0722F})

/* Where a chroma sample lies among the pixels that share it. */
typedef enum {
    SITING_CENTER,
    SITING_LEFT,
    SITING_TOP_LEFT
} YuvSiting;

/* Planes and their rows follow each other with no padding. */
typedef struct {
    int width, height;
    int shift_x, shift_y; /* 1 << shift pixels share a chroma sample: up to 4 across, and 2 down */
    int depth;            /* bits, 8 to 16; above 8 a sample takes two bytes, the low one first */
    bool is_grey;         /* it has no chroma planes */
    bool has_alpha, is_full_range;
    YuvSiting siting;
    YuvMatrix matrix;
} YuvLayout;

/* What Chromium assumes of H.264 that doesn't say. */
static inline YuvMatrix yuv_guess_matrix(int height) {
    return height < 720 ? YUV_BT601 : YUV_BT709;
}

size_t yuv_size(const YuvLayout *layout);
/* Fills the rows from `top` to before `bottom`. Chroma is interpolated. */
void yuv_to_pixels(const YuvLayout *layout, const uint8_t *planes, const Pixmap *out, int top, int bottom,
                   bool use_avx2);
/* False only if those rows would come out the same from both. */
bool yuv_rows_differ(const YuvLayout *layout, const uint8_t *a, const uint8_t *b, int top, int bottom);

/* Brings `area` of the planes up to date, for a layout that is 8-bit 4:2:0, centred and of limited range. It
 * may be a pixel wider or taller than `in`, whose edge then repeats. Without alpha, `in` lies over white. */
void yuv_from_pixels(const YuvLayout *layout, uint8_t *planes, const Pixmap *in, Rect area, bool use_avx2);

#endif
