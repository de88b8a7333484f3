#include "codec/gif/order.h"

#define MOST_SEARCHES 32768 /* samples with more colours are of pictures that need the whole palette */

typedef struct {
    int changes; /* from one sample to the next, in how much of the picture it covers */
    uint64_t weight, latest;
} Use;

static void count_uses(const Palette *palette, const SampledFrame *frames, int count, Use *uses) {
    PaletteSearch search;
    palette_search_init(&search, palette);
    for (int frame = 0; frame < count; frame++) {
        uint64_t weights[PALETTE_COLORS + 1] = {0};
        const Tally *colors = &frames[frame].sample.colors;
        for (size_t i = 0; i < colors->count; i++) {
            weights[palette_search(&search, colors->items[i].color, 0).index] += colors->items[i].weight;
        }
        for (int i = 1; i <= palette->count; i++) {
            uses[i] = (Use){uses[i].changes + (weights[i] != uses[i].latest), uses[i].weight + weights[i],
                            weights[i]};
        }
    }
}

static bool comes_before(Use a, Use b) {
    return a.changes != b.changes ? a.changes > b.changes : a.weight > b.weight;
}

void order_by_use(Palette *palette, const SampledFrame *frames, int count) {
    size_t searches = 0;
    for (int frame = 0; frame < count; frame++) {
        searches += frames[frame].sample.colors.count;
    }
    if (searches > MOST_SEARCHES) {
        return;
    }
    Use uses[PALETTE_COLORS + 1] = {0};
    count_uses(palette, frames, count, uses);
    for (int i = 2; i <= palette->count; i++) {
        Pixel color = palette->colors[i];
        Use use = uses[i];
        int at = i;
        for (; at > 1 && comes_before(use, uses[at - 1]); at--) {
            uses[at] = uses[at - 1];
            palette->colors[at] = palette->colors[at - 1];
        }
        uses[at] = use;
        palette->colors[at] = color;
    }
}
