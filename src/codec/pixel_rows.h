/* Runs of stored samples, as pixels. */
#ifndef ANIM_CODEC_PIXEL_ROWS_H
#define ANIM_CODEC_PIXEL_ROWS_H

#include "base/color.h"

/* From 8-bit grey, grey and alpha, RGB or RGBA, for 1 to 4 `channels`. */
void pixels_from_samples(Pixel *restrict out, const uint8_t *restrict samples, size_t count, int channels,
                         bool has_avx2);
/* From indices of 1, 2, 4 or 8 bits, the first in the high bits of its byte. */
void pixels_from_indices(Pixel *restrict out, const uint8_t *restrict indices, size_t count, int bits,
                         const Pixel *restrict colors);
/* Draws `top` over `out`. */
void pixels_blend(Pixel *restrict out, const Pixel *restrict top, size_t count);
bool pixels_are_opaque(const Pixel *pixels, size_t count);

#endif
