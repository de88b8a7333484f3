/* Exif's eight ways to store a picture, and the way from each to an upright one. */
#ifndef ANIM_CODEC_ORIENTATION_H
#define ANIM_CODEC_ORIENTATION_H

#include "base/pixmap.h"
#include "base/str.h"

/* What to do to a stored picture: the flips come first. Zeroed, the picture is upright already. */
typedef struct {
    bool flips_x, flips_y, swaps_axes;
} Orientation;

/* `exif` starts at its TIFF header. Without a valid tag, the picture is upright. */
Orientation orientation_from_exif(Str exif);
/* Copies `area` of a stored picture to its place in the upright one, and returns that place. */
Rect orientation_copy(Orientation orientation, const Pixmap *upright, const Pixmap *stored, Rect area);

static inline bool orientation_is_upright(Orientation orientation) {
    return !orientation.flips_x && !orientation.flips_y && !orientation.swaps_axes;
}

/* Finds a tag that holds one whole number in the first directory of TIFF data. 0 if there is none. */
uint32_t tiff_number(Str tiff, unsigned tag);

#endif
