#include "cells/cells.h"

#include <stdlib.h>

void cells_blank(Cell *cells, size_t count, Pixel background) {
    if (count > 0) {
        cells[0] = (Cell){.background = background, .length = 1, .text = " "};
    }
    /* Given a local to copy, GCC builds it again for each cell, and stalls on reading it back. */
    for (size_t i = 1; i < count; i++) {
        cells[i] = cells[0];
    }
}

bool cell_grid_create(CellGrid *grid, int columns, int rows) {
    size_t count = (size_t)columns * (size_t)rows;
    Cell *cells = calloc(count ? count : 1, sizeof *cells);
    if (!cells) {
        *grid = (CellGrid){0};
        return false;
    }
    cells_blank(cells, count, 0);
    *grid = (CellGrid){columns, rows, PIXEL_WHITE, PIXEL_BLACK, cells};
    return true;
}

void cell_grid_free(CellGrid *grid) {
    free(grid->cells);
    *grid = (CellGrid){0};
}

/* Writes one column, blanking the other half of any wide character that was there. */
static void overwrite(Cell *row, int columns, int column, const Cell *cell, const Cell *blank) {
    if (row[column].length == 0 && column > 0) {
        row[column - 1] = *blank;
    }
    if ((row[column].flags & CELL_WIDE) && column + 1 < columns) {
        row[column + 1] = *blank;
    }
    row[column] = *cell;
}

void cell_grid_put(CellGrid *grid, int column, int row, const Cell *cell, const Cell *blank) {
    bool wide = cell->flags & CELL_WIDE;
    if (row < 0 || row >= grid->rows || grid->columns == 0 || column < (wide ? -1 : 0) ||
        column >= grid->columns) {
        return;
    }
    Cell *cells = cell_grid_row(grid, row);
    if (!wide) {
        overwrite(cells, grid->columns, column, cell, blank);
    } else if (column < 0 || column + 1 == grid->columns) {
        overwrite(cells, grid->columns, column < 0 ? 0 : column, blank, blank);
    } else {
        Cell right = {.foreground = cell->foreground,
                      .background = cell->background,
                      .flags = cell->flags & ~CELL_WIDE};
        overwrite(cells, grid->columns, column, cell, blank);
        if ((cells[column + 1].flags & CELL_WIDE) && column + 2 < grid->columns) {
            cells[column + 2] = *blank;
        }
        cells[column + 1] = right;
    }
}
