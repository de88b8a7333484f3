/* Reads a map's layers, and with them the tile sets that they use. */
#include "codec/tiled/map.h"

#include "base/number.h"
#include "codec/tiled/cells.h"
#include "codec/tiled/tileset.h"

#define REQUIRED INT64_MIN
#define MOST_SETS 1000

typedef struct {
    TiledDocument document;
    TiledMap map;
    bool is_endless;
    ARENA_LIST(TiledSet) sets; /* by their first ids */
    ARENA_LIST(const TiledTile *) tiles;
    ARENA_LIST(TiledLayer) layers;
    double cell_count;
} MapReader;

static bool has_failed(const MapReader *reader) {
    return reader->document.fields.failed;
}

/* Tiles. */

static void list_sets(MapReader *reader) {
    TiledDocument *document = &reader->document;
    for (const Json *item = tiled_items(document, document->root, "tilesets"); item && !has_failed(reader);
         item = item->next) {
        if (!tiled_item_is(document, item, "tileset")) {
            continue;
        }
        uint32_t least = reader->sets.count > 0 ? reader->sets.items[reader->sets.count - 1].first_id : 1;
        TiledSet set = {item, .first_id = (uint32_t)tiled_whole(document, item, "firstgid", REQUIRED, least,
                                                                TILED_NUMBER)};
        ARENA_PUSH(document->loader->scratch, reader->sets, set);
        if (reader->sets.count > MOST_SETS) {
            field_error(&document->fields, item, "the map passes the limit of 1,000 tile sets");
        }
    }
}

static void add_tiles(MapReader *reader, TiledSet *set) {
    TiledMap *map = &reader->map;
    tiled_read_set(&reader->document, set, TILED_LIMIT_TILES - reader->tiles.count);
    set->first_place = reader->tiles.count;
    for (const TiledTile *tile = set->tiles; tile && tile < set->tiles + set->count; tile++) {
        ARENA_PUSH(reader->document.loader->arena, reader->tiles, tile);
        Rect area = tile->piece.area;
        double side = fmax(area.right - area.left, area.bottom - area.top); /* it may be transposed */
        Vec2 foot = {tile->offset.x, map->cell_height + tile->offset.y};
        map->reach = box_union(map->reach, (Box){{foot.x, foot.y - side}, {foot.x + side, foot.y}});
    }
}

/* The place of the tile with this global id, plus 1; 0 if there is none. */
static uint32_t find_tile(MapReader *reader, uint32_t id) {
    size_t after = 0;
    for (size_t end = reader->sets.count; after < end;) {
        size_t middle = (after + end) / 2;
        if (id < reader->sets.items[middle].first_id) {
            end = middle;
        } else {
            after = middle + 1;
        }
    }
    if (after == 0) {
        return 0;
    }
    TiledSet *set = &reader->sets.items[after - 1];
    if (!set->tiles) {
        add_tiles(reader, set);
    }
    size_t own_id = id - set->first_id;
    return own_id < set->count && set->tiles[own_id].piece.pixmap ? (uint32_t)(set->first_place + own_id + 1)
                                                                  : 0;
}

/* Turns the global ids that were read into places. */
static void resolve_cells(MapReader *reader, const Json *object, TiledLayer *layer) {
    uint32_t *cell = layer->cells;
    for (int row = layer->area.top; row < layer->area.bottom; row++) {
        for (int column = layer->area.left; column < layer->area.right && !has_failed(reader);
             column++, cell++) {
            uint32_t id = *cell & TILED_NUMBER, place = id ? find_tile(reader, id) : 0;
            if (id && !place) {
                field_error(&reader->document.fields, object,
                            "the cell at (%d, %d) of this layer has the id %u, which is in no tile set",
                            column, row, id);
            }
            *cell = place ? (*cell & ~TILED_NUMBER) | place : 0;
            layer->is_animated |= place && reader->tiles.items[place - 1]->frames;
        }
    }
}

/* Layers. */

static Rect read_area(TiledDocument *document, const Json *object, bool is_placed) {
    const int most = TILED_LIMIT_PLACE;
    int left = is_placed ? (int)tiled_whole(document, object, "x", REQUIRED, -most, most) : 0;
    int top = is_placed ? (int)tiled_whole(document, object, "y", REQUIRED, -most, most) : 0;
    int width = (int)tiled_whole(document, object, "width", REQUIRED, 0, most);
    int height = (int)tiled_whole(document, object, "height", REQUIRED, 0, most);
    return (Rect){left, top, left + width, top + height};
}

