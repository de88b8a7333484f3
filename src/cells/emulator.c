/* Prints characters, obeys control characters, and draws the screen. */
#include "cells/emulator_state.h"

#include "base/utf8.h"

#include <stdlib.h>
#include <uchar.h>
#include <utf8proc.h>

#define SHIFT_OUT 0x0e
#define SHIFT_IN 0x0f
#define END_OF_FILE 0x1a
#define RESIZE_WORK 2 /* for each cell before and after, where erasing one is 1 */

/* What `_` to `~` show as in DEC's line-drawing set. */
static const char16_t line_drawing_set[] = u" ◆▒␉␌␍␊°±␤␋┘┐┌└┼⎺⎻─⎼⎽├┤┴┬│≤≥π≠£·";

void emulator_note_loss(Emulator *emulator, AnsiLoss loss) {
    if (emulator->report.loss == ANSI_LOST_NOTHING) {
        emulator->report =
            (AnsiExtent){.loss = loss, .loss_start = emulator->start, .loss_end = emulator->offset};
    }
}

void emulator_choose_pen(Emulator *emulator) {
    emulator->pen = ansi_style_space(&emulator->modes.cursor.style, emulator->dialect, emulator->colors);
}

/* The size of a frame */

static void extend(Emulator *emulator, int columns, int rows) {
    EmulatorScreen *screen = &emulator->screen;
    if (emulator->grows && (columns > screen->columns || rows > screen->rows)) {
        screen->columns = larger(screen->columns, columns);
        screen->rows = larger(screen->rows, rows);
        if ((int64_t)larger(screen->columns, 1) * screen->rows > EMULATOR_MOST_CELLS) {
            emulator->status = EMULATOR_TOO_LARGE;
        }
    }
}

/* The text in the cursor's row ends at this column or before it. */
static int line_end(const Emulator *emulator) {
    const EmulatorScreen *screen = &emulator->screen;
    int row = emulator->modes.cursor.at.row;
    return row >= screen->rows ? 0 : row == screen->line_row ? screen->line_end : screen->columns;
}

static void extend_line(Emulator *emulator, int end) {
    emulator->screen.line_end = larger(line_end(emulator), end);
    emulator->screen.line_row = emulator->modes.cursor.at.row;
    extend(emulator, end, emulator->screen.line_row + 1);
}

/* Moving */

static void advance(Emulator *emulator, int columns) {
    Position *at = &emulator->modes.cursor.at;
    at->column += columns;
    if (emulator->grows) {
        extend_line(emulator, at->column);
    } else if (emulator->modes.never_wraps) {
        at->column = smaller(at->column, emulator->columns - 1);
    }
}

void emulator_scroll(Emulator *emulator, int top, int end, int count, Pixel paper) {
    EmulatorScreen *screen = &emulator->screen;
    if (count > 0 && top < screen->rows) {
        extend(emulator, 0, smaller(screen->rows + smaller(count, CURSOR_REACH), end));
    }
    screen->line_row = -1;
    page_scroll(&screen->page, top, end, count, paper);
}

void emulator_shift(Emulator *emulator, int count) {
    Position at = emulator->modes.cursor.at;
    if (count > 0 && at.column < line_end(emulator)) {
        extend_line(emulator, smaller(line_end(emulator) + smaller(count, CURSOR_REACH), emulator->columns));
    }
    page_shift(&emulator->screen.page, at.column, at.row, count, emulator->pen.background);
}

void emulator_index(Emulator *emulator, Pixel paper) {
    Position *at = &emulator->modes.cursor.at;
    if (at->row + 1 == emulator_region_end(emulator)) {
        emulator_scroll(emulator, emulator->modes.region_top, at->row + 1, -1, paper);
    } else if (at->row + 1 < emulator->rows) {
        extend(emulator, 0, ++at->row);
    }
}

void emulator_wrap_for(Emulator *emulator, int columns) {
    Position *at = &emulator->modes.cursor.at;
    if (at->column + columns <= emulator->columns) {
        return;
    }
    if (emulator->modes.never_wraps) {
        at->column = larger(emulator->columns - columns, 0);
        return;
    }
    Page *page = &emulator->screen.page;
    int row = at->row;
    emulator_index(emulator, 0);
    at->column = 0;
    bool has_new_line = at->row > row || row + 1 == emulator_region_end(emulator);
    if (!emulator->grows && has_new_line && at->row > 0) {
        page->lines[at->row - 1].wraps = true;
    }
}

