/* The kernels for AVX2, eight pixels at a time. On Arm they become NEON. */
#include "platform/avx2.h"
#include "raster/effects/rows.h"
#include "raster/kernels_scalar.h"

#if CPU_AVX2
/* Blending */

/* In each 16-bit lane. */
TARGET_AVX2 static inline __m256i divide_lanes_by_255(__m256i value) {
    return _mm256_mulhi_epu16(_mm256_add_epi16(value, _mm256_set1_epi16(128)), _mm256_set1_epi16(257));
}

TARGET_AVX2 static inline __m256i mix_lanes(__m256i bottom, __m256i top, __m256i alpha) {
    __m256i rest = _mm256_xor_si256(alpha, _mm256_set1_epi16(255));
    return divide_lanes_by_255(
        _mm256_add_epi16(_mm256_mullo_epi16(top, alpha), _mm256_mullo_epi16(bottom, rest)));
}

/* pixel_over, for pixels that are not all opaque. Floats hold its sums exactly, and no quotient is near
 * enough to a whole number to round up to it. It is out of line to keep its callers' loops small. */
TARGET_AVX2 __attribute__((noinline)) static void blend_eight_exactly(Pixel *row, __m256i colors,
                                                                      __m256i alphas) {
    const __m256i low_byte = _mm256_set1_epi32(255);
    __m256i bottom = _mm256_loadu_si256((const __m256i *)row);
    __m256 alpha = _mm256_cvtepi32_ps(alphas), top_weight = alpha * 255;
    __m256 bottom_weight = _mm256_cvtepi32_ps(_mm256_srli_epi32(bottom, 24)) * (255 - alpha);
    __m256 total = _mm256_max_ps(top_weight + bottom_weight, _mm256_set1_ps(1)),
           half = _mm256_floor_ps(total * 0.5F);
    __m256i result = _mm256_slli_epi32(_mm256_cvttps_epi32((total + 127) / 255), 24);
    for (int shift = 0; shift < 24; shift += 8) {
        __m256 over = _mm256_cvtepi32_ps(_mm256_and_si256(_mm256_srli_epi32(colors, shift), low_byte));
        __m256 under = _mm256_cvtepi32_ps(_mm256_and_si256(_mm256_srli_epi32(bottom, shift), low_byte));
        __m256i level = _mm256_cvttps_epi32((over * top_weight + under * bottom_weight + half) / total);
        result = _mm256_or_si256(result, _mm256_slli_epi32(level, shift));
    }
    __m256i untouched = _mm256_cmpeq_epi32(alphas, _mm256_setzero_si256());
    _mm256_storeu_si256((__m256i *)row, _mm256_blendv_epi8(result, bottom, untouched));
}

/* blend_pixel for eight pixels. `alphas` holds 0…255 in each 32-bit lane. */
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
        blend_eight_exactly(row, colors, alphas);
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

/* Images */

TARGET_AVX2 static RunBits run_bits_avx2(const Pixel *run, int count) {
    const __m256i opaque = _mm256_set1_epi32((int)PIXEL_BLACK);
    __m256i all = opaque, any = _mm256_setzero_si256();
    int i = 0;
    for (; i + 8 <= count; i += 8) {
        __m256i pixels = _mm256_loadu_si256((const __m256i *)(run + i));
        all = _mm256_and_si256(all, pixels);
        any = _mm256_or_si256(any, pixels);
    }
    RunBits bits = run_bits(run + i, count - i);
    bits.all &= _mm256_testc_si256(all, opaque) ? PIXEL_BLACK : 0;
    bits.any |= _mm256_testz_si256(any, opaque) ? 0 : PIXEL_BLACK;
    return bits;
}

/* Unless the image is reduced, eight neighbours come from within eight columns: one load and one shuffle. */
TARGET_AVX2 static void pick_columns_avx2(Pixel *run, int count, const Pixel *row, const int *columns,
                                          int width) {
    int i = 0;
    for (; width >= 8 && i + 8 <= count; i += 8) {
        int first = columns[i], last = columns[i + 7];
        if (last - first > 7 || first - last > 7) {
            break;
        }
        int base = first < last ? first : last;
        base = base < width - 8 ? base : width - 8;
        __m256i lanes =
            _mm256_sub_epi32(_mm256_loadu_si256((const __m256i *)(columns + i)), _mm256_set1_epi32(base));
        __m256i pixels = _mm256_loadu_si256((const __m256i *)(row + base));
        _mm256_storeu_si256((__m256i *)(run + i), _mm256_permutevar8x32_epi32(pixels, lanes));
    }
    pick_columns(run + i, count - i, row, columns + i, width);
}

