#include "cells/ansi.h"

#include "base/utf8.h"
#include "cells/ansi_style.h"

#include <uchar.h>
#include <utf8proc.h>

#define TAB_STOP 8
#define END_OF_FILE 0x1a

/* What `_` to `~` show as in DEC's line-drawing set. */
static const char16_t line_drawing_set[] = u" ◆▒␉␌␍␊°±␤␋┘┐┌└┼⎺⎻─⎼⎽├┤┴┬│≤≥π≠£·";
static const Cell space = {.length = 1, .text = " "};

typedef struct {
    int column, row;
} Cursor;

/* The last character is held back until it is known to be whole, as its marks may follow an escape. */
typedef struct {
    Cell cell; /* of length 0 when nothing is held */
    int32_t last_code, break_state;
    bool is_too_long;
} Held;

typedef struct {
    Str text;
    size_t start, offset; /* the bytes being acted on */
    AnsiDialect dialect;
    CellGrid *grid; /* NULL while measuring */
    AnsiExtent extent;
    Cursor cursor, saved;
    AnsiStyle style;
    Cell pen; /* a space in `style` */
    Held held;
    bool draws_lines, has_ink;
    int64_t erased; /* cells */
    bool is_over_limit;
} Terminal;

static int smaller(int a, int b) {
    return a < b ? a : b;
}

static int larger(int a, int b) {
    return a > b ? a : b;
}

static void note_loss(Terminal *terminal, AnsiLoss loss) {
    if (terminal->extent.loss == ANSI_LOST_NOTHING) {
        terminal->extent.loss = loss;
        terminal->extent.loss_start = terminal->start;
        terminal->extent.loss_end = terminal->offset;
    }
}

static void extend(Terminal *terminal, int columns, int rows) {
    AnsiExtent *extent = &terminal->extent;
    extent->columns = larger(extent->columns, columns);
    extent->rows = larger(extent->rows, rows);
    terminal->is_over_limit |= (int64_t)larger(extent->columns, 1) * extent->rows > ANSI_MOST_CELLS;
}

static void advance(Terminal *terminal, int columns) {
    terminal->cursor.column += columns;
    extend(terminal, terminal->cursor.column, terminal->cursor.row + 1);
}

static void line_feed(Terminal *terminal) {
    terminal->cursor = (Cursor){0, terminal->cursor.row + 1};
    extend(terminal, 0, terminal->cursor.row);
}

static void wrap_for(Terminal *terminal, int columns) {
    if (terminal->dialect.wrap && terminal->cursor.column + columns > terminal->dialect.wrap) {
        line_feed(terminal);
    }
}

static void held_release(Terminal *terminal) {
    Cell *cell = &terminal->held.cell;
    if (cell->length == 0) {
        return;
    }
    if (terminal->held.is_too_long) {
        Cell replacement = cell_from_grapheme(str_from(""));
        memcpy(cell->text, replacement.text, sizeof cell->text);
        cell->length = replacement.length;
    }
    int width = utf8_grapheme_width((Str){cell->text, cell->length});
    if (width > 0) {
        wrap_for(terminal, width);
        cell->flags |= width == 2 ? CELL_WIDE : 0;
        if (terminal->grid) {
            cell_grid_put(terminal->grid, terminal->cursor.column, terminal->cursor.row, cell, &space);
        }
        advance(terminal, width);
    }
    cell->length = 0;
}

static bool held_continues(Held *held, int32_t code) {
    return held->cell.length > 0 && (held->last_code | code) >= 0x80 &&
           !utf8proc_grapheme_break_stateful(held->last_code, code, &held->break_state);
}

static void print_code(Terminal *terminal, int32_t code) {
    Held *held = &terminal->held;
    if (!held_continues(held, code)) {
        held_release(terminal);
        *held = (Held){.cell = terminal->pen};
        held->cell.length = 0;
    }
    char bytes[4];
    size_t length = utf8_encode(code, bytes);
    if (held->cell.length + length <= CELL_TEXT_BYTES) {
        memcpy(held->cell.text + held->cell.length, bytes, length);
        held->cell.length += (uint8_t)length;
    } else {
        held->is_too_long = true;
        note_loss(terminal, ANSI_LOST_MARKS);
    }
    held->last_code = code;
    terminal->has_ink |= code != ' ';
}

static bool is_plain(char byte) {
    return byte >= ' ' && byte <= '~';
}

