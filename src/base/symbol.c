#include "base/symbol.h"

/* The slot that holds `text`, or the empty one where it belongs. */
static const Symbol **find_slot(const Symbols *symbols, Str text, uint64_t hash) {
    for (size_t i = (size_t)(hash ^ hash >> 32);; i++) {
        const Symbol **slot = &symbols->slots[i & (symbols->capacity - 1)];
        if (!*slot || ((*slot)->hash == hash && str_equal((*slot)->text, text))) {
            return slot;
        }
    }
}

static bool symbols_grow(Symbols *symbols) {
    Symbols grown = *symbols;
    grown.capacity = symbols->capacity ? symbols->capacity * 2 : 32;
    grown.slots = arena_array(symbols->arena, grown.capacity, sizeof *grown.slots);
    if (!grown.slots) {
        return false;
    }
    for (size_t i = 0; i < symbols->capacity; i++) {
        const Symbol *symbol = symbols->slots[i];
        if (symbol) {
            *find_slot(&grown, symbol->text, symbol->hash) = symbol;
        }
    }
    *symbols = grown;
    return true;
}

const Symbol *symbol_find(const Symbols *symbols, Str text) {
    return symbols->count ? *find_slot(symbols, text, str_hash(text)) : NULL;
}

const Symbol *symbol_intern(Symbols *symbols, Str text) {
    if (symbols->count >= symbols->capacity / 2 && !symbols_grow(symbols)) {
        return NULL;
    }
    uint64_t hash = str_hash(text);
    const Symbol **slot = find_slot(symbols, text, hash);
    if (*slot) {
        return *slot;
    }
    Str copy = arena_str(symbols->arena, text);
    Symbol *symbol = copy.data ? ARENA_NEW(symbols->arena, Symbol) : NULL;
    if (symbol) {
        *symbol = (Symbol){copy, hash, (uint32_t)symbols->count++};
        *slot = symbol;
    }
    return symbol;
}
