/* Clips items to an upright rectangle, without the cost of a layer. */
#ifndef ANIM_RASTER_WINDOW_H
#define ANIM_RASTER_WINDOW_H

#include "raster/item.h"

/* Whether window_draw can draw this layer. Otherwise it is drawn as any masked layer is. */
bool layer_is_upright_window(const DrawItem *layer);
/* As items_draw, for one such layer. The surface's clips lie within its bounds. */
bool window_draw(PaintState *state, const Surface *surface, const DrawItem *layer, const Rect *bounds);

#endif
