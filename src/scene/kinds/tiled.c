/* A `tilemap` that shows the layers of a Tiled map. */
#include "base/number.h"
#include "base/utf8.h"
#include "scene/kinds/tile_rows.h"
#include "scene/kinds/tilemap.h"

#include <stdlib.h>

#define MOST_NAMES_LISTED 10

/* Choosing layers. */

/* From the layer at `first` up to that at `end`. */
static void add_visible(const Call *call, LayerChoice *choice, size_t first, size_t end) {
    for (size_t i = first; i < end;) {
        const TiledLayer *layer = &choice->map->layers[i];
        if (layer->visible && layer->kind == TILED_TILES) {
            ARENA_PUSH(call->arena, choice->layers, layer);
        } else if (layer->visible && layer->kind != TILED_GROUP && !choice->skipped) {
            choice->skipped = layer;
        }
        i += layer->visible ? 1 : layer->extent;
    }
}

static _Noreturn void fail_on_name(const Call *call, const TiledMap *map, Str name) {
    const char *names = "";
    size_t listed = 0;
    for (const TiledLayer *layer = map->layers; layer < map->layers + map->layer_count; layer++) {
        if (utf8_equivalent(layer->name, name)) {
            eval_fail(call->eval, call_property_span(call, TILEMAP_LAYER),
                      "\"%.*s\" is an %s layer, but only tile layers are supported", STR_ARGS(name),
                      layer->kind == TILED_IMAGE ? "image" : "object");
        }
        if (layer->kind <= TILED_GROUP && listed++ < MOST_NAMES_LISTED) {
            names =
                arena_format(call->arena, "%s%s\"%.*s\"", names, *names ? ", " : "", STR_ARGS(layer->name))
                    .data;
        }
    }
    eval_fail(call->eval, call_property_span(call, TILEMAP_LAYER), "the map has no layer \"%.*s\"; %s%s%s",
              STR_ARGS(name), listed ? "its tile layers and groups are " : "it has no tile layers", names,
              listed > MOST_NAMES_LISTED ? ", …" : "");
}

/* map, layer */
static Value derive_choice(const Call *call) {
    const TiledMap *map = call->args[0].internal;
    Str name = call->args[1].string;
    LayerChoice choice = {.map = map};
    call_charge(call, key_search_work(map->layer_count, name));
    bool found = name.length == 0;
    if (found) {
        add_visible(call, &choice, 0, map->layer_count);
    }
    for (size_t i = 0; name.length > 0 && i < map->layer_count;) {
        const TiledLayer *layer = &map->layers[i];
        call_charge(call, utf8_equivalence_work(layer->name, name));
        bool is_named = layer->kind <= TILED_GROUP && utf8_equivalent(layer->name, name);
        if (is_named && layer->kind == TILED_TILES) {
            ARENA_PUSH(call->arena, choice.layers, layer);
        } else if (is_named) {
            add_visible(call, &choice, i + 1, i + layer->extent);
        }
        found |= is_named;
        i += is_named ? layer->extent : 1;
    }
    if (!found) {
        fail_on_name(call, map, name);
    }
    return value_internal(arena_copy(call->arena, &choice, sizeof choice));
}

/* The box. */

static Value in_pixels(const TiledMap *map, int columns, int rows) {
    return value_vector((double)columns * map->cell_width, (double)rows * map->cell_height);
}

static Value derive_cell(const Call *call) {
    return in_pixels(call->args[0].internal, 1, 1);
}

static Value derive_corner(const Call *call) {
    const TiledMap *map = call->args[0].internal;
    return in_pixels(map, map->area.left, map->area.top);
}

static Value derive_size(const Call *call) {
    const TiledMap *map = call->args[0].internal;
    return in_pixels(map, map->area.right - map->area.left, map->area.bottom - map->area.top);
}

/* Solid tiles. */

typedef struct {
    const LayerChoice *choice;
    const double *numbers; /* of the solid tiles, rising; NULL for all */
    size_t count;
    Rect area;
    Vec2 offset;
} SolidLayers;

static int compare_numbers(const void *first, const void *second) {
    double a = *(const double *)first, b = *(const double *)second;
    return a < b ? -1 : a > b;
}

