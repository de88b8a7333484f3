#include "base/arena.h"

#include <stdio.h>
#include <stdlib.h>

#define SMALLEST_CHUNK ((size_t)1 << 10)
#ifdef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
#define LARGEST_CHUNK 0 /* a block for each allocation, so that AddressSanitizer sees it overflow */
#else
#define LARGEST_CHUNK ((size_t)16 << 20)
#endif

struct ArenaChunk {
    ArenaChunk *older;
    size_t size;
    char bytes[];
};

static void *arena_fail(Arena *arena, bool over_limit) {
    if (arena->on_failure) {
        arena->on_failure(arena->failure_context, over_limit);
    }
    return NULL;
}

static size_t smaller(size_t a, size_t b) {
    return a < b ? a : b;
}

/* Each chunk is half as large as all before it. A request too large for that gets a chunk of its own. */
static void *alloc_in_new_chunk(Arena *arena, size_t size) {
    size_t room = SIZE_MAX / 2;
    if (arena->limit) {
        room = arena->limit > arena->size ? arena->limit - arena->size : 0;
    }
    if (size > room) {
        return arena_fail(arena, arena->limit != 0);
    }
    size_t usual = smaller(smaller(SMALLEST_CHUNK + arena->size / 2, LARGEST_CHUNK), room) & ~(size_t)7;
    bool alone = size >= usual;
    ArenaChunk *chunk = alone ? calloc(1, sizeof *chunk + size) : malloc(sizeof *chunk + usual);
    if (!chunk) {
        return arena_fail(arena, false);
    }
    chunk->size = alone ? size : usual;
    /* This spares page faults. On the benchmark's scene of 20,000 nodes, `check` takes 0.66 s with it and
     * 0.73 s without (medians of 11 alternating runs). */
    memory_ask_for_huge_pages(chunk->bytes, chunk->size);
    chunk->older = arena->chunks;
    arena->chunks = chunk;
    arena->size += chunk->size;
    if (!alone) {
        arena->next = chunk->bytes + size;
        arena->end = chunk->bytes + usual;
        memset(chunk->bytes, 0, size);
    }
    return chunk->bytes;
}

void *arena_alloc(Arena *arena, size_t size) {
    if (size > SIZE_MAX / 2) {
        return arena_fail(arena, arena->limit != 0);
    }
    size = size ? (size + 7) & ~(size_t)7 : 8;
    if (!arena->next || size > (size_t)(arena->end - arena->next)) {
        return alloc_in_new_chunk(arena, size);
    }
    char *block = arena->next;
    arena->next += size;
    return memset(block, 0, size);
}

void *arena_array(Arena *arena, size_t count, size_t item_size) {
    size_t size;
    return arena_alloc(arena, __builtin_mul_overflow(count, item_size, &size) ? SIZE_MAX : size);
}

void *arena_copy(Arena *arena, const void *data, size_t size) {
    void *copy = arena_alloc(arena, size);
    if (copy && size) {
        memcpy(copy, data, size);
    }
    return copy;
}

Str arena_str(Arena *arena, Str text) {
    char *copy = arena_alloc(arena, text.length + 1);
    if (copy && text.length) {
        memcpy(copy, text.data, text.length);
    }
    return (Str){copy, copy ? text.length : 0};
}

Str arena_format(Arena *arena, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    Str text = arena_vformat(arena, format, arguments);
    va_end(arguments);
    return text;
}

Str arena_vformat(Arena *arena, const char *format, va_list arguments) {
    va_list measured;
    va_copy(measured, arguments);
    int length = vsnprintf(NULL, 0, format, measured);
    va_end(measured);
    char *text = length < 0 ? arena_fail(arena, false) : arena_alloc(arena, (size_t)length + 1);
    if (!text) {
        return (Str){NULL, 0};
    }
    vsnprintf(text, (size_t)length + 1, format, arguments);
    return (Str){text, (size_t)length};
}

void *arena_grow(Arena *arena, void *items, size_t count, size_t *capacity, size_t item_size) {
    if (count < *capacity) {
        return items;
    }
    size_t doubled = count < 2 ? 4 : count * 2;
    void *grown = arena_array(arena, doubled, item_size);
    if (!grown) {
        return NULL;
    }
    if (count) {
        memcpy(grown, items, count * item_size);
    }
    *capacity = doubled;
    return grown;
}

static void keep_only(Arena *arena, ArenaChunk *kept) {
    for (ArenaChunk *chunk = arena->chunks, *older; chunk; chunk = older) {
        older = chunk->older;
        if (chunk != kept) {
            free(chunk);
        }
    }
    arena->chunks = kept;
    arena->size = 0;
    arena->next = arena->end = NULL;
    if (kept) {
        kept->older = NULL;
        arena->size = kept->size;
        arena->next = kept->bytes;
        arena->end = kept->bytes + kept->size;
    }
}

void arena_reset(Arena *arena) {
    ArenaChunk *largest = arena->chunks;
    for (ArenaChunk *chunk = arena->chunks; chunk; chunk = chunk->older) {
        if (chunk->size > largest->size) {
            largest = chunk;
        }
    }
    keep_only(arena, largest);
}

void arena_free(Arena *arena) {
    keep_only(arena, NULL);
}
