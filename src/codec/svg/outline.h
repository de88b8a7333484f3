/* The paths of SVG's shapes, and their corners. */
#ifndef ANIM_CODEC_SVG_OUTLINE_H
#define ANIM_CODEC_SVG_OUTLINE_H

#include "codec/svg/loader.h"

/* Clockwise from the top left, with corners of these radii; an ellipse starts on its right. NULL if the
 * numbers overflow. */
const Path *svg_rect_path(SvgLoader *loader, Box box, Vec2 radii);
const Path *svg_ellipse_path(SvgLoader *loader, Vec2 center, Vec2 radii);
const Path *svg_path_mapped(SvgLoader *loader, const Path *path, const Matrix *transform);
/* Whether filling it fills its bounds exactly. */
bool svg_path_is_box(const Path *path);

/* Where segments meet or a subpath ends. The directions have length 1, or 0 where there is no segment. */
typedef struct {
    Vec2 at, arriving, leaving;
    bool is_first, is_last; /* of the whole path */
} SvgVertex;

void svg_path_vertices(const Path *path, void (*visit)(void *context, const SvgVertex *vertex),
                       void *context);
/* Around the stroke, with its mitres as they are rather than as long as they might be. */
Box svg_stroke_box(const Path *path, const Stroke *stroke);

#endif
