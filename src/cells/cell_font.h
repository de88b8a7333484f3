/* The coverage of one character cell, at one size. One CellFont belongs to one thread. */
#ifndef ANIM_CELLS_CELL_FONT_H
#define ANIM_CELLS_CELL_FONT_H

#include "base/diagnostics.h"
#include "cells/cells.h"

typedef struct CellFont CellFont;

/* `file` is a font file's bytes, tried before the built-in mono; or empty. Reports a failure. */
CellFont *cell_font_create(int cell_width, int cell_height, Str file, Diagnostics *diagnostics);
void cell_font_free(CellFont *font);

/* Rows as wide as the cell, or for a wide character as two, valid until the next call. Colours and
 * CELL_INVERSE play no part. Warns of a missing glyph. NULL without memory. */
const uint8_t *cell_font_coverage(CellFont *font, const Cell *cell);

#endif
