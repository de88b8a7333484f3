#include "codec/palette/histogram.h"

#include <stdlib.h>

#define FIRST_SLOT_BITS 11

static uint32_t *slot_of(const Histogram *histogram, Pixel color) {
    uint32_t mask = (1U << histogram->slot_bits) - 1;
    uint32_t at = pixel_hash(color, histogram->slot_bits);
    while (histogram->slots[at] && histogram->items[histogram->slots[at] - 1].color != color) {
        at = (at + 1) & mask;
    }
    return &histogram->slots[at];
}

static void index_items(Histogram *histogram) {
    memset(histogram->slots, 0, sizeof *histogram->slots << histogram->slot_bits);
    for (size_t i = 0; i < histogram->count; i++) {
        *slot_of(histogram, histogram->items[i].color) = (uint32_t)i + 1;
    }
}

static size_t capacity_for(int slot_bits) {
    return ((size_t)1 << slot_bits) / 2;
}

static bool grow(Histogram *histogram) {
    int bits = histogram->slots ? histogram->slot_bits + 1 : FIRST_SLOT_BITS;
    uint32_t *slots = malloc(sizeof *slots << bits);
    HistogramItem *items = slots ? realloc(histogram->items, capacity_for(bits) * sizeof *items) : NULL;
    if (!items) {
        free(slots);
        histogram->failed = true;
        return false;
    }
    free(histogram->slots);
    histogram->items = items;
    histogram->slots = slots;
    histogram->slot_bits = bits;
    index_items(histogram);
    return true;
}

void histogram_add(Histogram *histogram, Pixel color, uint64_t weight) {
    if (histogram->failed || (histogram->count == capacity_for(histogram->slot_bits) && !grow(histogram))) {
        return;
    }
    uint32_t *slot = slot_of(histogram, color);
    if (*slot) {
        histogram->items[*slot - 1].weight += weight;
    } else {
        histogram->items[histogram->count++] = (HistogramItem){color, weight};
        *slot = (uint32_t)histogram->count;
    }
}

void histogram_add_all(Histogram *histogram, const HistogramItem *items, size_t count) {
    for (size_t i = 0; i < count; i++) {
        histogram_add(histogram, items[i].color, items[i].weight);
    }
}

Histogram histogram_copy(const Histogram *histogram) {
    Histogram copy = *histogram;
    if (!histogram->slots) {
        return copy;
    }
    copy.items = malloc(capacity_for(copy.slot_bits) * sizeof *copy.items);
    copy.slots = malloc(sizeof *copy.slots << copy.slot_bits);
    if (!copy.items || !copy.slots) {
        histogram_free(&copy);
        return (Histogram){.failed = true};
    }
    memcpy(copy.items, histogram->items, copy.count * sizeof *copy.items);
    memcpy(copy.slots, histogram->slots, sizeof *copy.slots << copy.slot_bits);
    return copy;
}

const HistogramItem *histogram_find(const Histogram *histogram, Pixel color) {
    uint32_t position = histogram->count > 0 ? *slot_of(histogram, color) : 0;
    return position ? &histogram->items[position - 1] : NULL;
}

static int compare_items(const void *left, const void *right) {
    const HistogramItem *a = left, *b = right;
    if (a->weight != b->weight) {
        return a->weight > b->weight ? -1 : 1;
    }
    return (a->color > b->color) - (a->color < b->color);
}

void histogram_sort(Histogram *histogram) {
    if (histogram->count > 1) {
        qsort(histogram->items, histogram->count, sizeof *histogram->items, compare_items);
        index_items(histogram);
    }
}

void histogram_clear(Histogram *histogram) {
    if (histogram->count > 0) {
        histogram->count = 0;
        index_items(histogram);
    }
}

void histogram_free(Histogram *histogram) {
    free(histogram->items);
    free(histogram->slots);
    *histogram = (Histogram){0};
}

/* Collecting a picture's colours */

#define STRIDE 8 /* pixels compared at once */
#define RECENT_BITS 9

/* Skips pixels that equal the one above, and colours in `recent`, a small cache of those added. */
static void collect_row(const Pixel *row, const Pixel *above, int count, Histogram *histogram,
                        Pixel *recent) {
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
                histogram_add(histogram, pixel_solid(row[i]), 1);
            }
        }
    }
}

void histogram_collect(Histogram *histogram, const Pixmap *pixmap, Rect area) {
    Pixel recent[1 << RECENT_BITS] = {0};
    for (int y = area.top; y < area.bottom && histogram->count <= PALETTE_COLORS; y++) {
        const Pixel *row = pixmap_row(pixmap, y) + area.left;
        collect_row(row, y > 0 ? row - pixmap->width : NULL, area.right - area.left, histogram, recent);
    }
}
