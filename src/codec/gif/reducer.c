#include "codec/gif/reducer.h"

#include "codec/palette/flat.h"

#include <stdlib.h>

const Pixmap *matte_apply(Matte *matte, const Picture *picture) {
    const Pixmap *pixels = picture->pixels;
    if (!matte->color) {
        return pixels;
    }
    if (!matte->blended.pixels && !pixmap_create(&matte->blended, pixels->width, pixels->height)) {
        return NULL;
    }
    for (int i = 0; i < picture->damage.count; i++) {
        Rect rect = picture->damage.rects[i];
        for (int y = rect.top; y < rect.bottom; y++) {
            const Pixel *from = pixmap_row(pixels, y);
            Pixel *to = pixmap_row(&matte->blended, y);
            for (int x = rect.left; x < rect.right; x++) {
                unsigned alpha = pixel_alpha(from[x]);
                to[x] = alpha == 0 || alpha == 255 ? from[x] : pixel_over(from[x], matte->color);
            }
        }
    }
    return &matte->blended;
}

void matte_free(Matte *matte) {
    pixmap_free(&matte->blended);
}

/* The reducer
 *
 * A dithered pixel is one of two entries, picked by its place in a Bayer matrix. Nothing spreads from
 * pixel to pixel, so the pattern moves only where the picture does. */

#define MATRIX_BITS 3
#define MATRIX_SIDE (1 << MATRIX_BITS)
#define LEVELS (MATRIX_SIDE * MATRIX_SIDE)
#define MIX_CACHE_BITS 16
#define LONGEST_REACH 16

/* How a colour is shown: `other` at `share` of the LEVELS places, and `nearest` at the rest. */
typedef struct {
    Pixel color;
    uint8_t nearest, other, share;
    bool is_far;
} Mix;

struct Reducer {
    const ColorPlan *plan;
    bool strict, dither;
    Pixmap reduced;
    Histogram flats;
    Histogram fills[2]; /* the colours that are not dithered: in the latest picture, and the one before */
    uint8_t matrix[MATRIX_SIDE][MATRIX_SIDE];
    Mix mixes[1 << MIX_CACHE_BITS];
    ColorMap map;
};

static uint8_t bayer_level(unsigned x, unsigned y) {
    unsigned level = 0;
    for (int bit = 0; bit < MATRIX_BITS; bit++) {
        level = level << 2 | ((x ^ y) >> bit & 1) << 1 | (y >> bit & 1);
    }
    return (uint8_t)level;
}

Reducer *reducer_create(int width, int height, const ColorPlan *plan, bool strict, bool dither) {
    Reducer *reducer = calloc(1, sizeof *reducer);
    if (!reducer || !pixmap_create(&reducer->reduced, width, height)) {
        free(reducer);
        return NULL;
    }
    reducer->plan = plan;
    reducer->strict = strict;
    reducer->dither = dither;
    color_map_init(&reducer->map, plan);
    for (unsigned i = 0; i < LEVELS; i++) {
        reducer->matrix[i / MATRIX_SIDE][i % MATRIX_SIDE] = bayer_level(i % MATRIX_SIDE, i / MATRIX_SIDE);
    }
    return reducer;
}

void reducer_free(Reducer *reducer) {
    if (reducer) {
        pixmap_free(&reducer->reduced);
        histogram_free(&reducer->flats);
        histogram_free(&reducer->fills[0]);
        histogram_free(&reducer->fills[1]);
        free(reducer);
    }
}

/* The colour `reach` times as far from `from` as `through` is. */
static Pixel overshoot(Pixel from, Pixel through, int reach) {
    Pixel beyond = PIXEL_BLACK;
    for (int c = 0; c < 3; c++) {
        int value = pixel_channel(from, c) + reach * (pixel_channel(through, c) - pixel_channel(from, c));
        beyond |= (Pixel)(value < 0 ? 0 : value > 255 ? 255 : value) << (8 * c);
    }
    return beyond;
}

/* Tries the entries that lie beyond the colour, seen from its nearest. A pair is judged by how far its blend
 * is from the colour, plus a sixteenth of the variance of its grain. */
