/* A mix starts as the nearest entry, and twice gives some of that entry's places to another. It is judged by
 * how far its average is from the colour, plus a share of how far its pixels are, which is its grain. */
#include "codec/palette/dither.h"

#define LEVELS (DITHER_SIDE * DITHER_SIDE)
#define GRAIN_SHARE 32 /* one in this many */
#define LONGEST_REACH 16
/* Squared. A rare pixel that is far off is a speck, so an entry may be only so much further than the nearest.
 */
#define SPECK_FACTOR 12
#define SPECK_LEAST 48
#define SPECK_MOST (24 * 24)
#define FEW_COLORS 63 /* with no more, far entries are all that there is to mix */

typedef struct {
    int entry, places;
    int64_t gain;
} Share;

/* `miss` is the colour less the average so far, times LEVELS. */
static Pixel overshoot(Pixel color, const int miss[3], int reach) {
    Pixel beyond = PIXEL_BLACK;
    for (int c = 0; c < 3; c++) {
        int value = pixel_channel(color, c) + reach * miss[c] / LEVELS;
        beyond |= (Pixel)(value < 0 ? 0 : value > 255 ? 255 : value) << (8 * c);
    }
    return beyond;
}

/* How many of the `most` places of `from` should go to `to`. */
static Share share_for(const Palette *palette, Pixel color, const int miss[3], int from, int to, int most) {
    Pixel a = palette->colors[from], b = palette->colors[to];
    int64_t along = 0, span = pixel_distance(a, b);
    for (int c = 0; c < 3; c++) {
        along += (int64_t)miss[c] * (pixel_channel(b, c) - pixel_channel(a, c));
    }
    int64_t slope =
        2 * along - (int64_t)LEVELS * (pixel_distance(color, b) - pixel_distance(color, a)) / GRAIN_SHARE;
    int64_t places = slope > 0 && span > 0 ? (slope + span) / (2 * span) : 0;
    places = places < most ? places : most;
    return (Share){to, (int)places, places * (slope - places * span)};
}

DitherMix dither_mix(const Palette *palette, const PaletteSearch *search, Pixel color) {
    PaletteMatch nearest = palette_search(search, color, 0);
    Share shares[DITHER_ENTRIES] = {{nearest.index, LEVELS, 0}};
    int beyond = nearest.distance * SPECK_FACTOR + SPECK_LEAST;
    int furthest =
        nearest.distance + (palette->count > FEW_COLORS && beyond > SPECK_MOST ? SPECK_MOST : beyond);
    int miss[3];
    for (int c = 0; c < 3; c++) {
        miss[c] = LEVELS * (pixel_channel(color, c) - pixel_channel(palette->colors[nearest.index], c));
    }
    for (int i = 1; i < DITHER_ENTRIES && nearest.distance > 0 && palette->count > 1 && shares[i - 1].places;
         i++) {
        for (int reach = 1; reach <= LONGEST_REACH; reach *= 4) {
            int entry = palette_search(search, overshoot(color, miss, reach), nearest.index).index;
            Share share = share_for(palette, color, miss, nearest.index, entry, shares[0].places);
            bool is_speck = pixel_distance(color, palette->colors[entry]) > furthest;
            shares[i] = share.gain > shares[i].gain && !is_speck ? share : shares[i];
        }
        shares[0].places -= shares[i].places;
        for (int c = 0; c < 3; c++) {
            miss[c] -= shares[i].places * (pixel_channel(palette->colors[shares[i].entry], c) -
                                           pixel_channel(palette->colors[nearest.index], c));
        }
    }
    /* In order of index, so that the pattern holds still where the nearest entry changes. */
    for (int i = 1; i < DITHER_ENTRIES; i++) {
        for (int k = i; k > 0 && shares[k].entry < shares[k - 1].entry; k--) {
            Share later = shares[k - 1];
            shares[k - 1] = shares[k];
            shares[k] = later;
        }
    }
    return (DitherMix){{shares[0].entry, shares[1].entry, shares[2].entry},
                       {shares[0].places, shares[0].places + shares[1].places}};
}
