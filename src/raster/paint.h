/* Laying a colour or a gradient on a surface. */
#ifndef ANIM_RASTER_PAINT_H
#define ANIM_RASTER_PAINT_H

#include "draw/draw_list.h"

#include <math.h>

/* Blending one pixel */

static inline unsigned divide_by_255(unsigned value) {
    return (value + 128) * 257 >> 16;
}

/* `color`, with `alpha` in place of its own, over `bottom`. */
static inline Pixel blend_pixel(Pixel bottom, Pixel color, unsigned alpha) {
    if (pixel_alpha(bottom) != 255) {
        return alpha ? pixel_over((color & 0xffffff) | alpha << 24, bottom) : bottom;
    }
    /* Red and blue share one multiplication. */
    uint32_t pair = (color & 0xff00ff) * alpha + (bottom & 0xff00ff) * (255 - alpha) + 0x800080;
    unsigned green = divide_by_255((color >> 8 & 255) * alpha + (bottom >> 8 & 255) * (255 - alpha));
    return ((pair + (pair >> 8 & 0xff00ff)) >> 8 & 0xff00ff) | green << 8 | PIXEL_BLACK;
}

static inline void cover_pixel(Pixel *pixel, Pixel color, unsigned coverage) {
    *pixel = blend_pixel(*pixel, color, divide_by_255(pixel_alpha(color) * coverage));
}

/* The colour of a gradient at each pixel */

#define SHADER_MOST_PIXELS 256

typedef struct {
    const Gradient *gradient;
    Matrix to_unit; /* from the canvas to where the offset is x, or if radial, the distance from (0, 0) */
    GradientSpread spread;
    bool has_focus; /* radial, and not from its centre */
} Shader;

/* A gradient with no extent shows its last colour. */
Shader shader_make(const PlacedGradient *placed);
/* The colours at the centres of up to SHADER_MOST_PIXELS pixels from (x, y) on. Transparent ones are 0. */
void shader_row(const Shader *shader, int x, int y, int count, Pixel *out);

/* Brushes */

typedef struct Kernels Kernels; /* in kernels.h */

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

typedef struct PictureShader PictureShader; /* in picture_shader.c */

/* A paint, ready to be laid on a surface through coverage. */
typedef struct {
    const Surface *surface;
    const Kernels *kernels;
    Pixel color;                  /* with the opacity in its alpha; for a gradient, only that counts */
    Shader shader;                /* its gradient is NULL for a plain colour */
    const PictureShader *picture; /* if set, it gives the colours, as a gradient would */
    bool aliased;                 /* as in DrawItem */
} Brush;

/* Whether its colour may simply be scaled by coverage. */
static inline bool brush_is_plain(const Brush *brush) {
    return !brush->shader.gradient && !brush->picture && !brush->aliased;
}

/* 0…1 to 0…255; NaN gives 0. */
static inline unsigned level_of(double fraction) {
    return fraction >= 1 ? 255 : fraction > 0 ? (unsigned)(fraction * 255 + 0.5) : 0;
}

void brush_init(Brush *brush, const Surface *surface, const Kernels *kernels, const Paint *paint,
                float opacity);
/* Both paint `count` pixels from (x, y) on, which the caller has clipped. Coverage is 0…255. */
void brush_span(const Brush *brush, int x, int y, int count, unsigned coverage);
void brush_mask(const Brush *brush, int x, int y, int count, const uint8_t *coverage);

#endif
