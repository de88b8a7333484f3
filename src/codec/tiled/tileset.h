/* A tile set, inside a map or in a file of its own. */
#ifndef ANIM_CODEC_TILED_TILESET_H
#define ANIM_CODEC_TILED_TILESET_H

#include "codec/tiled/document.h"

typedef struct {
    const Json *entry; /* in the map */
    uint32_t first_id;
    /* Once it is read: */
    TiledTile *tiles; /* by their own ids */
    size_t count;
    size_t first_place; /* in the map's tiles */
} TiledSet;

/* Reads the set and its images, or marks the map's document as failed. It may have `most` tiles. */
void tiled_read_set(TiledDocument *map, TiledSet *set, size_t most);

#endif
