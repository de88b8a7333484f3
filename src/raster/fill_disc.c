/* A small disc is covered exactly. The part of it in the box from its centre to (x, y) is x y if that corner
 * is inside, and otherwise slab(x) + slab(y) less a quarter disc, where slab(x) is the part of a quarter disc
 * up to x. A pixel's coverage is the difference of four such boxes, so roots are taken only per grid line.
 * On a large disc the edge is as good as straight within a pixel. */
#include "raster/blend_avx2.h"
#include "raster/fill.h"

#include <math.h>

#define SMALL_RADIUS 32 /* floats hold these areas to a small part of a level */
#define MOST_LINES (2 * SMALL_RADIUS + 24)
#define QUARTER_PI 0.785398163F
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

static void fill_small(const Brush *brush, const Disc *disc, Rect clip) {
    int width = clip.right - clip.left, height = clip.bottom - clip.top;
    GridLines columns = {0}, rows = {0};
    measure_lines(disc, clip.left - disc->x, disc->inset_x, width + 1, &columns);
    measure_lines(disc, clip.top - disc->y, disc->inset_y, height + 1, &rows);
    float above[MOST_LINES] = {0};
    uint8_t coverage[MOST_LINES];
    for (int row = 0; row <= height; row++) {
        float before = corner_area(disc, &columns, 0, &rows, row);
        for (int i = 0; i < width; i++) {
            float after = corner_area(disc, &columns, i + 1, &rows, row), strip = after - before;
            coverage[i] = (uint8_t)(int)((strip - above[i]) * 255 + 0.5F);
            above[i] = strip;
            before = after;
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

/* Works down strips eight pixels wide, which the surface must have room for. */
TARGET_AVX2 static void fill_small_avx2(const Brush *brush, const Disc *disc, Rect clip) {
    const Rect area = brush->surface->area;
    int height = clip.bottom - clip.top;
    GridLines rows;
    float rooms[MOST_LINES];
    for (int i = 0; i <= height; i += 8) {
        __m256 reach, slab;
        measure_eight(disc, clip.top + i - disc->y, disc->inset_y, &reach, &slab);
        _mm256_storeu_ps(rows.reach + i, reach);
        _mm256_storeu_ps(rows.slab + i, slab);
        _mm256_storeu_ps(rooms + i, disc->square - reach * reach);
    }
    __m256i colors = _mm256_set1_epi32((int)brush->color);
    for (int left = clip.left; left < clip.right; left += 8) {
        int x = left + 8 > area.right ? area.right - 8 : left;
        __m256i wanted =
            _mm256_andnot_si256(_mm256_cmpgt_epi32(_mm256_set1_epi32(left), counting_from(x)),
                                _mm256_cmpgt_epi32(_mm256_set1_epi32(clip.right), counting_from(x)));
        __m256i alphas = _mm256_and_si256(_mm256_srli_epi32(colors, 24), wanted);
        __m256 before, before_slab, after, after_slab, above = _mm256_setzero_ps();
        measure_eight(disc, x - disc->x, disc->inset_x, &before, &before_slab);
        measure_eight(disc, x + 1 - disc->x, disc->inset_x, &after, &after_slab);
        Pixel *pixels = surface_at(brush->surface, x, clip.top);
        for (int row = 0; row <= height; row++) {
            __m256 y = _mm256_set1_ps(rows.reach[row]), slab = _mm256_set1_ps(rows.slab[row]),
                   room = _mm256_set1_ps(rooms[row]);
            __m256 strip = corner_areas(after, after_slab, y, slab, room) -
                           corner_areas(before, before_slab, y, slab, room);
            if (row > 0) {
                __m256i coverage = _mm256_cvttps_epi32((strip - above) * 255 + 0.5F);
                blend_eight(pixels + (size_t)(row - 1) * (size_t)(area.right - area.left), colors,
                            divide_lanes_by_255(_mm256_mullo_epi16(coverage, alphas)));
            }
            above = strip;
        }
    }
}
#endif

/* The coverage of a pixel whose centre is (x, y) from the disc's, with both 0 or more. */
static unsigned edge_coverage(double x, double y, double radius) {
    double distance = sqrt(x * x + y * y);
    /* Across a pixel, the arc lies on average this far inside its tangent. */
    double depth = radius - distance - 1 / (24 * radius);
    double steep = (x > y ? x : y) / distance, shallow = (x > y ? y : x) / distance;
    double corner = (steep + shallow) / 2 - fabs(depth);
    if (corner >= shallow) {
        return level_of(0.5 + depth / steep);
    }
    double cut = corner > 0 ? corner * corner / (2 * steep * shallow) : 0;
    return level_of(depth > 0 ? 1 - cut : cut);
}

static int clamp_column(double x, int low, int high) {
    return x > high ? high : x > low ? (int)x : low;
}

static double half_chord(double radius, double y) {
    return y < radius ? sqrt((radius - y) * (radius + y)) : 0;
}

static void fill_edge(const Brush *brush, Vec2 center, double radius, int y, int from, int to) {
    for (int x = from; x < to; x++) {
        brush_span(brush, x, y, 1, edge_coverage(fabs(x + 0.5 - center.x), fabs(y + 0.5 - center.y), radius));
    }
}

static void fill_large(const Brush *brush, Vec2 center, double radius, Rect clip) {
    for (int y = clip.top; y < clip.bottom; y++) {
        double rise = fabs(y + 0.5 - center.y);
        double outer = half_chord(radius, rise > 0.5 ? rise - 0.5 : 0),
               inner = half_chord(radius, rise + 0.5);
        int left = clamp_column(center.x - outer, clip.left, clip.right);
        int right = clamp_column(center.x + outer + 1, left, clip.right);
        int whole_from = clamp_column(center.x - inner + 1, left, right);
        int whole_to = clamp_column(center.x + inner, whole_from, right);
        fill_edge(brush, center, radius, y, left, whole_from);
        brush_span(brush, whole_from, y, whole_to - whole_from, 255);
        fill_edge(brush, center, radius, y, whole_to, right);
    }
}

void fill_disc(const Brush *brush, Vec2 center, double radius, Rect clip) {
    if (radius > SMALL_RADIUS) {
        fill_large(brush, center, radius, clip);
        return;
    }
    if (radius < TINY_RADIUS) {
        return;
    }
    int x = (int)center.x, y = (int)center.y;
    Disc disc = {(float)radius,         (float)radius * (float)radius, x, y,
                 (float)(center.x - x), (float)(center.y - y)};
#if CPU_X86
    const Rect *area = &brush->surface->area;
    if (brush->blender->avx2 && !brush->shader.gradient && area->right - area->left >= 8) {
        fill_small_avx2(brush, &disc, clip);
        return;
    }
#endif
    fill_small(brush, &disc, clip);
}
