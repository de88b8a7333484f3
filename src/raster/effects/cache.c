#include "raster/effects/cache.h"

#include "base/buffer.h"
#include "raster/effects/cast.h"
#include "raster/effects/layer.h"
#include "raster/list_diff.h"

#include <stdlib.h>

/* A filtered layer. */
typedef struct {
    uint32_t key, index; /* its item's key and place in the list */
    Rect canvas;
    KeptPicture *picture; /* NULL until it is drawn */
} Entry;

struct EffectCache {
    const DrawList *list; /* may have been freed by the time that the next one comes */
    Buffer entries;       /* by key, then by index */
    Buffer earlier;       /* those of the list before, while moving on */
    size_t bytes;
};

static Entry *entries_of(const Buffer *entries, size_t *count) {
    *count = entries->length / sizeof(Entry);
    return (Entry *)entries->data;
}

static size_t picture_bytes(Rect area) {
    return sizeof(KeptPicture) + rect_area(area) * sizeof(Pixel);
}

/* Its pixels are not set. NULL if there is no room; the layer is then drawn without being kept. */
static KeptPicture *picture_create(EffectCache *cache, Rect area) {
    size_t bytes = picture_bytes(area);
    KeptPicture *picture = cache->bytes + bytes <= EFFECT_CACHE_BYTES ? malloc(bytes) : NULL;
    if (picture) {
        cache->bytes += bytes;
        picture->area = area;
        picture->stale.count = 0;
    }
    return picture;
}

static void picture_free(EffectCache *cache, KeptPicture *picture) {
    if (picture) {
        cache->bytes -= picture_bytes(picture->area);
        free(picture);
    }
}

static void clear_entries(EffectCache *cache, Buffer *buffer) {
    size_t count;
    Entry *entries = entries_of(buffer, &count);
    for (size_t i = 0; i < count; i++) {
        picture_free(cache, entries[i].picture);
    }
    buffer_clear(buffer);
}

EffectCache *effect_cache_create(void) {
    return calloc(1, sizeof(EffectCache));
}

void effect_cache_free(EffectCache *cache) {
    if (cache) {
        clear_entries(cache, &cache->entries);
        buffer_free(&cache->entries);
        buffer_free(&cache->earlier);
        free(cache);
    }
}

static int compare_entries(const void *first, const void *second) {
    const Entry *a = first, *b = second;
    return a->key != b->key ? (a->key < b->key ? -1 : 1) : (a->index > b->index) - (a->index < b->index);
}

static void list_layers(EffectCache *cache, size_t from, size_t to, Rect canvas) {
    for (size_t i = from; i < to; i++) {
        const DrawItem *item = &cache->list->items[i];
        if (item->kind == DRAW_LAYER && layer_is_filtered(item)) {
            Reach reach = layer_reach(item);
            buffer_append(&cache->entries, &(Entry){item->key, (uint32_t)i, canvas, NULL}, sizeof(Entry));
            list_layers(cache, i + 1, i + draw_item_extent(item), reach_canvas(&reach, canvas));
            i += draw_item_extent(item) - 1;
        }
    }
}

/* The same picture over another area, and clear where that is new. Frees the old one. */
static KeptPicture *picture_resized(EffectCache *cache, KeptPicture *old, Rect area) {
    if (memcmp(&old->area, &area, sizeof area) == 0) {
        return old;
    }
    Rect shared = rect_intersect(old->area, area);
    KeptPicture *picture = rect_is_empty(shared) ? NULL : picture_create(cache, area);
    if (picture) {
        memset(picture->pixels, 0, rect_area(area) * sizeof(Pixel));
        Surface from = {old->pixels, old->area, NULL}, to = {picture->pixels, area, NULL};
        for (int y = shared.top; y < shared.bottom; y++) {
            memcpy(surface_at(&to, shared.left, y), surface_at(&from, shared.left, y),
                   (size_t)(shared.right - shared.left) * sizeof(Pixel));
        }
        for (int i = 0; i < old->stale.count; i++) {
            damage_add(&picture->stale, rect_intersect(old->stale.rects[i], area));
        }
    }
    picture_free(cache, old);
    return picture;
}

/* Hands the picture of `old` to `now`, if it is of any use there. */
static bool pass_on(EffectCache *cache, const DrawList *shown, Entry *old, Entry *now, const Rect *bounds,
                    Arena *scratch) {
    const DrawItem *before = &shown->items[old->index], *layer = &cache->list->items[now->index];
    if (!old->picture || memcmp(&old->canvas, &now->canvas, sizeof(Rect)) != 0 ||
        !layer_filters_equal(before, layer)) {
        return true;
    }
    Damage changes;
    if (!layer_diff(before, layer, bounds + now->index, now->canvas, scratch, &changes)) {
        return false;
    }
    now->picture = picture_resized(cache, old->picture, bounds[now->index]);
    old->picture = NULL;
    for (int i = 0; now->picture && i < changes.count; i++) {
        damage_add(&now->picture->stale, rect_intersect(changes.rects[i], now->picture->area));
    }
    return true;
}

bool effect_cache_advance(EffectCache *cache, const DrawList *shown, const DrawList *list, const Rect *bounds,
                          Rect canvas, Arena *scratch) {
    bool follows = shown && shown == cache->list;
    Buffer spare = cache->earlier;
    cache->earlier = cache->entries;
    cache->entries = spare;
    cache->list = list;
    list_layers(cache, 0, list->count, canvas);
    size_t count, old_count;
    Entry *entries = entries_of(&cache->entries, &count), *old = entries_of(&cache->earlier, &old_count);
    if (count > 0) {
        qsort(entries, count, sizeof *entries, compare_entries);
    }
    bool ok = !cache->entries.failed;
    /* Layers with one key are paired in order. Any pairing is right, as their contents are compared. */
    for (size_t i = 0, k = 0; ok && follows && i < count && k < old_count;) {
        uint32_t key = entries[i].key, old_key = old[k].key;
        ok = key != old_key || pass_on(cache, shown, &old[k], &entries[i], bounds, scratch);
        i += key <= old_key;
        k += old_key <= key;
    }
    clear_entries(cache, &cache->earlier);
    return ok;
}

KeptPicture *effect_cache_find(EffectCache *cache, const DrawItem *layer, Rect bounds) {
    if (!cache) {
        return NULL;
    }
    size_t count;
    Entry *entries = entries_of(&cache->entries, &count);
    Entry wanted = {.key = layer->key, .index = (uint32_t)(layer - cache->list->items)};
    Entry *entry = bsearch(&wanted, entries, count, sizeof *entries, compare_entries);
    if (!entry->picture) {
        entry->picture = picture_create(cache, bounds);
        if (entry->picture) {
            damage_add(&entry->picture->stale, bounds);
        }
    }
    return entry->picture;
}
