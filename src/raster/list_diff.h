/* Where two draw lists may give different pixels, backgrounds aside. */
#ifndef ANIM_RASTER_LIST_DIFF_H
#define ANIM_RASTER_LIST_DIFF_H

#include "draw/draw_list.h"

/* `bounds` are those of each item of `list`. With a NULL `shown`, every item is new. Takes linear time.
 * False when `scratch` fails. */
bool list_diff(const DrawList *shown, const DrawList *list, const Rect *bounds, Rect canvas, Arena *scratch,
               Damage *damage);
/* The same for two layers whose filters are equal, before their opacities and blend modes. `bounds` start
 * with that of `now`. */
bool layer_diff(const DrawItem *old, const DrawItem *now, const Rect *bounds, Rect canvas, Arena *scratch,
                Damage *damage);

#endif
