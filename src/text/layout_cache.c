/* A formula that gives the same text frame after frame has it shaped once. A layout must lie in its caller's
 * arena, so the cache hands out copies, which take a small part of the time. Where a longer text changes, the
 * paragraphs that don't are shaped once too. */
#include "text/setter.h"

#include <stdlib.h>

static void append_fonts(Buffer *key, const Font *const *fonts, size_t count) {
    if (count > 0) {
        buffer_append(key, (const void *)fonts, count * sizeof(Font *));
    }
}

/* Member by member, since padding holds anything. Each place in the source gets its own warnings. */
static void start_key(Buffer *key, const TextRequest *request, uint64_t span_count) {
    const double numbers[] = {request->font_size, request->line_height, request->wrap,
                              request->letter_spacing};
    const uint64_t settings[] = {span_count,
                                 request->font_count,
                                 request->feature_count,
                                 request->align,
                                 request->separate_letters,
                                 request->left_to_right,
                                 request->tab_spaces,
                                 request->indexed,
                                 request->on_grid,
                                 (uintptr_t)request->origin.source,
                                 request->origin.start};
    buffer_clear(key);
    buffer_append(key, numbers, sizeof numbers);
    buffer_append(key, settings, sizeof settings);
    append_fonts(key, request->fonts, request->font_count);
    if (request->feature_count > 0) {
        buffer_append(key, request->features, request->feature_count * sizeof(TextFeature));
    }
}

static void append_look(Buffer *key, const TextSpan *span, size_t length) {
    const double sizes[] = {span->font_size, span->weight};
    const uint32_t looks[] = {(uint32_t)length, (uint32_t)span->font_count, span->fill, span->background,
                              span->bold | span->has_fill << 1 | span->italic << 2 | span->underline << 3 |
                                  span->has_size << 4};
    buffer_append(key, sizes, sizeof sizes);
    buffer_append(key, looks, sizeof looks);
    append_fonts(key, span->fonts, span->font_count);
}

static void write_key(Buffer *key, const TextRequest *request) {
    start_key(key, request, request->span_count);
    for (size_t i = 0; i < request->span_count; i++) {
        const TextSpan *span = &request->spans[i];
        append_look(key, span, span->text.length);
        if (span->text.length > 0) {
            buffer_append(key, span->text.data, span->text.length);
        }
    }
}

/* Paragraphs */

static void write_paragraph_key(Buffer *key, const TextSetter *setter) {
    start_key(key, setter->request, UINT64_MAX);
    const double scales[] = {setter->em, setter->plain_size}; /* other paragraphs' spans can change these */
    buffer_append(key, scales, sizeof scales);
    for (size_t start = 0, end = 0; start < setter->count; start = end) {
        while (end < setter->count && setter->chars[end].span == setter->chars[start].span) {
            end++;
        }
        append_look(key, text_setter_span(setter, start), end - start);
        buffer_append(key, setter->codes + start, (end - start) * sizeof *setter->codes);
    }
}

enum {
    PART_LINES,
    PART_RUNS,
    PART_GLYPHS,
    PART_BOXES,
    PART_COUNT
};

/* The bytes of each part, in a layout or a paragraph. */
typedef struct {
    size_t bytes[PART_COUNT];
} PartSizes;

/* Its parts follow, as they lay in a layout that held `before` already. */
typedef struct {
    PartSizes before, own;
} KeptParagraph;

static Buffer *part_buffer(TextScratch *scratch, int part) {
    Buffer *parts[PART_COUNT] = {&scratch->lines, &scratch->runs, &scratch->glyphs, &scratch->boxes};
    return parts[part];
}

static PartSizes part_sizes(TextScratch *scratch) {
    PartSizes sizes;
    for (int part = 0; part < PART_COUNT; part++) {
        sizes.bytes[part] = part_buffer(scratch, part)->length;
    }
    return sizes;
}

static void paragraph_keep(TextSetter *setter, const ResultKey *key, PartSizes before) {
    KeptParagraph head = {before, part_sizes(setter->scratch)};
    size_t size = sizeof head;
    for (int part = 0; part < PART_COUNT; part++) {
        head.own.bytes[part] -= before.bytes[part];
        size += head.own.bytes[part];
    }
    char *kept = malloc(size);
    if (!kept) {
        return;
    }
    memcpy(kept, &head, sizeof head);
    size_t at = sizeof head;
    for (int part = 0; part < PART_COUNT; at += head.own.bytes[part++]) {
        memcpy(kept + at, buffer_str(part_buffer(setter->scratch, part)).data + before.bytes[part],
               head.own.bytes[part]);
    }
    if (!results_keep(&fonts_layouts(setter->fonts)->results, key, kept, size)) {
        free(kept);
    }
}

/* The number that an item of a kept part has, now that the part lies after `before`. */
static size_t renumbered(size_t number, const KeptParagraph *kept, const PartSizes *before, int part,
                         size_t item_size) {
    return number - kept->before.bytes[part] / item_size + before->bytes[part] / item_size;
}

static bool paragraph_recall(TextSetter *setter, const KeptParagraph *kept, PartSizes before) {
    TextScratch *scratch = setter->scratch;
    const char *bytes = (const char *)(kept + 1);
    for (int part = 0; part < PART_COUNT; bytes += kept->own.bytes[part++]) {
        if (kept->own.bytes[part] > 0) {
            buffer_append(part_buffer(scratch, part), bytes, kept->own.bytes[part]);
        }
        if (part_buffer(scratch, part)->failed) {
            return false;
        }
    }
    for (size_t at = before.bytes[PART_LINES]; at < scratch->lines.length; at += sizeof(TextLine)) {
        TextLine *line = (TextLine *)(scratch->lines.data + at);
        line->run_end = renumbered(line->run_end, kept, &before, PART_RUNS, sizeof(GlyphRun));
        line->box_end = renumbered(line->box_end, kept, &before, PART_BOXES, sizeof(SpanBox));
        setter->line++;
    }
    for (size_t at = before.bytes[PART_RUNS]; at < scratch->runs.length; at += sizeof(GlyphRun)) {
        GlyphRun *run = (GlyphRun *)(scratch->runs.data + at);
        run->first = (uint32_t)renumbered(run->first, kept, &before, PART_GLYPHS, sizeof(PlacedGlyph));
    }
    for (size_t at = before.bytes[PART_BOXES]; at < scratch->boxes.length; at += sizeof(SpanBox)) {
        SpanBox *box = (SpanBox *)(scratch->boxes.data + at);
        box->line = (uint32_t)renumbered(box->line, kept, &before, PART_LINES, sizeof(TextLine));
    }
    return true;
}

bool text_set_cached(TextSetter *setter, bool (*set)(TextSetter *setter, const void *context),
                     const void *context) {
    LayoutCache *cache = fonts_layouts(setter->fonts);
    write_paragraph_key(&cache->paragraph_key, setter);
    if (cache->paragraph_key.failed) {
        return false;
    }
    ResultKey key = {0};
    result_key_add(&key, cache->paragraph_key.data, cache->paragraph_key.length);
    PartSizes before = part_sizes(setter->scratch);
    const KeptParagraph *kept = results_find(&cache->results, &key);
    if (kept) {
        return paragraph_recall(setter, kept, before);
    }
    if (!set(setter, context)) {
        return false;
    }
    if (results_has_seen(&cache->results, &key)) {
        paragraph_keep(setter, &key, before);
    }
    return true;
}

/* Whole layouts */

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
    const TextLayout *layout = text_layout_recalling(fonts, request, arena, diagnostics);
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
