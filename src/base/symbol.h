/* Interned names: equal text gives the same pointer. */
#ifndef ANIM_BASE_SYMBOL_H
#define ANIM_BASE_SYMBOL_H

#include "base/arena.h"

typedef struct {
    Str text;      /* ends in NUL */
    uint64_t hash; /* str_hash(text) */
    uint32_t id;   /* 0, 1, 2… in order of first use */
} Symbol;

/* Set `arena`, which holds everything, and zero the rest. */
typedef struct {
    Arena *arena;
    const Symbol **slots;
    size_t count, capacity;
} Symbols;

/* NULL only when the arena fails. */
const Symbol *symbol_intern(Symbols *symbols, Str text);
/* NULL when `text` was never interned. */
const Symbol *symbol_find(const Symbols *symbols, Str text);

#endif
