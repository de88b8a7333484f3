/* What must be drawn to turn one picture into the next, in indices of the global palette.
 *
 * A lane does not know how a pixel was drawn long ago: a colour outside the palette may have had an entry in
 * a local table. So a pixel that stands still may be drawn again only if its colour is in the palette, and
 * else is left transparent. That is why nothing flickers, and why no frame depends on more than the one
 * before. */
#ifndef ANIM_CODEC_GIF_DELTA_H
#define ANIM_CODEC_GIF_DELTA_H

#include "base/pixmap.h"
#include "codec/palette/color_map.h"

typedef struct {
    Pixmap before;
    ColorMap *map;
    /* Planes of a byte a pixel, in which 0 is none. */
    uint8_t *needed;  /* the index that must be drawn */
    uint8_t *allowed; /* the index that may be drawn; it equals `needed` where there is one */
    uint8_t *exact;   /* the entry that is the pixel's colour */
    uint8_t *close;   /* the entry that is hard to tell from it */
    /* Of the latest comparison. */
    Rect drawn, erased;
    Rect changed;     /* around the pixels whose colour changed */
    bool has_inexact; /* one of those has a colour outside the palette */
    bool has_far;
    bool vector;
    bool is_untouched; /* `before` and the planes are still as they were allocated */
} Delta;

/* It starts from a clear picture. False without memory; free it either way. */
bool delta_create(Delta *delta, int width, int height, const ColorPlan *plan);
void delta_free(Delta *delta);
/* Maps `before` anew. The next comparison must be with the whole of `after`. A still pixel that gains an
 * exact entry is not drawn for that, as nearly all such were drawn exactly in the plan's last turn. */
void delta_use_plan(Delta *delta, const ColorPlan *plan, const Pixmap *after);
/* `after` equals `before` outside `damage`, and then becomes `before`. The result is the same however coarse
 * the damage is. */
void delta_compare(Delta *delta, const Pixmap *after, const Damage *damage);
/* Follows each comparison, with the same arguments: nothing is left to draw. */
void delta_advance(Delta *delta, const Pixmap *after, const Damage *damage);

#endif
