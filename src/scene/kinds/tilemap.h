/* Tile maps. One that names a `file` is a kind of its own, with the same name and the same numbers. */
#ifndef ANIM_SCENE_KINDS_TILEMAP_H
#define ANIM_SCENE_KINDS_TILEMAP_H

#include "codec/tiled/map.h"
#include "scene/kind.h"

enum {
    TILEMAP_IMAGE = NODE_OWN,
    TILEMAP_CELL,
    TILEMAP_MARGIN,
    TILEMAP_SPACING,
    TILEMAP_MAP,
    TILEMAP_LEGEND,
    TILEMAP_FILE,
    TILEMAP_LAYER,
    TILEMAP_FLIP_X,
    TILEMAP_FLIP_Y,
    TILEMAP_SMOOTH,
    TILEMAP_SOLID,
    TILEMAP_SOLID_CELLS,
    /* Without a `file`: */
    TILEMAP_SHEET,
    TILEMAP_SHEET_GRID, /* the SheetGrid that cuts the image */
    TILEMAP_TILE_ROWS,
    TILEMAP_TILES,
    /* With one: */
    TILEMAP_TILED_MAP,
    TILEMAP_CHOICE,
    TILEMAP_END
};

/* The tile layers that a node draws, back to front. */
typedef struct {
    const TiledMap *map;
    ARENA_LIST(const TiledLayer *) layers;
    const TiledLayer *skipped; /* the first that it would also draw, if that were a tile layer */
} LayerChoice;

extern const Kind tiled_kind;

CallFunction derive_tilemap_collide;

/* The rows that both kinds have. */
#define TILEMAP_PROPERTIES                                                                                   \
    [NODE_COLLIDE] = {"collide",                                                                             \
                      TYPE_BOOL,                                                                             \
                      .derive = derive_tilemap_collide,                                                      \
                      .settable = true,                                                                      \
                      .drawn = true,                                                                         \
                      .reads = {TILEMAP_SOLID},                                                              \
                      .default_doc = "whether it has `solid`",                                               \
                      .doc =                                                                                 \
                          "Whether its `solid` tiles stop the bodies among its siblings. Without `solid`, "  \
                          "the whole map collides as one box."},                                             \
    [TILEMAP_FILE] = {"file", TYPE_STRING, .pixels_only = true, .constant = true,                            \
                      .doc =                                                                                 \
                          "An orthogonal map from the Tiled editor, as XML or JSON. It takes the place of "  \
                          "`image`, `cell` and `map`."},                                                     \
    [TILEMAP_LAYER] =                                                                                        \
        {"layer", TYPE_STRING, .fallback = "\"\"", .default_doc = "all that are visible",                    \
         .doc = "The name of the layer or group of layers in `file` to draw, even a hidden one."},           \
    [TILEMAP_FLIP_X] = {"flip_x", TYPE_BOOL, .fallback = "false",                                            \
                        .doc = "Mirrors the whole map left to right, within its box."},                      \
    [TILEMAP_FLIP_Y] = {"flip_y", TYPE_BOOL, .fallback = "false",                                            \
                        .doc = "Mirrors the whole map top to bottom, within its box."},                      \
    [TILEMAP_SMOOTH] = {"smooth", TYPE_BOOL, .fallback = "false",                                            \
                        .doc = "Blends its pixels when it is scaled, turned or between whole pixels."},      \
    [TILEMAP_SOLID] = {"solid",                                                                              \
                       TYPE_STRING,                                                                          \
                       TYPE_NUMBER,                                                                          \
                       .or_bool = true,                                                                      \
                       .fallback = "false",                                                                  \
                       .doc =                                                                                \
                           "The tiles that are obstacles: characters of `map`, as in `\"#=\"`, a list of "   \
                           "tile numbers, or `true` for all."}

#endif