static bool is_tab_stop(const Modes *modes, int column) {
    return (column % TAB_WIDTH == 0 && !modes->has_no_default_tabs) !=
           (column < MOVABLE_TAB_COLUMNS && modes->tab_is_toggled[column]);
}

bool emulator_tab(Emulator *emulator, int step) {
    Position *at = &emulator->modes.cursor.at;
    int from = at->column, last = emulator->columns - 1;
    if (emulator->grows) {
        last = emulator->modes.has_no_default_tabs ? MOVABLE_TAB_COLUMNS : ENDLESS;
    }
    int column = step > 0 ? from : smaller(from, last);
    while (step > 0 ? column < last : column > 0) {
        column += step;
        if (is_tab_stop(&emulator->modes, column)) {
            break;
        }
    }
    emulator->screen.page.work += abs(column - from);
    /* A screen that grows has no right edge to stop at. */
    at->column = emulator->grows && column == last ? from : column;
    return at->column != from;
}

static void back_space(Emulator *emulator) {
    Position *at = &emulator->modes.cursor.at;
    if (at->column > 0) {
        at->column--;
    } else if (!emulator->grows && at->row > 0 && emulator->screen.page.lines[at->row - 1].wraps) {
        *at = (Position){emulator->columns - 1, at->row - 1};
    }
}

/* Printing */

static void put_character(Emulator *emulator, Position at, const Cell *cell, int width) {
    Cell shown = *cell;
    bool is_concealed = emulator->modes.cursor.style.is_concealed;
    if (is_concealed) {
        memset(shown.text, 0, sizeof shown.text);
        shown.text[0] = ' ';
        shown.length = 1;
    } else if (width == 2) {
        shown.flags |= CELL_WIDE;
    }
    for (int i = 0; i < (is_concealed ? width : 1); i++) {
        page_put(&emulator->screen.page, at.column + i, at.row, &shown);
    }
}

/* Prints the last character, in place of what has been printed of it so far. */
static void print_last(Emulator *emulator) {
    LastCharacter *last = &emulator->last;
    Position *at = &emulator->modes.cursor.at;
    int width = utf8_grapheme_width((Str){last->cell.text, last->cell.length});
    if (width == 0) {
        return;
    }
    if (last->width > 0) {
        *at = last->at;
        if (at->column + width > emulator->columns) {
            page_erase(&emulator->screen.page, at->row, at->column, emulator->columns, 0);
            last->width = 0;
        }
    }
    emulator_wrap_for(emulator, width);
    if (emulator->modes.inserts && width > last->width) {
        emulator_shift(emulator, width - last->width);
    }
    last->at = *at;
    last->width = width;
    put_character(emulator, *at, &last->cell, width);
    advance(emulator, emulator->grows ? width : smaller(width, emulator->columns));
}

/* In a live terminal, a mark joins the character left of the cursor even if that was printed long before. */
static bool join_to_screen(Emulator *emulator, int32_t code) {
    Position at = emulator->modes.cursor.at;
    if (emulator->grows || at.column == 0 || code < 0x80 || utf8proc_charwidth(code) > 0 ||
        utf8proc_grapheme_break('a', code)) {
        return false;
    }
    const Cell *cells = emulator->screen.page.lines[at.row].cells;
    int column = at.column - (cells[at.column - 1].length == 0 ? 2 : 1);
    Cell cell = cells[column];
    if (cell.length + 4 <= CELL_TEXT_BYTES) {
        cell.length += (uint8_t)utf8_encode(code, cell.text + cell.length);
        page_put(&emulator->screen.page, column, at.row, &cell);
    }
    return true;
}

static bool last_continues(LastCharacter *last, int32_t code) {
    return last->cell.length > 0 && (last->last_code | code) >= 0x80 &&
           !utf8proc_grapheme_break_stateful(last->last_code, code, &last->break_state);
}

static void print_code(Emulator *emulator, int32_t code) {
    LastCharacter *last = &emulator->last;
    if (!last_continues(last, code)) {
        *last = (LastCharacter){.cell = emulator->pen};
        last->cell.length = 0;
        if (join_to_screen(emulator, code)) {
            return;
        }
    }
    char bytes[4];
    size_t length = utf8_encode(code, bytes);
    last->last_code = code;
    if (last->is_too_long) {
        return;
    }
    if (last->cell.length + length <= CELL_TEXT_BYTES) {
        memcpy(last->cell.text + last->cell.length, bytes, length);
        last->cell.length += (uint8_t)length;
    } else {
        Cell replacement = cell_from_grapheme(str_from(""));
        memcpy(last->cell.text, replacement.text, sizeof replacement.text);
        last->cell.length = replacement.length;
        last->is_too_long = true;
        emulator_note_loss(emulator, ANSI_LOST_MARKS);
    }
    emulator->screen.has_ink |= code != ' ';
    print_last(emulator);
}

