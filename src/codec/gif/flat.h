/* Finding flat areas: squares of one colour, which show a wrong shade as nothing else does. */
#ifndef ANIM_CODEC_GIF_FLAT_H
#define ANIM_CODEC_GIF_FLAT_H

#include "base/pixmap.h"
#include "codec/gif/tally.h"

#define FLAT_SIDE 8
/* Wherever a flat square lies, it covers a whole block of this grid, so only the blocks need looking at. */
#define FLAT_BLOCK (FLAT_SIDE / 2)

/* Adds the colours of the flat areas that reach into `area`, weighted by their size in blocks. */
void flat_colors_find(const Pixmap *pixmap, Rect area, Tally *flats);
/* Adds to `plains` those of the whole picture's `flats` that are not merely bands of a slow gradient. */
void flat_colors_drop_bands(const Pixmap *pixmap, const Tally *flats, Tally *plains);

#endif
