/* Results that keep being asked for, such as the coverage of a shape that stands still. It holds a few
 * megabytes of any age, and beyond that only what is still in use. */
#ifndef ANIM_RASTER_RESULTS_H
#define ANIM_RASTER_RESULTS_H

#include "base/str.h"

#define RESULTS_IDLE_BYTES ((size_t)4 << 20)
#define RESULT_KEY_PARTS 6

/* All that a result depends on, in parts that are borrowed. Start from a zeroed one. */
typedef struct {
    Str parts[RESULT_KEY_PARTS];
    int count;
    size_t length;
    uint64_t hash;
} ResultKey;

void result_key_add(ResultKey *key, const void *data, size_t size);

typedef struct ResultEntry ResultEntry;

/* Zeroed, it is empty. */
typedef struct {
    ResultEntry **buckets;
    size_t bucket_count, count, bytes;
    uint32_t *sightings; /* of keys that it doesn't hold */
    size_t sighting_count;
    size_t misses; /* in this frame */
    bool has_grown;
    int64_t frame;
} ResultCache;

void results_free(ResultCache *cache);
/* Frees what has fallen out of use, so results are valid until this is called. */
void results_next_frame(ResultCache *cache);
/* NULL if it isn't held. */
const void *results_find(ResultCache *cache, const ResultKey *key);
/* For a key that isn't held: whether it was asked for lately too. What moves never is, and so takes no room.
 */
bool results_has_seen(ResultCache *cache, const ResultKey *key);
bool results_has_room(const ResultCache *cache, const ResultKey *key, size_t bytes);
/* Takes over `result`, one block on the heap, unless it returns false for want of room or memory. */
bool results_keep(ResultCache *cache, const ResultKey *key, void *result, size_t bytes);

#endif