void emulator_repeat(Emulator *emulator, int count) {
    LastCharacter *last = &emulator->last;
    int room = emulator->columns - emulator->modes.cursor.at.column;
    count = last->cell.length && last->width ? smaller(count, room / last->width) : 0;
    last->cell.foreground = emulator->pen.foreground;
    last->cell.background = emulator->pen.background;
    last->cell.flags = emulator->pen.flags;
    for (int i = 0; i < count && emulator->screen.page.work++ <= LIMIT_FRAME_OPERATIONS; i++) {
        last->width = 0;
        print_last(emulator);
    }
}

static bool is_plain(char byte) {
    return byte >= ' ' && byte <= '~';
}

/* The fast way to print ASCII, as far as the end of the line. False if it does not apply. */
static bool print_plain_run(Emulator *emulator, Str text) {
    const Modes *modes = &emulator->modes;
    LastCharacter *last = &emulator->last;
    Position at = modes->cursor.at;
    const char *run = text.data + emulator->offset;
    int most = smaller(emulator->columns - at.column, (int)EMULATOR_MOST_CELLS), count = 0;
    most = text.length - emulator->offset < (size_t)larger(most, 0) ? (int)(text.length - emulator->offset)
                                                                    : most;
    if (modes->inserts || modes->cursor.style.is_concealed ||
        modes->cursor.draws_lines[modes->cursor.uses_g1] ||
        (last->cell.length > 0 && last->last_code >= 0x80)) {
        return false;
    }
    char ink = 0;
    while (count < most && is_plain(run[count])) {
        ink = (char)(ink | (run[count++] ^ ' '));
    }
    if (count == 0) {
        return false;
    }
    page_put_plain(&emulator->screen.page, at.column, at.row, &emulator->pen, (Str){run, (size_t)count});
    *last = (LastCharacter){emulator->pen, {at.column + count - 1, at.row}, 1, run[count - 1], 0, false};
    last->cell.text[0] = run[count - 1];
    advance(emulator, count);
    emulator->offset += (size_t)count;
    emulator->screen.has_ink |= ink != 0;
    return true;
}

/* Reading */

static void obey_control(Emulator *emulator, int32_t code) {
    Cursor *cursor = &emulator->modes.cursor;
    emulator->last.cell.length = 0;
    if (code == '\n' || (!emulator->grows && (code == '\v' || code == '\f'))) {
        emulator_index(emulator, emulator->pen.background);
        cursor->at.column = emulator->grows ? 0 : cursor->at.column;
    } else if (code == '\r') {
        cursor->at.column = 0;
    } else if (code == '\t' && emulator->grows) {
        emulator_wrap_for(emulator, 1);
        emulator_tab(emulator, 1);
        advance(emulator, 0);
    } else if (code == '\t') {
        emulator_tab(emulator, 1);
    } else if (code == '\b') {
        back_space(emulator);
    } else if (code == SHIFT_OUT || code == SHIFT_IN) {
        cursor->uses_g1 = code == SHIFT_OUT;
    } else if (code != '\a' && code != END_OF_FILE) {
        emulator_note_loss(emulator, ANSI_LOST_CONTROL);
    }
}

static void obey_character(Emulator *emulator, Str text) {
    const Cursor *cursor = &emulator->modes.cursor;
    int32_t code = utf8_next(text, &emulator->offset);
    if (code < 0 || utf8_is_control(code)) {
        obey_control(emulator, code);
    } else if (cursor->draws_lines[cursor->uses_g1] && code >= '_' && code <= '~') {
        print_code(emulator, line_drawing_set[code - '_']);
    } else {
        print_code(emulator, code);
    }
}

static void obey_escape(Emulator *emulator, Str text) {
    EscapeKind kind = escape_read(&emulator->escape, text, &emulator->offset, emulator->grows);
    if (kind == ESCAPE_UNFINISHED) {
        if (emulator->offset < text.length) {
            obey_character(emulator, text);
        }
    } else if (!emulator_obey(emulator, kind)) {
        emulator_note_loss(emulator, ANSI_LOST_ESCAPE);
    }
}

