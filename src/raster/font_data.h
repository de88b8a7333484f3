/* The built-in fonts' files, embedded at build time. */
#ifndef ANIM_RASTER_FONT_DATA_H
#define ANIM_RASTER_FONT_DATA_H

#include "raster/font.h"

Str font_data(BuiltinFont which, bool bold);

#endif
