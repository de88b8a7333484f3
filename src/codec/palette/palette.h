/* A table of up to 255 colours, as GIF and sixel use, and the search for a colour's nearest entry. */
#ifndef ANIM_CODEC_PALETTE_PALETTE_H
#define ANIM_CODEC_PALETTE_PALETTE_H

#include "base/color.h"

#define PALETTE_COLORS 255

/* Index 0 is transparent in every table, and the colours are 1…count. Zeroed, it is empty. */
typedef struct {
    int count;
    Pixel colors[PALETTE_COLORS + 1];
} Palette;

typedef struct {
    int index;    /* 0 if there is none */
    int distance; /* squared */
} PaletteMatch;

/* What a palette can show of a pixel: its colour at full alpha, or 0 if its alpha is under 50%. */
static inline Pixel pixel_solid(Pixel pixel) {
    return pixel >> 31 ? pixel | PIXEL_BLACK : 0;
}

#define PIXEL_HASH_FACTOR 0x9e3779b1U

static inline uint32_t pixel_hash(Pixel pixel, int bits) {
    return pixel * PIXEL_HASH_FACTOR >> (32 - bits);
}

/* 0, 1 and 2 are red, green and blue. */
static inline int pixel_channel(Pixel pixel, int channel) {
    return (int)(pixel >> (8 * channel) & 0xff);
}

/* Squared. */
static inline int pixel_distance(Pixel a, Pixel b) {
    int red = pixel_channel(a, 0) - pixel_channel(b, 0);
    int green = pixel_channel(a, 1) - pixel_channel(b, 1);
    int blue = pixel_channel(a, 2) - pixel_channel(b, 2);
    return red * red + green * green + blue * blue;
}

/* Does nothing if the colour is there already, or the palette is full. */
void palette_add(Palette *palette, Pixel color);
/* From dark to light, so that the order of additions leaves no trace. */
void palette_sort(Palette *palette);
/* The bits that the highest index takes, and at least 1. */
int palette_bits(const Palette *palette);

/* A palette laid out for searching. */
typedef struct {
    int count; /* padded with unreachable entries to a whole number of vectors */
    bool vector;
    int32_t red_green[PALETTE_COLORS + 1]; /* two 16-bit halves */
    int32_t blue[PALETTE_COLORS + 1];
    int32_t keys[PALETTE_COLORS + 1]; /* for black */
} PaletteSearch;

void palette_search_init(PaletteSearch *search, const Palette *palette);
/* The nearest entry other than `except`, which is an entry or 0; of equally near ones, the first. The palette
 * must not be empty. */
PaletteMatch palette_search(const PaletteSearch *search, Pixel color, int except);

#endif
