/* The Gaussian blur. A wide one is done on a coarser grid, so its cost hardly depends on its width. The grid
 * is fixed to the canvas and every sum has one order, so no pixel depends on which others are asked for. */
#ifndef ANIM_RASTER_EFFECTS_BLUR_H
#define ANIM_RASTER_EFFECTS_BLUR_H

#include "raster/kernels.h"

/* Of a Gaussian, in square pixels. `xy` is 0 unless it is both stretched and turned. */
typedef struct {
    double xx, xy, yy;
} Covariance;

typedef struct {
    double zoom, offset; /* a place in the source, times `zoom` and plus `offset`, is on the canvas */
    int step;            /* source pixels from one node of the grid to the next */
    int radius;          /* of both passes together, in nodes */
    double variance;     /* of the pass along this axis, in square nodes */
} BlurAxis;

/* Two passes. The second runs along the axis `leaning`, and moves `slope` nodes sideways for each one. */
typedef struct {
    BlurAxis axes[2];
    int leaning;
    double slope;
} Blur;

/* Pixels, or else one level for each. All outside `area` is clear. */
typedef struct {
    void *data;
    Rect area;
    int channels; /* 4 or 1 */
} Plane;

static inline void *plane_at(const Plane *plane, int x, int y) {
    size_t row = (size_t)(y - plane->area.top) * (size_t)(plane->area.right - plane->area.left);
    return (uint8_t *)plane->data + (row + (size_t)(x - plane->area.left)) * (size_t)plane->channels;
}

/* `covariance` is in the source's pixels, and its sigmas are a few hundred at most. */
Blur blur_make(Covariance covariance, Vec2 zoom, Vec2 offset);
/* The source pixels that these canvas pixels depend on. */
Rect blur_source(const Blur *blur, Rect area);
/* Fills `area`, which lies within `out`. Both planes have the same channels. False without memory. */
bool blur_draw(const Blur *blur, const Kernels *kernels, const Plane *source, const Plane *out, Rect area);

/* How many pixels on each side count. What lies past them would add under half a level. */
int gaussian_radius(double variance);
/* Sets 2 * radius + 1 weights, which add up to 1. */
void gaussian_weights(double variance, int radius, float *weights);

#endif