static const double *sorted_numbers(const Call *call, const Items *list) {
    call_charge(call, 8 * list->count);
    double *numbers = arena_array(call->arena, list->count, sizeof *numbers);
    for (size_t i = 0; i < list->count; i++) {
        Value item = list->values[i];
        if (item.kind != TYPE_NUMBER || !number_is_whole(item.number) || number_less(item.number, -1)) {
            eval_fail(call->eval, call_property_span(call, TILEMAP_SOLID),
                      "`solid[%zu]` must be a tile's number, counted from 0", i);
        }
        numbers[i] = number_round(item.number);
    }
    qsort(numbers, list->count, sizeof *numbers, compare_numbers);
    return numbers;
}

/* choice, solid */
static Value derive_solid_layers(const Call *call) {
    const LayerChoice *choice = call->args[0].internal;
    Value value = call->args[1];
    SolidLayers solid = {.choice = choice};
    if (value.kind == TYPE_STRING) {
        eval_fail(call->eval, call_property_span(call, TILEMAP_SOLID),
                  "`solid` must be `true` or a list of tile numbers, as a Tiled map has no characters");
    }
    if (value.kind == TYPE_LIST) {
        solid.numbers = sorted_numbers(call, value.items);
        solid.count = value.items->count;
    }
    for (size_t i = 0; i < choice->layers.count && (value.kind == TYPE_LIST || value.boolean); i++) {
        const TiledLayer *first = choice->layers.items[0], *layer = choice->layers.items[i];
        if (layer->offset.x != first->offset.x || layer->offset.y != first->offset.y) {
            eval_fail(call->eval, call_property_span(call, TILEMAP_SOLID),
                      "solid layers must share one grid, but \"%.*s\" and \"%.*s\" have different offsets; "
                      "choose one with `layer`",
                      STR_ARGS(first->name), STR_ARGS(layer->name));
        }
        solid.area = rect_union(solid.area, layer->area);
        solid.offset = layer->offset;
    }
    return value_internal(arena_copy(call->arena, &solid, sizeof solid));
}

static bool cell_is_solid(const void *data, int column, int row) {
    const SolidLayers *solid = data;
    for (size_t i = 0; i < solid->choice->layers.count; i++) {
        uint32_t cell = tiled_cell(solid->choice->layers.items[i], column, row);
        double number = cell ? tiled_tile(solid->choice->map, cell)->number : 0;
        if (cell && (!solid->numbers ||
                     bsearch(&number, solid->numbers, solid->count, sizeof number, compare_numbers))) {
            return true;
        }
    }
    return false;
}

static SolidTiles solid_tiles(Eval *eval, const Node *node) {
    const SolidLayers *solid = node_value(eval, node, TILEMAP_SOLID_CELLS).internal;
    return (SolidTiles){
        .cells = solid->area,
        .origin = solid->offset,
        .cell = {solid->choice->map->cell_width, solid->choice->map->cell_height},
        .flips = {node_value(eval, node, TILEMAP_FLIP_X).boolean,
                  node_value(eval, node, TILEMAP_FLIP_Y).boolean},
        .is_solid = cell_is_solid,
        .map = solid,
    };
}

static const Property properties[TILEMAP_END] = {
    TILEMAP_PROPERTIES,
    [NODE_SIZE] = {"size", TYPE_VECTOR, .derive = derive_size, .drawn = true, .reads = {TILEMAP_TILED_MAP}},
    [NODE_CORNER] = {" box", TYPE_VECTOR, .derive = derive_corner, .drawn = true,
                     .reads = {TILEMAP_TILED_MAP}},
    [TILEMAP_CELL] = {"cell", TYPE_VECTOR, .derive = derive_cell, .reads = {TILEMAP_TILED_MAP}},
    [TILEMAP_SOLID_CELLS] = {" solid", TYPE_INTERNAL, .derive = derive_solid_layers, .drawn = true,
                             .reads = {TILEMAP_CHOICE, TILEMAP_SOLID}},
    [TILEMAP_TILED_MAP] = {" map", TYPE_INTERNAL, .form = FORM_TILED_MAP, .reads = {TILEMAP_FILE}},
    [TILEMAP_CHOICE] = {" layers", TYPE_INTERNAL, .derive = derive_choice, .drawn = true,
                        .reads = {TILEMAP_TILED_MAP, TILEMAP_LAYER}},
};

/* Drawing. */

/* One layer as it lies on the canvas. */
typedef struct {
    const NodeDrawing *drawing;
    const TiledMap *map;
    const TiledLayer *layer;
    Matrix transform; /* from its pixels */
    double time;
    float opacity;
    bool smooth;
} LayerView;

