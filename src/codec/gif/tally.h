/* Opaque colours, each with a weight. A zeroed Tally is ready; after a failed allocation adding does nothing.
 */
#ifndef ANIM_CODEC_GIF_TALLY_H
#define ANIM_CODEC_GIF_TALLY_H

#include "base/color.h"

typedef struct {
    Pixel color;
    uint64_t weight;
} TallyItem;

typedef struct {
    TallyItem *items; /* in order of first addition */
    size_t count;
    uint32_t *slots; /* a hash table of positions in `items`, from 1 */
    int slot_bits;
    bool failed;
} Tally;

/* What GIF can show of a pixel: its colour at full alpha, or 0 if its alpha is under 50%. */
static inline Pixel pixel_solid(Pixel pixel) {
    return pixel >> 31 ? pixel | PIXEL_BLACK : 0;
}

#define PIXEL_HASH_FACTOR 0x9e3779b1U

static inline uint32_t pixel_hash(Pixel pixel, int bits) {
    return pixel * PIXEL_HASH_FACTOR >> (32 - bits);
}

void tally_add(Tally *tally, Pixel color, uint64_t weight);
void tally_add_all(Tally *tally, const TallyItem *items, size_t count);
/* NULL if it is not there. */
const TallyItem *tally_find(const Tally *tally, Pixel color);
/* Heaviest first, then by colour, so the order of additions leaves no trace. */
void tally_sort(Tally *tally);
void tally_clear(Tally *tally);
void tally_free(Tally *tally);

#endif
