/* What only the checker can do for a `tilemap`: tell its two forms apart, and load a Tiled map's files. */
#include "check/assets/assets.h"
#include "check/properties.h"
#include "codec/image_reader.h"
#include "scene/kinds/tilemap.h"

void tilemap_close(Checker *checker, Node *node) {
    bool has_file = property_is_set(checker, node, TILEMAP_FILE);
    NodeInfo *info = checker_info(checker, node);
    for (const Thunk *thunk = info->thunks; thunk; thunk = thunk->next) {
        const char *name = kind_property(node->kind, thunk->property)->name;
        if (has_file && thunk->property >= TILEMAP_IMAGE && thunk->property <= TILEMAP_LEGEND) {
            checker_error(checker, thunk->name.span, "`%s` does nothing here, as the map comes from `file`",
                          name);
            info->unknown = info->misspelt = true;
        } else if (!has_file && thunk->property == TILEMAP_LAYER) {
            checker_error(checker, thunk->name.span, "`layer` does nothing here, as the map has no `file`");
        }
    }
    node->kind = has_file && !info->unknown ? &tiled_kind : node->kind;
}

static const Pixmap *link_image(void *checker, const char *path, Span named_at) {
    const Sheet *image = load_image(checker, path, named_at);
    if (image && !image->is_plain) {
        checker_error(checker, named_at, "a tile set's image must be a still, but `%s` has %zu frames", path,
                      image->count);
        return NULL;
    }
    return image ? image->frames[0].piece.pixmap : NULL;
}

static Value decode_source(Checker *checker, const char *path, Span named_at) {
    (void)named_at;
    const Source *source =
        source_decode(&checker->work, path, buffer_str(&checker->file_bytes), checker->diagnostics);
    return source ? value_internal(source) : (Value){0};
}

static const Source *link_text(void *checker, const char *path, Span named_at) {
    Value text = load_path(checker, path, LIMIT_FILE_BYTES, named_at, decode_source);
    const Source *source = text.kind == TYPE_INTERNAL ? text.internal : NULL;
    /* Each use parses it anew. One set of the largest size fits within the limit. */
    checker_charge(checker, source ? source->text.length * 2 / 3 : 0, named_at);
    return source;
}

static size_t cells_of(const TiledMap *map) {
    size_t count = 0;
    for (size_t i = 0; i < map->layer_count; i++) {
        count += rect_area(map->layers[i].area);
    }
    return count;
}

static Value decode_map(Checker *checker, const char *path, Span named_at) {
    if (image_sniff(buffer_str(&checker->file_bytes))) {
        diagnostic_hint(checker_error(checker, named_at, "`%s` is an image, not a Tiled map", path),
                        "name it with `image`, and give `cell` and `map` too");
        return (Value){0};
    }
    Value text = decode_source(checker, path, named_at);
    TiledLoader loader = {checker->scene_arena, &checker->work, checker->diagnostics,
                          link_image,           link_text,      checker};
    size_t before = checker->scene_arena->size;
    const TiledMap *map = text.kind == TYPE_INTERNAL ? tiled_read(&loader, text.internal) : NULL;
    checker_charge(checker, (checker->scene_arena->size - before) / 64, named_at);
    /* A few compressed bytes can stand for millions of cells. */
    checker_charge(checker, map ? cells_of(map) / 2 : 0, named_at);
    return map ? value_internal(map) : (Value){0};
}

Term form_tiled_map(Checker *checker, const Node *node, Term term) {
    (void)node;
    size_t first = diagnostics_count(checker->diagnostics);
    checker->at = term.span;
    Term map = load_file(checker, term, decode_map);
    trail_to_name(checker, first, term.span, "map");
    return map;
}

/* Each animated tile that shows is a loop, for the default duration. */
static void note_animations(Checker *checker, const Node *node, const LayerChoice *choice) {
    bool *is_noted = NULL;
    for (size_t i = 0; i < choice->layers.count; i++) {
        const TiledLayer *layer = choice->layers.items[i];
        if (!layer->is_animated) {
            continue;
        }
        size_t count = rect_area(layer->area);
        checker_charge(checker, (count + choice->map->tile_count) / 16, node->span);
        is_noted = is_noted ? is_noted : arena_alloc(&checker->work, choice->map->tile_count + 1);
        for (const uint32_t *cell = layer->cells; cell < layer->cells + count; cell++) {
            const TiledTile *tile =
                *cell && !is_noted[*cell & TILED_NUMBER] ? tiled_tile(choice->map, *cell) : NULL;
            is_noted[*cell & TILED_NUMBER] = true;
            if (tile && tile->frame_count > 1) {
                ARENA_PUSH(&checker->work, checker->motions,
                           ((Motion){node, tile->frames[tile->frame_count - 1].end, true}));
            }
        }
    }
}

void tiled_complete(Checker *checker, const Node *node) {
    Term term = property_force(checker, node, TILEMAP_CHOICE, (Span){0});
    if (term.value.kind != TYPE_INTERNAL) {
        return;
    }
    const LayerChoice *choice = term.value.internal;
    note_animations(checker, node, choice);
    if (choice->skipped) {
        bool is_image = choice->skipped->kind == TILED_IMAGE;
        diagnostic_hint(report(checker->diagnostics, SEVERITY_NOTE, node->values[TILEMAP_FILE]->span,
                               "only tile layers are supported, so the %s layer \"%.*s\" is not drawn",
                               is_image ? "image" : "object", STR_ARGS(choice->skipped->name)),
                        is_image ? "show its picture with an `image` node"
                                 : "to place nodes at its objects, read the map's JSON with `data`");
    }
}
