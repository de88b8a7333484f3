/* How much of each pixel a polygon covers, worked out by FreeType. */
#ifndef ANIM_RASTER_COVERAGE_H
#define ANIM_RASTER_COVERAGE_H

#include "draw/flatten.h"
#include "raster/brush.h"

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

typedef struct Scanner Scanner;

/* NULL without memory. */
Scanner *scanner_create(void);
void scanner_free(Scanner *scanner);
/* Every contour counts as closed. The caller frees `*coverage`. */
RasterStatus scanner_cover(Scanner *scanner, const Polylines *polygon, bool even_odd, Rect canvas,
                           RasterBudget budget, Coverage **coverage);

void coverage_paint(const Coverage *coverage, const Brush *brush, Rect clip);

static inline RasterStatus polylines_status(const Polylines *lines) {
    return lines->over_limit ? RASTER_TOO_MANY_SEGMENTS : lines->failed ? RASTER_NO_MEMORY : RASTER_OK;
}

#endif
