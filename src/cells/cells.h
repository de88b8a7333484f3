/* A frame of text. */
#ifndef ANIM_CELLS_CELLS_H
#define ANIM_CELLS_CELLS_H

#include "base/color.h"

#define CELL_TEXT_BYTES 38

enum {
    CELL_BOLD = 1,
    CELL_DIM = 2,
    CELL_UNDERLINE = 4,
    CELL_INVERSE = 8,
    CELL_WIDE = 16, /* the next cell, whose `length` is 0, is its right half */
};

/* Unused bytes are zero, so cells compare with memcmp. */
typedef struct {
    Pixel foreground, background; /* 0 means the grid's default; anything else is opaque */
    uint8_t flags;
    uint8_t length;
    char text[CELL_TEXT_BYTES]; /* one grapheme in UTF-8, never a control character */
} Cell;

typedef struct {
    int columns, rows;
    Pixel foreground, background; /* the defaults; the background may be see-through */
    Cell *cells;
} CellGrid;

/* Spaces, white on black, on the heap. False without memory. */
bool cell_grid_create(CellGrid *grid, int columns, int rows);
void cell_grid_free(CellGrid *grid);
/* A cell in default colours, wide if the grapheme is. Controls, and a grapheme too long to hold, give U+FFFD.
 */
Cell cell_from_grapheme(Str grapheme);
/* Writes a cell and the right half of a wide one. Whatever falls outside is cut off, and `blank` replaces any
 * half of a wide character that is left alone. */
void cell_grid_put(CellGrid *grid, int column, int row, const Cell *cell, const Cell *blank);

static inline Cell *cell_grid_row(const CellGrid *grid, int row) {
    return grid->cells + (size_t)row * (size_t)grid->columns;
}

#endif
