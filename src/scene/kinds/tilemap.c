/* Maps of tiles cut from one image. */
#include "scene/kinds/tilemap.h"

#include "base/number.h"
#include "base/utf8.h"
#include "scene/kinds/tile_rows.h"
#include "scene/sprite.h"

/* Smooth tiles are joined into one picture, so that they blend into each other, up to this many pixels. */
#define JOINED_PIXELS (1 << 22)

/* Here a tile is its number plus 1, and 0 is none. */
typedef struct {
    const TileRows *tile_rows;
    const uint32_t *meanings; /* of the rows' characters; NULL if its cells are tiles themselves */
    ImagePiece image;
    int width, height; /* of a tile */
    const SheetGrid *grid;
} Tiles;

/* Both derived rows that read tile numbers take the sheet's grid first. */
static double tile_count(const Call *call) {
    const SheetGrid *grid = call->args[0].internal;
    return (double)grid->columns * grid->rows;
}

static bool read_tile(const Call *call, Value value, uint32_t *tile) {
    if (value.kind != TYPE_NUMBER) {
        return false;
    }
    double whole = number_floor(value.number);
    if (whole != number_ceil(value.number) || whole < -1 || whole >= tile_count(call)) {
        return false;
    }
    *tile = (uint32_t)(whole + 1);
    return true;
}

static _Noreturn void fail_on_tile(const Call *call, int property, const char *place, Value value) {
    char text[NUMBER_TEXT_SIZE];
    eval_fail(call->eval, call_property_span(call, property),
              "%s is %s, but the image's tiles are the whole numbers 0 to %lld, and -1 is none", place,
              value.kind == TYPE_NUMBER ? number_text(value.number, text) : "no number",
              (long long)tile_count(call) - 1);
}

static TileRows *tile_rows_from_lists(const Call *call, const Items *rows) {
    size_t count = 0;
    for (size_t y = 0; y < rows->count; y++) {
        count += rows->values[y].items->count;
    }
    TileRows *tile_rows = tile_rows_create(call, rows->count, count);
    uint32_t *next = tile_rows->cells;
    for (size_t y = 0; y < rows->count; y++) {
        const Items *row = rows->values[y].items;
        for (size_t x = 0; x < row->count; x++) {
            if (!read_tile(call, row->values[x], next++)) {
                fail_on_tile(call, TILEMAP_MAP, arena_format(call->arena, "`map[%zu][%zu]`", y, x).data,
                             row->values[x]);
            }
        }
        tile_rows_end_row(tile_rows, row->count);
    }
    return tile_rows;
}

static Value derive_tile_rows(const Call *call) {
    Value map = call->args[1];
    return value_internal(map.kind == TYPE_STRING ? tile_rows_from_text(call, map.string)
                                                  : tile_rows_from_lists(call, map.items));
}

static Value derive_size(const Call *call) {
    const TileRows *tile_rows = call->args[0].internal;
    Vec2 cell = call->args[1].vector;
    return value_vector((double)tile_rows->width * number_round(cell.x),
                        (double)tile_rows->height * number_round(cell.y));
}

static uint32_t read_legend_tile(const Call *call, Str key, Value value) {
    uint32_t tile = 0;
    if (!read_tile(call, value, &tile)) {
        fail_on_tile(call, TILEMAP_LEGEND,
                     arena_format(call->arena, "\"%.*s\" in `legend`", STR_ARGS(key)).data, value);
    }
    return tile;
}

static Value derive_tiles(const Call *call) {
    const Value *args = call->args;
    const SheetGrid *grid = args[0].internal;
    const Sheet *sheet = args[1].internal;
    Tiles tiles = {.tile_rows = args[2].internal,
                   .image = sheet->frames[0].piece,
                   .width = grid->width,
                   .height = grid->height,
                   .grid = grid};
    Legend legend = {args[3].items, TILEMAP_LEGEND, TILEMAP_MAP, read_legend_tile};
    if (tiles.tile_rows->slots) {
        tiles.meanings = legend_apply(call, &legend, tiles.tile_rows);
    } else if (legend.record->count > 0) {
        eval_fail(call->eval, call_property_span(call, TILEMAP_LEGEND),
                  "`legend` does nothing here, as `map` holds numbers rather than characters");
    }
    return value_internal(arena_copy(call->arena, &tiles, sizeof tiles));
}

