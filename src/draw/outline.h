/* The shapes of a draw list as one path. */
#ifndef ANIM_DRAW_OUTLINE_H
#define ANIM_DRAW_OUTLINE_H

#include "draw/draw_list.h"

/* Every rectangle, ellipse and path where it lies, back to front. A stroke gives its centre line, and masks
 * are left out. The path is in the list's arena; NULL without memory. */
const Path *draw_list_outline(DrawList *list);

#endif
