#include "base/cache/results.h"

#include <stdlib.h>

#define MOST_BYTES ((size_t)128 << 20)
#define LEAST_SLOTS 4096
#define HASH_LANES 4
#define SET_SLOTS 4 /* of sightings */

struct ResultEntry {
    ResultEntry *next;
    uint64_t hash;
    void *result;
    size_t bytes; /* of this and the result */
    int64_t made, used;
    size_t key_length;
    char key[];
};

static uint64_t hash_mix(uint64_t hash, uint64_t word) {
    hash = (hash ^ word) * 0x9e3779b97f4a7c15U;
    return hash ^ hash >> 32;
}

/* By words and in several lanes, since a path's key may be megabytes long: str_hash takes a byte at a time.
 */
static uint64_t hash_bytes(uint64_t hash, const char *data, size_t size) {
    uint64_t lanes[HASH_LANES] = {0}, words[HASH_LANES];
    for (size_t at = 0; at < size; at += sizeof words) {
        if (size - at >= sizeof words) {
            memcpy(words, data + at, sizeof words);
        } else {
            memset(words, 0, sizeof words);
            memcpy(words, data + at, size - at);
        }
        for (int i = 0; i < HASH_LANES; i++) {
            lanes[i] = hash_mix(lanes[i], words[i]);
        }
    }
    for (int i = 0; i < HASH_LANES; i++) {
        hash = hash_mix(hash, lanes[i]);
    }
    return hash;
}

void result_key_add(ResultKey *key, const void *data, size_t size) {
    if (size > 0) {
        key->parts[key->count++] = (Str){data, size};
        key->length += size;
        key->hash = hash_bytes(key->hash, data, size);
    }
}

static bool entry_has_key(const ResultEntry *entry, const ResultKey *key) {
    bool same = entry->hash == key->hash && entry->key_length == key->length;
    const char *at = entry->key;
    for (int i = 0; same && i < key->count; at += key->parts[i++].length) {
        same = memcmp(at, key->parts[i].data, key->parts[i].length) == 0;
    }
    return same;
}

static void remove_entry(ResultCache *cache, ResultEntry **link) {
    ResultEntry *entry = *link;
    *link = entry->next;
    cache->bytes -= entry->bytes;
    cache->count--;
    free(entry->result);
    free(entry);
}

void results_free(ResultCache *cache) {
    for (size_t i = 0; i < cache->bucket_count; i++) {
        while (cache->buckets[i]) {
            remove_entry(cache, &cache->buckets[i]);
        }
    }
    free((void *)cache->buckets);
    free(cache->sightings);
    *cache = (ResultCache){0};
}

/* It has been idle for longer than it was in use. */
static bool is_stale(const ResultCache *cache, const ResultEntry *entry) {
    return cache->frame - entry->used > entry->used - entry->made + 1;
}

void results_next_frame(ResultCache *cache) {
    cache->frame++;
    for (size_t i = 0; cache->has_grown && i < cache->bucket_count && cache->bytes > RESULTS_IDLE_BYTES;
         i++) {
        for (ResultEntry **link = &cache->buckets[(i + (size_t)cache->frame) % cache->bucket_count]; *link;) {
            if (is_stale(cache, *link)) {
                remove_entry(cache, link);
            } else {
                link = &(*link)->next;
            }
        }
    }
    cache->has_grown = false;
    if (2 * cache->misses > cache->sighting_count) { /* they would overwrite each other within a frame */
        size_t count = LEAST_SLOTS;
        while (count < 4 * cache->misses) {
            count *= 2;
        }
        uint32_t *sightings = calloc(count, sizeof *sightings);
        if (sightings) {
            free(cache->sightings);
            cache->sightings = sightings;
            cache->sighting_count = count;
        }
    }
    cache->misses = 0;
}

const void *results_find(ResultCache *cache, const ResultKey *key) {
    ResultEntry *entry = cache->count > 0 ? cache->buckets[key->hash & (cache->bucket_count - 1)] : NULL;
    while (entry && !entry_has_key(entry, key)) {
        entry = entry->next;
    }
    if (!entry) {
        return NULL;
    }
    entry->used = cache->frame;
    return entry->result;
}

bool results_has_seen(ResultCache *cache, const ResultKey *key) {
    cache->misses++;
    if (!cache->sightings) {
        cache->sightings = calloc(LEAST_SLOTS, sizeof *cache->sightings);
        if (!cache->sightings) {
            return false;
        }
        cache->sighting_count = LEAST_SLOTS;
    }
    uint32_t *set = &cache->sightings[key->hash & (cache->sighting_count - SET_SLOTS)];
    uint32_t tag = (uint32_t)(key->hash >> 32) | 1;
    for (int i = 0; i < SET_SLOTS; i++) {
        if (set[i] == tag) {
            cache->has_grown = true; /* so room is made even if this finds none */
            return true;
        }
    }
    /* As if at random: in any fixed order, a crowded set would forget each key just before it came back. */
    size_t slot = hash_mix(key->hash, (uint64_t)cache->frame) % SET_SLOTS;
    for (size_t i = 0; i < SET_SLOTS; i++) {
        slot = set[i] == 0 ? i : slot;
    }
    set[slot] = tag;
    return false;
}

bool results_has_room(const ResultCache *cache, const ResultKey *key, size_t bytes) {
    return cache->bytes + sizeof(ResultEntry) + key->length + bytes <= MOST_BYTES;
}

static void link_entry(ResultCache *cache, ResultEntry *entry) {
    ResultEntry **bucket = &cache->buckets[entry->hash & (cache->bucket_count - 1)];
    entry->next = *bucket;
    *bucket = entry;
}

static bool add_buckets(ResultCache *cache) {
    ResultEntry **old = cache->buckets;
    size_t old_count = cache->bucket_count, count = old_count ? 2 * old_count : 64;
    ResultEntry **buckets = (ResultEntry **)calloc(count, sizeof(ResultEntry *));
    if (!buckets) {
        return false;
    }
    cache->buckets = buckets;
    cache->bucket_count = count;
    for (size_t i = 0; i < old_count; i++) {
        for (ResultEntry *entry = old[i], *next; entry; entry = next) {
            next = entry->next;
            link_entry(cache, entry);
        }
    }
    free((void *)old);
    return true;
}

bool results_keep(ResultCache *cache, const ResultKey *key, void *result, size_t bytes) {
    cache->has_grown = true;
    if (!results_has_room(cache, key, bytes) ||
        (cache->count == cache->bucket_count && !add_buckets(cache))) {
        return false;
    }
    ResultEntry *entry = malloc(sizeof *entry + key->length);
    if (!entry) {
        return false;
    }
    *entry = (ResultEntry){.hash = key->hash,
                           .result = result,
                           .bytes = sizeof *entry + key->length + bytes,
                           .made = cache->frame,
                           .used = cache->frame,
                           .key_length = key->length};
    char *at = entry->key;
    for (int i = 0; i < key->count; at += key->parts[i++].length) {
        memcpy(at, key->parts[i].data, key->parts[i].length);
    }
    link_entry(cache, entry);
    cache->count++;
    cache->bytes += entry->bytes;
    return true;
}
