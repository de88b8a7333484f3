/* Redraws pictures in the colours of one palette, plainly or dithered. */
#ifndef ANIM_CODEC_GIF_REDUCER_H
#define ANIM_CODEC_GIF_REDUCER_H

#include "base/pixmap.h"
#include "codec/gif/color_map.h"

/* One lane's own. */
typedef struct Reducer Reducer;

/* Unless it is `strict`, flat areas and colours far from the palette are left as they are. `plan` outlives
 * it. NULL without memory. */
Reducer *reducer_create(int width, int height, const ColorPlan *plan, bool strict, bool dither);
/* Accepts NULL. */
void reducer_free(Reducer *reducer);
/* `damage` is against the last picture, and becomes that of the result, which depends on `picture` alone.
 * NULL without memory. */
const Pixmap *reducer_apply(Reducer *reducer, const Pixmap *picture, Damage *damage);

#endif
