/* A paint, ready to be laid on a surface through coverage. */
#ifndef ANIM_RASTER_BRUSH_H
#define ANIM_RASTER_BRUSH_H

#include "raster/blend.h"
#include "raster/paint.h"

/* The canvas or a layer, addressed in canvas pixels. */
typedef struct {
    Pixel *pixels;
    Rect area;
    const Damage *clips; /* the parts of `area` that are being drawn */
} Surface;

static inline Pixel *surface_at(const Surface *surface, int x, int y) {
    const Rect *area = &surface->area;
    return surface->pixels + (size_t)(y - area->top) * (size_t)(area->right - area->left) + (x - area->left);
}

typedef struct {
    const Surface *surface;
    const Blender *blender;
    Pixel color;   /* with the opacity in its alpha; for a gradient, only that counts */
    Shader shader; /* its gradient is NULL for a plain colour */
} Brush;

/* 0…1 to 0…255; NaN gives 0. */
static inline unsigned level_of(double fraction) {
    return fraction >= 1 ? 255 : fraction > 0 ? (unsigned)(fraction * 255 + 0.5) : 0;
}

void brush_init(Brush *brush, const Surface *surface, const Blender *blender, const Paint *paint,
                float opacity);
/* Both paint `count` pixels from (x, y) on, which the caller has clipped. Coverage is 0…255. */
void brush_span(const Brush *brush, int x, int y, int count, unsigned coverage);
void brush_mask(const Brush *brush, int x, int y, int count, const uint8_t *coverage);

#endif
