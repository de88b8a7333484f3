#include "codec/png/palette.h"

#include "base/str.h"

#define BLOCK 8      /* pixels compared at once */
#define STRETCH 1024 /* pixels that png_palette_add takes at once */

/* The slot that holds the colour, or the empty one where it belongs. */
static inline size_t palette_slot(const PngPalette *palette, Pixel color) {
    size_t slot = (color * 0x9e3779b1U >> 21) % PNG_PALETTE_SLOTS;
    while (palette->slots[slot] && palette->colors[palette->slots[slot] - 1] != color) {
        slot = (slot + 1) % PNG_PALETTE_SLOTS;
    }
    return slot;
}

/* -1 if the colour is missing. */
static inline int palette_find(const PngPalette *palette, Pixel pixel) {
    int index = palette->slots[palette_slot(palette, pixel)] - 1;
    return index >= 0 || pixel_alpha(pixel) ? index : palette->slots[palette_slot(palette, 0)] - 1;
}

bool png_palette_has_clear(const PngPalette *palette) {
    return palette_find(palette, 0) >= 0;
}

static inline bool block_is_flat(const Pixel *pixels, Pixel color) {
    uint64_t pairs[BLOCK / 2], pair = (uint64_t)color << 32 | color;
    memcpy(pairs, pixels, sizeof pairs);
    return !((pairs[0] ^ pair) | (pairs[1] ^ pair) | (pairs[2] ^ pair) | (pairs[3] ^ pair));
}

/* Looking up every pixel of a mixed block is quicker than guessing wrongly where its runs end. */
int png_palette_index(const PngPalette *palette, const Pixel *pixels, int count, uint8_t *restrict indices) {
    for (int x = 0; x < count;) {
        int index = 0;
        for (int end = count - x < BLOCK ? count : x + BLOCK; x < end; x++) {
            index = palette_find(palette, pixels[x]);
            if (index < 0) {
                return x;
            }
            indices[x] = (uint8_t)index;
        }
        for (Pixel color = pixels[x - 1]; x + BLOCK <= count && block_is_flat(pixels + x, color);
             x += BLOCK) {
            memset(indices + x, index, BLOCK);
        }
    }
    return count;
}

bool png_palette_learn(PngPalette *palette, const Pixel *pixels, int count, uint8_t *indices) {
    int x = png_palette_index(palette, pixels, count, indices);
    while (x < count && palette->count < (int)COUNT_OF(palette->colors)) {
        Pixel color = png_visible(pixels[x]);
        size_t slot = palette_slot(palette, color);
        palette->colors[palette->count++] = color;
        palette->slots[slot] = (uint16_t)palette->count;
        x += png_palette_index(palette, pixels + x, count - x, indices + x);
    }
    return x == count;
}

bool png_palette_add(PngPalette *palette, const Pixmap *pixmap, Rect area) {
    uint8_t indices[STRETCH];
    for (int y = area.top; y < area.bottom; y++) {
        for (int x = area.left; x < area.right; x += STRETCH) {
            const Pixel *pixels = pixmap_row(pixmap, y) + x;
            int count = area.right - x < STRETCH ? area.right - x : STRETCH;
            bool repeats = y > area.top && memcmp(pixels, pixels - pixmap->width, count * sizeof(Pixel)) == 0;
            if (!repeats && !png_palette_learn(palette, pixels, count, indices)) {
                return false;
            }
        }
    }
    return true;
}
