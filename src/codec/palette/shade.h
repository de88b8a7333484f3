/* Finding shades: smooth ramps that only get darker or lighter, as soft shadows do. Where a palette has too
 * few entries for one, it borrows tinted ones from the rest of the picture, and the ramp turns into coloured
 * rings. */
#ifndef ANIM_CODEC_PALETTE_SHADE_H
#define ANIM_CODEC_PALETTE_SHADE_H

#include "codec/palette/histogram.h"

/* Looks at `count` places, which `seed` shifts, and adds `weight` for each that lies in a shade. */
void shade_colors_find(const Pixmap *pixmap, uint32_t count, uint32_t seed, uint64_t weight,
                       Histogram *colors);

#endif
