/* The rasteriser's inner loops, behind one table for each instruction set. Every table gives the same
 * bytes.
 *
 * To add an instruction set, write its table in a file like kernels_avx2.c and return it from
 * kernels_best. A table may use the scalar code for any entry. */
#ifndef ANIM_RASTER_KERNELS_H
#define ANIM_RASTER_KERNELS_H

#include "raster/paint.h"

#define SMALL_RADIUS 32 /* of a small disc; floats hold its areas to a small part of a level */
#define EDGE_BATCH 256

/* The bits that all the pixels of a run have, and those that any has. Only the alpha counts, and only as far
 * as whether `all` has 255 and whether `any` has 0. */
typedef struct {
    Pixel all, any;
} RunBits;

/* A small disc. */
typedef struct {
    float radius, square;
    int x, y;               /* the pixel that holds the centre */
    float inset_x, inset_y; /* where in that pixel */
} Disc;

/* A large disc. */
typedef struct {
    Vec2 center;
    double radius, hole; /* the hole's radius is 0 for none */
} Ring;

/* Edge pixels wait here, since working out many at once needs no branches and becomes vector code. */
typedef struct {
    int count;
    int x[EDGE_BATCH], y[EDGE_BATCH];
} Edges;

/* One term of a weighted sum: the float that lies `offset` further on. */
typedef struct {
    int offset;
    float weight;
} Tap;

struct Kernels {
    /* These three lay colours over a row, and give the bytes that pixel_over would. */
    void (*blend_color)(Pixel *row, int count, Pixel color);
    /* The colour's alpha is scaled by each pixel's coverage. */
    void (*blend_mask)(Pixel *row, int count, Pixel color, const uint8_t *coverage);
    /* The alpha of each of `top` is scaled by `alpha`. */
    void (*blend_pixels)(Pixel *row, int count, const Pixel *top, unsigned alpha);

    RunBits (*run_bits)(const Pixel *run, int count);
    /* Sets run[i] to row[columns[i]]. `row` has `width` pixels, and the columns only rise or only fall. */
    void (*pick_columns)(Pixel *run, int count, const Pixel *row, const int *columns, int width);

    /* `count` is 1, or 2 if the second disc is a hole in the first. `clip` is within the first one's box. */
    void (*fill_small_disc)(const Brush *brush, const Disc *discs, int count, Rect clip);
    /* The share of each edge pixel that the ring covers, from 0 to 1. */
    void (*measure_edges)(const Ring *ring, const Edges *edges, float *shares);

    /* As blend_pixels, in any mode but the normal one. */
    void (*blend_mode)(Pixel *row, int count, const Pixel *top, unsigned alpha, BlendMode mode);
    /* The colour's alpha is replaced by `profile` times `scale`, which is from -0.5 to 255. */
    void (*blend_profile)(Pixel *row, int count, Pixel color, const float *profile, float scale);
    /* Adds the terms in their order. `out` and `in` don't overlap. */
    void (*weigh_taps)(float *out, int count, const float *in, const Tap *taps, int tap_count);
    /* From bytes to floats, and back from `part` of the way between two rows. As floats, pixels are
     * premultiplied, and their channels lie `stride` apart. */
    void (*add_levels)(float *sums, int count, const uint8_t *levels, float weight);
    void (*add_pixels)(float *sums, ptrdiff_t stride, int count, const Pixel *pixels, float weight);
    void (*mix_to_levels)(uint8_t *out, int count, const float *from, const float *to, float part);
    void (*mix_to_pixels)(Pixel *out, int count, const float *from, const float *to, ptrdiff_t stride,
                          float part);
};

extern const Kernels scalar_kernels;
extern const Kernels avx2_kernels; /* only where CPU_AVX2 is set */

/* The fastest table that this machine can run. */
const Kernels *kernels_best(void);

#endif
