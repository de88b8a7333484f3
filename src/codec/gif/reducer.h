/* What the quality options do to a picture before it is coded: --matte and --colors. */
#ifndef ANIM_CODEC_GIF_REDUCER_H
#define ANIM_CODEC_GIF_REDUCER_H

#include "base/pixmap.h"
#include "codec/palette/color_map.h"
#include "frames/source.h"

/* Blends partly clear pixels over a colour, since a GIF's are either clear or opaque. One lane's own.
 * Only `color` is set at first; 0 leaves pictures as they are. */
typedef struct {
    Pixel color;
    Pixmap blended;
} Matte;

/* Must see each of a viewer's pictures. The result has the same damage. NULL without memory. */
const Pixmap *matte_apply(Matte *matte, const Picture *picture);
void matte_free(Matte *matte);

/* Redraws pictures in the colours of one palette. One lane's own. */
typedef struct Reducer Reducer;

/* `plan` outlives it. NULL without memory. */
Reducer *reducer_create(int width, int height, const ColorPlan *plan);
/* Accepts NULL. */
void reducer_free(Reducer *reducer);
/* `damage` is against the last picture, and holds for the result too. */
const Pixmap *reducer_apply(Reducer *reducer, const Pixmap *picture, const Damage *damage);

#endif
