#include "codec/png/unfilter.h"

#include "platform/avx2.h"

#include <png.h>
#include <string.h>

#if CPU_AVX2
/* Four bytes, in lanes of 16 bits. */
TARGET_AVX2 static inline __m128i load_pixel(const uint8_t *bytes) {
    int32_t word;
    memcpy(&word, bytes, sizeof word);
    return _mm_cvtepu8_epi16(_mm_cvtsi32_si128(word));
}

/* `paeth`, on all of a pixel's channels at once. */
TARGET_AVX2 static inline __m128i paeth_avx2(__m128i left, __m128i above, __m128i corner) {
    __m128i threshold = _mm_sub_epi16(_mm_sub_epi16(_mm_mullo_epi16(corner, _mm_set1_epi16(3)), above), left);
    __m128i low = _mm_min_epi16(left, above), high = _mm_max_epi16(left, above);
    __m128i unless_high = _mm_blendv_epi8(low, corner, _mm_cmpgt_epi16(high, threshold));
    return _mm_blendv_epi8(high, unless_high, _mm_cmpgt_epi16(threshold, low));
}

/* Whether a block has no residue, so that each of its bytes is just what was predicted. */
TARGET_AVX2 static inline bool is_zero_block(const uint8_t *bytes) {
    __m128i block = _mm_loadu_si128((const __m128i *)bytes);
    return _mm_testz_si128(block, block);
}

/* For steps of 3 and 4. Once a pixel equals the one above it, Paeth predicts the row above until the next
 * residue; in drawings that is most of the row, and it is copied without waiting on the pixel to the left. */
TARGET_AVX2 static inline __attribute__((always_inline)) void
unfilter_paeth_pixels(uint8_t *row, const uint8_t *above, size_t size, size_t step) {
    __m128i left = _mm_setzero_si128(), corner = left;
    int channel_bits = (1 << 2 * step) - 1;
    for (size_t i = 0; i < size;) {
        size_t block_end = i + 4 * step < size ? i + 4 * step : size;
        if (i + 4 * step <= size && is_zero_block(row + i) &&
            (_mm_movemask_epi8(_mm_cmpeq_epi16(left, corner)) & channel_bits) == channel_bits) {
            memcpy(row + i, above + i, 4 * step);
            i = block_end;
            left = corner = load_pixel(above + i - step);
        }
        for (; i < block_end; i += step) {
            __m128i up = load_pixel(above + i);
            left = _mm_add_epi8(load_pixel(row + i), paeth_avx2(left, up, corner));
            corner = up;
            int32_t word = _mm_cvtsi128_si32(_mm_packus_epi16(left, left));
            memcpy(row + i, &word, step);
        }
    }
}

TARGET_AVX2 static void unfilter_paeth_avx2(uint8_t *row, const uint8_t *above, size_t size, size_t step) {
    if (step == 3) {
        unfilter_paeth_pixels(row, above, size, 3);
    } else {
        unfilter_paeth_pixels(row, above, size, 4);
    }
}
#endif

/* The same choice as the specification's three distances make, with fewer steps that depend on `left`. */
static inline int paeth(int left, int above, int corner) {
    int threshold = 3 * corner - above - left;
    int low = left < above ? left : above, high = left < above ? above : left;
    int unless_high = high <= threshold ? low : corner;
    return threshold <= low ? high : unless_high;
}

/* Inlined for each filter and step, so that the pixel to the left stays in registers. */
static inline __attribute__((always_inline)) void
unfilter_pixels(int filter, uint8_t *restrict row, const uint8_t *restrict above, size_t size, size_t step) {
    uint8_t left[4] = {0}, corner[4] = {0};
    for (size_t i = 0; i < size; i += step) {
        for (size_t k = 0; k < step; k++) {
            int guess = filter == PNG_FILTER_VALUE_SUB   ? left[k]
                        : filter == PNG_FILTER_VALUE_AVG ? (left[k] + above[i + k]) / 2
                                                         : paeth(left[k], above[i + k], corner[k]);
            row[i + k] = left[k] = (uint8_t)(row[i + k] + guess);
            corner[k] = above[i + k];
        }
    }
}

static inline __attribute__((always_inline)) void unfilter_row(int filter, uint8_t *row, const uint8_t *above,
                                                               size_t size, size_t step) {
    if (step == 1) {
        unfilter_pixels(filter, row, above, size, 1);
    } else if (step == 2) {
        unfilter_pixels(filter, row, above, size, 2);
    } else if (step == 3) {
        unfilter_pixels(filter, row, above, size, 3);
    } else {
        unfilter_pixels(filter, row, above, size, 4);
    }
}

static void unfilter_up(uint8_t *restrict row, const uint8_t *restrict above, size_t size) {
    for (size_t i = 0; i < size; i++) {
        row[i] += above[i];
    }
}

bool png_unfilter(int filter, uint8_t *row, const uint8_t *above, size_t size, size_t step, bool has_avx2) {
#if CPU_AVX2
    if (has_avx2 && filter == PNG_FILTER_VALUE_PAETH && step >= 3) {
        unfilter_paeth_avx2(row, above, size, step);
        return true;
    }
#else
    (void)has_avx2;
#endif
    switch (filter) {
    case PNG_FILTER_VALUE_NONE:
        return true;
    case PNG_FILTER_VALUE_SUB:
        unfilter_row(PNG_FILTER_VALUE_SUB, row, above, size, step);
        return true;
    case PNG_FILTER_VALUE_UP:
        unfilter_up(row, above, size);
        return true;
    case PNG_FILTER_VALUE_AVG:
        unfilter_row(PNG_FILTER_VALUE_AVG, row, above, size, step);
        return true;
    case PNG_FILTER_VALUE_PAETH:
        unfilter_row(PNG_FILTER_VALUE_PAETH, row, above, size, step);
        return true;
    default:
        return false;
    }
}
