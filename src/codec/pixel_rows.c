/* Turns stored samples and palette indices into pixels. */
#include "codec/pixel_rows.h"

#include "platform/avx2.h"

#if CPU_AVX2
/* Returns how many it did. It stops early, as each step reads four bytes more than it uses. */
TARGET_AVX2 static size_t pixels_from_rgb_avx2(Pixel *out, const uint8_t *rgb, size_t count) {
    __m256i spread =
        _mm256_broadcastsi128_si256(_mm_setr_epi8(0, 1, 2, -1, 3, 4, 5, -1, 6, 7, 8, -1, 9, 10, 11, -1));
    __m256i alpha = _mm256_set1_epi32((int)PIXEL_BLACK);
    size_t i = 0;
    for (; i + 10 <= count; i += 8) {
        __m256i packed =
            _mm256_loadu2_m128i((const __m128i *)(rgb + 3 * i + 12), (const __m128i *)(rgb + 3 * i));
        _mm256_storeu_si256((__m256i *)(out + i),
                            _mm256_or_si256(_mm256_shuffle_epi8(packed, spread), alpha));
    }
    return i;
}
#endif

static void pixels_from_rgb(Pixel *restrict out, const uint8_t *restrict rgb, size_t count, bool has_avx2) {
    size_t i = 0;
#if CPU_AVX2
    i = has_avx2 ? pixels_from_rgb_avx2(out, rgb, count) : 0;
#else
    (void)has_avx2;
#endif
    for (; i + 1 < count; i++) {
        Pixel pixel;
        memcpy(&pixel, rgb + 3 * i, sizeof pixel);
        out[i] = pixel | PIXEL_BLACK;
    }
    if (i < count) {
        out[i] = pixel_rgba(rgb[3 * i], rgb[3 * i + 1], rgb[3 * i + 2], 255);
    }
}

void pixels_from_samples(Pixel *restrict out, const uint8_t *restrict samples, size_t count, int channels,
                         bool has_avx2) {
    if (channels == 4) {
        memcpy(out, samples, count * sizeof *out);
    } else if (channels == 3) {
        pixels_from_rgb(out, samples, count, has_avx2);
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

void pixels_blend(Pixel *restrict out, const Pixel *restrict top, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (pixel_alpha(top[i]) == 255 || pixel_alpha(out[i]) == 0) {
            out[i] = top[i];
        } else if (pixel_alpha(top[i]) != 0) {
            out[i] = pixel_over(top[i], out[i]);
        }
    }
}

bool pixels_are_opaque(const Pixel *pixels, size_t count) {
    Pixel shared = PIXEL_WHITE;
    for (size_t i = 0; i < count; i++) {
        shared &= pixels[i];
    }
    return pixel_alpha(shared) == 255;
}
