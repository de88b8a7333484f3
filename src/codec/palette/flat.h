/* Finding flat areas: squares of one colour. A wrong shade shows most there, so palettes keep them exact. */
#ifndef ANIM_CODEC_PALETTE_FLAT_H
#define ANIM_CODEC_PALETTE_FLAT_H

#include "base/pixmap.h"
#include "codec/palette/histogram.h"

#define FLAT_SIDE 8
/* Wherever a flat square lies, it covers a whole block of this grid, so only the blocks need looking at. */
#define FLAT_BLOCK (FLAT_SIDE / 2)

/* Adds the colours of the flat areas that reach into `area`, weighted by their size in blocks. */
void flat_colors_find(const Pixmap *pixmap, Rect area, Histogram *flats);
/* Adds to `fills` those of the whole picture's `flats` that fill shapes, and are not bands of a slow
 * gradient. */
void flat_colors_drop_bands(const Pixmap *pixmap, const Histogram *flats, Histogram *fills);

#endif
