/* Finds where two pictures of one size differ. */
#ifndef ANIM_REEL_PICTURE_DIFF_H
#define ANIM_REEL_PICTURE_DIFF_H

#include "base/pixmap.h"

/* Looks only inside `area`, and gives at most one rectangle for each band of rows. */
Damage picture_diff(const Pixmap *before, const Pixmap *after, Rect area);

#endif
