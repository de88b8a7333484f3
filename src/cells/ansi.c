/* A model of a terminal, as far as a frame of text needs one. */
#include "cells/ansi.h"

#include "base/str.h"
#include "base/utf8.h"

#include <uchar.h>
#include <utf8proc.h>

/* The syntax of terminal escapes (ECMA-48). */

#define LARGEST_PARAMETER 99999

#define ESCAPE_MOST_PARAMETERS 64

typedef enum {
    ESCAPE_BROKEN,
    ESCAPE_SHORT,   /* ESC, any intermediate, final */
    ESCAPE_CONTROL, /* ESC [ */
    ESCAPE_STRING,  /* ESC ] and its like, with that second byte as `final` */
} EscapeKind;

typedef struct {
    EscapeKind kind;
    char marker, intermediate, final; /* 0 for none. The marker is `?` or its like, for private sequences */
    int count;                        /* at least 1; a parameter that is left out is 0 */
    int parameters[ESCAPE_MOST_PARAMETERS];
    bool after_colon[ESCAPE_MOST_PARAMETERS];
} Escape;

static char peek(Str text, size_t offset) {
    return offset < text.length ? text.data[offset] : '\0';
}

static bool is_between(char byte, char first, char last) {
    return byte >= first && byte <= last;
}

static bool read_parameters(Str text, size_t *offset, Escape *escape) {
    bool is_sound = true;
    if (is_between(peek(text, *offset), '<', '?')) {
        escape->marker = text.data[(*offset)++];
    }
    for (; is_between(peek(text, *offset), '0', '?'); ++*offset) {
        char byte = text.data[*offset];
        if (byte <= '9') {
            int *last = &escape->parameters[escape->count - 1];
            int value = *last * 10 + (byte - '0');
            *last = value < LARGEST_PARAMETER ? value : LARGEST_PARAMETER;
        } else if (byte <= ';' && escape->count < ESCAPE_MOST_PARAMETERS) {
            escape->parameters[escape->count] = 0;
            escape->after_colon[escape->count++] = byte == ':';
        } else {
            is_sound = false;
        }
    }
    return is_sound;
}

static bool read_ending(Str text, size_t *offset, Escape *escape) {
    while (is_between(peek(text, *offset), ' ', '/')) {
        escape->intermediate = text.data[(*offset)++];
    }
    if (!is_between(peek(text, *offset), '0', '~')) {
        return false;
    }
    escape->final = text.data[(*offset)++];
    return true;
}

/* A string ends with BEL or ESC \. */
static bool read_string(Str text, size_t *offset) {
    for (; *offset < text.length && text.data[*offset] != '\n'; ++*offset) {
        if (text.data[*offset] == '\a') {
            ++*offset;
            return true;
        }
        if (text.data[*offset] == '\033') {
            bool is_end = peek(text, *offset + 1) == '\\';
            *offset += is_end ? 2 : 0;
            return is_end;
        }
    }
    return false;
}

/* Reads the escape whose ESC is at `*offset` and steps past it. A broken one never swallows a newline. */
static void escape_read(Str text, size_t *offset, Escape *escape) {
    escape->marker = escape->intermediate = escape->final = '\0';
    escape->count = 1;
    escape->parameters[0] = 0;
    escape->after_colon[0] = false;
    char second = peek(text, ++*offset);
    if (second == '[') {
        ++*offset;
        bool is_sound = read_parameters(text, offset, escape);
        escape->kind = read_ending(text, offset, escape) && is_sound ? ESCAPE_CONTROL : ESCAPE_BROKEN;
    } else if (second && strchr("]PX^_", second)) {
        escape->final = text.data[(*offset)++];
        escape->kind = read_string(text, offset) ? ESCAPE_STRING : ESCAPE_BROKEN;
    } else {
        escape->kind = read_ending(text, offset, escape) ? ESCAPE_SHORT : ESCAPE_BROKEN;
    }
}

/* Colours and attributes, as `ESC [ … m` sets them. */

#define PALETTE_SIZE 16
#define BRIGHT 8
#define LIGHT_GREY 7

/* A colour is 0 for the default, 1 to 16 for the palette's entries, or else an opaque pixel. */
typedef struct {
    Pixel foreground, background;
    uint8_t flags;
    bool blinks;
} AnsiStyle;

