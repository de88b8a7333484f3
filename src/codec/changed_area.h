/* What a picture changes of the one before it, for writers that store only that. */
#ifndef ANIM_CODEC_CHANGED_AREA_H
#define ANIM_CODEC_CHANGED_AREA_H

#include "frames/source.h"

/* The smallest rectangle around the changes within `area`. */
Rect changes_within(const Pixmap *before, const Pixmap *after, Rect area);
/* The same for a whole picture, so it does not depend on how loose the damage is. */
Rect changes_bounds(const Pixmap *before, const Picture *picture);
/* Brings `before` up to date. */
void changes_apply(Pixmap *before, const Picture *picture);

#endif
