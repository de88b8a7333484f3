#include "text/glyph_table.h"

#define BUCKETS 8192

struct GlyphEntry {
    GlyphEntry *next;
    char bytes[]; /* the key, then the value */
};

void glyph_table_free(GlyphTable *table) {
    arena_free(&table->arena);
    *table = (GlyphTable){0};
}

void *glyph_table_find(const GlyphTable *table, const void *key, size_t key_size) {
    if (!table->buckets) {
        return NULL;
    }
    for (GlyphEntry *entry = table->buckets[glyph_key_hash(key, key_size) % BUCKETS]; entry;
         entry = entry->next) {
        if (memcmp(entry->bytes, key, key_size) == 0) {
            return entry->bytes + key_size;
        }
    }
    return NULL;
}

void *glyph_table_add(GlyphTable *table, const void *key, size_t key_size, size_t value_size) {
    size_t size = sizeof(GlyphEntry) + key_size + value_size;
    if (!table->buckets ||
        table->bytes + size > (table->most_bytes ? table->most_bytes : GLYPH_TABLE_BYTES)) {
        arena_reset(&table->arena);
        table->bytes = 0;
        table->buckets = arena_array(&table->arena, BUCKETS, sizeof *table->buckets);
    }
    GlyphEntry *entry = table->buckets ? arena_alloc(&table->arena, size) : NULL;
    if (!entry) {
        return NULL;
    }
    GlyphEntry **bucket = &table->buckets[glyph_key_hash(key, key_size) % BUCKETS];
    entry->next = *bucket;
    *bucket = entry;
    table->bytes += size;
    memcpy(entry->bytes, key, key_size);
    return entry->bytes + key_size;
}
