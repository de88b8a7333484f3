/* Fillers that need no outline. Each covers pixels by area, and no pixel depends on `clip`, which lies within
 * the pixels that the shape's box touches. */
#ifndef ANIM_RASTER_FILL_H
#define ANIM_RASTER_FILL_H

#include "raster/brush.h"

void fill_box(const Brush *brush, Box box, Rect clip);
void fill_disc(const Brush *brush, Vec2 center, double radius, Rect clip);

#endif
