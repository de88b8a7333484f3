/* A histogram of opaque colours, each with a weight. Zeroed, it is empty. After a failed allocation,
 * adding does nothing. */
#ifndef ANIM_CODEC_PALETTE_HISTOGRAM_H
#define ANIM_CODEC_PALETTE_HISTOGRAM_H

#include "base/pixmap.h"
#include "codec/palette/palette.h"

typedef struct {
    Pixel color;
    uint64_t weight;
} HistogramItem;

typedef struct {
    HistogramItem *items; /* in order of first addition */
    size_t count;
    uint32_t *slots; /* a hash table of positions in `items`, from 1 */
    int slot_bits;
    bool failed;
} Histogram;

void histogram_add(Histogram *histogram, Pixel color, uint64_t weight);
void histogram_add_all(Histogram *histogram, const HistogramItem *items, size_t count);
/* Adds each colour of `area` with a weight that means nothing, but stops soon after the histogram has more
 * than PALETTE_COLORS. It must already have the colours of the row above `area`. */
void histogram_collect(Histogram *histogram, const Pixmap *pixmap, Rect area);
/* The caller frees it. Without memory it is empty, and has failed. */
Histogram histogram_copy(const Histogram *histogram);
/* NULL if it is not there. */
const HistogramItem *histogram_find(const Histogram *histogram, Pixel color);
/* Heaviest first, then by colour, so the order of additions leaves no trace. */
void histogram_sort(Histogram *histogram);
void histogram_clear(Histogram *histogram);
void histogram_free(Histogram *histogram);

/* Place `n` of the R2 sequence, which covers a picture evenly and is in step with no pattern. */
static inline void sample_place(uint32_t n, int width, int height, int *x, int *y) {
    uint32_t u = (1U << 31) + n * 0xc13fa9a9U, v = (1U << 31) + n * 0x91e10da5U;
    *x = (int)(u * (uint64_t)width >> 32);
    *y = (int)(v * (uint64_t)height >> 32);
}

static inline Pixel pixmap_sample(const Pixmap *pixmap, uint32_t n) {
    int x, y;
    sample_place(n, pixmap->width, pixmap->height, &x, &y);
    return pixmap_row(pixmap, y)[x];
}

#endif
