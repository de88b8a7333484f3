#include "scene/value.h"

Items *items_create(Arena *arena, size_t count) {
    bool fits = count <= (SIZE_MAX - sizeof(Items)) / sizeof(Value);
    Items *items = arena_alloc(arena, fits ? sizeof(Items) + count * sizeof(Value) : SIZE_MAX);
    items->count = count;
    return items;
}

const Value *items_find(const Items *record, Str key) {
    for (size_t i = 0; record->keys && i < record->count; i++) {
        if (str_equal(record->keys[i], key)) {
            return &record->values[i];
        }
    }
    return NULL;
}