/* 0xrrggbb */
static const uint32_t xterm_palette[PALETTE_SIZE] = {
    0x000000, 0xcd0000, 0x00cd00, 0xcdcd00, 0x0000ee, 0xcd00cd, 0x00cdcd, 0xe5e5e5,
    0x7f7f7f, 0xff0000, 0x00ff00, 0xffff00, 0x5c5cff, 0xff00ff, 0x00ffff, 0xffffff,
};
static const uint32_t vga_palette[PALETTE_SIZE] = {
    0x000000, 0xaa0000, 0x00aa00, 0xaa5500, 0x0000aa, 0xaa00aa, 0x00aaaa, 0xaaaaaa,
    0x555555, 0xff5555, 0x55ff55, 0xffff55, 0x5555ff, 0xff55ff, 0x55ffff, 0xffffff,
};

static unsigned cube_level(unsigned step) {
    return step ? 55 + 40 * step : 0;
}

/* The palette, a 6x6x6 cube, then 24 greys. */
static Pixel indexed_color(unsigned index) {
    if (index < PALETTE_SIZE) {
        return index + 1;
    }
    if (index >= 232) {
        unsigned grey = 8 + 10 * (index - 232);
        return pixel_rgba(grey, grey, grey, 255);
    }
    index -= PALETTE_SIZE;
    return pixel_rgba(cube_level(index / 36), cube_level(index / 6 % 6), cube_level(index % 6), 255);
}

/* `values` follow a 38 or a 48. With colons, a colour space may come before red, green and blue. */
static bool extended_color(const int *values, int count, Pixel *color) {
    if (count == 2 && values[0] == 5 && values[1] <= 255) {
        *color = indexed_color((unsigned)values[1]);
        return true;
    }
    if (count < 4 || values[0] != 2) {
        return false;
    }
    const int *rgb = values + (count > 4 ? 2 : 1);
    if ((rgb[0] | rgb[1] | rgb[2]) > 255) {
        return false;
    }
    *color = pixel_rgba((unsigned)rgb[0], (unsigned)rgb[1], (unsigned)rgb[2], 255);
    return true;
}

/* How many of the parameters after this one belong to it. */
static int argument_count(const Escape *escape, int index) {
    int count = 0, left = escape->count - index - 1, code = escape->parameters[index];
    while (count < left && escape->after_colon[index + 1 + count]) {
        count++;
    }
    if (count > 0 || left == 0 || (code != 38 && code != 48 && code != 58)) {
        return count;
    }
    int mode = escape->parameters[index + 1];
    count = mode == 5 ? 2 : mode == 2 ? 4 : left;
    return count < left ? count : left;
}

static bool apply_palette_code(AnsiStyle *style, int code) {
    int tens = code / 10, entry = code % 10;
    Pixel *color = tens == 3 || tens == 9    ? &style->foreground
                   : tens == 4 || tens == 10 ? &style->background
                                             : NULL;
    if (!color || (entry >= BRIGHT && code != 39 && code != 49)) {
        return false;
    }
    *color = entry == 9 ? 0 : indexed_color((unsigned)(entry + (tens >= 9 ? BRIGHT : 0)));
    return true;
}

static bool apply_attribute(AnsiStyle *style, int code) {
    /* The rows with no effect turn off what cannot be turned on. */
    static const struct {
        uint8_t code, set, clear;
    } attributes[] = {
        {1, CELL_BOLD, 0},
        {2, CELL_DIM, 0},
        {4, CELL_UNDERLINE, 0},
        {7, CELL_INVERSE, 0},
        {21, CELL_UNDERLINE, 0},
        {22, 0, CELL_BOLD | CELL_DIM},
        {24, 0, CELL_UNDERLINE},
        {27, 0, CELL_INVERSE},
        {10, 0, 0},
        {23, 0, 0},
        {28, 0, 0},
        {29, 0, 0},
        {55, 0, 0},
        {59, 0, 0},
    };
    for (size_t i = 0; i < COUNT_OF(attributes); i++) {
        if (attributes[i].code == code) {
            style->flags = (uint8_t)((style->flags | attributes[i].set) & ~attributes[i].clear);
            return true;
        }
    }
    return false;
}

