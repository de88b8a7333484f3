#include "codec/palette/palette.h"

#include "platform/avx2.h"

#include <stdlib.h>

/* A squared distance that no two colours have. */
#define UNREACHABLE 1000000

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

/* The squared distance from a colour c to an entry e is e·e - 2 e·c + c·c. The last term is the same for all
 * entries, so the search leaves it out, and takes the least key: 256 times the rest, plus the index. The
 * factor of -512 is shared out so that both sides fit in 16 bits. */
#define ENTRY_SCALE 128
#define COLOR_SCALE (-4)

static int32_t halves_of(int low, int high) {
    return (int32_t)((uint16_t)low | (uint32_t)(uint16_t)high << 16);
}

void palette_search_init(PaletteSearch *search, const Palette *palette) {
    search->count = (palette->count + 8) / 8 * 8;
    search->vector = cpu_has_avx2();
    for (int i = 0; i < search->count; i++) {
        bool real = i >= 1 && i <= palette->count;
        Pixel entry = real ? palette->colors[i] : 0;
        search->red_green[i] =
            halves_of(pixel_channel(entry, 0) * ENTRY_SCALE, pixel_channel(entry, 1) * ENTRY_SCALE);
        search->blue[i] = pixel_channel(entry, 2) * ENTRY_SCALE;
        search->keys[i] = (real ? pixel_distance(entry, 0) : UNREACHABLE) << 8 | i;
    }
}

static int search_scalar(const PaletteSearch *search, Pixel color, int except) {
    int best = INT32_MAX;
    for (int i = 0; i < search->count; i++) {
        int product = (search->red_green[i] & 0xffff) * pixel_channel(color, 0) +
                      (search->red_green[i] >> 16) * pixel_channel(color, 1) +
                      search->blue[i] * pixel_channel(color, 2);
        int key = i == except ? INT32_MAX : search->keys[i] + product * COLOR_SCALE;
        best = key < best ? key : best;
    }
    return best;
}

#if CPU_AVX2
TARGET_AVX2 static inline __m256i eight_keys(const PaletteSearch *search, int i, __m256i red_green,
                                             __m256i blue) {
    __m256i a = _mm256_madd_epi16(_mm256_loadu_si256((const __m256i *)&search->red_green[i]), red_green);
    __m256i b = _mm256_madd_epi16(_mm256_loadu_si256((const __m256i *)&search->blue[i]), blue);
    return _mm256_add_epi32(_mm256_add_epi32(a, b), _mm256_loadu_si256((const __m256i *)&search->keys[i]));
}

TARGET_AVX2 static int search_avx2(const PaletteSearch *search, Pixel color, int except) {
    __m256i red_green = _mm256_set1_epi32(
        halves_of(pixel_channel(color, 0) * COLOR_SCALE, pixel_channel(color, 1) * COLOR_SCALE));
    __m256i blue = _mm256_set1_epi32(halves_of(pixel_channel(color, 2) * COLOR_SCALE, 0));
    int own = except & ~7; /* the eight that hold the exception */
    __m256i is_except =
        _mm256_cmpeq_epi32(_mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7), _mm256_set1_epi32(except & 7));
    __m256i best =
        _mm256_blendv_epi8(eight_keys(search, own, red_green, blue), _mm256_set1_epi32(INT32_MAX), is_except);
    for (int i = 0; i < own; i += 8) {
        best = _mm256_min_epi32(best, eight_keys(search, i, red_green, blue));
    }
    for (int i = own + 8; i < search->count; i += 8) {
        best = _mm256_min_epi32(best, eight_keys(search, i, red_green, blue));
    }
    __m128i half = _mm_min_epi32(_mm256_castsi256_si128(best), _mm256_extracti128_si256(best, 1));
    half = _mm_min_epi32(half, _mm_shuffle_epi32(half, _MM_SHUFFLE(1, 0, 3, 2)));
    return _mm_cvtsi128_si32(_mm_min_epi32(half, _mm_shuffle_epi32(half, _MM_SHUFFLE(2, 3, 0, 1))));
}
#else
#define search_avx2 search_scalar
#endif

PaletteMatch palette_search(const PaletteSearch *search, Pixel color, int except) {
    int key = search->vector ? search_avx2(search, color, except) : search_scalar(search, color, except);
    return (PaletteMatch){key & 0xff, (key + pixel_distance(color, 0) * 256) >> 8};
}
