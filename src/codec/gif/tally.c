#include "codec/gif/tally.h"

#include <stdlib.h>

#define FIRST_SLOT_BITS 11

static uint32_t *slot_of(const Tally *tally, Pixel color) {
    uint32_t mask = (1U << tally->slot_bits) - 1;
    uint32_t at = pixel_hash(color, tally->slot_bits);
    while (tally->slots[at] && tally->items[tally->slots[at] - 1].color != color) {
        at = (at + 1) & mask;
    }
    return &tally->slots[at];
}

static void index_items(Tally *tally) {
    memset(tally->slots, 0, sizeof *tally->slots << tally->slot_bits);
    for (size_t i = 0; i < tally->count; i++) {
        *slot_of(tally, tally->items[i].color) = (uint32_t)i + 1;
    }
}

static size_t capacity_for(int slot_bits) {
    return ((size_t)1 << slot_bits) / 2;
}

static bool grow(Tally *tally) {
    int bits = tally->slots ? tally->slot_bits + 1 : FIRST_SLOT_BITS;
    uint32_t *slots = malloc(sizeof *slots << bits);
    TallyItem *items = slots ? realloc(tally->items, capacity_for(bits) * sizeof *items) : NULL;
    if (!items) {
        free(slots);
        tally->failed = true;
        return false;
    }
    free(tally->slots);
    tally->items = items;
    tally->slots = slots;
    tally->slot_bits = bits;
    index_items(tally);
    return true;
}

void tally_add(Tally *tally, Pixel color, uint64_t weight) {
    if (tally->failed || (tally->count == capacity_for(tally->slot_bits) && !grow(tally))) {
        return;
    }
    uint32_t *slot = slot_of(tally, color);
    if (*slot) {
        tally->items[*slot - 1].weight += weight;
    } else {
        tally->items[tally->count++] = (TallyItem){color, weight};
        *slot = (uint32_t)tally->count;
    }
}

void tally_add_all(Tally *tally, const TallyItem *items, size_t count) {
    for (size_t i = 0; i < count; i++) {
        tally_add(tally, items[i].color, items[i].weight);
    }
}

const TallyItem *tally_find(const Tally *tally, Pixel color) {
    uint32_t position = tally->count > 0 ? *slot_of(tally, color) : 0;
    return position ? &tally->items[position - 1] : NULL;
}

static int compare_items(const void *left, const void *right) {
    const TallyItem *a = left, *b = right;
    if (a->weight != b->weight) {
        return a->weight > b->weight ? -1 : 1;
    }
    return (a->color > b->color) - (a->color < b->color);
}

void tally_sort(Tally *tally) {
    if (tally->count > 1) {
        qsort(tally->items, tally->count, sizeof *tally->items, compare_items);
        index_items(tally);
    }
}

void tally_clear(Tally *tally) {
    if (tally->count > 0) {
        tally->count = 0;
        index_items(tally);
    }
}

void tally_free(Tally *tally) {
    free(tally->items);
    free(tally->slots);
    *tally = (Tally){0};
}