/* Discs */

TARGET_AVX2 static inline __m256i counting_from(int first) {
    return _mm256_add_epi32(_mm256_set1_epi32(first), _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7));
}

/* As measure_lines, for eight lines. */
TARGET_AVX2 static inline void measure_eight(const Disc *disc, int first, float inset, __m256 *reach,
                                             __m256 *slab) {
    const __m256 sign = _mm256_set1_ps(-0.0F), radius = _mm256_set1_ps(disc->radius);
    __m256 offset = _mm256_cvtepi32_ps(counting_from(first)) - inset;
    __m256 size = _mm256_min_ps(_mm256_andnot_ps(sign, offset), radius);
    __m256 u = size / radius, rest = 1 - u, sum = _mm256_set1_ps(cap_terms[0]);
    for (size_t k = 1; k < COUNT_OF(cap_terms); k++) {
        sum = sum * u + cap_terms[k];
    }
    *reach = _mm256_or_ps(size, _mm256_and_ps(sign, offset));
    *slab = (QUARTER_PI / 2 - rest * _mm256_sqrt_ps(rest) * sum) * disc->square;
}

/* As corner_area, for eight columns. `room` is the disc's square less y². */
TARGET_AVX2 static inline __m256 corner_areas(__m256 x, __m256 x_slab, __m256 y, __m256 y_slab, __m256 room) {
    __m256 box = x * y, cut = _mm256_xor_ps(x_slab + y_slab, _mm256_and_ps(box, _mm256_set1_ps(-0.0F)));
    return _mm256_blendv_ps(cut, box, _mm256_cmp_ps(x * x, room, _CMP_LT_OQ));
}

typedef struct {
    GridLines lines;
    float rooms[MOST_LINES];
} DiscRows;

/* The lines on either side of eight columns. */
typedef struct {
    __m256 before, before_slab, after, after_slab;
} DiscColumns;

TARGET_AVX2 static inline void measure_rows(const Disc *disc, Rect clip, DiscRows *rows) {
    for (int i = 0; i <= clip.bottom - clip.top; i += 8) {
        __m256 reach, slab;
        measure_eight(disc, clip.top + i - disc->y, disc->inset_y, &reach, &slab);
        _mm256_storeu_ps(rows->lines.reach + i, reach);
        _mm256_storeu_ps(rows->lines.slab + i, slab);
        _mm256_storeu_ps(rows->rooms + i, disc->square - reach * reach);
    }
}

TARGET_AVX2 static inline __m256 strip_areas(const DiscColumns *columns, const DiscRows *rows, int row) {
    __m256 y = _mm256_set1_ps(rows->lines.reach[row]), slab = _mm256_set1_ps(rows->lines.slab[row]),
           room = _mm256_set1_ps(rows->rooms[row]);
    return corner_areas(columns->after, columns->after_slab, y, slab, room) -
           corner_areas(columns->before, columns->before_slab, y, slab, room);
}

/* Works down strips eight pixels wide, which the surface must have room for. Inlined for each `count`. */
TARGET_AVX2 __attribute__((always_inline)) static inline void
fill_strips(const Brush *brush, const Disc *discs, int count, Rect clip) {
    const Rect area = brush->surface->area;
    DiscRows rows[2];
    for (int k = 0; k < count; k++) {
        measure_rows(&discs[k], clip, &rows[k]);
    }
    __m256i colors = _mm256_set1_epi32((int)brush->color);
    for (int left = clip.left; left < clip.right; left += 8) {
        int x = left + 8 > area.right ? area.right - 8 : left;
        __m256i wanted =
            _mm256_andnot_si256(_mm256_cmpgt_epi32(_mm256_set1_epi32(left), counting_from(x)),
                                _mm256_cmpgt_epi32(_mm256_set1_epi32(clip.right), counting_from(x)));
        __m256i alphas = _mm256_and_si256(_mm256_srli_epi32(colors, 24), wanted);
        DiscColumns columns[2];
        for (int k = 0; k < count; k++) {
            DiscColumns *own = &columns[k];
            measure_eight(&discs[k], x - discs->x, discs->inset_x, &own->before, &own->before_slab);
            measure_eight(&discs[k], x + 1 - discs->x, discs->inset_x, &own->after, &own->after_slab);
        }
        __m256 above = _mm256_setzero_ps();
        Pixel *pixels = surface_at(brush->surface, x, clip.top);
        for (int row = 0; row <= clip.bottom - clip.top; row++) {
            __m256 strip = strip_areas(&columns[0], &rows[0], row);
            if (count > 1) {
                strip -= strip_areas(&columns[1], &rows[1], row);
            }
            if (row > 0) {
                __m256i coverage = _mm256_cvttps_epi32((strip - above) * 255 + 0.5F);
                blend_eight(pixels + (size_t)(row - 1) * (size_t)(area.right - area.left), colors,
                            divide_lanes_by_255(_mm256_mullo_epi16(coverage, alphas)));
            }
            above = strip;
        }
    }
}

