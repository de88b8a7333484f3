/* Comparing paints, and the colour of a gradient at each pixel. */
#ifndef ANIM_RASTER_PAINT_H
#define ANIM_RASTER_PAINT_H

#include "draw/draw_list.h"

#include <math.h>

#define SHADER_MOST_PIXELS 256

typedef struct {
    const Gradient *gradient;
    Matrix to_unit; /* from the canvas to where the offset is x, or if radial, the distance from (0, 0) */
} Shader;

/* A gradient with no extent shows its last colour. */
Shader shader_make(const PlacedGradient *placed);
/* The colours at the centres of up to SHADER_MOST_PIXELS pixels from (x, y) on. Transparent ones are 0. */
void shader_row(const Shader *shader, int x, int y, int count, Pixel *out);

bool paint_equal(const Paint *a, const Paint *b);

static inline bool transform_equal(const Matrix *a, const Matrix *b) {
    return a->e == b->e && a->f == b->f && a->a == b->a && a->b == b->b && a->c == b->c && a->d == b->d;
}

static inline bool transform_is_finite(const Matrix *m) {
    return isfinite(m->a) && isfinite(m->b) && isfinite(m->c) && isfinite(m->d) && isfinite(m->e) &&
           isfinite(m->f);
}

#endif
