#include "codec/tiled/tileset.h"

#include <stdio.h>

#define REQUIRED (-1)
#define LONGEST_FRAME_MS INT32_MAX

typedef struct {
    TiledDocument *document;
    const Json *object;
    TiledSet *set;
    size_t most;
} SetReader;

/* A copy in which one colour is clear. */
static const Pixmap *key_out(TiledDocument *document, const Json *place, const Pixmap *image,
                             const char *name) {
    char text[16];
    Pixel key = 0;
    snprintf(text, sizeof text, "#%s", name + (*name == '#'));
    if (strlen(text) != strlen("#rrggbb") || !color_parse(str_from(text), &key)) {
        field_error(&document->fields, place, "the transparent colour must be six hexadecimal digits");
        return NULL;
    }
    size_t count = (size_t)image->width * (size_t)image->height;
    Pixmap keyed = {image->width, image->height, arena_array(document->loader->arena, count, sizeof(Pixel))};
    for (size_t i = 0; i < count; i++) {
        keyed.pixels[i] = image->pixels[i] == key ? 0 : image->pixels[i];
    }
    return arena_copy(document->loader->arena, &keyed, sizeof keyed);
}

/* That of a set or of one tile. NULL if it has none, or after a report. */
static const Pixmap *read_image(TiledDocument *document, const Json *owner) {
    const Json *holder = document->is_xml ? tiled_child(document, owner, "image") : owner;
    const char *source_key = document->is_xml ? "source" : "image";
    const char *color_key = document->is_xml ? "trans" : "transparentcolor";
    const char *source = tiled_string(document, holder, source_key, "");
    const char *color = tiled_string(document, holder, color_key, "");
    if (!*source && holder && document->is_xml) {
        field_error(&document->fields, holder,
                    "an image inside the file is not supported; it needs a \"source\"");
    }
    if (!*source || document->fields.failed) {
        return NULL;
    }
    Span named_at;
    const char *path = tiled_path(document, holder, source_key, &named_at);
    const Pixmap *image = document->loader->load_image(document->loader->context, path, named_at);
    document->fields.failed |= !image;
    return image && *color ? key_out(document, tiled_place(holder, color_key), image, color) : image;
}

static void make_tiles(SetReader *reader, int64_t count) {
    TiledDocument *document = reader->document;
    if (count > (int64_t)reader->most) {
        field_error(&document->fields, reader->object,
                    "the map's tile sets pass the limit of 1 million tiles");
        return;
    }
    const Json *shift = tiled_child(document, reader->object, "tileoffset");
    const int most = TILED_LIMIT_PLACE;
    Vec2 offset = {(double)tiled_whole(document, shift, "x", 0, -most, most),
                   (double)tiled_whole(document, shift, "y", 0, -most, most)};
    TiledSet *set = reader->set;
    set->count = (size_t)count;
    set->tiles = arena_array(document->loader->arena, set->count, sizeof *set->tiles);
    for (size_t i = 0; i < set->count; i++) {
        set->tiles[i] = (TiledTile){.offset = offset, .number = set->first_id - 1 + (uint32_t)i};
    }
}

/* As Tiled does, it counts the tiles that fit the image, whatever the file says. */
static void cut_image(SetReader *reader, const Pixmap *image) {
    TiledDocument *document = reader->document;
    int width = (int)tiled_whole(document, reader->object, "tilewidth", REQUIRED, 1, TILED_LIMIT_PLACE);
    int height = (int)tiled_whole(document, reader->object, "tileheight", REQUIRED, 1, TILED_LIMIT_PLACE);
    int margin = (int)tiled_whole(document, reader->object, "margin", 0, 0, TILED_LIMIT_PLACE);
    int spacing = (int)tiled_whole(document, reader->object, "spacing", 0, 0, TILED_LIMIT_PLACE);
    int columns = (image->width - margin + spacing) / (width + spacing);
    int rows = (image->height - margin + spacing) / (height + spacing);
    if (columns <= 0 || rows <= 0) {
        field_error(&document->fields, reader->object,
                    "no tile of %dx%d fits this set's image, which is %dx%d", width, height, image->width,
                    image->height);
        return;
    }
    make_tiles(reader, (int64_t)columns * rows);
    for (int i = 0; i < (int)reader->set->count; i++) {
        int left = margin + i % columns * (width + spacing), top = margin + i / columns * (height + spacing);
        reader->set->tiles[i].piece = (ImagePiece){image, {left, top, left + width, top + height}};
    }
}

