/* blend_pixel for eight pixels at once. */
#ifndef ANIM_RASTER_BLEND_AVX2_H
#define ANIM_RASTER_BLEND_AVX2_H

#include "platform/cpu.h"
#include "raster/blend.h"

#if CPU_X86
#include <immintrin.h>

/* In each 16-bit lane. */
TARGET_AVX2 static inline __m256i divide_lanes_by_255(__m256i value) {
    return _mm256_mulhi_epu16(_mm256_add_epi16(value, _mm256_set1_epi16(128)), _mm256_set1_epi16(257));
}

TARGET_AVX2 static inline __m256i mix_lanes(__m256i bottom, __m256i top, __m256i alpha) {
    __m256i rest = _mm256_xor_si256(alpha, _mm256_set1_epi16(255));
    return divide_lanes_by_255(
        _mm256_add_epi16(_mm256_mullo_epi16(top, alpha), _mm256_mullo_epi16(bottom, rest)));
}

/* The slow way, for pixels that are not all opaque. */
void blend_eight_exactly(Pixel *row, const Pixel *colors, const uint32_t *alphas);

/* `alphas` holds 0…255 in each 32-bit lane. */
TARGET_AVX2 static inline void blend_eight(Pixel *row, __m256i colors, __m256i alphas) {
    const __m256i opaque = _mm256_set1_epi32((int)PIXEL_BLACK), low_bytes = _mm256_set1_epi16(255);
    __m256i bottom = _mm256_loadu_si256((const __m256i *)row);
    __m256i solid = _mm256_or_si256(colors, opaque);
    if (__builtin_expect(_mm256_testc_si256(bottom, opaque), 1)) {
        __m256i both = _mm256_or_si256(alphas, _mm256_slli_epi32(alphas, 16));
        __m256i even =
            mix_lanes(_mm256_and_si256(bottom, low_bytes), _mm256_and_si256(solid, low_bytes), both);
        __m256i odd = mix_lanes(_mm256_srli_epi16(bottom, 8), _mm256_srli_epi16(solid, 8), both);
        _mm256_storeu_si256((__m256i *)row, _mm256_or_si256(even, _mm256_slli_epi16(odd, 8)));
    } else if (_mm256_testz_si256(bottom, bottom)) {
        __m256i top = _mm256_or_si256(_mm256_xor_si256(solid, opaque), _mm256_slli_epi32(alphas, 24));
        _mm256_storeu_si256((__m256i *)row, _mm256_and_si256(top, _mm256_cmpgt_epi32(alphas, bottom)));
    } else if (!_mm256_testz_si256(alphas, alphas)) {
        uint32_t color_lanes[8], alpha_lanes[8];
        _mm256_storeu_si256((__m256i *)color_lanes, colors);
        _mm256_storeu_si256((__m256i *)alpha_lanes, alphas);
        blend_eight_exactly(row, color_lanes, alpha_lanes);
    }
}
#endif

#endif