/* Solid tiles. */

typedef struct {
    const TileRows *tile_rows;
    const bool *solid; /* by what a cell holds: a character's place, or else a tile */
} SolidCells;

static void mark_solid_characters(const Call *call, const TileRows *tile_rows, Str text, bool *solid) {
    if (!tile_rows->slots) {
        eval_fail(call->eval, call_property_span(call, TILEMAP_SOLID),
                  "`solid` must list tile numbers, as `map` holds numbers rather than characters");
    }
    for (size_t offset = 0; offset < text.length;) {
        Str character = utf8_next_grapheme(text, &offset);
        call_charge(call, tile_rows->characters.count);
        for (size_t i = 0; i < tile_rows->characters.count; i++) {
            solid[i] |= str_equal(tile_rows->characters.items[i].text, character);
        }
    }
}

/* By tile, from a list of numbers or `true`. */
static const bool *mark_solid_tiles(const Call *call, Value value) {
    size_t count = (size_t)tile_count(call) + 1;
    call_charge(call, count / 16 + value_walk_work(value));
    bool *solid = arena_array(call->arena, count, sizeof *solid);
    if (value.kind == TYPE_BOOL) {
        memset(solid + 1, true, count - 1);
        return solid;
    }
    for (size_t i = 0; i < value.items->count; i++) {
        uint32_t tile = 0;
        if (!read_tile(call, value.items->values[i], &tile)) {
            fail_on_tile(call, TILEMAP_SOLID, arena_format(call->arena, "`solid[%zu]`", i).data,
                         value.items->values[i]);
        }
        solid[tile] = tile != 0;
    }
    return solid;
}

static Value derive_solid_cells(const Call *call) {
    const Tiles *tiles = call->args[1].internal;
    const TileRows *tile_rows = tiles->tile_rows;
    Value value = call->args[2];
    if (value.kind == TYPE_BOOL && !value.boolean) {
        return value_internal(NULL);
    }
    bool *by_character = arena_array(call->arena, tile_rows->characters.count, sizeof *by_character);
    SolidCells cells = {tile_rows, by_character};
    if (value.kind == TYPE_STRING) {
        mark_solid_characters(call, tile_rows, value.string, by_character);
    } else if (tiles->meanings) {
        const bool *by_tile = mark_solid_tiles(call, value);
        for (size_t i = 0; i < tile_rows->characters.count; i++) {
            by_character[i] = by_tile[tiles->meanings[i]];
        }
    } else {
        cells.solid = mark_solid_tiles(call, value);
    }
    return value_internal(arena_copy(call->arena, &cells, sizeof cells));
}

Value derive_tilemap_collide(const Call *call) {
    return value_bool(call->args[0].kind != TYPE_BOOL || call->args[0].boolean);
}

static bool cell_is_solid(const void *map, int column, int row) {
    const SolidCells *cells = map;
    return cells && (size_t)column < tile_row_length(cells->tile_rows, (size_t)row) &&
           cells->solid[tile_row(cells->tile_rows, (size_t)row)[column]];
}

static SolidTiles solid_tiles(Eval *eval, const Node *node) {
    const Tiles *tiles = node_value(eval, node, TILEMAP_TILES).internal;
    return (SolidTiles){
        .cells = {0, 0, (int)tiles->tile_rows->width, (int)tiles->tile_rows->height},
        .cell = {tiles->width, tiles->height},
        .flips = {node_value(eval, node, TILEMAP_FLIP_X).boolean,
                  node_value(eval, node, TILEMAP_FLIP_Y).boolean},
        .is_solid = cell_is_solid,
        .map = node_value(eval, node, TILEMAP_SOLID_CELLS).internal,
    };
}

