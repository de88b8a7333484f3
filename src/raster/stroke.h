/* From a centre line to the area that a pen covers. It is done in doubles: FreeType's stroker has no dashes,
 * and its fixed point cannot hold every pen that a scene may ask for. */
#ifndef ANIM_RASTER_STROKE_H
#define ANIM_RASTER_STROKE_H

#include "raster/draw_list.h"
#include "raster/flatten.h"

#define STROKE_MITER_LIMIT 4

/* How far the stroke of any outline can stray from it. */
double stroke_reach(const Stroke *stroke);
bool stroke_equal(const Stroke *a, const Stroke *b);
/* Whether dashes or trim leave parts out. */
bool stroke_is_broken(const Stroke *stroke);

/* Adds to `pieces` the parts of `lines` that dashes and trim leave; dashes out of its view are dropped. */
void stroke_break(const Stroke *stroke, const Polylines *lines, Polylines *pieces);
/* Adds to `area`, mapped by `transform`, contours to be filled by the non-zero rule. Repeated points are
 * taken out of `lines`. */
void stroke_expand(const Stroke *stroke, Polylines *lines, const Matrix *transform, Polylines *area);

#endif
