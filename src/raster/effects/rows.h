/* The kernels that effects use. They are inline so that the compiler makes vector code of them for each
 * instruction set. No sum runs across lanes, so all give the same bytes. */
#ifndef ANIM_RASTER_EFFECTS_ROWS_H
#define ANIM_RASTER_EFFECTS_ROWS_H

#include "raster/kernels.h"

#define ROW_KERNEL __attribute__((always_inline)) static inline

/* Blurring */

typedef float Floats __attribute__((vector_size(32), aligned(4), may_alias));

ROW_KERNEL void weigh_taps(float *out, int count, const float *in, const Tap *taps, int tap_count) {
    int i = 0;
    /* Four sums at once, as each addition waits for the one before. */
    for (; i + 32 <= count; i += 32) {
        Floats sums[4] = {{0}};
        for (int k = 0; k < tap_count; k++) {
            const Floats *from = (const Floats *)(in + i + taps[k].offset);
            for (int part = 0; part < 4; part++) {
                sums[part] += from[part] * taps[k].weight;
            }
        }
        for (int part = 0; part < 4; part++) {
            ((Floats *)(out + i))[part] = sums[part];
        }
    }
    for (; i < count && count >= 8; i += 8) {
        i = i + 8 > count ? count - 8 : i;
        Floats sum = {0};
        for (int k = 0; k < tap_count; k++) {
            sum += *(const Floats *)(in + i + taps[k].offset) * taps[k].weight;
        }
        *(Floats *)(out + i) = sum;
    }
    for (; i < count; i++) {
        float sum = 0;
        for (int k = 0; k < tap_count; k++) {
            sum += in[i + taps[k].offset] * taps[k].weight;
        }
        out[i] = sum;
    }
}

ROW_KERNEL float channel_of(Pixel pixel, int shift) {
    return (float)(int)(pixel >> shift & 255);
}

/* Of a value that is never negative. */
ROW_KERNEL Pixel nearest_level(float value) {
    float raised = value + 0.5F;
    int level = (int)raised;
    return (Pixel)(level < 255 ? level : 255);
}

/* `alpha` is 0…255, and the others have been multiplied by it. */
ROW_KERNEL Pixel straight_pixel(float red, float green, float blue, float alpha) {
    float scale = 1 / (alpha + 1e-6F);
    Pixel level = nearest_level(alpha);
    return pixel_rgba(nearest_level(red * scale), nearest_level(green * scale), nearest_level(blue * scale),
                      level) &
           -(Pixel)(level > 0);
}

ROW_KERNEL void add_levels(float *restrict sums, int count, const uint8_t *restrict levels, float weight) {
    for (int i = 0; i < count; i++) {
        sums[i] += (float)levels[i] * weight;
    }
}

ROW_KERNEL void add_channels(float *restrict red, float *restrict green, float *restrict blue,
                             float *restrict alphas, int count, const Pixel *restrict pixels, float weight) {
    for (int i = 0; i < count; i++) {
        float alpha = channel_of(pixels[i], 24) * weight;
        red[i] += channel_of(pixels[i], 0) * alpha;
        green[i] += channel_of(pixels[i], 8) * alpha;
        blue[i] += channel_of(pixels[i], 16) * alpha;
        alphas[i] += alpha;
    }
}

ROW_KERNEL void add_pixels(float *sums, ptrdiff_t stride, int count, const Pixel *pixels, float weight) {
    add_channels(sums, sums + stride, sums + 2 * stride, sums + 3 * stride, count, pixels, weight);
}

ROW_KERNEL float mix_at(const float *from, const float *to, ptrdiff_t i, float part) {
    return from[i] * (1 - part) + to[i] * part;
}

ROW_KERNEL void mix_to_levels(uint8_t *restrict out, int count, const float *from, const float *to,
                              float part) {
    for (int i = 0; i < count; i++) {
        out[i] = (uint8_t)nearest_level(mix_at(from, to, i, part));
    }
}