static const TiledTile *tile_at_time(const TiledTile *tile, double time) {
    if (!tile->frames) {
        return tile;
    }
    time = number_modulo(time, tile->frames[tile->frame_count - 1].end);
    size_t first = 0;
    for (size_t last = tile->frame_count - 1; first < last;) {
        size_t middle = (first + last) / 2;
        if (number_less(time, tile->frames[middle].end)) {
            last = middle;
        } else {
            first = middle + 1;
        }
    }
    return tile->frames[first].tile;
}

/* A tile stands on the bottom left corner of its cell, however large it is. */
static void draw_cell(const LayerView *view, uint32_t cell, int column, int row) {
    const TiledTile *tile = tile_at_time(tiled_tile(view->map, cell), view->time);
    Rect area = tile->piece.area;
    bool transposed = cell & TILED_TRANSPOSE;
    double width = transposed ? area.bottom - area.top : area.right - area.left;
    double height = transposed ? area.right - area.left : area.bottom - area.top;
    double across = cell & TILED_FLIP_X ? -1 : 1, down = cell & TILED_FLIP_Y ? -1 : 1;
    double x = (double)column * view->map->cell_width + tile->offset.x + (across < 0 ? width : 0);
    double y = (row + 1.0) * view->map->cell_height + tile->offset.y - (down < 0 ? 0 : height);
    Matrix place = transposed ? (Matrix){0, down, across, 0, x, y} : (Matrix){across, 0, 0, down, x, y};
    DrawItem *item = drawing_add(view->drawing, DRAW_IMAGE);
    item->transform = matrix_multiply(&view->transform, &place);
    item->opacity = view->opacity;
    item->image.piece = &tile->piece;
    item->image.smooth = view->smooth;
    item->image.hard_edges = true;
}

/* The columns and rows whose tiles may reach the canvas. */
static Rect visible_cells(const LayerView *view) {
    Matrix inverse;
    if (!matrix_invert(&view->transform, &inverse)) {
        return (Rect){0};
    }
    Box seen = matrix_apply_box(&inverse, view->drawing->canvas), reach = view->map->reach;
    double width = view->map->cell_width, height = view->map->cell_height;
    return rect_covering((Box){{(seen.min.x - reach.max.x) / width, (seen.min.y - reach.max.y) / height},
                               {(seen.max.x - reach.min.x) / width, (seen.max.y - reach.min.y) / height}},
                         view->layer->area);
}

static void draw_layer(const LayerView *view) {
    Rect cells = visible_cells(view);
    int columns = cells.right - cells.left, rows = cells.bottom - cells.top;
    for (int j = 0; j < rows && columns > 0; j++) {
        eval_charge(view->drawing->eval, (size_t)columns, view->drawing->node->span);
        int row = view->map->upwards ? cells.bottom - 1 - j : cells.top + j;
        for (int i = 0; i < columns; i++) {
            int column = view->map->leftwards ? cells.right - 1 - i : cells.left + i;
            uint32_t cell = tiled_cell(view->layer, column, row);
            if (cell) {
                draw_cell(view, cell, column, row);
            }
        }
    }
}

/* Tiled rounds an opacity down to 256ths, and that down to a level. */
static float opacity_as_in_tiled(double opacity) {
    return (float)(floor(floor(opacity * 256) * 255 / 256) / 255);
}

static void draw(const NodeDrawing *drawing) {
    const LayerChoice *choice = node_value(drawing->eval, drawing->node, TILEMAP_CHOICE).internal;
    Matrix transform = drawing_flipped(drawing, TILEMAP_FLIP_X, TILEMAP_FLIP_Y);
    LayerView view = {drawing, choice->map, .time = node_time(drawing->eval, drawing->node),
                      .smooth = node_value(drawing->eval, drawing->node, TILEMAP_SMOOTH).boolean};
    eval_charge(drawing->eval, choice->layers.count, drawing->node->span);
    for (size_t i = 0; i < choice->layers.count; i++) {
        view.layer = choice->layers.items[i];
        view.transform = matrix_translated(&transform, view.layer->offset);
        view.opacity = opacity_as_in_tiled(view.layer->opacity);
        draw_layer(&view);
    }
}

const Kind tiled_kind = {"tilemap",
                         "The layers of a Tiled map.",
                         KIND_PROPERTIES(properties),
                         .solid = TILEMAP_SOLID,
                         .solid_tiles = solid_tiles,
                         .draw = draw};