TARGET_AVX2 static void fill_small_disc_avx2(const Brush *brush, const Disc *discs, int count, Rect clip) {
    const Rect *area = &brush->surface->area;
    if (!brush_is_plain(brush) || area->right - area->left < 8) {
        fill_small_disc_scalar(brush, discs, count, clip);
    } else if (count == 1) {
        fill_strips(brush, discs, 1, clip);
    } else {
        fill_strips(brush, discs, 2, clip);
    }
}

TARGET_AVX2 static void measure_edges_avx2(const Ring *ring, const Edges *edges, float *shares) {
    measure_edges(ring, edges, shares);
}

/* Effects */

TARGET_AVX2 static inline __m256i profile_levels(const float *profile, float scale) {
    return _mm256_min_epi32(_mm256_cvttps_epi32(_mm256_loadu_ps(profile) * scale + 0.5F),
                            _mm256_set1_epi32(255));
}

TARGET_AVX2 static void blend_profile_avx2(Pixel *row, int count, Pixel color, const float *profile,
                                           float scale) {
    if (count < 8) {
        blend_profile(row, count, color, profile, scale);
        return;
    }
    __m256i colors = _mm256_set1_epi32((int)color);
    Pixel last[8]; /* as in blend_color_avx2 */
    memcpy(last, row + count - 8, sizeof last);
    blend_eight(last, colors, profile_levels(profile + count - 8, scale));
    for (int i = 0; i < count - 8; i += 8) {
        blend_eight(row + i, colors, profile_levels(profile + i, scale));
    }
    memcpy(row + count - 8, last, sizeof last);
}

TARGET_AVX2 static void blend_mode_avx2(Pixel *row, int count, const Pixel *top, unsigned alpha,
                                        BlendMode mode) {
    blend_mode(row, count, top, alpha, mode);
}

TARGET_AVX2 static void weigh_taps_avx2(float *out, int count, const float *in, const Tap *taps,
                                        int tap_count) {
    weigh_taps(out, count, in, taps, tap_count);
}

TARGET_AVX2 static void add_levels_avx2(float *sums, int count, const uint8_t *levels, float weight) {
    add_levels(sums, count, levels, weight);
}

TARGET_AVX2 static void add_pixels_avx2(float *sums, ptrdiff_t stride, int count, const Pixel *pixels,
                                        float weight) {
    add_pixels(sums, stride, count, pixels, weight);
}

TARGET_AVX2 static void mix_to_levels_avx2(uint8_t *out, int count, const float *from, const float *to,
                                           float part) {
    mix_to_levels(out, count, from, to, part);
}

TARGET_AVX2 static void mix_to_pixels_avx2(Pixel *out, int count, const float *from, const float *to,
                                           ptrdiff_t stride, float part) {
    mix_to_pixels(out, count, from, to, stride, part);
}

const Kernels avx2_kernels = {
    .blend_color = blend_color_avx2,
    .blend_mask = blend_mask_avx2,
    .blend_pixels = blend_pixels_avx2,
    .run_bits = run_bits_avx2,
    .pick_columns = pick_columns_avx2,
    .fill_small_disc = fill_small_disc_avx2,
    .measure_edges = measure_edges_avx2,
    .blend_mode = blend_mode_avx2,
    .blend_profile = blend_profile_avx2,
    .weigh_taps = weigh_taps_avx2,
    .add_levels = add_levels_avx2,
    .add_pixels = add_pixels_avx2,
    .mix_to_levels = mix_to_levels_avx2,
    .mix_to_pixels = mix_to_pixels_avx2,
};
#endif