EmulatorStatus emulator_write(Emulator *emulator, Str text) {
    emulator->offset = 0;
    emulator->screen.page.work = emulator->hidden.page.work = 0;
    while (emulator->offset < text.length && emulator->status == EMULATOR_OK) {
        emulator->start = emulator->offset;
        char byte = text.data[emulator->offset];
        if (emulator->escape.state != OUTSIDE_ESCAPE) {
            obey_escape(emulator, text);
        } else if (byte == '\033') {
            emulator->offset++;
            escape_begin(&emulator->escape);
            obey_escape(emulator, text);
        } else if (!is_plain(byte) || !print_plain_run(emulator, text)) {
            obey_character(emulator, text);
        }
        if (emulator->screen.page.work + emulator->hidden.page.work > LIMIT_FRAME_OPERATIONS) {
            emulator->status = EMULATOR_TOO_MUCH_WORK;
        }
    }
    emulator->work += emulator->screen.page.work + emulator->hidden.page.work;
    return emulator->status;
}

/* Starting and resizing */

Emulator *emulator_create(void) {
    return calloc(1, sizeof(Emulator));
}

void emulator_free(Emulator *emulator) {
    if (emulator) {
        page_free(&emulator->screen.page);
        page_free(&emulator->hidden.page);
        free(emulator);
    }
}

EmulatorStatus emulator_start(Emulator *emulator, int columns, int rows, const Pixel *colors) {
    *emulator = (Emulator){.columns = columns,
                           .rows = rows,
                           .colors = colors,
                           .screen.page = emulator->screen.page,
                           .hidden.page = emulator->hidden.page,
                           .pen = CELL_SPACE};
    Page *page = &emulator->screen.page;
    if (page->columns == columns && page->rows == rows) {
        page_erase_rows(page, 0, rows, 0);
    } else if (!page_resize(page, columns, rows, page->rows)) {
        emulator->status = EMULATOR_NO_MEMORY;
    }
    return emulator->status;
}

static bool crop_around(Page *page, Position *cursor, int columns, int rows) {
    int first_kept = larger(cursor->row + 1 - rows, 0);
    cursor->row -= first_kept;
    cursor->column = columns < page->columns ? smaller(cursor->column, columns - 1) : cursor->column;
    return page_resize(page, columns, rows, first_kept);
}

EmulatorStatus emulator_resize(Emulator *emulator, int columns, int rows) {
    if (columns == emulator->columns && rows == emulator->rows) {
        return emulator->status;
    }
    Modes *modes = &emulator->modes;
    emulator->work += RESIZE_WORK * ((int64_t)columns * rows + (int64_t)emulator->columns * emulator->rows);
    if (rows != emulator->rows) {
        modes->region_top = modes->region_end = 0;
    }
    emulator->columns = columns;
    emulator->rows = rows;
    emulator->last.cell.length = 0;
    Page *page = &emulator->screen.page;
    /* A full-screen program draws its screen again, so only the main one is wrapped again. */
    bool is_resized = emulator->is_alternate ? crop_around(page, &modes->cursor.at, columns, rows) &&
                                                   page_rewrap(&emulator->hidden.page, columns, rows,
                                                               &modes->saved_for_alternate.at)
                                             : page_rewrap(page, columns, rows, &modes->cursor.at);
    if (!is_resized) {
        emulator->status = EMULATOR_NO_MEMORY;
    }
    page_mark_dirty(page, 0, ENDLESS);
    return emulator->status;
}

EmulatorStatus emulator_copy(Emulator *emulator, const Emulator *other) {
    Page shown = emulator->screen.page, hidden = emulator->hidden.page;
    *emulator = *other;
    emulator->screen.page = shown;
    emulator->hidden.page = hidden;
    if (!page_copy(&emulator->screen.page, &other->screen.page) ||
        (other->is_alternate && !page_copy(&emulator->hidden.page, &other->hidden.page))) {
        emulator->status = EMULATOR_NO_MEMORY;
    }
    return emulator->status;
}

/* Drawing */

