/* The scalar code that every table of kernels shares. It is inline because the vector kernels finish each
 * row with it. */
#ifndef ANIM_RASTER_KERNELS_SCALAR_H
#define ANIM_RASTER_KERNELS_SCALAR_H

#include "base/str.h"
#include "raster/kernels.h"

/* Blending */

static inline void blend_color(Pixel *row, int count, Pixel color) {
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

static inline void blend_mask(Pixel *row, int count, Pixel color, const uint8_t *coverage) {
    for (int i = 0; i < count; i++) {
        cover_pixel(row + i, color, coverage[i]);
    }
}

static inline void blend_pixels(Pixel *row, int count, const Pixel *top, unsigned alpha) {
    for (int i = 0; i < count; i++) {
        row[i] = blend_pixel(row[i], top[i], divide_by_255(pixel_alpha(top[i]) * alpha));
    }
}

/* Images */

static inline RunBits run_bits(const Pixel *run, int count) {
    RunBits bits = {PIXEL_WHITE, 0};
    for (int i = 0; i < count; i++) {
        bits.all &= run[i];
        bits.any |= run[i];
    }
    return bits;
}

static inline void pick_columns(Pixel *run, int count, const Pixel *row, const int *columns, int width) {
    (void)width;
    for (int i = 0; i < count; i++) {
        run[i] = row[columns[i]];
    }
}

/* Small discs
 *
 * A small disc is covered exactly. The part of it in the box from its centre to (x, y) is x y if that
 * corner is inside, and otherwise slab(x) + slab(y) less a quarter disc, where slab(x) is the part of a
 * quarter disc up to x. A pixel's coverage is the difference of four such boxes, so roots are taken only
 * per grid line. A ring is one disc less another. */

#define MOST_LINES (2 * SMALL_RADIUS + 24)
#define QUARTER_PI 0.785398163F

/* In a unit circle, the part of a quarter beyond u is (1 - u)^1.5 times this polynomial, to within 4e-8. */
static const float cap_terms[] = {0.000826658646F, -0.00353468826F, 0.00935415484F,
                                  -0.0273243605F,  0.178094689F,    QUARTER_PI};

/* The grid lines along one axis, measured from the centre, and negative before it. */
typedef struct {
    float reach[MOST_LINES]; /* at most the radius */
    float slab[MOST_LINES];  /* less half a quarter disc, and never negated */
} GridLines;

void fill_small_disc_scalar(const Brush *brush, const Disc *discs, int count, Rect clip);

/* Large discs. The compiler makes vector code of this for whichever instruction set it is inlined into. */

#define LEAST_SLOPE 1e-5F /* so that a level edge divides by no zero */

/* A comparison would keep the compiler from making vector code. */
static inline float positive_part(float value) {
    return (value + fabsf(value)) / 2;
}

/* The share of a pixel behind a line `depth` past its centre, whose normal has these two components. */
static inline float share_behind(float depth, float steep, float shallow) {
    float corner = positive_part((steep + shallow) / 2 - fabsf(depth));
    float band = positive_part(corner - shallow), tip = corner - band;
    float cut = (tip * tip + 2 * shallow * band) / (2 * steep * shallow);
    return 0.5F + copysignf(0.5F - cut, depth);
}

__attribute__((always_inline)) static inline void measure_edges(const Ring *ring, const Edges *edges,
                                                                float *restrict shares) {
    /* Across a pixel, an arc lies on average 1 / (24 r) inside its tangent. */
    double outer = ring->radius - 1 / (24 * ring->radius);
    double inner = ring->hole > 0 ? ring->hole - 1 / (24 * ring->hole) : 0;
    for (int i = 0; i < edges->count; i++) {
        double x = edges->x[i] + 0.5 - ring->center.x, y = edges->y[i] + 0.5 - ring->center.y;
        double distance = sqrt(x * x + y * y), unit = 1 / distance;
        float across = fabsf((float)(x * unit)), down = fabsf((float)(y * unit));
        float excess = positive_part(across - down);
        float steep = down + excess, shallow = across - excess + LEAST_SLOPE;
        shares[i] = share_behind((float)(outer - distance), steep, shallow) -
                    share_behind((float)(inner - distance), steep, shallow);
    }
}

#endif