/* After an ASCII character, prints those that follow up to the last, which may yet get marks. */
static void print_plain_run(Terminal *terminal) {
    const char *run = terminal->text.data + terminal->offset;
    size_t left = terminal->text.length - terminal->offset;
    int count = 0, most = left < (size_t)ANSI_MOST_CELLS ? (int)left : (int)ANSI_MOST_CELLS;
    char ink = 0;
    while (count + 1 < most && is_plain(run[count]) && is_plain(run[count + 1])) {
        ink = (char)(ink | (run[count++] ^ ' '));
    }
    if (count == 0) {
        return;
    }
    held_release(terminal);
    CellGrid *grid = terminal->grid;
    Cursor at = terminal->cursor;
    int shown = grid && at.row < grid->rows ? smaller(count, grid->columns - at.column) : 0;
    if (shown > 0) {
        /* Only at its ends can the run cut a wide character in two. */
        cell_grid_put(grid, at.column, at.row, &space, &space);
        cell_grid_put(grid, at.column + shown - 1, at.row, &space, &space);
        Cell *cells = cell_grid_row(grid, at.row) + at.column;
        for (int i = 0; i < shown; i++) {
            cells[i] = terminal->pen;
            cells[i].text[0] = run[i];
        }
    }
    advance(terminal, count);
    terminal->offset += (size_t)count;
    terminal->has_ink |= ink != 0;
}

static void move_to(Terminal *terminal, int column, int row) {
    int columns = terminal->dialect.wrap ? terminal->dialect.wrap
                                         : larger(terminal->extent.columns + 1, ANSI_CURSOR_REACH);
    int rows = larger(terminal->extent.rows + 1, ANSI_CURSOR_REACH);
    terminal->cursor = (Cursor){larger(0, smaller(column, columns - 1)), larger(0, smaller(row, rows - 1))};
}

/* Erased cells take the current background, as in most terminals. */
static void erase_cells(Terminal *terminal, int row, int first, int end) {
    CellGrid *grid = terminal->grid;
    if (!grid || row >= grid->rows) {
        return;
    }
    Cell blank = space;
    blank.background = terminal->pen.background;
    for (int column = first; column < smaller(end, grid->columns); column++, terminal->erased++) {
        cell_grid_put(grid, column, row, &blank, &space);
    }
    terminal->is_over_limit |= terminal->erased > LIMIT_FRAME_OPERATIONS;
}

/* Mode 0 is from the cursor on, 1 is up to it, and 2 is all. */
static void erase_line(Terminal *terminal, int mode) {
    Cursor at = terminal->cursor;
    erase_cells(terminal, at.row, mode == 0 ? at.column : 0, mode == 1 ? at.column + 1 : INT32_MAX);
}

static void erase_screen(Terminal *terminal, int mode) {
    Cursor at = terminal->cursor;
    if (terminal->has_ink && (mode == 2 || (mode == 0 && at.column == 0 && at.row == 0))) {
        note_loss(terminal, ANSI_LOST_SCREEN);
    }
    int rows = terminal->grid ? terminal->grid->rows : 0;
    for (int row = mode == 0 ? at.row + 1 : 0; row < (mode == 1 ? smaller(at.row, rows) : rows); row++) {
        erase_cells(terminal, row, 0, INT32_MAX);
    }
    erase_line(terminal, mode);
    if (mode == 2 && terminal->dialect.is_dos) {
        terminal->cursor = (Cursor){0};
    }
}

static bool obey_move(Terminal *terminal, const Escape *escape) {
    wrap_for(terminal, 1);
    Cursor at = terminal->cursor;
    int amount = larger(escape->parameters[0], 1);
    switch (escape->final) {
    case 'A':
    case 'F':
        move_to(terminal, escape->final == 'A' ? at.column : 0, at.row - amount);
        return true;
    case 'B':
    case 'E':
        move_to(terminal, escape->final == 'B' ? at.column : 0, at.row + amount);
        return true;
    case 'C':
    case 'D':
        move_to(terminal, at.column + (escape->final == 'C' ? amount : -amount), at.row);
        return true;
    case 'G':
    case '`':
        move_to(terminal, amount - 1, at.row);
        return true;
    case 'd':
        move_to(terminal, at.column, amount - 1);
        return true;
    case 'H':
    case 'f':
        move_to(terminal, escape->count > 1 ? escape->parameters[1] - 1 : 0, amount - 1);
        return true;
    default:
        return false;
    }
}

static void save_cursor(Terminal *terminal) {
    wrap_for(terminal, 1);
    terminal->saved = terminal->cursor;
}

