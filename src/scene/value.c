#include "scene/value.h"

#include "base/utf8.h"

Items *items_create(Arena *arena, size_t count) {
    bool fits = count <= (SIZE_MAX - sizeof(Items)) / sizeof(Value);
    Items *items = arena_alloc(arena, fits ? sizeof(Items) + count * sizeof(Value) : SIZE_MAX);
    items->count = count;
    return items;
}

size_t key_position(const Str *keys, size_t count, Str key, size_t *work) {
    for (size_t i = 0; i < count; i++) {
        if (str_equal(keys[i], key)) {
            *work += key_search_work(i + 1, key);
            return i;
        }
    }
    size_t at = 0;
    *work += key_search_work(count, key);
    for (; at < count && !utf8_equivalent(keys[at], key); at++) {
        *work += utf8_equivalence_work(keys[at], key);
    }
    return at;
}

const Value *items_find(const Items *record, Str key) {
    for (size_t i = 0; record->keys && i < record->count; i++) {
        if (str_equal(record->keys[i], key)) {
            return &record->values[i];
        }
    }
    return NULL;
}
