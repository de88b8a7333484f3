/* Finding every colour of a picture, as long as a palette could hold them. */
#ifndef ANIM_CODEC_GIF_CENSUS_H
#define ANIM_CODEC_GIF_CENSUS_H

#include "base/pixmap.h"
#include "codec/gif/tally.h"

/* Adds the colours in `area`, but gives up once `seen` has more than PALETTE_COLORS. `seen` already has those
 * of the row above. The weights mean nothing. */
void census_add(const Pixmap *pixmap, Rect area, Tally *seen);

#endif
