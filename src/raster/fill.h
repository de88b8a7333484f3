/* Fillers that need no outline. Each covers pixels by area, and no pixel depends on `clip`, which lies within
 * the pixels that the shape's box touches. */
#ifndef ANIM_RASTER_FILL_H
#define ANIM_RASTER_FILL_H

#include "raster/paint.h"

void fill_box(const Brush *brush, Box box, Rect clip);
/* `hole` is 0, or a radius that makes a fillable ring. */
void fill_disc(const Brush *brush, Vec2 center, double radius, double hole, Rect clip);
bool ring_is_fillable(double radius, double hole);

#endif
