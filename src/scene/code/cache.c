#include "scene/code/cache.h"

#include "scene/eval.h"

#include <stdlib.h>

/* There is room for this much, and for several versions of the longest text that has been asked about. */
#define SPARE_BYTES (LIMIT_LIVE_BYTES / 64)
#define BYTES_PER_TEXT_BYTE 1024
#define MOST_BYTES (LIMIT_LIVE_BYTES / 4)
#define STEADY_FRAMES 3
#define BUCKETS 4096
#define HASHED_BYTES 64

typedef struct Entry {
    CacheMaker *make; /* NULL for a Streak */
    CacheKey key;
    void *value;
    struct Entry *next;
} Entry;

/* For how many frames a node has asked about one key. */
typedef struct {
    uint64_t hash;
    double time;
    int frames;
} Streak;

struct CodeCache {
    Asset asset;
    Arena arena;
    size_t longest;
    Entry *buckets[BUCKETS];
};

static void cache_free(Asset *asset) {
    arena_free(&((CodeCache *)asset)->arena);
    free(asset);
}

static const AssetType cache_type = {.free = cache_free};

CodeCache *code_cache_of(Scene *scene) {
    for (Asset *asset = scene->assets; asset; asset = asset->next) {
        if (asset->type == &cache_type) {
            return (CodeCache *)asset;
        }
    }
    CodeCache *cache = calloc(1, sizeof *cache);
    if (cache) {
        cache->asset = (Asset){.type = &cache_type, .next = scene->assets};
        scene->assets = &cache->asset;
    }
    return cache;
}

/* Only the start of the text is hashed, since comparing all of it is far quicker. */
static uint64_t key_hash(CacheKey key) {
    Str start = {key.text.data, key.text.length < HASHED_BYTES ? key.text.length : HASHED_BYTES};
    uint64_t hash = (str_hash(key.settings) + key.text.length) * 0x9e3779b97f4a7c15U ^ str_hash(start);
    return hash ^ hash >> 32;
}

static Entry *find_entry(const Call *call, const CodeCache *cache, CacheMaker *make, CacheKey key) {
    Entry *entry = cache->buckets[key_hash(key) % BUCKETS];
    while (entry && !(entry->make == make && str_equal(entry->key.settings, key.settings) &&
                      str_equal(entry->key.text, key.text))) {
        entry = entry->next;
    }
    call_charge(call, 1 + key.settings.length / 16 + key.text.length / 64);
    return entry;
}

/* It fails as the call's own arena does. */
static Arena *open_arena(const Call *call, CodeCache *cache) {
    cache->arena.limit = call->arena->limit;
    cache->arena.on_failure = call->arena->on_failure;
    cache->arena.failure_context = call->arena->failure_context;
    return &cache->arena;
}

static Entry *add_entry(CodeCache *cache, CacheMaker *make, CacheKey key, const void *value) {
    Entry **bucket = &cache->buckets[key_hash(key) % BUCKETS];
    Entry entry = {make,
                   {arena_str(&cache->arena, key.settings), arena_str(&cache->arena, key.text)},
                   (void *)value,
                   *bucket};
    return *bucket = arena_copy(&cache->arena, &entry, sizeof entry);
}

const void *code_cache_get(const Call *call, CodeCache *cache, CacheMaker *make, const void *data,
                           CacheKey key, bool keep) {
    const Entry *entry = find_entry(call, cache, make, key);
    if (entry) {
        return entry->value;
    }
    cache->longest = key.text.length > cache->longest ? key.text.length : cache->longest;
    bool is_folding = call->arena == &call->eval->scene->arena; /* so the result is a constant */
    if (!keep || is_folding || cache->arena.size >= MOST_BYTES ||
        cache->arena.size >= SPARE_BYTES + BYTES_PER_TEXT_BYTE * cache->longest) {
        return make(call, call->arena, data);
    }
    return add_entry(cache, make, key, make(call, open_arena(call, cache), data))->value;
}

bool code_cache_is_steady(const Call *call, CodeCache *cache, const Node *node, CacheKey key) {
    CacheKey own = {{(const char *)&node->index, sizeof node->index}, str_from("")};
    Entry *entry = find_entry(call, cache, NULL, own);
    entry = entry ? entry : add_entry(cache, NULL, own, ARENA_NEW(open_arena(call, cache), Streak));
    Streak *streak = entry->value;
    uint64_t hash = key_hash(key);
    streak->frames = hash != streak->hash ? 1
                                          : streak->frames + (streak->frames < STEADY_FRAMES &&
                                                              call->eval->time != streak->time);
    streak->hash = hash;
    streak->time = call->eval->time;
    return streak->frames == STEADY_FRAMES;
}
