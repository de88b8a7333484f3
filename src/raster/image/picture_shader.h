/* The colours of a DRAW_PICTURE item, as a paint for its rectangle. No pixel depends on the clip. */
#ifndef ANIM_RASTER_IMAGE_PICTURE_SHADER_H
#define ANIM_RASTER_IMAGE_PICTURE_SHADER_H

#include "raster/paint.h"

/* For the canvas pixels in `area`. The caller frees it. NULL without memory. */
PictureShader *picture_shader_create(const PictureView *view, const PictureSampling *sampling, Rect area);
/* As shader_row. */
void picture_shader_row(const PictureShader *shader, int x, int y, int count, Pixel *out);

/* Whether they draw the same, apart from where two frames of a video differ. */
bool pictures_equal(const DrawItem *a, const DrawItem *b);
/* For two equal items: the pixels within `bounds` that their frames' differences reach. */
Damage picture_changes(const DrawItem *old, const DrawItem *now, Rect bounds);

#endif
