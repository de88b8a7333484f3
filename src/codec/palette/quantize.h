/* Choosing a few colours to stand for many. */
#ifndef ANIM_CODEC_PALETTE_QUANTIZE_H
#define ANIM_CODEC_PALETTE_QUANTIZE_H

#include "codec/palette/histogram.h"
#include "codec/palette/palette.h"

/* Adds to `palette`, whose colours stay, until it has at most `size`. Colours that all fit are exact. Else
 * the error is kept low, except that `outliers` entries go to the colours served worst, however rare they
 * are. The order of `colors` does not matter. False without memory. */
bool quantize(const Histogram *colors, int size, int outliers, Palette *palette);

#endif
