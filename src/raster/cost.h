/* What drawing a list could take at most, worked out without drawing it. */
#ifndef ANIM_RASTER_COST_H
#define ANIM_RASTER_COST_H

#include "raster/outline.h"

/* True if the list is so far within the budget that there is no need to draw it to know. `bounds` are those
 * of its items. */
bool list_is_well_within(const DrawList *list, const Rect *bounds, RasterBudget budget);

/* What a layer's blur and shadows take, in pixels that could be filled in the same time. Drawing its contents
 * once is not included. `bounds` are its own, and then those of what it holds. */
double filter_painted_pixels(const DrawItem *layer, const Rect *bounds);

#endif