static const Property properties[TILEMAP_END] = {
    [NODE_SIZE] = {"size", TYPE_VECTOR, .derive = derive_size, .drawn = true,
                   .reads = {TILEMAP_TILE_ROWS, TILEMAP_CELL}},
    TILEMAP_PROPERTIES,
    [TILEMAP_IMAGE] = {"image", TYPE_STRING, .required = true, .pixels_only = true, .constant = true,
                       .doc = "The image file that holds the tiles. It can't be animated."},
    [TILEMAP_CELL] = {"cell", TYPE_VECTOR, .required = true, .constant = true, .validate = validate_positive,
                      .doc = "The size of a tile. The image's tiles are numbered row by row, from 0."},
    SHEET_GAP_PROPERTIES(TILEMAP_MARGIN, TILEMAP_SPACING),
    [TILEMAP_MAP] =
        {"map", TYPE_STRING, TYPE_LIST, .required = true, .constant = true,
         .doc = "Text with a line for each row and a character for each tile. It may instead be rows of tile "
                "numbers, as in `[[0, 1], [2, -1]]`, where -1 is empty. Rows may differ in length."},
    [TILEMAP_LEGEND] =
        {"legend", TYPE_RECORD, TYPE_NUMBER, .fallback = "{}",
         .doc = "Each character's tile number, as in `{ \"#\": 3 }`. A number that changes with time "
                "animates those tiles. `.` and space are empty unless you give them a tile."},
    [TILEMAP_SHEET] = {" sheet", TYPE_INTERNAL, .form = FORM_SHEET, .reads = {TILEMAP_IMAGE}},
    [TILEMAP_SHEET_GRID] = {" sheet grid", TYPE_INTERNAL, .form = FORM_SHEET_GRID, .reads = {TILEMAP_SHEET}},
    [TILEMAP_TILE_ROWS] = {" rows", TYPE_INTERNAL, .derive = derive_tile_rows,
                           .reads = {TILEMAP_SHEET_GRID, TILEMAP_MAP}},
    [TILEMAP_TILES] = {" tiles", TYPE_INTERNAL, .derive = derive_tiles, .drawn = true,
                       .reads = {TILEMAP_SHEET_GRID, TILEMAP_SHEET, TILEMAP_TILE_ROWS, TILEMAP_LEGEND}},
    [TILEMAP_SOLID_CELLS] = {" solid cells", TYPE_INTERNAL, .derive = derive_solid_cells, .drawn = true,
                             .reads = {TILEMAP_SHEET_GRID, TILEMAP_TILES, TILEMAP_SOLID}},
};

/* Drawing the map. */

/* Empty where there is no tile. */
static Rect tile_area(const Tiles *tiles, int column, int row) {
    if ((size_t)column >= tile_row_length(tiles->tile_rows, (size_t)row)) {
        return (Rect){0};
    }
    uint32_t cell = tile_row(tiles->tile_rows, (size_t)row)[column];
    uint32_t tile = tiles->meanings ? tiles->meanings[cell] : cell;
    if (tile == 0) {
        return (Rect){0};
    }
    return sheet_grid_cell(tiles->grid, tile - 1);
}

/* The map as it lies on the canvas. */
typedef struct {
    const NodeDrawing *drawing;
    const Tiles *tiles;
    Matrix transform; /* from the map's pixels */
    Matrix by_tile;   /* from its columns and rows */
    bool smooth;
} View;

/* The columns and rows around what shows of the map. */
static Rect visible_cells(const View *view) {
    Matrix inverse;
    if (!matrix_invert(&view->by_tile, &inverse)) {
        return (Rect){0};
    }
    Box box = matrix_apply_box(&inverse, view->drawing->canvas);
    if (view->smooth) { /* which blends in what lies just outside */
        box = (Box){{box.min.x - 1, box.min.y - 1}, {box.max.x + 1, box.max.y + 1}};
    }
    const TileRows *tile_rows = view->tiles->tile_rows;
    return rect_covering(box, (Rect){0, 0, (int)tile_rows->width, (int)tile_rows->height});
}

/* Keeps the columns of `cells` whose tiles reach `low`…`high` on one axis of the canvas. The row begins at
 * `start` there, and a tile's sides span `across` and `down`. */
static Rect narrow_columns(Rect cells, double start, double across, double down, double low, double high) {
    if (fabs(across) < 1e-9) {
        return cells;
    }
    double first = (low - start - fmax(down, 0)) / across, last = (high - start - fmin(down, 0)) / across;
    return rect_covering((Box){{fmin(first, last), cells.top}, {fmax(first, last), cells.bottom}}, cells);
}

