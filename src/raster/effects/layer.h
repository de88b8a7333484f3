/* Layers: items that are drawn aside as one picture, to be masked, filtered, faded and blended. */
#ifndef ANIM_RASTER_EFFECTS_LAYER_H
#define ANIM_RASTER_EFFECTS_LAYER_H

#include "raster/item.h"

/* The layer's row of the table of kinds. */
Rect layer_bounds(const DrawItem *layer, Rect canvas, Rect *all);
bool layers_equal(const DrawItem *a, const DrawItem *b);
bool layer_draw(const ItemJob *job);

/* Whether they turn the same contents into the same picture, their opacities and blend modes aside. */
bool layer_filters_equal(const DrawItem *a, const DrawItem *b);

/* A layer's contents are what it holds, masked. `all` is as for item_bounds, and its first place is left
 * alone. */
Rect layer_measure_contents(const DrawItem *layer, Rect canvas, Rect *all);
/* The same, from bounds that are known. */
Rect layer_contents_bounds(const DrawItem *layer, const Rect *all);
/* Draws the contents of the job's layer on a clear surface. `canvas` is the one that they were measured on.
 */
bool layer_draw_contents(const ItemJob *job, Rect canvas, const Surface *surface);

/* A clear surface with the job's clips. It must be closed, even on failure. */
bool layer_open(const ItemJob *job, Surface *picture);
void layer_close(const ItemJob *job, Surface *picture);
/* Lays `picture` on the job's surface, with the opacity of its item. */
void layer_blend(const ItemJob *job, const Surface *picture, BlendMode mode);

#endif
