/* The coverage of any filled or stroked shape, remembered for as long as it keeps coming back. */
#ifndef ANIM_RASTER_OUTLINE_H
#define ANIM_RASTER_OUTLINE_H

#include "raster/coverage.h"

#define OUTLINE_CACHE_BYTES ((size_t)4 << 20)

typedef struct Outliner Outliner;

/* NULL without memory. */
Outliner *outliner_create(void);
void outliner_free(Outliner *outliner);
/* `shape` is a rect, an ellipse or a path. Takes its segments from the budget, remembered or not.
 * `*coverage` is valid until the next call. */
RasterStatus outliner_cover(Outliner *outliner, const DrawItem *shape, Rect canvas, RasterBudget *budget,
                            const Coverage **coverage);

#endif