static bool apply_code(AnsiStyle *style, int code, const int *arguments, int count, AnsiDialect dialect) {
    switch (code) {
    case 0:
        *style = (AnsiStyle){0};
        return true;
    case 4:
        return apply_attribute(style, count > 0 && arguments[0] == 0 ? 24 : 4);
    case 5:
    case 25:
        style->blinks = code == 5 && dialect.ice_colors;
        return code == 25 || dialect.ice_colors;
    case 38:
        return extended_color(arguments, count, &style->foreground);
    case 48:
        return extended_color(arguments, count, &style->background);
    default:
        return apply_palette_code(style, code) || apply_attribute(style, code);
    }
}

/* Applies all that it can; false if some of it cannot be shown. */
static bool ansi_style_apply(AnsiStyle *style, const Escape *escape, AnsiDialect dialect) {
    bool is_whole = true;
    for (int i = 0, count; i < escape->count; i += 1 + count) {
        count = argument_count(escape, i);
        is_whole &= apply_code(style, escape->parameters[i], escape->parameters + i + 1, count, dialect);
    }
    return is_whole;
}

static Pixel color_resolve(Pixel color, bool brighten, AnsiDialect dialect) {
    if (color == 0 || color > PALETTE_SIZE) {
        return color;
    }
    uint32_t rgb = (dialect.is_dos ? vga_palette : xterm_palette)[(color - 1) | (brighten ? BRIGHT : 0)];
    return pixel_rgba(rgb >> 16, rgb >> 8 & 255, rgb & 255, 255);
}

/* A space in this style. */
static Cell ansi_style_space(const AnsiStyle *style, AnsiDialect dialect) {
    bool bright = dialect.is_dos && (style->flags & CELL_BOLD);
    Pixel ink = bright && !style->foreground ? indexed_color(LIGHT_GREY) : style->foreground;
    Pixel paper = style->blinks && !style->background ? indexed_color(0) : style->background;
    return (Cell){.foreground = color_resolve(ink, bright, dialect),
                  .background = color_resolve(paper, style->blinks, dialect),
                  .flags = (uint8_t)(style->flags & ~(bright ? CELL_BOLD : 0)),
                  .length = 1,
                  .text = " "};
}

/* The terminal */

#define TAB_STOP 8
#define END_OF_FILE 0x1a

/* What `_` to `~` show as in DEC's line-drawing set. */
static const char16_t line_drawing_set[] = u" ◆▒␉␌␍␊°±␤␋┘┐┌└┼⎺⎻─⎼⎽├┤┴┬│≤≥π≠£·";
static const Cell space = {.length = 1, .text = " "};

typedef struct {
    int column, row;
} AnsiCursor;

/* The last character is held back until it is known to be whole, as its marks may follow an escape. */
typedef struct {
    Cell cell; /* of length 0 when nothing is held */
    int32_t last_code, break_state;
    bool is_too_long;
} HeldCharacter;

typedef struct {
    Str text;
    size_t start, offset; /* the bytes being acted on */
    AnsiDialect dialect;
    CellGrid *grid; /* NULL while measuring */
    AnsiExtent extent;
    AnsiCursor cursor, saved;
    AnsiStyle style;
    Cell pen; /* a space in `style` */
    HeldCharacter held;
    bool draws_lines, has_ink;
    int64_t erased; /* cells */
    bool is_over_limit;
} AnsiTerminal;

static int smaller(int a, int b) {
    return a < b ? a : b;
}

static int larger(int a, int b) {
    return a > b ? a : b;
}

static void note_loss(AnsiTerminal *terminal, AnsiLoss loss) {
    if (terminal->extent.loss == ANSI_LOST_NOTHING) {
        terminal->extent.loss = loss;
        terminal->extent.loss_start = terminal->start;
        terminal->extent.loss_end = terminal->offset;
    }
}

static void extend(AnsiTerminal *terminal, int columns, int rows) {
    AnsiExtent *extent = &terminal->extent;
    extent->columns = larger(extent->columns, columns);
    extent->rows = larger(extent->rows, rows);
    terminal->is_over_limit |= (int64_t)larger(extent->columns, 1) * extent->rows > ANSI_MOST_CELLS;
}

static void advance(AnsiTerminal *terminal, int columns) {
    terminal->cursor.column += columns;
    extend(terminal, terminal->cursor.column, terminal->cursor.row + 1);
}

static void line_feed(AnsiTerminal *terminal) {
    terminal->cursor = (AnsiCursor){0, terminal->cursor.row + 1};
    extend(terminal, 0, terminal->cursor.row);
}

static void wrap_for(AnsiTerminal *terminal, int columns) {
    if (terminal->dialect.wrap && terminal->cursor.column + columns > terminal->dialect.wrap) {
        line_feed(terminal);
    }
}

