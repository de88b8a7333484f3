/* A GIF colour table, and the search for a colour's nearest entry. */
#ifndef ANIM_CODEC_GIF_PALETTE_H
#define ANIM_CODEC_GIF_PALETTE_H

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
} Match;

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
/* The table in the file has 2 to this power entries. */
int palette_bits(const Palette *palette);

/* A palette laid out for searching. */
typedef struct {
    int count; /* padded with unreachable entries to a whole number of vectors */
    bool vector;
    int32_t red_green[PALETTE_COLORS + 1]; /* two 16-bit halves */
    int32_t blue[PALETTE_COLORS + 1];
} PaletteSearch;

void palette_search_init(PaletteSearch *search, const Palette *palette);
/* The nearest entry other than `except`; of equally near ones, the first. The palette must not be empty. */
Match palette_search(const PaletteSearch *search, Pixel color, int except);

#endif
