/* A frame of text. */
#ifndef ANIM_CELLS_CELLS_H
#define ANIM_CELLS_CELLS_H

#include "text/cell.h"

typedef struct {
    int columns, rows;
    Pixel foreground, background; /* the defaults; the background may be see-through */
    Cell *cells;
} CellGrid;

/* Makes them plain spaces on that background. */
void cells_blank(Cell *cells, size_t count, Pixel background);
/* Spaces, white on black, on the heap. False without memory. */
bool cell_grid_create(CellGrid *grid, int columns, int rows);
void cell_grid_free(CellGrid *grid);
/* Writes a cell and the right half of a wide one. Whatever falls outside is cut off, and `blank` replaces any
 * half of a wide character that is left alone. */
void cell_grid_put(CellGrid *grid, int column, int row, const Cell *cell, const Cell *blank);

static inline Cell *cell_grid_row(const CellGrid *grid, int row) {
    return grid->cells + (size_t)row * (size_t)grid->columns;
}

#endif
