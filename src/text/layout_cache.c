/* A formula that gives the same text frame after frame has it shaped once. A layout must lie in its caller's
 * arena, so the cache hands out copies, which take a small part of the time. */
#include "text/font_face.h"
#include "text/runs.h"

#include <stdlib.h>

static void append_fonts(Buffer *key, const Font *const *fonts, size_t count) {
    if (count > 0) {
        buffer_append(key, (const void *)fonts, count * sizeof(Font *));
    }
}

/* Member by member, since padding holds anything. Each place in the source gets its own warnings. */
static void write_key(Buffer *key, const TextRequest *request) {
    const double numbers[] = {request->font_size, request->line_height, request->wrap,
                              request->letter_spacing};
    const uint64_t settings[] = {request->span_count,       request->font_count,
                                 request->feature_count,    request->align,
                                 request->separate_letters, request->left_to_right,
                                 request->tab_spaces,       request->indexed,
                                 request->on_grid,          (uintptr_t)request->origin.source,
                                 request->origin.start};
    buffer_clear(key);
    buffer_append(key, numbers, sizeof numbers);
    buffer_append(key, settings, sizeof settings);
    append_fonts(key, request->fonts, request->font_count);
    if (request->feature_count > 0) {
        buffer_append(key, request->features, request->feature_count * sizeof(TextFeature));
    }
    for (size_t i = 0; i < request->span_count; i++) {
        const TextSpan *span = &request->spans[i];
        const double sizes[] = {span->font_size, span->weight};
        const uint32_t looks[] = {(uint32_t)span->text.length, (uint32_t)span->font_count, span->fill,
                                  span->background,
                                  span->bold | span->has_fill << 1 | span->italic << 2 |
                                      span->underline << 3 | span->has_size << 4};
        buffer_append(key, sizes, sizeof sizes);
        buffer_append(key, looks, sizeof looks);
        append_fonts(key, span->fonts, span->font_count);
        if (span->text.length > 0) {
            buffer_append(key, span->text.data, span->text.length);
        }
    }
}

/* Without `memory`, it only counts. */
typedef struct {
    char *memory;
    size_t size;
} Block;

static void *block_add(Block *block, const void *data, size_t size) {
    void *copy = block->memory ? memcpy(block->memory + block->size, data, size) : NULL;
    block->size += (size + 7) & ~(size_t)7;
    return copy;
}

/* Returns the size of the copy, which starts with its TextLayout. */
static size_t layout_copy(const TextLayout *layout, void *memory) {
    Block block = {memory, 0};
    TextLayout copy = *layout, *head = block_add(&block, layout, sizeof *layout);
    copy.runs = block_add(&block, layout->runs, layout->run_count * sizeof(GlyphRun));
    copy.glyphs = block_add(&block, layout->glyphs, layout->glyph_count * sizeof(PlacedGlyph));
    copy.boxes = block_add(&block, layout->boxes, layout->box_count * sizeof(SpanBox));
    copy.cells = block_add(&block, layout->cells, layout->cell_count * sizeof(PlacedCell));
    copy.text.data = block_add(&block, layout->text.data, layout->text.length);
    if (layout->index) {
        TextIndex index = *layout->index;
        index.graphemes = block_add(&block, index.graphemes, index.grapheme_count * sizeof(PlacedGrapheme));
        index.lines = block_add(&block, index.lines, index.line_count * sizeof(PlacedLine));
        copy.index = block_add(&block, &index, sizeof index);
    }
    if (head) {
        *head = copy;
    }
    return block.size;
}

const TextLayout *text_layout_cached(Fonts *fonts, const TextRequest *request, Arena *arena,
                                     Diagnostics *diagnostics) {
    LayoutCache *cache = fonts_layouts(fonts);
    write_key(&cache->key, request);
    if (cache->key.failed) {
        return NULL;
    }
    ResultKey key = {0};
    result_key_add(&key, cache->key.data, cache->key.length);
    const TextLayout *found = results_find(&cache->results, &key);
    if (found) {
        TextLayout *copy = arena_alloc(arena, layout_copy(found, NULL));
        if (copy) {
            layout_copy(found, copy);
        }
        return copy;
    }
    const TextLayout *layout = text_layout(fonts, request, arena, diagnostics);
    if (layout && results_has_seen(&cache->results, &key)) {
        size_t size = layout_copy(layout, NULL);
        void *kept = malloc(size);
        if (kept && !results_keep(&cache->results, &key, kept, layout_copy(layout, kept))) {
            free(kept);
        }
    }
    return layout;
}

void text_next_frame(Fonts *fonts) {
    results_next_frame(&fonts_layouts(fonts)->results);
}