/* A second call takes the cursor away again. */
static void toggle_cursor(Emulator *emulator) {
    static const uint8_t flags[] = {
        [CURSOR_BLOCK] = CELL_INVERSE, [CURSOR_UNDERLINE] = CELL_UNDERLINE, [CURSOR_BAR] = CELL_BAR};
    const Modes *modes = &emulator->modes;
    if (emulator->grows || modes->hides_cursor) {
        return;
    }
    Cell *cell = emulator->screen.page.lines[modes->cursor.at.row].cells +
                 smaller(modes->cursor.at.column, emulator->columns - 1);
    cell -= cell->length == 0;
    for (int i = 0; i < (cell->flags & CELL_WIDE ? 2 : 1); i++) {
        cell[i].flags ^= flags[modes->cursor_shape];
    }
}

static bool row_differs(const Page *page, const CellGrid *grid, int row) {
    const Cell *cells = cell_grid_row(grid, row);
    int count = row < page->rows ? page->columns : 0;
    bool differs = count > 0 && memcmp(cells, page->lines[row].cells, (size_t)count * sizeof *cells) != 0;
    for (int column = count; column < grid->columns && !differs; column++) {
        differs = memcmp(&cells[column], &CELL_SPACE, sizeof *cells) != 0;
    }
    return differs;
}

static void row_draw(const Page *page, CellGrid *grid, int row) {
    Cell *cells = cell_grid_row(grid, row);
    int count = row < page->rows ? page->columns : 0;
    if (count > 0) {
        memcpy(cells, page->lines[row].cells, (size_t)count * sizeof *cells);
    }
    cells_blank(cells + count, (size_t)(grid->columns - count), 0);
}

static bool draw_rows(Emulator *emulator, CellGrid *grid, bool draws_all) {
    Page *page = &emulator->screen.page;
    int cursor_row = emulator->modes.cursor.at.row;
    page_mark_dirty(page, smaller(cursor_row, emulator->drawn_cursor_row),
                    larger(cursor_row, emulator->drawn_cursor_row) + 1);
    int top = draws_all ? 0 : page->dirty_top,
        end = smaller(draws_all ? ENDLESS : page->dirty_end, grid->rows);
    bool has_changed = draws_all;
    emulator->work += (int64_t)larger(end - top, 0) * grid->columns / 2;
    toggle_cursor(emulator);
    for (int row = top; row < end; row++) {
        has_changed = has_changed || row_differs(page, grid, row);
        if (has_changed) {
            row_draw(page, grid, row);
        }
    }
    toggle_cursor(emulator);
    emulator->drawn_cursor_row = cursor_row;
    page->dirty_top = ENDLESS;
    page->dirty_end = 0;
    return has_changed;
}

void emulator_draw(Emulator *emulator, CellGrid *grid) {
    draw_rows(emulator, grid, true);
}

bool emulator_update(Emulator *emulator, CellGrid *grid) {
    return draw_rows(emulator, grid, false);
}

int64_t emulator_take_work(Emulator *emulator) {
    int64_t work = emulator->work;
    emulator->work = 0;
    return work;
}

/* Frames */

static EmulatorStatus write_frame(Emulator *emulator, Str text, AnsiDialect dialect) {
    emulator->grows = true;
    emulator->dialect = dialect;
    emulator->columns = dialect.wrap ? dialect.wrap : ENDLESS;
    emulator->rows = ENDLESS;
    emulator_write(emulator, text);
    /* If a full-screen program left nothing behind, its own screen is what was meant to be seen. */
    if (emulator->status == EMULATOR_OK && !emulator->is_alternate && !emulator->screen.has_ink &&
        emulator->hidden.has_ink) {
        EmulatorScreen empty = emulator->screen;
        emulator->screen = emulator->hidden;
        emulator->hidden = empty;
    }
    return emulator->status;
}

AnsiExtent emulator_measure_frame(Str text, AnsiDialect dialect) {
    static const Pixel no_colors[16];
    Emulator emulator = {.colors = no_colors, .pen = CELL_SPACE};
    write_frame(&emulator, text, dialect);
    emulator.report.columns = emulator.screen.columns;
    emulator.report.rows = emulator.screen.rows;
    return emulator.report;
}

EmulatorStatus emulator_draw_frame(Emulator *emulator, Str text, AnsiDialect dialect, const Pixel *colors,
                                   CellGrid *grid) {
    if (emulator_start(emulator, grid->columns, grid->rows, colors) == EMULATOR_OK &&
        write_frame(emulator, text, dialect) == EMULATOR_OK) {
        emulator_draw(emulator, grid);
    }
    return emulator->status;
}
