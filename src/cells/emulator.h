/* A model of a terminal: what programs write to one, to cells. Any bytes are safe. It is our own because
 * Debian 12's libvterm crashes on an escape with 17 parameters, and libtsm lacks REP. Where terminals differ,
 * it does as tmux does. */
#ifndef ANIM_CELLS_EMULATOR_H
#define ANIM_CELLS_EMULATOR_H

#include "base/limits.h"
#include "cells/cells.h"
#include "cells/style.h"

/* As many as a grid scene may have. */
#define EMULATOR_MOST_CELLS ((int64_t)(LIMIT_LIVE_BYTES / 8 / sizeof(Cell)))

/* One belongs to one thread at a time. */
typedef struct Emulator Emulator;

typedef enum {
    EMULATOR_OK,
    EMULATOR_NO_MEMORY,
    EMULATOR_TOO_LARGE,    /* the screen grew past EMULATOR_MOST_CELLS */
    EMULATOR_TOO_MUCH_WORK /* one call erased or moved over LIMIT_FRAME_OPERATIONS cells */
} EmulatorStatus;

/* NULL without memory. */
Emulator *emulator_create(void);
void emulator_free(Emulator *emulator);

/* A live terminal has a size, scrolls, and shows a cursor. `colors` are a theme's sixteen, and are borrowed.
 * After any status but EMULATOR_OK it must be started again. */
EmulatorStatus emulator_start(Emulator *emulator, int columns, int rows, const Pixel *colors);
/* `text` is UTF-8. An escape, or a character's marks, may go on in the next call. */
EmulatorStatus emulator_write(Emulator *emulator, Str text);
/* Lines wrap again at the new width. Those that have scrolled away do not come back. */
EmulatorStatus emulator_resize(Emulator *emulator, int columns, int rows);
EmulatorStatus emulator_copy(Emulator *emulator, const Emulator *other);
/* Replaces every cell of a grid that is at least as large as the screen. */
void emulator_draw(Emulator *emulator, CellGrid *grid);
/* The same, but faster, for the grid that was drawn last. Returns whether any cell changed. */
bool emulator_update(Emulator *emulator, CellGrid *grid);
/* The cells that writing, resizing and drawing have gone over since the last call, weighted by their cost. */
int64_t emulator_take_work(Emulator *emulator);

/* A frame of text is a whole text on a screen that grows to fit it. A line feed there also returns the
 * carriage, and no cursor shows. */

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

/* Needs no memory. It stops once the frame has more than EMULATOR_MOST_CELLS. */
AnsiExtent emulator_measure_frame(Str text, AnsiDialect dialect);
/* Replaces every cell; what falls outside is cut off. */
EmulatorStatus emulator_draw_frame(Emulator *emulator, Str text, AnsiDialect dialect, const Pixel *colors,
                                   CellGrid *grid);

#endif
