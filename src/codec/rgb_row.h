/* Pixels as three bytes each, as PNG and PPM store them. */
#ifndef ANIM_CODEC_RGB_ROW_H
#define ANIM_CODEC_RGB_ROW_H

#include "base/color.h"

/* Writes exactly `count` * 3 bytes, flattening over white what is not opaque. */
void rgb_row_pack(uint8_t *out, const Pixel *pixels, size_t count, bool use_avx2);

#endif
