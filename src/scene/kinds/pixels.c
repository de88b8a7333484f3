/* Pixel art written as text. */
#include "base/limits.h"
#include "scene/kinds/tile_rows.h"

enum {
    PIXELS_ART = NODE_OWN,
    PIXELS_LEGEND,
    PIXELS_FLIP_X,
    PIXELS_FLIP_Y,
    PIXELS_SMOOTH,
    PIXELS_TILE_ROWS,
    PIXELS_PIECE
};

static Value derive_tile_rows(const Call *call) {
    const TileRows *tile_rows = tile_rows_from_text(call, call->args[0].string);
    if ((int64_t)tile_rows->width * (int64_t)tile_rows->height > LIMIT_IMAGE_PIXELS) {
        eval_fail(call->eval, call_property_span(call, PIXELS_ART),
                  "`art` is %zux%zu, but an image may have at most %lld pixels", tile_rows->width,
                  tile_rows->height, (long long)LIMIT_IMAGE_PIXELS);
    }
    return value_internal(tile_rows);
}

static Value derive_size(const Call *call) {
    const TileRows *tile_rows = call->args[0].internal;
    return value_vector((double)tile_rows->width, (double)tile_rows->height);
}

static uint32_t read_color(const Call *call, Str key, Value value) {
    /* A choice between records is checked only for the fields that all of them have. */
    if (value.kind != TYPE_COLOR) {
        eval_fail(call->eval, call_property_span(call, PIXELS_LEGEND),
                  "\"%.*s\" in `legend` must be a colour", STR_ARGS(key));
    }
    return color_to_pixel(value.color);
}

static Value derive_piece(const Call *call) {
    const TileRows *tile_rows = call->args[0].internal;
    Legend legend = {call->args[1].items, PIXELS_LEGEND, PIXELS_ART, read_color};
    const Pixel *colors = legend_apply(call, &legend, tile_rows);
    size_t count = tile_rows->width * tile_rows->height;
    call_charge(call, count / 4);
    Pixmap *pixmap = ARENA_NEW(call->arena, Pixmap);
    *pixmap = (Pixmap){(int)tile_rows->width, (int)tile_rows->height,
                       arena_array(call->arena, count, sizeof(Pixel))};
    for (size_t y = 0; y < tile_rows->height; y++) {
        const uint32_t *cells = tile_row(tile_rows, y);
        Pixel *row = pixmap_row(pixmap, (int)y);
        for (size_t x = 0, length = tile_row_length(tile_rows, y); x < length; x++) {
            row[x] = colors[cells[x]];
        }
    }
    ImagePiece piece = {pixmap, pixmap_rect(pixmap)};
    return value_internal(arena_copy(call->arena, &piece, sizeof piece));
}

static const Property properties[] = {
    [NODE_SIZE] = {"size", TYPE_VECTOR, .derive = derive_size, .drawn = true, .reads = {PIXELS_TILE_ROWS}},
    [PIXELS_ART] = {"art", TYPE_STRING, .required = true, .pixels_only = true,
                    .doc = "The picture as text, with a line for each row and a character for each pixel. "
                           "The rest of a short line is transparent."},
    [PIXELS_LEGEND] = {"legend", TYPE_RECORD, TYPE_COLOR, .required = true,
                       .doc = "Each character's colour, as in `{ \"#\": gold }`. `.` and space are "
                              "transparent unless you give them a colour."},
    [PIXELS_FLIP_X] = {"flip_x", TYPE_BOOL, .fallback = "false",
                       .doc = "Mirrors it left to right, within its box."},
    [PIXELS_FLIP_Y] = {"flip_y", TYPE_BOOL, .fallback = "false",
                       .doc = "Mirrors it top to bottom, within its box."},
    [PIXELS_SMOOTH] = {"smooth", TYPE_BOOL, .fallback = "false",
                       .doc = "Blends its pixels when it is scaled, turned or between whole pixels."},
    [PIXELS_TILE_ROWS] = {" rows", TYPE_INTERNAL, .derive = derive_tile_rows, .reads = {PIXELS_ART}},
    [PIXELS_PIECE] = {" piece", TYPE_INTERNAL, .derive = derive_piece, .drawn = true,
                      .reads = {PIXELS_TILE_ROWS, PIXELS_LEGEND}},
};

static void draw(const NodeDrawing *drawing) {
    const ImagePiece *piece = node_value(drawing->eval, drawing->node, PIXELS_PIECE).internal;
    Matrix transform = drawing_flipped(drawing, PIXELS_FLIP_X, PIXELS_FLIP_Y);
    bool smooth = node_value(drawing->eval, drawing->node, PIXELS_SMOOTH).boolean;
    DrawItem *item = drawing_add(drawing, DRAW_IMAGE);
    item->transform = transform;
    item->image.piece = piece;
    item->image.smooth = smooth;
}

const Kind pixels_kind = {"pixels", "Pixel art written in the source, anchored at its top left.",
                          KIND_PROPERTIES(properties), .draw = draw};