static bool allow_cells(MapReader *reader, const Json *object, double count) {
    reader->cell_count += count;
    if (reader->cell_count > TILED_LIMIT_CELLS) {
        field_error(&reader->document.fields, object, "the map's layers pass the limit of 10 million cells");
    }
    return !has_failed(reader);
}

static const Json *next_chunk(MapReader *reader, const Json *format, const Json *after) {
    const Json *item = after ? after->next : tiled_items(&reader->document, format, "chunks");
    while (item && !tiled_item_is(&reader->document, item, "chunk")) {
        item = item->next;
    }
    return has_failed(reader) ? NULL : item;
}

/* An endless map's layer is the rectangle around its chunks. */
static void read_chunks(MapReader *reader, const Json *format, TiledLayer *layer) {
    TiledDocument *document = &reader->document;
    double listed = 0; /* more than the rectangle's if they overlap */
    for (const Json *chunk = next_chunk(reader, format, NULL); chunk;
         chunk = next_chunk(reader, format, chunk)) {
        Rect area = read_area(document, chunk, true);
        layer->area = rect_union(layer->area, area);
        listed += (double)rect_area(area);
    }
    if (!allow_cells(reader, format, fmax(listed, (double)rect_area(layer->area)))) {
        return;
    }
    layer->cells = arena_array(document->loader->arena, rect_area(layer->area), sizeof *layer->cells);
    size_t stride = (size_t)(layer->area.right - layer->area.left);
    for (const Json *chunk = next_chunk(reader, format, NULL); chunk;
         chunk = next_chunk(reader, format, chunk)) {
        Rect area = read_area(document, chunk, true);
        size_t width = (size_t)(area.right - area.left);
        uint32_t *cells = arena_array(document->loader->scratch, rect_area(area), sizeof *cells);
        tiled_read_cells(document, format, chunk, cells, rect_area(area));
        for (int row = area.top; row < area.bottom && width > 0; row++, cells += width) {
            memcpy(layer->cells + (size_t)(row - layer->area.top) * stride + (area.left - layer->area.left),
                   cells, width * sizeof *cells);
        }
    }
    reader->map.area = rect_union(reader->map.area, layer->area);
}

static void warn_of_looks(TiledDocument *document, const Json *object) {
    const char *tint = tiled_string(document, object, "tintcolor", "#ffffff");
    if (!str_is_any_case(str_from(tint), "#ffffff") && !str_is_any_case(str_from(tint), "#ffffffff")) {
        field_warning(&document->fields, tiled_place(object, "tintcolor"),
                      "a tint colour is not supported, so this layer is drawn without it");
    }
    if (strcmp(tiled_string(document, object, "mode", "normal"), "normal") != 0) {
        diagnostic_hint(field_warning(&document->fields, tiled_place(object, "mode"),
                                      "a layer's blend mode is not supported, so this one is drawn normally"),
                        "draw the layer with a `tilemap` of its own, and give that `blend`");
    }
    if (tiled_number(document, object, "parallaxx", 1) != 1 ||
        tiled_number(document, object, "parallaxy", 1) != 1) {
        diagnostic_hint(report(document->fields.diagnostics, SEVERITY_NOTE,
                               json_key_span(document->fields.source, tiled_place(object, "parallaxx")),
                               "a parallax factor is not supported, so this layer moves with the map"),
                        "draw the layer with a `tilemap` of its own, and move that more slowly");
    }
}

static void read_tile_layer(MapReader *reader, const Json *object, TiledLayer *layer) {
    TiledDocument *document = &reader->document;
    const Json *format = document->is_xml ? tiled_child(document, object, "data") : object;
    if (!format) {
        field_error(&document->fields, object, "this layer has no `<data>`");
    } else if (reader->is_endless) {
        read_chunks(reader, format, layer);
    } else {
        layer->area = read_area(document, object, false);
        if (allow_cells(reader, object, (double)rect_area(layer->area))) {
            layer->cells = arena_array(document->loader->arena, rect_area(layer->area), sizeof *layer->cells);
            tiled_read_cells(document, format, format, layer->cells, rect_area(layer->area));
        }
    }
    if (!has_failed(reader) && !rect_is_empty(layer->area)) {
        resolve_cells(reader, object, layer);
    }
}

