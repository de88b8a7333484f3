/* A bounded map from keys of one size to drawn glyphs. When it is full it forgets them all. */
#ifndef ANIM_TEXT_GLYPH_TABLE_H
#define ANIM_TEXT_GLYPH_TABLE_H

#include "base/arena.h"

#define GLYPH_TABLE_BYTES ((size_t)4 << 20)

typedef struct GlyphEntry GlyphEntry;

/* Zeroed, it is ready. */
typedef struct {
    Arena arena;
    GlyphEntry **buckets;
    size_t bytes;
    size_t most_bytes; /* 0 for GLYPH_TABLE_BYTES */
} GlyphTable;

void glyph_table_free(GlyphTable *table);
/* Keys are compared as bytes, and `key_size` is a multiple of 8. NULL if it is absent. */
void *glyph_table_find(const GlyphTable *table, const void *key, size_t key_size);
/* Returns a zeroed value for an absent key, or NULL without memory. Earlier values may be gone. */
void *glyph_table_add(GlyphTable *table, const void *key, size_t key_size, size_t value_size);

static inline uint32_t glyph_key_hash(const void *key, size_t key_size) {
    uint64_t hash = 0;
    for (size_t i = 0; i < key_size; i += sizeof hash) {
        uint64_t word;
        memcpy(&word, (const char *)key + i, sizeof word);
        hash = (hash ^ word) * 0x9e3779b97f4a7c15U;
        hash ^= hash >> 32;
    }
    return (uint32_t)(hash * 0x9e3779b97f4a7c15U >> 32);
}

#endif
