/* Where an effect reaches on the canvas. A layer with an effect is made of casts: its own picture, perhaps
 * blurred, and each of its shadows. */
#ifndef ANIM_RASTER_EFFECTS_CAST_H
#define ANIM_RASTER_EFFECTS_CAST_H

#include "raster/effects/blur.h"

typedef struct {
    const Shadow *shadow;  /* NULL for the picture */
    Covariance covariance; /* on the canvas, as `offset` is */
    Vec2 offset;
    /* It reaches too far for a margin around the canvas. Its source is then a drawing of its own, moved by
     * `offset` and shrunk by the blur's zoom. */
    bool is_far;
    int spread_x, spread_y; /* in the source's pixels; below 0, the shape shrinks */
    Blur blur;
} Cast;

/* Whether the layer is blurred or has shadows. */
static inline bool layer_is_filtered(const DrawItem *layer) {
    const Effect *effect = layer->layer.effect;
    return effect && (effect->shadow_count > 0 || effect->blur.x > 0 || effect->blur.y > 0);
}

static inline Rect rect_grown(Rect rect, int x, int y) {
    return (Rect){rect.left - x, rect.top - y, rect.right + x, rect.bottom + y};
}

/* `shadow` is one of the layer's, or NULL. */
Cast cast_make(const DrawItem *layer, const Shadow *shadow);
/* The source pixels that these canvas pixels depend on. */
Rect cast_source(const Cast *cast, Rect area);

/* All the casts of a filtered layer together. */
typedef struct {
    Rect changed; /* added to the sides of changed pixels, it gives those of the result that may change */
    Rect inked;   /* likewise from the pixels that aren't clear, and never more than `changed` */
    bool has_far; /* the two leave those out */
} Reach;

Reach layer_reach(const DrawItem *layer);
/* The canvas for what the layer holds: its own, with a margin for all that can reach onto it. */
Rect reach_canvas(const Reach *reach, Rect canvas);
/* Empty stays empty. */
Rect reach_outset(Rect rect, Rect sides);

#endif
