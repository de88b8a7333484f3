/* Hard edges, for a scene that is drawn at one pixel a unit. */
#ifndef ANIM_DRAW_PIXELATE_H
#define ANIM_DRAW_PIXELATE_H

#include "draw/draw_list.h"

/* Makes every item paint each pixel wholly or not at all. */
void draw_list_pixelate(DrawList *list);

#endif
