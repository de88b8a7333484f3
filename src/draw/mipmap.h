/* A picture together with copies of it at a half, a quarter… of its size, so that drawing it small is cheap.
 */
#ifndef ANIM_DRAW_MIPMAP_H
#define ANIM_DRAW_MIPMAP_H

#include "base/pixmap.h"

#include <stdatomic.h>
#include <stddef.h>

#define MIPMAP_MOST_LEVELS 28 /* enough to halve the longest side down to one pixel */
#define MIPMAP_TILE 16        /* pixels along the side of a tile */

/* One thread fills it in. Others may read the levels that are built, while that one builds further levels. */
typedef struct {
    atomic_int owners;
    int level_count;
    int built; /* how many levels hold the picture; the first always does */
    /* Each pixel is the mean of two by two in the level before, and odd sides round up. */
    Pixmap levels[MIPMAP_MOST_LEVELS];
    /* In a video's frame, a number for each tile of the first level, row by row; else NULL. Two frames of one
     * size have the same pixels in a tile if they have the same number for it. */
    uint64_t *stamps;
    int tile_columns, tile_rows;
    size_t bytes;
} Mipmap;

/* Transparent, with one owner and stamps of 0. NULL without memory. */
Mipmap *mipmap_create(int width, int height, bool has_stamps);
Mipmap *mipmap_share(Mipmap *mipmap);
/* The last owner frees it. Accepts NULL. */
void mipmap_release(Mipmap *mipmap);

/* Builds the levels up to and including `level`. */
void mipmap_build(Mipmap *mipmap, int level);
/* Brings the built levels up to date after `area` of the first has changed. */
void mipmap_refresh(Mipmap *mipmap, Rect area);

/* The pixels of the tiles from `first` up to `end` in one row. */
Rect mipmap_tile_run(const Mipmap *mipmap, int row, int first, int end);
/* Finds the next run of tiles whose stamps are not those in `stamps`, from tile number `*next` on, and moves
 * that past the run. Returns its pixels, which are empty once there is no more. */
Rect mipmap_next_difference(const Mipmap *mipmap, const uint64_t *stamps, size_t *next);

#endif
