/* Source-over along a row. Every routine gives the bytes that pixel_over would. */
#ifndef ANIM_RASTER_BLEND_H
#define ANIM_RASTER_BLEND_H

#include "base/color.h"

/* Rounds to nearest for anything up to 255 × 255. */
static inline unsigned divide_by_255(unsigned value) {
    return (value + 128) * 257 >> 16;
}

/* `color`, with `alpha` in place of its own, over `bottom`. */
static inline Pixel blend_pixel(Pixel bottom, Pixel color, unsigned alpha) {
    if (pixel_alpha(bottom) != 255) {
        return alpha ? pixel_over((color & 0xffffff) | alpha << 24, bottom) : bottom;
    }
    /* Red and blue share one multiplication. */
    uint32_t pair = (color & 0xff00ff) * alpha + (bottom & 0xff00ff) * (255 - alpha) + 0x800080;
    unsigned green = divide_by_255((color >> 8 & 255) * alpha + (bottom >> 8 & 255) * (255 - alpha));
    return ((pair + (pair >> 8 & 0xff00ff)) >> 8 & 0xff00ff) | green << 8 | PIXEL_BLACK;
}

static inline void cover_pixel(Pixel *pixel, Pixel color, unsigned coverage) {
    *pixel = blend_pixel(*pixel, color, divide_by_255(pixel_alpha(color) * coverage));
}

typedef struct {
    void (*color)(Pixel *row, int count, Pixel color);
    /* The colour's alpha is scaled by each pixel's coverage. */
    void (*mask)(Pixel *row, int count, Pixel color, const uint8_t *coverage);
    /* The alpha of each of `top` is scaled by `alpha`. */
    void (*pixels)(Pixel *row, int count, const Pixel *top, unsigned alpha);
    bool avx2;
} Blender;

const Blender *blender_choose(bool avx2);

#endif
