/* The blur and the shadows of any layer, made from a drawing of what it holds. */
#ifndef ANIM_RASTER_EFFECTS_FILTER_H
#define ANIM_RASTER_EFFECTS_FILTER_H

#include "raster/item.h"

/* Sets the clips of `out` to the job's filtered layer, before its opacity and its blend mode. */
bool filter_draw(const ItemJob *job, const Surface *out);

#endif
