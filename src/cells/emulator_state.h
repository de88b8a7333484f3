/* What emulator.c, which prints, shares with emulator_escapes.c, which obeys escapes. */
#ifndef ANIM_CELLS_EMULATOR_STATE_H
#define ANIM_CELLS_EMULATOR_STATE_H

#include "cells/emulator.h"
#include "cells/page.h"

/* The columns or rows of a screen that grows. */
#define ENDLESS (1 << 30)
/* There, escapes take the cursor no further than this, unless the text itself goes further. */
#define CURSOR_REACH 1000
#define TAB_WIDTH 8
#define MOVABLE_TAB_COLUMNS 1024

/* All that `ESC 7` saves. */
typedef struct {
    Position at;
    AnsiStyle style;
    bool draws_lines[2]; /* whether each of G0 and G1 is DEC's line-drawing set */
    bool uses_g1;
    bool is_in_region; /* origin mode: rows count from the top of the scroll region */
} Cursor;

typedef enum {
    CURSOR_BLOCK,
    CURSOR_UNDERLINE,
    CURSOR_BAR
} CursorShape;

/* All that `ESC c` resets. Zeroed, it is as a terminal starts. */
typedef struct {
    Cursor cursor, saved, saved_for_alternate;
    bool has_saved_for_alternate;
    int region_top, region_end; /* the rows that scroll; an end of 0 is the screen's */
    bool inserts, never_wraps, hides_cursor;
    CursorShape cursor_shape;
    bool has_no_default_tabs;
    bool tab_is_toggled[MOVABLE_TAB_COLUMNS];
} Modes;

/* The character just printed. Marks that follow join it, and may widen it. */
typedef struct {
    Cell cell;   /* of length 0 if there is none */
    Position at; /* if `width` is above 0 */
    int width;
    int32_t last_code, break_state;
    bool is_too_long;
} LastCharacter;

typedef struct {
    Page page;
    /* How far a frame's text reaches, and how far it may reach in the row that was written to last. */
    int columns, rows;
    int line_row, line_end;
    bool has_ink;
} EmulatorScreen;

struct Emulator {
    bool grows; /* it shows a frame, and is not live */
    int columns, rows;
    AnsiDialect dialect;
    const Pixel *colors;
    EmulatorScreen screen, hidden; /* these trade places for the alternate screen */
    bool is_alternate;
    Modes modes;
    Cell pen; /* a space in the cursor's style */
    LastCharacter last;
    Escape escape;
    int drawn_cursor_row;
    int64_t work;         /* for emulator_take_work */
    size_t start, offset; /* the bytes being acted on */
    AnsiExtent report;    /* only its loss */
    EmulatorStatus status;
};

static inline int emulator_region_end(const Emulator *emulator) {
    return emulator->modes.region_end ? emulator->modes.region_end : emulator->rows;
}

/* In emulator.c. */
void emulator_note_loss(Emulator *emulator, AnsiLoss loss);
void emulator_choose_pen(Emulator *emulator);
/* Moves down a row, scrolling at the end of the region. */
void emulator_index(Emulator *emulator, Pixel paper);
/* Scrolls as page_scroll does, and shifts the cells at the cursor as page_shift does. */
void emulator_scroll(Emulator *emulator, int top, int end, int count, Pixel paper);
void emulator_shift(Emulator *emulator, int count);
/* Wraps the line if there is no room for so many columns. */
void emulator_wrap_for(Emulator *emulator, int columns);
/* Moves to the next tab stop, or with a `step` of -1 to the one before. False if it cannot move. */
bool emulator_tab(Emulator *emulator, int step);
void emulator_repeat(Emulator *emulator, int count);

/* In emulator_escapes.c. Obeys `emulator->escape`; false if it is unknown, or cannot be shown. */
bool emulator_obey(Emulator *emulator, EscapeKind kind);

#endif