static void held_release(AnsiTerminal *terminal) {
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

static bool held_continues(HeldCharacter *held, int32_t code) {
    return held->cell.length > 0 && (held->last_code | code) >= 0x80 &&
           !utf8proc_grapheme_break_stateful(held->last_code, code, &held->break_state);
}

static void print_code(AnsiTerminal *terminal, int32_t code) {
    HeldCharacter *held = &terminal->held;
    if (!held_continues(held, code)) {
        held_release(terminal);
        *held = (HeldCharacter){.cell = terminal->pen};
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
static void print_plain_run(AnsiTerminal *terminal) {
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
    AnsiCursor at = terminal->cursor;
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

static void move_to(AnsiTerminal *terminal, int column, int row) {
    int columns = terminal->dialect.wrap ? terminal->dialect.wrap
                                         : larger(terminal->extent.columns + 1, ANSI_CURSOR_REACH);
    int rows = larger(terminal->extent.rows + 1, ANSI_CURSOR_REACH);
    terminal->cursor =
        (AnsiCursor){larger(0, smaller(column, columns - 1)), larger(0, smaller(row, rows - 1))};
}

/* Erased cells take the current background, as in most terminals. */
static void erase_cells(AnsiTerminal *terminal, int row, int first, int end) {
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
static void erase_line(AnsiTerminal *terminal, int mode) {
    AnsiCursor at = terminal->cursor;
    erase_cells(terminal, at.row, mode == 0 ? at.column : 0, mode == 1 ? at.column + 1 : INT32_MAX);
}

static void erase_screen(AnsiTerminal *terminal, int mode) {
    AnsiCursor at = terminal->cursor;
    if (terminal->has_ink && (mode == 2 || (mode == 0 && at.column == 0 && at.row == 0))) {
        note_loss(terminal, ANSI_LOST_SCREEN);
    }
    int rows = terminal->grid ? terminal->grid->rows : 0;
    for (int row = mode == 0 ? at.row + 1 : 0; row < (mode == 1 ? smaller(at.row, rows) : rows); row++) {
        erase_cells(terminal, row, 0, INT32_MAX);
    }
    erase_line(terminal, mode);
    if (mode == 2 && terminal->dialect.is_dos) {
        terminal->cursor = (AnsiCursor){0};
    }
}

static bool obey_move(AnsiTerminal *terminal, const Escape *escape) {
    wrap_for(terminal, 1);
    AnsiCursor at = terminal->cursor;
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

static void save_cursor(AnsiTerminal *terminal) {
    wrap_for(terminal, 1);
    terminal->saved = terminal->cursor;
}

static bool obey_control_sequence(AnsiTerminal *terminal, const Escape *escape) {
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
    AnsiCursor at = terminal->cursor;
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

static bool obey_short_escape(AnsiTerminal *terminal, const Escape *escape) {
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
        terminal->cursor = (AnsiCursor){0};
        erase_screen(terminal, 2);
        return true;
    default:
        return escape->final == '=' || escape->final == '>'; /* keypad modes */
    }
}

static void obey_escape(AnsiTerminal *terminal) {
    Escape escape;
    escape_read(terminal->text, &terminal->offset, &escape);
    bool is_known = (escape.kind == ESCAPE_CONTROL && obey_control_sequence(terminal, &escape)) ||
                    (escape.kind == ESCAPE_SHORT && obey_short_escape(terminal, &escape)) ||
                    (escape.kind == ESCAPE_STRING && escape.final == ']');
    if (!is_known) {
        note_loss(terminal, ANSI_LOST_ESCAPE);
    }
}

static void obey_control(AnsiTerminal *terminal, int32_t code) {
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

static void obey_character(AnsiTerminal *terminal) {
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

static bool terminal_run(AnsiTerminal *terminal) {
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
    AnsiTerminal terminal = {.text = text, .dialect = dialect};
    bool fits = terminal_run(&terminal);
    *extent = terminal.extent;
    return fits;
}

bool ansi_draw(Str text, AnsiDialect dialect, CellGrid *grid) {
    for (size_t i = 0, count = (size_t)grid->columns * (size_t)grid->rows; i < count; i++) {
        grid->cells[i] = space;
    }
    AnsiTerminal terminal = {.text = text, .dialect = dialect, .grid = grid};
    return terminal_run(&terminal);
}
