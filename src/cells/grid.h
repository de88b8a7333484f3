/* Draw lists to character cells. */
#ifndef ANIM_CELLS_GRID_H
#define ANIM_CELLS_GRID_H

#include "base/diagnostics.h"
#include "cells/cells.h"
#include "draw/draw_list.h"

/* With `clear`, first fills the grid with the list's blank and background. Characters that end up in the
 * grid's default foreground are stored as 0, so that plain scenes give plain text. */
bool grid_draw(CellGrid *grid, const DrawList *list, bool clear, Diagnostics *diagnostics);

#endif
