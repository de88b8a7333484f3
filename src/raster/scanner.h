/* How much of each pixel a polygon covers, worked out by FreeType, and corrected where the polygon overlaps
 * itself. */
#ifndef ANIM_RASTER_SCANNER_H
#define ANIM_RASTER_SCANNER_H

#include "draw/flatten.h"
#include "raster/outline.h"

typedef struct Scanner Scanner;

static inline RasterStatus polylines_status(const Polylines *lines) {
    return lines->over_limit ? RASTER_TOO_MANY_SEGMENTS : lines->failed ? RASTER_NO_MEMORY : RASTER_OK;
}

/* NULL without memory. */
Scanner *scanner_create(void);
void scanner_free(Scanner *scanner);
/* Every contour counts as closed. The caller frees `*coverage`. */
RasterStatus scanner_cover(Scanner *scanner, const Polylines *polygon, const DrawItem *shape, Rect canvas,
                           RasterBudget budget, Coverage **coverage);

#endif
