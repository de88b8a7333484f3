#include "codec/svg/svg.h"

#include "base/utf8.h"
#include "codec/svg/build.h"

#include <stdlib.h>

#define DRAW_WORK_PER_NODE 4

static bool read_file(SvgLoader *loader, const char *path, Str bytes) {
    jmp_buf escape;
    loader->escape = &escape;
    if (setjmp(escape)) {
        loader->escape = NULL;
        return false;
    }
    svg_intern_properties(loader);
    SvgPicture picture = svg_build_file(loader, path, path, bytes);
    loader->svg->size = picture.size;
    loader->svg->root = picture.node;
    loader->escape = NULL;
    return true;
}

Svg *svg_load(const char *path, Str bytes, Files *files, Diagnostics *diagnostics, Cancel cancel) {
    Svg *svg = calloc(1, sizeof *svg);
    if (!svg) {
        report_no_memory(diagnostics);
        return NULL;
    }
    SvgLoader loader = {.svg = svg, .files = files, .diagnostics = diagnostics, .cancel = cancel};
    loader.scratch =
        (Arena){.limit = SVG_LIMIT_BYTES, .on_failure = svg_arena_failed, .failure_context = &loader};
    loader.names.arena = loader.warned.arena = loader.glyph_keys.arena = &loader.scratch;
    svg->arena = loader.step_arena = loader.scratch;
    svg->ids.arena = &svg->arena;
    bool is_read = read_file(&loader, path, bytes);
    svg->arena.on_failure = NULL;
    svg->arena.failure_context = NULL;
    image_reader_free(loader.reader);
    glyph_tracer_free(&loader.tracer);
    fonts_free(loader.fonts);
    buffer_free(&loader.buffer);
    arena_free(&loader.step_arena);
    arena_free(&loader.scratch);
    if (!is_read) {
        svg_free(svg);
        return NULL;
    }
    return svg;
}

void svg_free(Svg *svg) {
    if (svg) {
        for (size_t i = 0; i < svg->mipmaps.count; i++) {
            mipmap_release(svg->mipmaps.items[i]);
        }
        arena_free(&svg->arena);
        free(svg);
    }
}

Vec2 svg_size(const Svg *svg) {
    return svg->size;
}

size_t svg_memory(const Svg *svg) {
    size_t bytes = sizeof *svg + svg->arena.size;
    for (size_t i = 0; i < svg->mipmaps.count; i++) {
        bytes += svg->mipmaps.items[i]->bytes;
    }
    return bytes;
}

/* The loader counts in steps that are much smaller than a scene's operations. */
size_t svg_load_work(const Svg *svg) {
    return svg->load_work / 5;
}

size_t svg_draw_work(const Svg *svg) {
    return svg->root ? (size_t)svg->root->work * DRAW_WORK_PER_NODE + svg->ids.count / 64 : 0;
}

Str svg_find_id(const Svg *svg, Str id, size_t *work) {
    const Symbol *found = symbol_find(&svg->ids, id);
    *work = 1 + id.length / 16;
    for (size_t i = 0; !found && i < svg->id_list.count; i++) {
        const Symbol *other = svg->id_list.items[i];
        *work += 1 + utf8_equivalence_work(other->text, id);
        found = utf8_equivalent(other->text, id) ? other : NULL;
    }
    return found ? found->text : (Str){0};
}

void svg_suggest_id(const Svg *svg, Suggestion *suggestion) {
    for (size_t i = 0; i < svg->id_list.count; i++) {
        suggestion_offer(suggestion, svg->id_list.items[i]->text);
    }
}
