#include "codec/palette/palette.h"

#include "platform/avx2.h"

#include <stdlib.h>

/* A blue that is further from every colour than any two colours are from each other. */
#define UNREACHABLE 1000

void palette_add(Palette *palette, Pixel color) {
    for (int i = 1; i <= palette->count; i++) {
        if (palette->colors[i] == color) {
            return;
        }
    }
    if (palette->count < PALETTE_COLORS) {
        palette->colors[++palette->count] = color;
    }
}

static int compare_lightness(const void *left, const void *right) {
    Pixel a = *(const Pixel *)left, b = *(const Pixel *)right;
    int difference = pixel_distance(a, 0) - pixel_distance(b, 0);
    return difference ? difference : (a > b) - (a < b);
}

void palette_sort(Palette *palette) {
    qsort(palette->colors + 1, (size_t)palette->count, sizeof(Pixel), compare_lightness);
}

int palette_bits(const Palette *palette) {
    int bits = 1;
    while (palette->count >> bits) {
        bits++;
    }
    return bits;
}

static int32_t red_green_of(Pixel color) {
    return pixel_channel(color, 0) | pixel_channel(color, 1) << 16;
}

void palette_search_init(PaletteSearch *search, const Palette *palette) {
    search->count = (palette->count + 8) / 8 * 8;
    search->vector = cpu_has_avx2();
    for (int i = 0; i < search->count; i++) {
        bool real = i >= 1 && i <= palette->count;
        search->red_green[i] = real ? red_green_of(palette->colors[i]) : 0;
        search->blue[i] = real ? pixel_channel(palette->colors[i], 2) : UNREACHABLE;
    }
}

/* Both twins return the least `distance << 8 | index`. */
static int search_scalar(const PaletteSearch *search, Pixel color, int except) {
    int best = INT32_MAX;
    for (int i = 0; i < search->count; i++) {
        int red = (search->red_green[i] & 0xffff) - pixel_channel(color, 0);
        int green = (search->red_green[i] >> 16) - pixel_channel(color, 1);
        int blue = search->blue[i] - pixel_channel(color, 2);
        int key = i == except ? INT32_MAX : (red * red + green * green + blue * blue) << 8 | i;
        best = key < best ? key : best;
    }
    return best;
}

#if CPU_AVX2
TARGET_AVX2 static int search_avx2(const PaletteSearch *search, Pixel color, int except) {
    __m256i red_green = _mm256_set1_epi32(red_green_of(color));
    __m256i blue = _mm256_set1_epi32(pixel_channel(color, 2));
    __m256i indices = _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7);
    __m256i best = _mm256_set1_epi32(INT32_MAX);
    for (int i = 0; i < search->count; i += 8) {
        __m256i a = _mm256_sub_epi16(_mm256_loadu_si256((const __m256i *)&search->red_green[i]), red_green);
        __m256i b = _mm256_sub_epi16(_mm256_loadu_si256((const __m256i *)&search->blue[i]), blue);
        __m256i distance = _mm256_add_epi32(_mm256_madd_epi16(a, a), _mm256_madd_epi16(b, b));
        __m256i key = _mm256_or_si256(_mm256_slli_epi32(distance, 8), indices);
        key = _mm256_or_si256(key, _mm256_cmpeq_epi32(indices, _mm256_set1_epi32(except)));
        best = _mm256_min_epu32(best, key);
        indices = _mm256_add_epi32(indices, _mm256_set1_epi32(8));
    }
    __m128i half = _mm_min_epu32(_mm256_castsi256_si128(best), _mm256_extracti128_si256(best, 1));
    half = _mm_min_epu32(half, _mm_shuffle_epi32(half, _MM_SHUFFLE(1, 0, 3, 2)));
    return _mm_cvtsi128_si32(_mm_min_epu32(half, _mm_shuffle_epi32(half, _MM_SHUFFLE(2, 3, 0, 1))));
}
#else
#define search_avx2 search_scalar
#endif

PaletteMatch palette_search(const PaletteSearch *search, Pixel color, int except) {
    int key = search->vector ? search_avx2(search, color, except) : search_scalar(search, color, except);
    return (PaletteMatch){key & 0xff, key >> 8};
}
