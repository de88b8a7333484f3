/* Character cells to pixels. One CellPainter belongs to one thread. */
#ifndef ANIM_CELLS_CELL_PAINTER_H
#define ANIM_CELLS_CELL_PAINTER_H

#include "base/diagnostics.h"
#include "base/pixmap.h"
#include "cells/cells.h"

typedef struct CellPainter CellPainter;

/* The cell is in pixels. `font` is a font file's bytes, borrowed, tried before the built-in mono; or empty.
 */
CellPainter *cell_painter_create(int cell_width, int cell_height, Str font, Diagnostics *diagnostics);
void cell_painter_free(CellPainter *painter);

/* Draws the cells that differ from the grid it drew last onto the same `canvas`, and sets `damage` to them.
 */
bool cell_painter_update(CellPainter *painter, Pixmap *canvas, const CellGrid *grid, Damage *damage);

#endif
