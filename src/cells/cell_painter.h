/* Character cells to pixels. One CellPainter belongs to one thread. */
#ifndef ANIM_CELLS_CELL_PAINTER_H
#define ANIM_CELLS_CELL_PAINTER_H

#include "base/diagnostics.h"
#include "base/pixmap.h"
#include "cells/cells.h"
#include "text/layout.h"

typedef struct CellPainter CellPainter;

/* The bytes of font files, which are tried in order before the built-in mono. */
typedef struct {
    const Str *files;
    size_t count;
} FontFiles;

/* The cell is in pixels. The fonts are borrowed. */
CellPainter *cell_painter_create(int cell_width, int cell_height, FontFiles fonts, Diagnostics *diagnostics);
void cell_painter_free(CellPainter *painter);

/* Draws the cells that differ from the grid it drew last onto the same `canvas`, and sets `damage` to them.
 */
bool cell_painter_update(CellPainter *painter, Pixmap *canvas, const CellGrid *grid, Damage *damage);

/* For vector output, which draws cells as the painter does. */

#define CELL_DIM_STRENGTH 150 /* of 255 */

/* The cell with the colours that it shows in. */
Cell cell_resolved(const Cell *cell, const CellGrid *grid);
/* Rows as wide as the cell, or for a wide character as two. Valid until the next call; NULL without memory.
 */
const uint8_t *cell_painter_coverage(CellPainter *painter, const Cell *cell);
/* The cell's glyphs, and what leads from their layout to its pixels. Valid until the next call; NULL without
 * memory. */
const TextLayout *cell_painter_text(CellPainter *painter, const Cell *cell, Matrix *placement);

#endif