/* False for what is no layer. */
static bool read_kind(TiledDocument *document, const Json *item, TiledLayerKind *kind) {
    const char *const types[] = {[TILED_TILES] = document->is_xml ? "layer" : "tilelayer",
                                 [TILED_GROUP] = "group",
                                 [TILED_OBJECTS] = "objectgroup",
                                 [TILED_IMAGE] = "imagelayer"};
    const char *type = document->is_xml ? item->key : tiled_string(document, item, "type", "");
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        if (strcmp(type, types[i]) == 0) {
            *kind = (TiledLayerKind)i;
            return true;
        }
    }
    if (!document->is_xml) {
        field_error(&document->fields, tiled_place(item, "type"),
                    "a layer's \"type\" must be tilelayer, group, objectgroup or imagelayer");
    }
    return false;
}

static double read_offset(TiledDocument *document, const Json *object, const char *key) {
    double offset = tiled_number(document, object, key, 0);
    if (fabs(offset) > TILED_LIMIT_PLACE) {
        field_error(&document->fields, tiled_place(object, key),
                    "\"%s\" passes the limit of 1 million pixels", key);
    }
    return offset;
}

static void read_layers(MapReader *reader, const Json *parent, const TiledLayer *group) {
    TiledDocument *document = &reader->document;
    for (const Json *item = tiled_items(document, parent, "layers"); item && !has_failed(reader);
         item = item->next) {
        TiledLayer layer = {.extent = 1};
        if (!read_kind(document, item, &layer.kind)) {
            continue;
        }
        layer.name = arena_str(document->loader->arena, str_from(tiled_string(document, item, "name", "")));
        layer.visible = tiled_flag(document, item, "visible", true);
        layer.opacity = group->opacity * number_clamp(tiled_number(document, item, "opacity", 1), 0, 1);
        layer.offset.x = group->offset.x + read_offset(document, item, "offsetx");
        layer.offset.y = group->offset.y + read_offset(document, item, "offsety");
        if (layer.kind <= TILED_GROUP) {
            warn_of_looks(document, item);
        }
        if (layer.kind == TILED_TILES) {
            read_tile_layer(reader, item, &layer);
        }
        size_t place = reader->layers.count;
        ARENA_PUSH(document->loader->arena, reader->layers, layer);
        if (reader->layers.count > TILED_LIMIT_LAYERS) {
            field_error(&document->fields, item, "the map passes the limit of 1,000 layers");
        }
        if (layer.kind == TILED_GROUP) {
            read_layers(reader, item, &layer);
            reader->layers.items[place].extent = reader->layers.count - place;
        }
    }
}

static void read_grid(MapReader *reader) {
    TiledDocument *document = &reader->document;
    const Json *root = document->root;
    TiledMap *map = &reader->map;
    const char *orientation = tiled_string(document, root, "orientation", "orthogonal");
    if (strcmp(orientation, "orthogonal") != 0) {
        field_error(&document->fields, tiled_place(root, "orientation"),
                    "this map is %s, but only orthogonal maps are supported", orientation);
    }
    map->cell_width = (int)tiled_whole(document, root, "tilewidth", REQUIRED, 1, TILED_LIMIT_PLACE);
    map->cell_height = (int)tiled_whole(document, root, "tileheight", REQUIRED, 1, TILED_LIMIT_PLACE);
    map->reach = (Box){{0, 0}, {map->cell_width, map->cell_height}};
    reader->is_endless = tiled_flag(document, root, "infinite", false);
    map->area = reader->is_endless ? (Rect){0} : read_area(document, root, false);
    const char *order = tiled_string(document, root, "renderorder", "right-down");
    map->leftwards = strstr(order, "left-") != NULL;
    map->upwards = strstr(order, "-up") != NULL;
}

const TiledMap *tiled_read(const TiledLoader *loader, const Source *source) {
    MapReader reader = {0};
    if (!tiled_open(&reader.document, loader, source, "map")) {
        return NULL;
    }
    read_grid(&reader);
    list_sets(&reader);
    read_layers(&reader, reader.document.root, &(TiledLayer){.opacity = 1});
    reader.map.layers = reader.layers.items;
    reader.map.layer_count = reader.layers.count;
    reader.map.tiles = reader.tiles.items;
    reader.map.tile_count = reader.tiles.count;
    return has_failed(&reader) ? NULL : arena_copy(loader->arena, &reader.map, sizeof reader.map);
}
