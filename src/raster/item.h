/* What the painter needs of each kind of item. A new kind is one more row of the table in item.c. */
#ifndef ANIM_RASTER_ITEM_H
#define ANIM_RASTER_ITEM_H

#include "platform/cancel.h"
#include "raster/outline.h"
#include "raster/text_paint.h"

typedef struct EffectCache EffectCache; /* in effects/cache.c */

/* What one painter keeps while it draws items. The caches are made when first needed. */
typedef struct {
    const Kernels *kernels;
    Outliner *outliner;
    ResultCache coverages, samples; /* of outlines, and of smooth images */
    GlyphCache *glyphs;
    EffectCache *effects; /* NULL unless it knows the items being drawn */
    Rect canvas;          /* within a blurred or shadowed layer, it has a margin */
    RasterBudget budget;
    RasterStatus status;
    const Span *culprit; /* of a failure */
    Cancel cancel;
    uint64_t unasked_pixels; /* drawn since that was last asked */
} PaintState;

/* One item on its way to a surface. */
typedef struct {
    PaintState *state;
    const DrawItem *item;
    const Rect *bounds;           /* its own, then those of what it holds */
    Surface surface;              /* with the clips cut down to the bounds; at least one is left */
    const PictureShader *picture; /* if set, it takes the place of the item's paint */
} ItemJob;

/* Records the first failure, and returns false. */
bool job_fail(const ItemJob *job, RasterStatus status);
/* Takes from the frame's budget of memory, or fails. */
bool job_reserve(const ItemJob *job, size_t bytes);
void job_release(const ItemJob *job, size_t bytes);
/* Counts `area` as drawn. False once the work is cancelled. */
bool job_keeps_going(const ItemJob *job, Rect area);

/* The shape that a picture is painted into, unless it has an outline. If it is crisp and upright, it covers
 * whole pixels, as a sprite does. */
DrawItem picture_rect(const DrawItem *item);

/* The pixels of `canvas` that the item may touch. Unless it is NULL, `all` gets the same for each place that
 * the item takes in its list. */
Rect item_bounds(const DrawItem *item, Rect canvas, Rect *all);
/* Whether they draw the same. What layers hold is left out, and so is which frame a video shows. */
bool item_equal(const DrawItem *a, const DrawItem *b);
/* Draws `count` places of a list, given their bounds, within the surface's clips. On failure, see `status`.
 */
bool items_draw(PaintState *state, const Surface *surface, const DrawItem *items, const Rect *bounds,
                size_t count);

#endif
