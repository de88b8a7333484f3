/* Strokes a contour with FT_Stroker, in a fixed-point space scaled to fit it. */
#ifndef ANIM_RASTER_STROKE_FREETYPE_H
#define ANIM_RASTER_STROKE_FREETYPE_H

#include "raster/stroke.h"

/* Takes two or more points without repeats, and adds their stroke to `area` as stroke_expand does, or marks
 * it failed. Returns false, adding nothing, for what FT_Stroker would draw wrongly:
 * - a pen over 256 pixels wide. Its arcs are one cubic a quarter turn, which strays by 2.7e-4 radii, and its
 *   angles are good to 4e-6 radians, at whatever scale it works;
 * - a contour so much larger than its shortest line that 30 bits lose that line's direction;
 * - a curve that turns sharply within a contour that has mitred or bevelled corners: it needs a round join
 *   there, and FT_Stroker has one join for all;
 * - a closed contour of two points, which it would cover twice;
 * - more points than an FT_Outline can count. */
bool stroker_trace(Stroker *stroker, const Stroke *stroke, const FlatPoint *points, size_t count, bool closed,
                   const Matrix *transform, Polylines *area);

#endif
