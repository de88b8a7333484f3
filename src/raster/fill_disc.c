/* A small disc is covered exactly. The part of it in the box from its centre to (x, y) is x y if that corner
 * is inside, and otherwise slab(x) + slab(y) less a quarter disc, where slab(x) is the part of a quarter disc
 * up to x. A pixel's coverage is the difference of four such boxes, so roots are taken only per grid line.
 * A ring is one disc less another. */
#include "raster/blend_avx2.h"
#include "raster/fill.h"

#include <math.h>

#define SMALL_RADIUS 32 /* floats hold these areas to a small part of a level */
#define MOST_LINES (2 * SMALL_RADIUS + 24)
#define QUARTER_PI 0.785398163F
#define GENTLE_RADIUS 16 /* the least whose edge can be taken as straight */
#define TINY_RADIUS 0.01 /* such a disc covers a tenth of a level */

/* In a unit circle, the part of a quarter beyond u is (1 - u)^1.5 times this polynomial, to within 4e-8. */
static const float cap_terms[] = {0.000826658646F, -0.00353468826F, 0.00935415484F,
                                  -0.0273243605F,  0.178094689F,    QUARTER_PI};

/* The grid lines along one axis, measured from the centre, and negative before it. */
typedef struct {
    float reach[MOST_LINES]; /* at most the radius */
    float slab[MOST_LINES];  /* less half a quarter disc, and never negated */
} GridLines;

typedef struct {
    float radius, square;
    int x, y;               /* the pixel that holds the centre */
    float inset_x, inset_y; /* where in that pixel */
} Disc;

static void measure_lines(const Disc *disc, int first, float inset, int count, GridLines *lines) {
    for (int i = 0; i < count; i++) {
        float offset = (float)(first + i) - inset, reach = fminf(fabsf(offset), disc->radius);
        float u = reach / disc->radius, rest = 1 - u, sum = cap_terms[0];
        for (size_t k = 1; k < COUNT_OF(cap_terms); k++) {
            sum = sum * u + cap_terms[k];
        }
        lines->reach[i] = copysignf(reach, offset);
        lines->slab[i] = (QUARTER_PI / 2 - rest * sqrtf(rest) * sum) * disc->square;
    }
}

static float corner_area(const Disc *disc, const GridLines *columns, int column, const GridLines *rows,
                         int row) {
    float x = columns->reach[column], y = rows->reach[row];
    if (x * x < disc->square - y * y) {
        return x * y;
    }
    float area = columns->slab[column] + rows->slab[row];
    return !signbit(x) == !signbit(y) ? area : -area;
}

/* Adds `sign` times the part of the disc between its centre and a row's grid line, for each column. */
static void add_strips(const Disc *disc, const GridLines *columns, int width, const GridLines *rows, int row,
                       float sign, float *strips) {
    float before = corner_area(disc, columns, 0, rows, row);
    for (int i = 0; i < width; i++) {
        float after = corner_area(disc, columns, i + 1, rows, row);
        strips[i] += sign * (after - before);
        before = after;
    }
}

/* A second disc is a hole in the first. */
static void fill_small(const Brush *brush, const Disc *discs, int count, Rect clip) {
    int width = clip.right - clip.left, height = clip.bottom - clip.top;
    GridLines columns[2] = {0}, rows[2] = {0};
    for (int k = 0; k < count; k++) {
        measure_lines(&discs[k], clip.left - discs->x, discs->inset_x, width + 1, &columns[k]);
        measure_lines(&discs[k], clip.top - discs->y, discs->inset_y, height + 1, &rows[k]);
    }
    float above[MOST_LINES] = {0};
    uint8_t coverage[MOST_LINES];
    for (int row = 0; row <= height; row++) {
        float strips[MOST_LINES] = {0};
        for (int k = 0; k < count; k++) {
            add_strips(&discs[k], &columns[k], width, &rows[k], row, k == 0 ? 1 : -1, strips);
        }
        for (int i = 0; i < width; i++) {
            coverage[i] = (uint8_t)(int)((strips[i] - above[i]) * 255 + 0.5F);
            above[i] = strips[i];
        }
        if (row > 0) {
            brush_mask(brush, clip.left, clip.top + row - 1, width, coverage);
        }
    }
}

#if CPU_X86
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
} Rows;

/* The lines on either side of eight columns. */
typedef struct {
    __m256 before, before_slab, after, after_slab;
} Columns;

TARGET_AVX2 static inline void measure_rows(const Disc *disc, Rect clip, Rows *rows) {
    for (int i = 0; i <= clip.bottom - clip.top; i += 8) {
        __m256 reach, slab;
        measure_eight(disc, clip.top + i - disc->y, disc->inset_y, &reach, &slab);
        _mm256_storeu_ps(rows->lines.reach + i, reach);
        _mm256_storeu_ps(rows->lines.slab + i, slab);
        _mm256_storeu_ps(rows->rooms + i, disc->square - reach * reach);
    }
}

TARGET_AVX2 static inline __m256 strip_areas(const Columns *columns, const Rows *rows, int row) {
    __m256 y = _mm256_set1_ps(rows->lines.reach[row]), slab = _mm256_set1_ps(rows->lines.slab[row]),
           room = _mm256_set1_ps(rows->rooms[row]);
    return corner_areas(columns->after, columns->after_slab, y, slab, room) -
           corner_areas(columns->before, columns->before_slab, y, slab, room);
}

/* Works down strips eight pixels wide, which the surface must have room for. Inlined for each `count`. */
TARGET_AVX2 __attribute__((always_inline)) static inline void
fill_strips(const Brush *brush, const Disc *discs, int count, Rect clip) {
    const Rect area = brush->surface->area;
    Rows rows[2];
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
        Columns columns[2];
        for (int k = 0; k < count; k++) {
            Columns *own = &columns[k];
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

TARGET_AVX2 static void fill_small_avx2(const Brush *brush, const Disc *discs, int count, Rect clip) {
    if (count == 1) {
        fill_strips(brush, discs, 1, clip);
    } else {
        fill_strips(brush, discs, 2, clip);
    }
}
#endif

static void fill_exactly(const Brush *brush, Vec2 center, double radius, double hole, Rect clip) {
    int x = (int)center.x, y = (int)center.y, count = hole < TINY_RADIUS ? 1 : 2;
    float inset_x = (float)(center.x - x), inset_y = (float)(center.y - y);
    const Disc discs[] = {{(float)radius, (float)radius * (float)radius, x, y, inset_x, inset_y},
                          {(float)hole, (float)hole * (float)hole, x, y, inset_x, inset_y}};
#if CPU_X86
    const Rect *area = &brush->surface->area;
    if (brush->blender->avx2 && !brush->shader.gradient && area->right - area->left >= 8) {
        fill_small_avx2(brush, discs, count, clip);
        return;
    }
#endif
    fill_small(brush, discs, count, clip);
}

bool ring_is_fillable(double radius, double hole) {
    return hole > 0 && hole < radius && (radius <= SMALL_RADIUS || hole >= GENTLE_RADIUS);
}

void fill_disc(const Brush *brush, Vec2 center, double radius, double hole, Rect clip) {
    if (radius > SMALL_RADIUS) {
        fill_large_disc(brush, center, radius, hole, clip);
    } else if (radius >= TINY_RADIUS) {
        fill_exactly(brush, center, radius, hole, clip);
    }
}
