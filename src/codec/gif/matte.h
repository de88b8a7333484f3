/* Blending partly clear pixels over a colour, since a GIF's are either clear or opaque. */
#ifndef ANIM_CODEC_GIF_MATTE_H
#define ANIM_CODEC_GIF_MATTE_H

#include "frames/source.h"

/* One lane's own. Only `color` is set at first; 0 leaves pictures as they are. */
typedef struct {
    Pixel color;
    Pixmap blended;
} Matte;

/* Must see each of a viewer's pictures. The result has the same damage. NULL without memory. */
const Pixmap *matte_apply(Matte *matte, const Picture *picture);
void matte_free(Matte *matte);

#endif
