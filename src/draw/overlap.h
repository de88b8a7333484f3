/* The true coverage of pixels where a polygon overlaps or touches itself.
 *
 * FreeType adds up signed areas, and applies the fill rule to the sum. That is right only in a pixel with two
 * neighbouring winding numbers. Where 0 meets 2 it is too heavy, and where 1 meets -1 it leaves a seam. */
#ifndef ANIM_DRAW_OVERLAP_H
#define ANIM_DRAW_OVERLAP_H

#include "draw/chains.h"

#define OVERLAP_MOST_COLUMNS 512
#define OVERLAP_MOST_ROWS 4096
#define OVERLAP_MOST_POINTS 32000 /* so that winding numbers fit in 16 bits */

typedef struct {
    int32_t x, y;
    uint8_t level;
} PixelCoverage;

typedef struct OverlapFinder OverlapFinder;

/* NULL without memory. */
OverlapFinder *overlap_finder_create(void);
void overlap_finder_free(OverlapFinder *finder);
/* Appends a PixelCoverage to `wrong` for each pixel that signed areas get visibly wrong, row by row and from
 * the left. The polygon lies within `tile`, and both are within the limits above. False without memory. */
bool overlap_find(OverlapFinder *finder, const Chains *polygon, bool even_odd, Rect tile, Buffer *wrong);

#endif
