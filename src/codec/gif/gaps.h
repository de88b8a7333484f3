/* A gap is a stretch of pixels that need no drawing. Left transparent it is one run, whatever lies there;
 * drawn again, it may join the runs on either side. These choose for each gap, and all draw the same picture.
 */
#ifndef ANIM_CODEC_GIF_GAPS_H
#define ANIM_CODEC_GIF_GAPS_H

#include "codec/gif/image.h"

typedef enum {
    GAPS_PLAIN,   /* those of one colour are drawn */
    GAPS_SHORT,   /* as GAPS_PLAIN, unless they are long */
    GAPS_JOINING, /* as GAPS_PLAIN, if a neighbour has that colour */
    GAPS_LIKELY,  /* GAPS_PLAIN or GAPS_SHORT, whichever looks better */
} GapRule;

/* `out` has room for the pixels and LZW_PADDING. */
void gaps_fill(const IndexChoices *choices, GapRule rule, uint8_t *out);

#endif
