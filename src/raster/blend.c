#include "raster/blend.h"

#include "raster/blend_avx2.h"

#include <string.h>

static void blend_color(Pixel *row, int count, Pixel color) {
    if (pixel_alpha(color) == 255) {
        for (int i = 0; i < count; i++) {
            row[i] = color;
        }
        return;
    }
    for (int i = 0; i < count; i++) {
        row[i] = blend_pixel(row[i], color, pixel_alpha(color));
    }
}

static void blend_mask(Pixel *row, int count, Pixel color, const uint8_t *coverage) {
    for (int i = 0; i < count; i++) {
        cover_pixel(row + i, color, coverage[i]);
    }
}

static void blend_pixels(Pixel *row, int count, const Pixel *top, unsigned alpha) {
    for (int i = 0; i < count; i++) {
        row[i] = blend_pixel(row[i], top[i], divide_by_255(pixel_alpha(top[i]) * alpha));
    }
}

#if CPU_X86
void blend_eight_exactly(Pixel *row, const Pixel *colors, const uint32_t *alphas) {
    for (int i = 0; i < 8; i++) {
        row[i] = blend_pixel(row[i], colors[i], alphas[i]);
    }
}

TARGET_AVX2 static void blend_color_avx2(Pixel *row, int count, Pixel color) {
    __m256i colors = _mm256_set1_epi32((int)color), alphas = _mm256_srli_epi32(colors, 24);
    if (count < 8) {
        blend_color(row, count, color);
    } else if (pixel_alpha(color) == 255) {
        for (int i = 0; i < count - 8; i += 8) {
            _mm256_storeu_si256((__m256i *)(row + i), colors);
        }
        _mm256_storeu_si256((__m256i *)(row + count - 8), colors);
    } else {
        /* The last eight may overlap the others, so they are blended aside while still untouched. */
        Pixel last[8];
        memcpy(last, row + count - 8, sizeof last);
        blend_eight(last, colors, alphas);
        for (int i = 0; i < count - 8; i += 8) {
            blend_eight(row + i, colors, alphas);
        }
        memcpy(row + count - 8, last, sizeof last);
    }
}

TARGET_AVX2 static void blend_mask_avx2(Pixel *row, int count, Pixel color, const uint8_t *coverage) {
    __m256i colors = _mm256_set1_epi32((int)color), alphas = _mm256_srli_epi32(colors, 24);
    int i = 0;
    for (; i + 8 <= count; i += 8) {
        __m256i covered = _mm256_cvtepu8_epi32(_mm_loadl_epi64((const __m128i *)(coverage + i)));
        blend_eight(row + i, colors, divide_lanes_by_255(_mm256_mullo_epi16(covered, alphas)));
    }
    blend_mask(row + i, count - i, color, coverage + i);
}

TARGET_AVX2 static void blend_pixels_avx2(Pixel *row, int count, const Pixel *top, unsigned alpha) {
    __m256i scale = _mm256_set1_epi32((int)alpha);
    int i = 0;
    for (; i + 8 <= count; i += 8) {
        __m256i colors = _mm256_loadu_si256((const __m256i *)(top + i));
        __m256i alphas = _mm256_srli_epi32(colors, 24);
        /* Most of a sprite or a layer is either solid or clear. */
        __m256i solid = _mm256_cmpeq_epi32(alphas, _mm256_set1_epi32(255));
        if (alpha == 255 && _mm256_testc_si256(solid, alphas)) {
            __m256i bottom = _mm256_loadu_si256((const __m256i *)(row + i));
            _mm256_storeu_si256((__m256i *)(row + i), _mm256_blendv_epi8(bottom, colors, solid));
        } else {
            blend_eight(row + i, colors, divide_lanes_by_255(_mm256_mullo_epi16(alphas, scale)));
        }
    }
    blend_pixels(row + i, count - i, top + i, alpha);
}
#endif

const Blender *blender_choose(bool avx2) {
    static const Blender scalar = {blend_color, blend_mask, blend_pixels, false};
#if CPU_X86
    static const Blender vector = {blend_color_avx2, blend_mask_avx2, blend_pixels_avx2, true};
    return avx2 ? &vector : &scalar;
#else
    (void)avx2;
    return &scalar;
#endif
}
