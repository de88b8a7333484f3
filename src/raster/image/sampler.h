/* Finds the colours that a piece of a picture gives the canvas's pixels. */
#ifndef ANIM_RASTER_IMAGE_SAMPLER_H
#define ANIM_RASTER_IMAGE_SAMPLER_H

#include "raster/kernels.h"

#define RUN_PIXELS 1024 /* rows are sampled this much at a time */

/* Neighbouring tiles are placed with different rounding errors, so a pixel centre on their common edge could
 * fall in both or neither. Sampling a hair up and left of it, at a slope that no likely edge has, settles
 * that for both, and makes positions round half up. */
#define SAMPLE_X (0.5 - 1.0e-7)
#define SAMPLE_Y (0.5 - 0.6180339887e-7)

typedef struct {
    const Pixel *pixels; /* the piece's top left */
    size_t stride;
    int width, height;
    Vec2 origin;    /* of the piece, on the canvas */
    Matrix inverse; /* from the canvas, relative to `origin`, to the piece */
    /* How far one canvas pixel reaches along each axis of the piece; 0 when it is sampled at a point. */
    Vec2 footprint;
    bool hard_edges;
} Sampler;

static inline Vec2 sampler_locate(const Sampler *sampler, double x, double y) {
    const Matrix *m = &sampler->inverse;
    double across = x - sampler->origin.x, down = y - sampler->origin.y;
    return (Vec2){m->a * across + m->c * down, m->b * across + m->d * down};
}

static inline bool sampler_holds(const Sampler *sampler, Vec2 at) {
    return at.x >= 0 && at.x < sampler->width && at.y >= 0 && at.y < sampler->height;
}

static inline const Pixel *sampler_row(const Sampler *sampler, int y) {
    return sampler->pixels + (size_t)y * sampler->stride;
}

/* smooth.c */

/* The filtered colours of `count` canvas pixels from (x, y) on, with the edges' coverage in their alpha. */
void sample_smooth(const Sampler *sampler, int x, int y, int count, Pixel *out);

/* A quicker way to the same colours, for an upright picture that is shrunk: some columns of the canvas, whose
 * rows share what lies under each column. */
typedef struct ShrunkBand ShrunkBand;

bool sampler_has_bands(const Sampler *sampler);
/* `count` is at most RUN_PIXELS. One block on the heap; NULL without memory. */
ShrunkBand *shrunk_band_create(const Sampler *sampler, const Kernels *kernels, int x, int count);
void shrunk_band_sample(ShrunkBand *band, int y, Pixel *out);

#endif
