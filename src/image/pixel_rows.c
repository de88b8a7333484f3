#include "image/pixel_rows.h"

static void pixels_from_rgb(Pixel *restrict out, const uint8_t *restrict rgb, size_t count) {
    size_t i = 0;
    for (; i + 1 < count; i++) {
        Pixel pixel;
        memcpy(&pixel, rgb + 3 * i, sizeof pixel);
        out[i] = pixel | PIXEL_BLACK;
    }
    if (i < count) {
        out[i] = pixel_rgba(rgb[3 * i], rgb[3 * i + 1], rgb[3 * i + 2], 255);
    }
}

void pixels_from_samples(Pixel *restrict out, const uint8_t *restrict samples, size_t count, int channels) {
    if (channels == 4) {
        memcpy(out, samples, count * sizeof *out);
    } else if (channels == 3) {
        pixels_from_rgb(out, samples, count);
    } else if (channels == 2) {
        for (size_t i = 0; i < count; i++) {
            out[i] = samples[2 * i] * 0x010101U | (Pixel)samples[2 * i + 1] << 24;
        }
    } else {
        for (size_t i = 0; i < count; i++) {
            out[i] = samples[i] * 0x010101U | PIXEL_BLACK;
        }
    }
}

/* Inlined for each depth, so that the shifts are constants. */
static inline void unpack(Pixel *restrict out, const uint8_t *restrict indices, size_t count, unsigned bits,
                          const Pixel *restrict colors) {
    size_t per_byte = 8 / bits, whole = count / per_byte;
    unsigned mask = (1U << bits) - 1;
    for (size_t i = 0; i < whole; i++) {
        for (size_t k = 0; k < per_byte; k++) {
            out[i * per_byte + k] = colors[indices[i] >> (8 - bits - k * bits) & mask];
        }
    }
    for (size_t k = 0; k < count % per_byte; k++) {
        out[whole * per_byte + k] = colors[indices[whole] >> (8 - bits - k * bits) & mask];
    }
}

void pixels_from_indices(Pixel *restrict out, const uint8_t *restrict indices, size_t count, int bits,
                         const Pixel *restrict colors) {
    if (bits == 1) {
        unpack(out, indices, count, 1, colors);
    } else if (bits == 2) {
        unpack(out, indices, count, 2, colors);
    } else if (bits == 4) {
        unpack(out, indices, count, 4, colors);
    } else {
        unpack(out, indices, count, 8, colors);
    }
}

bool pixels_are_opaque(const Pixel *pixels, size_t count) {
    Pixel shared = PIXEL_WHITE;
    for (size_t i = 0; i < count; i++) {
        shared &= pixels[i];
    }
    return pixel_alpha(shared) == 255;
}
