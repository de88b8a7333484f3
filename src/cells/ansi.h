/* One frame of text with terminal escapes, to cells. Any bytes are safe; UTF-8 and "\n" are understood. */
#ifndef ANIM_CELLS_ANSI_H
#define ANIM_CELLS_ANSI_H

#include "base/limits.h"
#include "cells/cells.h"

/* As many as a grid scene may have. */
#define ANSI_MOST_CELLS ((int64_t)(LIMIT_LIVE_BYTES / 8 / sizeof(Cell)))
/* Escapes take the cursor no further than this many columns or rows, unless the text itself goes further. */
#define ANSI_CURSOR_REACH 1000

typedef struct {
    uint16_t wrap;   /* lines wrap after this many columns; 0 for never */
    bool is_dos;     /* the VGA palette, in which bold means bright */
    bool ice_colors; /* blinking means a bright background */
} AnsiDialect;

typedef enum {
    ANSI_LOST_NOTHING,
    ANSI_LOST_ESCAPE,
    ANSI_LOST_CONTROL,
    ANSI_LOST_MARKS,  /* a character with more marks than a cell holds */
    ANSI_LOST_SCREEN, /* text that was cleared away */
} AnsiLoss;

typedef struct {
    int columns, rows;
    AnsiLoss loss; /* the first thing that does not show, and its bytes */
    size_t loss_start, loss_end;
} AnsiExtent;

/* False if the frame has more than ANSI_MOST_CELLS. */
bool ansi_measure(Str text, AnsiDialect dialect, AnsiExtent *extent);
/* Replaces every cell; what falls outside is cut off. False if erasing takes over LIMIT_FRAME_OPERATIONS. */
bool ansi_draw(Str text, AnsiDialect dialect, CellGrid *grid);

#endif
