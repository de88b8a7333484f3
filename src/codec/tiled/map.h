/* An orthogonal map from the Tiled editor, as its tile layers. All of it is immutable, and lives in one
 * arena. Lengths are in pixels, from the top left of cell (0, 0). */
#ifndef ANIM_CODEC_TILED_MAP_H
#define ANIM_CODEC_TILED_MAP_H

#include "base/diagnostics.h"
#include "base/limits.h"
#include "base/pixmap.h"

#define TILED_LIMIT_CELLS LIMIT_LIST_ITEMS /* in all layers together */
#define TILED_LIMIT_TILES LIMIT_NODES      /* in the tile sets that those use */
#define TILED_LIMIT_LAYERS 1000
#define TILED_LIMIT_PLACE 1000000 /* any length, and any count of columns or rows */

/* A cell holds these flips, which apply from the last to the first, and a number. */
#define TILED_FLIP_X 0x80000000U
#define TILED_FLIP_Y 0x40000000U
#define TILED_TRANSPOSE 0x20000000U
#define TILED_NUMBER 0x0fffffffU

typedef struct TiledTile TiledTile;

typedef struct {
    const TiledTile *tile;
    double end; /* seconds from the start of the animation */
} TiledFrame;

struct TiledTile {
    ImagePiece piece; /* with no pixmap if the set has no such tile */
    Vec2 offset;      /* of its bottom left, from its cell's */
    uint32_t number;  /* Tiled's global id, less 1 */
    uint32_t frame_count;
    const TiledFrame *frames; /* if it is animated; the last ends after 0 */
};

typedef enum {
    TILED_TILES,
    TILED_GROUP,
    TILED_OBJECTS, /* of these two, only the name is read */
    TILED_IMAGE
} TiledLayerKind;

typedef struct {
    TiledLayerKind kind;
    Str name;
    size_t extent; /* how many places it takes among the layers: itself and all that it holds */
    bool visible;
    double opacity; /* this and `offset` include its groups' */
    Vec2 offset;
    Rect area; /* in columns and rows */
    uint32_t
        *cells; /* of `area`, by rows. The number is a place in the map's `tiles` plus 1, or 0 for none */
    bool is_animated;
} TiledLayer;

typedef struct {
    int cell_width, cell_height;
    Rect area;                /* in columns and rows; an endless map's is what its layers hold */
    bool leftwards, upwards;  /* the order in which tiles are drawn */
    Box reach;                /* around any tile, from the top left of its cell */
    const TiledLayer *layers; /* back to front, each group before what it holds */
    size_t layer_count;
    const TiledTile *const *tiles;
    size_t tile_count;
} TiledMap;

/* Paths are as the map gives them, joined to the folder of the file that does. The loading functions return
 * NULL after a report. They and the arenas' `on_failure` may leave by longjmp. */
typedef struct {
    Arena *arena;   /* for the map. Both must have `on_failure` */
    Arena *scratch; /* for what the caller may free afterwards */
    Diagnostics *diagnostics;
    /* The pixmap must last as long as the map. */
    const Pixmap *(*load_image)(void *context, const char *path, Span named_at);
    const Source *(*load_text)(void *context, const char *path, Span named_at);
    void *context;
} TiledLoader;

/* XML or JSON. NULL after a report. */
const TiledMap *tiled_read(const TiledLoader *loader, const Source *source);

/* 0 outside its area. */
static inline uint32_t tiled_cell(const TiledLayer *layer, int column, int row) {
    const Rect *area = &layer->area;
    bool inside = column >= area->left && column < area->right && row >= area->top && row < area->bottom;
    return inside ? layer->cells[(size_t)(row - area->top) * (size_t)(area->right - area->left) +
                                 (size_t)(column - area->left)]
                  : 0;
}

/* For a cell that is not 0. */
static inline const TiledTile *tiled_tile(const TiledMap *map, uint32_t cell) {
    return map->tiles[(cell & TILED_NUMBER) - 1];
}

#endif
