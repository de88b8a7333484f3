/* What a picture changes of the one before it. Invisible colours are all alike. */
#ifndef ANIM_CODEC_PNG_APNG_CHANGES_H
#define ANIM_CODEC_PNG_APNG_CHANGES_H

#include "frames/source.h"

/* The smallest rectangle around the changes, so it does not depend on how loose the damage is. */
Rect changes_bounds(const Pixmap *before, const Picture *picture);
/* Fills `overlay`, which is the size of `area`, with the changed pixels and clears the others. False if
 * blending it over `before` would not give the picture, or if it clears too little to be worth a try. */
bool changes_overlay(const Pixmap *before, const Pixmap *after, Rect area, Pixmap *overlay);
/* Brings `before` up to date. */
void changes_apply(Pixmap *before, const Picture *picture);

#endif
