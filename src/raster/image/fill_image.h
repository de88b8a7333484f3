/* Draws a piece of a picture. No pixel depends on the clip, and nothing outside the piece is read. */
#ifndef ANIM_RASTER_IMAGE_FILL_IMAGE_H
#define ANIM_RASTER_IMAGE_FILL_IMAGE_H

#include "base/cache/results.h"
#include "draw/draw_list.h"
#include "raster/paint.h"

/* These take items of kind DRAW_IMAGE. */
Box image_bounds(const DrawItem *item);
bool images_equal(const DrawItem *a, const DrawItem *b);
/* Within the surface's clips, which lie within `bounds`. A smooth image that stands still is kept in `cache`.
 * False without memory. */
bool fill_image(const Surface *surface, const Kernels *kernels, ResultCache *cache, const DrawItem *item,
                Rect bounds);

#endif
