/* Bump allocation for things that die together. A zeroed Arena is ready to use. */
#ifndef ANIM_BASE_ARENA_H
#define ANIM_BASE_ARENA_H

#include "base/str.h"

#include <stdarg.h>

typedef struct ArenaChunk ArenaChunk;

typedef struct {
    ArenaChunk *chunks;
    char *next, *end; /* the free part of the newest chunk */
    size_t size;      /* bytes held in chunks */
    size_t limit;     /* 0 for none */
    /* Called, if set, instead of returning NULL. It must not return, so it ends in longjmp. */
    void (*on_failure)(void *context, bool over_limit);
    void *failure_context;
} Arena;

/* Zeroed and aligned to 8 bytes; never NULL for a size of 0. NULL when memory or the limit runs out. */
void *arena_alloc(Arena *arena, size_t size);
/* The same, with the multiplication checked. */
void *arena_array(Arena *arena, size_t count, size_t item_size);
void *arena_copy(Arena *arena, const void *data, size_t size);
/* These end in a NUL, which `length` leaves out. `data` is NULL on failure. */
Str arena_str(Arena *arena, Str text);
Str arena_format(Arena *arena, const char *format, ...) __attribute__((format(printf, 2, 3)));
Str arena_vformat(Arena *arena, const char *format, va_list arguments) __attribute__((format(printf, 2, 0)));
/* Returns an array holding the `count` items with room for one more, doubling `*capacity` when it is full. */
void *arena_grow(Arena *arena, void *items, size_t count, size_t *capacity, size_t item_size);
/* Forgets every allocation but keeps a chunk for reuse. */
void arena_reset(Arena *arena);
/* Leaves the arena empty and usable, with its limit and handler. */
void arena_free(Arena *arena);

#define ARENA_NEW(arena, Type) ((Type *)arena_alloc(arena, sizeof(Type)))
#define ARENA_LIST(Type)                                                                                     \
    struct {                                                                                                 \
        Type *items;                                                                                         \
        size_t count, capacity;                                                                              \
    }
/* Appends to an ARENA_LIST. Only for arenas with `on_failure`. */
#define ARENA_PUSH(arena, list, item)                                                                        \
    do {                                                                                                     \
        (list).items =                                                                                       \
            arena_grow(arena, (list).items, (list).count, &(list).capacity, sizeof *(list).items);           \
        (list).items[(list).count] = (item);                                                                 \
        (list).count++;                                                                                      \
    } while (0)

#endif
