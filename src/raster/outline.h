/* The coverage of any filled or stroked shape, remembered for as long as it keeps coming back. */
#ifndef ANIM_RASTER_OUTLINE_H
#define ANIM_RASTER_OUTLINE_H

#include "base/cache/results.h"
#include "raster/paint.h"

#define OUTLINE_TOLERANCE 0.02 /* pixels that a line may stray from its curve */

typedef enum {
    RASTER_OK,
    RASTER_NO_MEMORY,
    RASTER_TOO_MANY_SEGMENTS,
    RASTER_TOO_LARGE,
    RASTER_CANCELLED,
} RasterStatus;

/* What a frame may still use. */
typedef struct {
    size_t segments, bytes;
} RasterBudget;

typedef struct {
    int32_t x;
    uint16_t length;
    uint8_t level;
} CoverageRun;

/* One block on the heap. */
typedef struct {
    size_t bytes;    /* of the block */
    size_t segments; /* what it took from the budget */
    Rect area;
    CoverageRun *runs;
    uint32_t row_starts[]; /* into `runs`, for each row of `area` and its end */
} Coverage;

/* Paints the covered pixels that lie within `clip`. */
void coverage_paint(const Coverage *coverage, const Brush *brush, Rect clip);

typedef struct Outliner Outliner;

/* NULL without memory. */
Outliner *outliner_create(void);
void outliner_free(Outliner *outliner);
/* `shape` is a rect, an ellipse or a path. Takes its segments from the budget, remembered or not.
 * `*coverage` is valid until the next call. */
RasterStatus outliner_cover(Outliner *outliner, ResultCache *cache, const DrawItem *shape, Rect canvas,
                            RasterBudget *budget, const Coverage **coverage);

#endif
