/* Rows of numbered cells, as `pixels` and `tilemap` read them from characters and a legend. */
#ifndef ANIM_SCENE_KINDS_TILE_ROWS_H
#define ANIM_SCENE_KINDS_TILE_ROWS_H

#include "scene/kind.h"

/* A character, and where it first stands, counted from 1. */
typedef struct {
    Str text;
    size_t row, column;
} TileCharacter;

/* Rows keep their own lengths, so one long row among many short ones takes little memory. */
typedef struct {
    size_t width, height; /* of the longest row; in rows */
    size_t *row_starts;   /* into `cells`, with one more for the end */
    uint32_t *cells;      /* from text, places in `characters` */
    ARENA_LIST(TileCharacter) characters;
    uint32_t *slots; /* a hash table of places in `characters`, plus 1 */
    size_t slot_count;
} TileRows;

static inline size_t tile_row_length(const TileRows *tile_rows, size_t row) {
    return tile_rows->row_starts[row + 1] - tile_rows->row_starts[row];
}

static inline const uint32_t *tile_row(const TileRows *tile_rows, size_t row) {
    return tile_rows->cells + tile_rows->row_starts[row];
}

/* With room for that many rows and cells, but none yet. */
TileRows *tile_rows_create(const Call *call, size_t rows, size_t cells);
/* Makes the next `length` cells a row. */
void tile_rows_end_row(TileRows *tile_rows, size_t length);
/* A row for each line and a cell for each whole character. A last line break adds no row. */
TileRows *tile_rows_from_text(const Call *call, Str text);

typedef struct {
    const Items *record;
    int property;      /* the legend's number; the call's `data` is the node */
    int text_property; /* that of the text which it explains */
    /* What a cell holds for one of the record's fields; 0 is clear. */
    uint32_t (*read)(const Call *call, Str key, Value value);
} Legend;

/* What each of the rows' `characters` stands for. Fails on one that the legend lacks, but for `.` and
 * space, which are then 0. */
const uint32_t *legend_apply(const Call *call, const Legend *legend, const TileRows *tile_rows);
/* Where the call's node has this property written, for errors. */
Span call_property_span(const Call *call, int property);

#endif
