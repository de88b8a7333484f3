/* What the painter needs of each kind of item. A new kind is one more row of the table in item.c. */
#ifndef ANIM_RASTER_ITEM_H
#define ANIM_RASTER_ITEM_H

#include "platform/cancel.h"
#include "raster/outline.h"
#include "raster/text_paint.h"

/* What one painter keeps while it draws items. The caches are made when first needed. */
typedef struct {
    const Kernels *kernels;
    Outliner *outliner;
    GlyphCache *glyphs;
    Rect canvas;
    RasterBudget budget;
    RasterStatus status;
    const Span *culprit; /* of a failure */
    Cancel cancel;
    uint64_t unasked_pixels; /* drawn since that was last asked */
} PaintState;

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