static bool obey_control_sequence(Terminal *terminal, const Escape *escape) {
    if (escape->marker || escape->intermediate) {
        /* Private modes and the cursor's shape leave no mark on the picture. */
        return escape->marker ? escape->final == 'h' || escape->final == 'l' : escape->final == 'q';
    }
    if (escape->final == 'm') {
        bool is_whole = ansi_style_apply(&terminal->style, escape, terminal->dialect);
        terminal->pen = ansi_style_space(&terminal->style, terminal->dialect);
        return is_whole;
    }
    held_release(terminal);
    int mode = escape->parameters[0];
    Cursor at = terminal->cursor;
    switch (escape->final) {
    case 'J':
    case 'K':
        if (mode <= 2) {
            (escape->final == 'J' ? erase_screen : erase_line)(terminal, mode);
        }
        return mode <= 3; /* 3 clears what has scrolled away */
    case 'X':
        erase_cells(terminal, at.row, at.column, at.column + larger(mode, 1));
        return true;
    case 's':
        save_cursor(terminal);
        return true;
    case 'u':
        terminal->cursor = terminal->saved;
        return true;
    default:
        return obey_move(terminal, escape);
    }
}

static bool obey_short_escape(Terminal *terminal, const Escape *escape) {
    if (escape->intermediate == '(') {
        terminal->draws_lines = escape->final == '0';
    }
    if (escape->intermediate) {
        return strchr("()*+%", escape->intermediate) != NULL;
    }
    held_release(terminal);
    switch (escape->final) {
    case '7':
        save_cursor(terminal);
        return true;
    case '8':
        terminal->cursor = terminal->saved;
        return true;
    case 'c':
        terminal->style = (AnsiStyle){0};
        terminal->pen = space;
        terminal->draws_lines = false;
        terminal->cursor = (Cursor){0};
        erase_screen(terminal, 2);
        return true;
    default:
        return escape->final == '=' || escape->final == '>'; /* keypad modes */
    }
}

static void obey_escape(Terminal *terminal) {
    Escape escape;
    escape_read(terminal->text, &terminal->offset, &escape);
    bool is_known = (escape.kind == ESCAPE_CONTROL && obey_control_sequence(terminal, &escape)) ||
                    (escape.kind == ESCAPE_SHORT && obey_short_escape(terminal, &escape)) ||
                    (escape.kind == ESCAPE_STRING && escape.final == ']');
    if (!is_known) {
        note_loss(terminal, ANSI_LOST_ESCAPE);
    }
}

static void obey_control(Terminal *terminal, int32_t code) {
    held_release(terminal);
    switch (code) {
    case '\n':
        line_feed(terminal);
        break;
    case '\t':
        wrap_for(terminal, 1);
        advance(terminal, TAB_STOP - terminal->cursor.column % TAB_STOP);
        break;
    case '\b':
        terminal->cursor.column = larger(terminal->cursor.column - 1, 0);
        break;
    case '\a':
    case '\016': /* shift out and shift in */
    case '\017':
    case END_OF_FILE:
        break;
    default:
        note_loss(terminal, ANSI_LOST_CONTROL);
    }
}

static void obey_character(Terminal *terminal) {
    int32_t code = utf8_next(terminal->text, &terminal->offset);
    if (code < 0 || utf8_is_control(code)) {
        obey_control(terminal, code);
    } else if (terminal->draws_lines) {
        print_code(terminal, code >= '_' && code <= '~' ? line_drawing_set[code - '_'] : code);
    } else {
        print_code(terminal, code);
        if (code < 0x80 && !terminal->dialect.wrap) {
            print_plain_run(terminal);
        }
    }
}

static bool terminal_run(Terminal *terminal) {
    terminal->pen = space;
    while (terminal->offset < terminal->text.length && !terminal->is_over_limit) {
        terminal->start = terminal->offset;
        if (terminal->text.data[terminal->offset] == '\033') {
            obey_escape(terminal);
        } else {
            obey_character(terminal);
        }
    }
    held_release(terminal);
    return !terminal->is_over_limit;
}

bool ansi_measure(Str text, AnsiDialect dialect, AnsiExtent *extent) {
    Terminal terminal = {.text = text, .dialect = dialect};
    bool fits = terminal_run(&terminal);
    *extent = terminal.extent;
    return fits;
}

bool ansi_draw(Str text, AnsiDialect dialect, CellGrid *grid) {
    for (size_t i = 0, count = (size_t)grid->columns * (size_t)grid->rows; i < count; i++) {
        grid->cells[i] = space;
    }
    Terminal terminal = {.text = text, .dialect = dialect, .grid = grid};
    return terminal_run(&terminal);
}