static const Json *next_tile(const SetReader *reader, const Json *after) {
    const Json *item = after ? after->next : tiled_items(reader->document, reader->object, "tiles");
    while (item && !tiled_item_is(reader->document, item, "tile")) {
        item = item->next;
    }
    return reader->document->fields.failed ? NULL : item;
}

static size_t read_id(const SetReader *reader, const Json *object, const char *key) {
    return (size_t)tiled_whole(reader->document, object, key, REQUIRED, 0, TILED_NUMBER);
}

/* A set in which each tile has an image of its own, or a part of one. */
static void collect_images(SetReader *reader) {
    TiledDocument *document = reader->document;
    size_t count = 0;
    for (const Json *tile = next_tile(reader, NULL); tile; tile = next_tile(reader, tile)) {
        size_t id = read_id(reader, tile, "id");
        count = id >= count ? id + 1 : count;
    }
    make_tiles(reader, (int64_t)count);
    for (const Json *tile = next_tile(reader, NULL); tile; tile = next_tile(reader, tile)) {
        const Pixmap *image = read_image(document, tile);
        if (image) {
            int left = (int)tiled_whole(document, tile, "x", 0, 0, image->width - 1);
            int top = (int)tiled_whole(document, tile, "y", 0, 0, image->height - 1);
            int width =
                (int)tiled_whole(document, tile, "width", image->width - left, 1, image->width - left);
            int height =
                (int)tiled_whole(document, tile, "height", image->height - top, 1, image->height - top);
            reader->set->tiles[read_id(reader, tile, "id")].piece =
                (ImagePiece){image, {left, top, left + width, top + height}};
        }
    }
}

static void read_animation(const SetReader *reader, const Json *object, TiledTile *tile) {
    TiledDocument *document = reader->document;
    const Json *item = tiled_items(
        document, document->is_xml ? tiled_child(document, object, "animation") : object, "animation");
    ARENA_LIST(TiledFrame) frames = {0};
    double milliseconds = 0;
    for (; item && !document->fields.failed; item = item->next) {
        if (!tiled_item_is(document, item, "frame")) {
            continue;
        }
        size_t id = read_id(reader, item, "tileid");
        milliseconds += (double)tiled_whole(document, item, "duration", REQUIRED, 0, LONGEST_FRAME_MS);
        if (id >= reader->set->count || !reader->set->tiles[id].piece.pixmap) {
            field_error(&document->fields, item, "this animation shows tile %zu, which its set doesn't have",
                        id);
            return;
        }
        ARENA_PUSH(document->loader->arena, frames,
                   ((TiledFrame){&reader->set->tiles[id], milliseconds / 1000}));
    }
    if (milliseconds > 0) {
        tile->frames = frames.items;
        tile->frame_count = (uint32_t)frames.count;
    }
}

static void read_tiles(SetReader *reader) {
    TiledDocument *document = reader->document;
    const Json *tiles = json_member(reader->object, "tiles");
    if (tiles && tiles->type == JSON_OBJECT) {
        diagnostic_hint(
            field_error(&document->fields, tiles, "the JSON of Tiled before 1.2 is not supported"),
            "open it in a later Tiled, and save it again");
    }
    if (strcmp(tiled_string(document, reader->object, "tilerendersize", "tile"), "tile") != 0) {
        field_warning(&document->fields, tiled_place(reader->object, "tilerendersize"),
                      "fitting tiles to the grid is not supported, so they keep their own size");
    }
    const Pixmap *image = read_image(document, reader->object);
    if (image) {
        cut_image(reader, image);
    } else {
        collect_images(reader);
    }
    for (const Json *tile = next_tile(reader, NULL); tile; tile = next_tile(reader, tile)) {
        size_t id = read_id(reader, tile, "id");
        if (id < reader->set->count) { /* Tiled keeps what it knew of tiles that an image has lost */
            read_animation(reader, tile, &reader->set->tiles[id]);
        }
    }
}

void tiled_read_set(TiledDocument *map, TiledSet *set, size_t most) {
    if (!*tiled_string(map, set->entry, "source", "")) {
        read_tiles(&(SetReader){map, set->entry, set, most});
        return;
    }
    Span named_at;
    const char *path = tiled_path(map, set->entry, "source", &named_at);
    const Source *source = map->loader->load_text(map->loader->context, path, named_at);
    TiledDocument own;
    bool is_open = source && tiled_open(&own, map->loader, source, "tileset");
    if (is_open) {
        read_tiles(&(SetReader){&own, own.root, set, most});
    }
    map->fields.failed |= !is_open || own.fields.failed;
}