static void add_image(const View *view, ImagePiece piece, int column, int row, bool hard_edges) {
    const ImagePiece *kept = arena_copy(&view->drawing->list->arena, &piece, sizeof piece);
    Vec2 corner = {(double)column * view->tiles->width, (double)row * view->tiles->height};
    DrawItem *item = drawing_add(view->drawing, DRAW_IMAGE);
    item->transform = matrix_translated(&view->transform, corner);
    item->image.piece = kept;
    item->image.smooth = view->smooth;
    item->image.hard_edges = hard_edges;
}

static void draw_row(const View *view, int row) {
    const NodeDrawing *drawing = view->drawing;
    const Matrix *m = &view->by_tile;
    Vec2 start = matrix_apply(m, (Vec2){0, row});
    Rect cells = {0, row, (int)tile_row_length(view->tiles->tile_rows, (size_t)row), row + 1};
    cells = narrow_columns(cells, start.x, m->a, m->c, drawing->canvas.min.x, drawing->canvas.max.x);
    cells = narrow_columns(cells, start.y, m->b, m->d, drawing->canvas.min.y, drawing->canvas.max.y);
    eval_charge(drawing->eval, 1 + (size_t)(cells.right - cells.left), drawing->node->span);
    for (int column = cells.left; column < cells.right; column++) {
        Rect area = tile_area(view->tiles, column, row);
        if (!rect_is_empty(area)) {
            add_image(view, (ImagePiece){view->tiles->image.pixmap, area}, column, row, true);
        }
    }
}

static void draw_joined(const View *view, Rect cells) {
    const Tiles *tiles = view->tiles;
    Arena *arena = &view->drawing->list->arena;
    Pixmap *joined = ARENA_NEW(arena, Pixmap);
    joined->width = (cells.right - cells.left) * tiles->width;
    joined->height = (cells.bottom - cells.top) * tiles->height;
    size_t count = (size_t)joined->width * (size_t)joined->height;
    eval_charge(view->drawing->eval, count / 4, view->drawing->node->span);
    joined->pixels = arena_array(arena, count, sizeof(Pixel));
    for (int row = cells.top; row < cells.bottom; row++) {
        for (int column = cells.left; column < cells.right; column++) {
            Rect area = tile_area(tiles, column, row);
            int left = (column - cells.left) * tiles->width, top = (row - cells.top) * tiles->height;
            for (int y = area.top; y < area.bottom; y++) {
                memcpy(pixmap_row(joined, top + y - area.top) + left,
                       pixmap_row(tiles->image.pixmap, y) + area.left, (size_t)tiles->width * sizeof(Pixel));
            }
        }
    }
    add_image(view, (ImagePiece){joined, pixmap_rect(joined)}, cells.left, cells.top, false);
}

static void draw(const NodeDrawing *drawing) {
    const Tiles *tiles = node_value(drawing->eval, drawing->node, TILEMAP_TILES).internal;
    View view = {drawing, tiles, drawing_flipped(drawing, TILEMAP_FLIP_X, TILEMAP_FLIP_Y),
                 .smooth = node_value(drawing->eval, drawing->node, TILEMAP_SMOOTH).boolean};
    view.by_tile = matrix_multiply(&view.transform, &(Matrix){tiles->width, 0, 0, tiles->height, 0, 0});
    Rect cells = visible_cells(&view);
    double pixels =
        (double)(cells.right - cells.left) * (cells.bottom - cells.top) * tiles->width * tiles->height;
    if (view.smooth && pixels > 0 && pixels <= JOINED_PIXELS) {
        draw_joined(&view, cells);
        return;
    }
    for (int row = cells.top; row < cells.bottom; row++) {
        draw_row(&view, row);
    }
}

const Kind tilemap_kind = {"tilemap",
                           "Rows of tiles cut from one image, anchored at its top left. With `file` it shows "
                           "a Tiled map, and needs no `image`, `cell` or `map`.",
                           KIND_PROPERTIES(properties),
                           .solid = TILEMAP_SOLID,
                           .solid_tiles = solid_tiles,
                           .draw = draw};
