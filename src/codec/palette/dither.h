/* Ordered dithering. A pixel's entry follows from its colour and its place alone, so the pattern moves only
 * where the picture does. */
#ifndef ANIM_CODEC_PALETTE_DITHER_H
#define ANIM_CODEC_PALETTE_DITHER_H

#include "codec/palette/palette.h"

#define DITHER_SIDE 8
#define DITHER_ENTRIES 3

/* Entries whose average is near one colour. Each takes the levels of the pattern below its end. */
typedef struct {
    uint8_t entries[DITHER_ENTRIES];
    uint8_t ends[DITHER_ENTRIES - 1];
} DitherMix;

/* Its average is never further from `color` than the nearest entry is. */
DitherMix dither_mix(const Palette *palette, const PaletteSearch *search, Pixel color);

static inline int dither_entry(DitherMix mix, int x, int y) {
    unsigned level = 0; /* in a Bayer matrix */
    for (unsigned bit = 1; bit < DITHER_SIDE; bit *= 2) {
        level = level << 2 | (((unsigned)(x ^ y) & bit) != 0) << 1 | (((unsigned)y & bit) != 0);
    }
    return mix.entries[(level >= mix.ends[0]) + (level >= mix.ends[1])];
}

#endif
