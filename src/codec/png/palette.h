/* The exact palette of a PNG or an APNG. */
#ifndef ANIM_CODEC_PNG_PALETTE_H
#define ANIM_CODEC_PNG_PALETTE_H

#include "base/pixmap.h"

#define PNG_PALETTE_SLOTS 2048

/* The colour that is stored: none hides under an alpha of 0. */
static inline Pixel png_visible(Pixel pixel) {
    return pixel_alpha(pixel) ? pixel : 0;
}

/* Exact colours in order of first sight; all invisible ones count as 0. Zeroed, it is empty. */
typedef struct {
    int count;
    Pixel colors[256];
    uint16_t slots[PNG_PALETTE_SLOTS]; /* a hash table of index + 1 */
} PngPalette;

bool png_palette_has_clear(const PngPalette *palette);
/* Adds the colours of `area`. False when they do not fit. */
bool png_palette_add(PngPalette *palette, const Pixmap *pixmap, Rect area);
/* Gives each pixel's index, up to the first colour that the palette lacks. Returns how many it gave. */
int png_palette_index(const PngPalette *palette, const Pixel *pixels, int count, uint8_t *indices);
/* Gives every pixel's index, adding colours as it meets them. False when they do not fit. */
bool png_palette_learn(PngPalette *palette, const Pixel *pixels, int count, uint8_t *indices);

#endif
