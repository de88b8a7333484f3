#include "codec/gif/census.h"

#include "codec/gif/palette.h"

#define STRIDE 8 /* pixels compared at once */
#define RECENT_BITS 9

/* A pixel like the one above it is no news. */
static void census_row(const Pixel *row, const Pixel *above, int count, Tally *seen, Pixel *recent) {
    if (above && memcmp(row, above, (size_t)count * sizeof *row) == 0) {
        return;
    }
    for (int x = 0; x < count; x += STRIDE) {
        int end = x + STRIDE < count ? x + STRIDE : count;
        if (above && end - x == STRIDE && memcmp(row + x, above + x, STRIDE * sizeof *row) == 0) {
            continue;
        }
        for (int i = x; i < end; i++) {
            Pixel *slot = &recent[pixel_hash(row[i], RECENT_BITS)];
            if (*slot != row[i] && pixel_solid(row[i])) {
                *slot = row[i];
                tally_add(seen, pixel_solid(row[i]), 1);
            }
        }
    }
}

void census_add(const Pixmap *pixmap, Rect area, Tally *seen) {
    Pixel recent[1 << RECENT_BITS] = {0};
    for (int y = area.top; y < area.bottom && seen->count <= PALETTE_COLORS; y++) {
        const Pixel *row = pixmap_row(pixmap, y) + area.left;
        census_row(row, y > 0 ? row - pixmap->width : NULL, area.right - area.left, seen, recent);
    }
}
