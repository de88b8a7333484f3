/* A Tiled map, XML or JSON. What follows a form feed stands for every separate tile set. */
#include "codec/tiled/map.h"
#include "targets.h"

#include <setjmp.h>

typedef struct {
    Arena arena, scratch;
    Diagnostics *diagnostics;
    Pixmap image;
    Str set;
    jmp_buf escape;
} MapFiles;

static void on_arena_failure(void *context, bool over_limit) {
    (void)over_limit;
    MapFiles *files = context;
    report_no_memory(files->diagnostics);
    longjmp(files->escape, 1);
}

static const Pixmap *load_image(void *context, const char *path, Span named_at) {
    REQUIRE(path && named_at.source && named_at.end <= named_at.source->text.length);
    return &((MapFiles *)context)->image;
}

static const Source *load_text(void *context, const char *path, Span named_at) {
    (void)named_at;
    MapFiles *files = context;
    return source_decode(&files->scratch, path, files->set, files->diagnostics);
}

static void require_drawable(const TiledMap *map, const TiledTile *tile) {
    REQUIRE(tile->piece.pixmap);
    Rect area = tile->piece.area, inside = rect_intersect(area, pixmap_rect(tile->piece.pixmap));
    REQUIRE(!rect_is_empty(area) && memcmp(&area, &inside, sizeof area) == 0);
    REQUIRE(tile->offset.x + area.right - area.left <= map->reach.max.x);
    REQUIRE(tile->offset.y + map->cell_height - (area.bottom - area.top) >= map->reach.min.y);
}

static void require_sound_cell(const TiledMap *map, const TiledLayer *layer, uint32_t cell) {
    REQUIRE((cell & TILED_NUMBER) >= 1 && (cell & TILED_NUMBER) <= map->tile_count);
    const TiledTile *tile = tiled_tile(map, cell);
    require_drawable(map, tile);
    REQUIRE(!tile->frames || (layer->is_animated && tile->frames[tile->frame_count - 1].end > 0));
    for (size_t i = 0; i < tile->frame_count; i++) {
        require_drawable(map, tile->frames[i].tile);
    }
}

static void require_sound(const TiledMap *map) {
    REQUIRE(map->cell_width >= 1 && map->cell_height >= 1);
    for (size_t i = 0; i < map->layer_count; i++) {
        const TiledLayer *layer = &map->layers[i];
        REQUIRE(layer->extent >= 1 && i + layer->extent <= map->layer_count);
        REQUIRE(layer->opacity >= 0 && layer->opacity <= 1);
        for (int row = layer->area.top; row < layer->area.bottom && !rect_is_empty(layer->area); row++) {
            for (int column = layer->area.left; column < layer->area.right; column++) {
                if (tiled_cell(layer, column, row)) {
                    require_sound_cell(map, layer, tiled_cell(layer, column, row));
                }
            }
        }
    }
}

static const TiledMap *read_map(MapFiles *files, Str text) {
    if (setjmp(files->escape)) {
        return NULL;
    }
    TiledLoader loader = {&files->arena, &files->scratch, files->diagnostics, load_image, load_text, files};
    const Source *source = source_decode(&files->scratch, "fuzz.tmx", text, files->diagnostics);
    return source ? tiled_read(&loader, source) : NULL;
}

void fuzz_tiled(Str input) {
    const char *feed = memchr(input.data, '\f', input.length);
    Str text = {input.data, feed ? (size_t)(feed - input.data) : input.length};
    MapFiles files = {.diagnostics = diagnostics_create(),
                      .set = feed ? (Str){feed + 1, input.length - text.length - 1} : text};
    files.arena = files.scratch =
        (Arena){.limit = LIMIT_LIVE_BYTES, .on_failure = on_arena_failure, .failure_context = &files};
    REQUIRE(pixmap_create(&files.image, 12, 8));
    const TiledMap *map = read_map(&files, text);
    arena_free(&files.scratch);
    if (map) {
        require_sound(map);
    }
    pixmap_free(&files.image);
    arena_free(&files.arena);
    fuzz_finish(files.diagnostics, map != NULL);
}