ROW_KERNEL void mix_to_pixels(Pixel *restrict out, int count, const float *from, const float *to,
                              ptrdiff_t stride, float part) {
    for (int i = 0; i < count; i++) {
        out[i] =
            straight_pixel(mix_at(from, to, i, part), mix_at(from, to, i + stride, part),
                           mix_at(from, to, i + 2 * stride, part), mix_at(from, to, i + 3 * stride, part));
    }
}

/* Shadows of cards */

static inline void blend_profile(Pixel *row, int count, Pixel color, const float *profile, float scale) {
    for (int i = 0; i < count; i++) {
        row[i] = blend_pixel(row[i], color, nearest_level(profile[i] * scale));
    }
}

/* Blend modes, as in the W3C's Compositing and Blending */

/* The mode's colour for two levels, times 255. */
ROW_KERNEL int mode_product(BlendMode mode, int bottom, int top) {
    int product = bottom * top, inverse = (255 - bottom) * (255 - top);
    switch (mode) {
    case BLEND_MULTIPLY:
        return product;
    case BLEND_SCREEN:
        return 255 * 255 - inverse;
    case BLEND_OVERLAY:
        return bottom < 128 ? 2 * product : 255 * 255 - 2 * inverse;
    case BLEND_DARKEN:
        return 255 * (bottom < top ? bottom : top);
    case BLEND_LIGHTEN:
        return 255 * (bottom > top ? bottom : top);
    case BLEND_DIFFERENCE:
        return 255 * (bottom > top ? bottom - top : top - bottom);
    default:
        return 255 * (bottom + top);
    }
}

/* The shares of a pixel that only the bottom covers, only the top, and both. They add up to its alpha, 0…255.
 */
typedef struct {
    float bottom, top, both;
} Overlap;

ROW_KERNEL float mode_channel(BlendMode mode, Pixel bottom, Pixel top, int shift, Overlap shares) {
    int product = mode_product(mode, (int)(bottom >> shift & 255), (int)(top >> shift & 255));
    return channel_of(bottom, shift) * shares.bottom + channel_of(top, shift) * shares.top +
           (float)product * (1 / 255.0F) * shares.both;
}

ROW_KERNEL void blend_in_mode(Pixel *restrict row, int count, const Pixel *restrict top, unsigned alpha,
                              BlendMode mode) {
    for (int i = 0; i < count; i++) {
        int under = (int)pixel_alpha(row[i]), over = (int)divide_by_255(pixel_alpha(top[i]) * alpha);
        /* `add` is CSS's plus-lighter, in which the two overlap no more than they must. */
        int excess = under + over > 255 ? under + over - 255 : 0;
        float both = mode == BLEND_ADD ? (float)excess : (float)(under * over) / 255;
        Overlap shares = {(float)under - both, (float)over - both, both};
        row[i] = straight_pixel(mode_channel(mode, row[i], top[i], 0, shares),
                                mode_channel(mode, row[i], top[i], 8, shares),
                                mode_channel(mode, row[i], top[i], 16, shares), (float)(under + over) - both);
    }
}

/* A loop for each mode, so that none has a branch. */
ROW_KERNEL void blend_mode(Pixel *row, int count, const Pixel *top, unsigned alpha, BlendMode mode) {
    switch (mode) {
    case BLEND_MULTIPLY:
        blend_in_mode(row, count, top, alpha, BLEND_MULTIPLY);
        break;
    case BLEND_SCREEN:
        blend_in_mode(row, count, top, alpha, BLEND_SCREEN);
        break;
    case BLEND_OVERLAY:
        blend_in_mode(row, count, top, alpha, BLEND_OVERLAY);
        break;
    case BLEND_DARKEN:
        blend_in_mode(row, count, top, alpha, BLEND_DARKEN);
        break;
    case BLEND_LIGHTEN:
        blend_in_mode(row, count, top, alpha, BLEND_LIGHTEN);
        break;
    case BLEND_DIFFERENCE:
        blend_in_mode(row, count, top, alpha, BLEND_DIFFERENCE);
        break;
    default:
        blend_in_mode(row, count, top, alpha, BLEND_ADD);
    }
}

#endif
