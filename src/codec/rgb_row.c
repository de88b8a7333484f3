/* Packs pixels into RGB bytes. */
#include "codec/rgb_row.h"

#include "platform/avx2.h"

#include <string.h>

static void pack_scalar(uint8_t *out, const Pixel *pixels, size_t count) {
    for (size_t i = 0; i < count; i++) {
        Pixel pixel = pixel_alpha(pixels[i]) == 255 ? pixels[i] : pixel_over(pixels[i], PIXEL_WHITE);
        memcpy(out + i * 3, &pixel, 3);
    }
}

#if CPU_AVX2
/* Returns how many pixels it packed. */
TARGET_AVX2 static size_t pack_avx2(uint8_t *out, const Pixel *pixels, size_t count) {
    const __m256i colors =
        _mm256_broadcastsi128_si256(_mm_setr_epi8(0, 1, 2, 4, 5, 6, 8, 9, 10, 12, 13, 14, 0, 0, 0, 0));
    const __m256i together = _mm256_setr_epi32(0, 1, 2, 4, 5, 6, 0, 0);
    const __m256i alphas = _mm256_set1_epi32((int)PIXEL_BLACK);
    size_t i = 0;
    for (; (count - i) * 3 >= sizeof(__m256i); i += 8) { /* each store runs 8 bytes into the next */
        __m256i eight = _mm256_loadu_si256((const __m256i *)(pixels + i));
        if (_mm256_testc_si256(eight, alphas)) {
            _mm256_storeu_si256((__m256i *)(out + i * 3),
                                _mm256_permutevar8x32_epi32(_mm256_shuffle_epi8(eight, colors), together));
        } else if (_mm256_testz_si256(eight, alphas)) {
            memset(out + i * 3, 255, 24);
        } else {
            pack_scalar(out + i * 3, pixels + i, 8);
        }
    }
    return i;
}
#endif

void rgb_row_pack(uint8_t *out, const Pixel *pixels, size_t count, bool use_avx2) {
    size_t done = 0;
#if CPU_AVX2
    done = use_avx2 ? pack_avx2(out, pixels, count) : 0;
#else
    (void)use_avx2;
#endif
    pack_scalar(out + done * 3, pixels + done, count - done);
}