static Mix mix_of(const Reducer *reducer, Pixel color) {
    const Pixel *colors = reducer->plan->palette.colors;
    PaletteMatch nearest = palette_search(&reducer->map.search, color, 0);
    Mix mix = {color, (uint8_t)nearest.index, 0, 0, nearest.distance > reducer->plan->far};
    if (nearest.distance == 0 || reducer->plan->palette.count < 2) {
        return mix;
    }
    Pixel from = colors[nearest.index];
    int64_t best = 0;
    for (int reach = 1; reach <= LONGEST_REACH; reach *= 4) {
        int other = palette_search(&reducer->map.search, overshoot(from, color, reach), nearest.index).index;
        int64_t span = pixel_distance(from, colors[other]);
        int64_t along = nearest.distance + span - pixel_distance(color, colors[other]); /* twice over */
        int64_t share = (along * LEVELS + span) / (2 * span);
        int64_t gain = 16 * share * (along * LEVELS - share * span) - share * (LEVELS - share) * span;
        if (share > 0 && gain > best) {
            best = gain;
            mix.other = (uint8_t)other;
            mix.share = (uint8_t)share;
        }
    }
    return mix;
}

static void dither_row(Reducer *reducer, const Pixel *from, Rect rect, int y) {
    const Pixel *colors = reducer->plan->palette.colors;
    const uint8_t *levels = reducer->matrix[y % MATRIX_SIDE];
    Pixel *to = pixmap_row(&reducer->reduced, y);
    Pixel latest = 0, nearest = 0, other = 0;
    int share = 0;
    for (int x = rect.left; x < rect.right; x++) {
        Pixel color = pixel_solid(from[x]);
        if (color != latest && color) {
            Mix *mix = &reducer->mixes[pixel_hash(color, MIX_CACHE_BITS)];
            if (mix->color != color) {
                *mix = mix_of(reducer, color);
            }
            bool is_fill = histogram_find(&reducer->fills[0], color) != NULL;
            bool is_kept = !reducer->strict && (is_fill || mix->is_far);
            latest = color;
            nearest = is_kept ? color : colors[mix->nearest];
            other = colors[mix->other];
            share = is_kept || is_fill ? 0 : mix->share;
        }
        to[x] = !color ? 0 : levels[x % MATRIX_SIDE] < share ? other : nearest;
    }
}

static void round_row(Reducer *reducer, const Pixel *from, Rect rect, int y) {
    const Pixel *colors = reducer->plan->palette.colors;
    Pixel *to = pixmap_row(&reducer->reduced, y);
    for (int x = rect.left; x < rect.right; x++) {
        Pixel color = pixel_solid(from[x]);
        to[x] = color ? colors[color_map_find(&reducer->map, color) & 0xff] : 0;
    }
}

static bool is_subset(const Histogram *part, const Histogram *whole) {
    for (size_t i = 0; i < part->count; i++) {
        if (!histogram_find(whole, part->items[i].color)) {
            return false;
        }
    }
    return true;
}

/* Returns whether they differ from those of the last picture. */
static bool update_fills(Reducer *reducer, const Pixmap *picture) {
    Histogram *fills = reducer->fills, spare = fills[1];
    fills[1] = fills[0];
    fills[0] = spare;
    histogram_clear(&fills[0]);
    histogram_clear(&reducer->flats);
    flat_colors_find(picture, pixmap_rect(picture), &reducer->flats);
    flat_colors_drop_bands(picture, &reducer->flats, &fills[0]);
    return fills[0].count != fills[1].count || !is_subset(&fills[0], &fills[1]);
}

const Pixmap *reducer_apply(Reducer *reducer, const Pixmap *picture, Damage *damage) {
    if (reducer->dither && damage->count > 0 && update_fills(reducer, picture)) {
        *damage = (Damage){.count = 1, .rects = {pixmap_rect(picture)}};
    }
    for (int i = 0; i < damage->count; i++) {
        Rect rect = damage->rects[i];
        for (int y = rect.top; y < rect.bottom; y++) {
            (reducer->dither ? dither_row : round_row)(reducer, pixmap_row(picture, y), rect, y);
        }
    }
    return reducer->flats.failed || reducer->fills[0].failed ? NULL : &reducer->reduced;
}
