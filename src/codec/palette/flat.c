#include "codec/palette/flat.h"

#include "codec/palette/palette.h"

#define STRIDE 16         /* blocks of a background that are passed over at once */
#define SOFT_STEP (4 * 4) /* the squared distance up to which neighbouring blocks belong to one gradient */
#define WIDEST_BAND 48    /* in blocks of area for each block of soft edge */

static bool is_filled(const Pixmap *pixmap, Rect area, Pixel pixel) {
    if (area.left < 0 || area.top < 0 || area.right > pixmap->width || area.bottom > pixmap->height) {
        return false;
    }
    for (int y = area.top; y < area.bottom; y++) {
        const Pixel *row = pixmap_row(pixmap, y);
        for (int x = area.left; x < area.right; x++) {
            if (row[x] != pixel) {
                return false;
            }
        }
    }
    return true;
}

/* Grows the block sideways, then up and down. A picture narrower than a square need only be spanned. */
static bool grows_to_square(const Pixmap *pixmap, Rect r, Pixel pixel) {
    if (!is_filled(pixmap, r, pixel)) {
        return false;
    }
    while (r.right - r.left < FLAT_SIDE && r.right - r.left < pixmap->width) {
        if (is_filled(pixmap, (Rect){r.right, r.top, r.right + 1, r.bottom}, pixel)) {
            r.right++;
        } else if (is_filled(pixmap, (Rect){r.left - 1, r.top, r.left, r.bottom}, pixel)) {
            r.left--;
        } else {
            return false;
        }
    }
    while (r.bottom - r.top < FLAT_SIDE && r.bottom - r.top < pixmap->height) {
        if (is_filled(pixmap, (Rect){r.left, r.bottom, r.right, r.bottom + 1}, pixel)) {
            r.bottom++;
        } else if (is_filled(pixmap, (Rect){r.left, r.top - 1, r.right, r.top}, pixel)) {
            r.top--;
        } else {
            return false;
        }
    }
    return true;
}

/* A quick test that nearly all blocks inside small shapes fail: a square reaches 2 pixels beyond the block,
 * on one side or the other. */
static bool may_grow(const Pixmap *pixmap, int x, int y) {
    if (x < 2 || y < 2 || x + FLAT_BLOCK + 2 > pixmap->width || y + FLAT_BLOCK + 2 > pixmap->height) {
        return true;
    }
    const Pixel *top = pixmap_row(pixmap, y) + x, *bottom = pixmap_row(pixmap, y + FLAT_BLOCK - 1) + x;
    const Pixel *above = pixmap_row(pixmap, y - 2) + x, *below = pixmap_row(pixmap, y + FLAT_BLOCK + 1) + x;
    Pixel p = top[0];
    return (((top[-2] == p) & (bottom[-2] == p)) |
            ((top[FLAT_BLOCK + 1] == p) & (bottom[FLAT_BLOCK + 1] == p))) &
           (((above[0] == p) & (above[FLAT_BLOCK - 1] == p)) |
            ((below[0] == p) & (below[FLAT_BLOCK - 1] == p)));
}

static bool all_start_with(const Pixel *top, Pixel pixel) {
    Pixel unlike = 0;
    for (int block = 0; block < STRIDE; block++) {
        unlike |= top[block * FLAT_BLOCK] ^ pixel;
    }
    return unlike == 0;
}

static void add_blocks(Histogram *flats, Pixel pixel, uint64_t blocks) {
    if (blocks > 0 && pixel_solid(pixel)) {
        histogram_add(flats, pixel_solid(pixel), blocks);
    }
}

void flat_colors_find(const Pixmap *pixmap, Rect area, Histogram *flats) {
    Rect reach = {area.left - FLAT_SIDE, area.top - FLAT_SIDE, area.right + FLAT_SIDE,
                  area.bottom + FLAT_SIDE};
    reach = rect_intersect(reach, pixmap_rect(pixmap));
    Pixel latest = 0; /* known to be flat, or clear, so further blocks of it need no proof */
    uint64_t blocks = 0;
    for (int y = reach.top / FLAT_BLOCK * FLAT_BLOCK; y + FLAT_BLOCK <= reach.bottom; y += FLAT_BLOCK) {
        const Pixel *top = pixmap_row(pixmap, y), *bottom = pixmap_row(pixmap, y + FLAT_BLOCK - 1);
        for (int x = reach.left / FLAT_BLOCK * FLAT_BLOCK; x + FLAT_BLOCK <= reach.right; x += FLAT_BLOCK) {
            if (x % (STRIDE * FLAT_BLOCK) == 0 && x + STRIDE * FLAT_BLOCK <= reach.right &&
                all_start_with(top + x, latest)) {
                blocks += STRIDE;
                x += (STRIDE - 1) * FLAT_BLOCK;
                continue;
            }
            Pixel pixel = top[x];
            blocks += pixel == latest;
            Pixel unlike = (pixel ^ top[x + FLAT_BLOCK - 1]) | (pixel ^ bottom[x]) |
                           (pixel ^ bottom[x + FLAT_BLOCK - 1]);
            if ((unlike | (pixel == latest)) == 0 && may_grow(pixmap, x, y) &&
                grows_to_square(pixmap, (Rect){x, y, x + FLAT_BLOCK, y + FLAT_BLOCK}, pixel)) {
                add_blocks(flats, latest, blocks);
                latest = pixel;
                blocks = 1;
            }
        }
    }
    add_blocks(flats, latest, blocks);
}

static void add_soft_edge(Histogram *edges, Pixel a, Pixel b) {
    if (a != b && pixel_solid(a) && pixel_solid(b) && pixel_distance(a, b) <= SOFT_STEP) {
        histogram_add(edges, pixel_solid(a), 1);
        histogram_add(edges, pixel_solid(b), 1);
    }
}

/* Both sides must hold for another block, which the faint rim of a smoothed shape does not. */
static void add_soft_edges(Histogram *edges, const Pixel *first, size_t step, int count) {
    for (int i = 2; i + 1 < count; i++) {
        const Pixel *at = first + (size_t)i * step;
        if (*at != *(at - step) && pixel_distance(*(at - 2 * step), *(at + step)) <= 9 * SOFT_STEP) {
            add_soft_edge(edges, *(at - step), *at);
        }
    }
}

void flat_colors_drop_bands(const Pixmap *pixmap, const Histogram *flats, Histogram *fills) {
    Histogram edges = {0};
    int columns = pixmap->width / FLAT_BLOCK, rows = pixmap->height / FLAT_BLOCK;
    for (int row = 0; flats->count > 0 && row < rows; row++) {
        add_soft_edges(&edges, pixmap_row(pixmap, row * FLAT_BLOCK), FLAT_BLOCK, columns);
    }
    for (int column = 0; flats->count > 0 && column < columns; column++) {
        add_soft_edges(&edges, pixmap->pixels + (size_t)column * FLAT_BLOCK,
                       FLAT_BLOCK * (size_t)pixmap->width, rows);
    }
    for (size_t i = 0; i < flats->count; i++) {
        const HistogramItem *edge = histogram_find(&edges, flats->items[i].color);
        if (!edge || edge->weight * WIDEST_BAND < flats->items[i].weight) {
            histogram_add(fills, flats->items[i].color, flats->items[i].weight);
        }
    }
    fills->failed |= edges.failed;
    histogram_free(&edges);
}
