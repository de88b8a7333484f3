/* Enlarging pixel art: each pixel takes the one under its centre, at any factor. */
#ifndef ANIM_FRAMES_ENLARGE_H
#define ANIM_FRAMES_ENLARGE_H

#include "base/pixmap.h"

/* Brings `to` up to date with the parts of `from` in `damage`, and replaces that with what it changed. */
void pixmap_enlarge(Pixmap *to, const Pixmap *from, double factor, Damage *damage);

#endif
