/* What each escape does to the terminal. */
#include "cells/emulator_state.h"

/* The numbers of modes. All but the first are private ones, set with `ESC [ ? … h`. */
enum {
    MODE_INSERT = 4,
    MODE_132_COLUMNS = 3,
    MODE_ORIGIN = 6,
    MODE_AUTOWRAP = 7,
    MODE_CURSOR = 25,
    MODE_ALTERNATE = 47,
    MODE_CLEAN_ALTERNATE = 1047,
    MODE_SAVED_CURSOR = 1048,
    MODE_ALTERNATE_AND_CURSOR = 1049,
};

/* A count or a place, which is 1 if it is left out or 0. */
static int amount_at(const Escape *escape, int index) {
    return index < escape->count ? larger(escape->parameters[index], 1) : 1;
}

/* The cursor */

static int clamp_column(const Emulator *emulator, int column) {
    int columns =
        emulator->columns < ENDLESS ? emulator->columns : larger(emulator->screen.columns + 1, CURSOR_REACH);
    return larger(0, smaller(column, columns - 1));
}

static int clamp_row(const Emulator *emulator, int row) {
    int rows = emulator->grows ? larger(emulator->screen.rows + 1, CURSOR_REACH) : emulator->rows;
    return larger(0, smaller(row, rows - 1));
}

static void move_to(Emulator *emulator, int column, int row) {
    emulator->modes.cursor.at = (Position){clamp_column(emulator, column), clamp_row(emulator, row)};
}

/* The row of the screen that an escape means by `row`. */
static int addressed_row(const Emulator *emulator, int row) {
    const Modes *modes = &emulator->modes;
    return modes->cursor.is_in_region ? smaller(modes->region_top + row, emulator_region_end(emulator) - 1)
                                      : row;
}

static void move_home(Emulator *emulator) {
    move_to(emulator, 0, addressed_row(emulator, 0));
}

/* The edges of the scroll region stop the cursor, unless it is past them already. */
static int row_after_steps(const Emulator *emulator, int steps) {
    int row = emulator->modes.cursor.at.row, top = emulator->modes.region_top;
    int end = emulator_region_end(emulator);
    return larger(row >= top ? top : 0, smaller(row + steps, row < end ? end - 1 : ENDLESS));
}

/* A frame wraps at once after a full line, as DOS does, unless a line feed comes next. */
static void settle_wrap(Emulator *emulator) {
    if (emulator->grows) {
        emulator_wrap_for(emulator, 1);
    }
}

static bool obey_move(Emulator *emulator, const Escape *escape) {
    settle_wrap(emulator);
    Position at = emulator->modes.cursor.at;
    int amount = amount_at(escape, 0);
    switch (escape->final) {
    case 'A':
    case 'F':
        move_to(emulator, escape->final == 'A' ? at.column : 0, row_after_steps(emulator, -amount));
        return true;
    case 'B':
    case 'e':
    case 'E':
        move_to(emulator, escape->final == 'E' ? 0 : at.column, row_after_steps(emulator, amount));
        return true;
    case 'C':
    case 'a':
    case 'D':
        move_to(emulator, at.column + (escape->final == 'D' ? -amount : amount), at.row);
        return true;
    case 'G':
    case '`':
        move_to(emulator, amount - 1, at.row);
        return true;
    case 'd':
        emulator->modes.cursor.at.row = clamp_row(emulator, addressed_row(emulator, amount - 1));
        return true;
    case 'H':
    case 'f':
        move_to(emulator, amount_at(escape, 1) - 1, addressed_row(emulator, amount - 1));
        return true;
    case 'I':
    case 'Z':
        for (int left = smaller(amount, CURSOR_REACH); left > 0;) {
            left = emulator_tab(emulator, escape->final == 'I' ? 1 : -1) ? left - 1 : 0;
        }
        move_to(emulator, emulator->modes.cursor.at.column, at.row);
        return true;
    default:
        return false;
    }
}

static void save_cursor(Emulator *emulator, Cursor *saved) {
    settle_wrap(emulator);
    *saved = emulator->modes.cursor;
}

static void restore_cursor(Emulator *emulator, const Cursor *saved) {
    emulator->modes.cursor = *saved;
    move_to(emulator, saved->at.column, saved->at.row);
    emulator_choose_pen(emulator);
}

static void set_tab_stop(Modes *modes, bool is_stop) {
    int column = modes->cursor.at.column;
    if (column < MOVABLE_TAB_COLUMNS) {
        modes->tab_is_toggled[column] = is_stop != (column % TAB_WIDTH == 0 && !modes->has_no_default_tabs);
    }
}

/* Mode 0 is the stop at the cursor, and 3 is all. */
static void clear_tab_stops(Modes *modes, int mode) {
    if (mode == 0) {
        set_tab_stop(modes, false);
    } else if (mode == 3) {
        modes->has_no_default_tabs = true;
        memset(modes->tab_is_toggled, 0, sizeof modes->tab_is_toggled);
    }
}

/* Erasing and scrolling. New cells take the current background, as in most terminals. */

/* Mode 0 is from the cursor on, 1 is up to it, and 2 is all. */
static void erase_line(Emulator *emulator, int mode) {
    Position at = emulator->modes.cursor.at;
    page_erase(&emulator->screen.page, at.row, mode == 0 ? at.column : 0, mode == 1 ? at.column + 1 : ENDLESS,
               emulator->pen.background);
}

static void erase_screen(Emulator *emulator, int mode) {
    Position *at = &emulator->modes.cursor.at;
    if (emulator->screen.has_ink && (mode == 2 || (mode == 0 && at->column == 0 && at->row == 0))) {
        emulator_note_loss(emulator, ANSI_LOST_SCREEN);
    }
    page_erase_rows(&emulator->screen.page, mode == 0 ? at->row + 1 : 0, mode == 1 ? at->row : ENDLESS,
                    emulator->pen.background);
    erase_line(emulator, mode);
    if (mode == 2 && emulator->dialect.is_dos) {
        *at = (Position){0};
    }
}

static void scroll_region(Emulator *emulator, int count) {
    emulator_scroll(emulator, emulator->modes.region_top, emulator_region_end(emulator), count,
                    emulator->pen.background);
}

/* A negative count deletes. */
static void insert_lines(Emulator *emulator, int count) {
    int row = emulator->modes.cursor.at.row, end = emulator_region_end(emulator);
    bool is_in_region = row >= emulator->modes.region_top && row < end;
    emulator_scroll(emulator, row, is_in_region ? end : emulator->rows, count, emulator->pen.background);
}

static void reverse_index(Emulator *emulator) {
    Position *at = &emulator->modes.cursor.at;
    if (at->row == emulator->modes.region_top) {
        scroll_region(emulator, 1);
    } else if (at->row > 0) {
        at->row--;
    }
}

static void set_region(Emulator *emulator, const Escape *escape) {
    int top = clamp_row(emulator, amount_at(escape, 0) - 1);
    bool has_end = escape->count > 1 && escape->parameters[1] > 0;
    int end = has_end ? clamp_row(emulator, escape->parameters[1] - 1) + 1 : emulator->rows;
    if (top + 1 < end) {
        emulator->modes.region_top = top;
        emulator->modes.region_end = end;
        move_home(emulator);
    }
}

/* Modes */

static void switch_screen(Emulator *emulator, bool to_alternate) {
    if (emulator->is_alternate == to_alternate) {
        return;
    }
    EmulatorScreen left = emulator->screen;
    Page *page = &emulator->hidden.page;
    if (to_alternate) {
        if (page->columns == left.page.columns && page->rows == left.page.rows) {
            page_erase_rows(page, 0, ENDLESS, 0);
        } else if (!page_resize(page, left.page.columns, left.page.rows, page->rows)) {
            emulator->status = EMULATOR_NO_MEMORY;
            return;
        }
        emulator->hidden = (EmulatorScreen){.page = *page};
    }
    emulator->screen = emulator->hidden;
    emulator->hidden = left;
    emulator->is_alternate = to_alternate;
    page_mark_dirty(&emulator->screen.page, 0, ENDLESS);
}

static void set_alternate(Emulator *emulator, bool is_on, bool with_cursor) {
    Modes *modes = &emulator->modes;
    if (is_on && !emulator->is_alternate) {
        Position earlier = modes->saved_for_alternate.at;
        save_cursor(emulator, &modes->saved_for_alternate);
        if (!with_cursor && modes->has_saved_for_alternate) {
            modes->saved_for_alternate.at = earlier;
        }
        modes->has_saved_for_alternate |= with_cursor;
    }
    switch_screen(emulator, is_on);
    if (!is_on && with_cursor && modes->has_saved_for_alternate) {
        Cursor restored = modes->cursor;
        restored.at = modes->saved_for_alternate.at;
        restored.style = modes->saved_for_alternate.style;
        restore_cursor(emulator, &restored);
    }
}

/* The modes that are not here, such as those of the mouse and the keys, leave no mark on the picture. */
static void set_private_mode(Emulator *emulator, int mode, bool is_on) {
    Modes *modes = &emulator->modes;
    switch (mode) {
    case MODE_132_COLUMNS:
        if (!emulator->grows) {
            move_home(emulator);
            erase_screen(emulator, 2);
        }
        break;
    case MODE_ORIGIN:
        modes->cursor.is_in_region = is_on;
        move_home(emulator);
        break;
    case MODE_AUTOWRAP:
        modes->never_wraps = !is_on && !emulator->grows;
        break;
    case MODE_CURSOR:
        modes->hides_cursor = !is_on;
        break;
    case MODE_SAVED_CURSOR:
        if (is_on) {
            save_cursor(emulator, &modes->saved);
        } else {
            restore_cursor(emulator, &modes->saved);
        }
        break;
    case MODE_ALTERNATE:
    case MODE_CLEAN_ALTERNATE:
    case MODE_ALTERNATE_AND_CURSOR:
        set_alternate(emulator, is_on, mode == MODE_ALTERNATE_AND_CURSOR);
        break;
    default:
        break;
    }
}

static bool set_modes(Emulator *emulator, const Escape *escape) {
    bool is_on = escape->final == 'h', is_known = true;
    for (int i = 0; i < escape->count; i++) {
        if (escape->marker == '?') {
            set_private_mode(emulator, escape->parameters[i], is_on);
        } else if (!escape->marker && escape->parameters[i] == MODE_INSERT) {
            emulator->modes.inserts = is_on;
        } else {
            is_known &= escape->marker != '\0';
        }
    }
    return is_known;
}

/* It leaves the screen, the cursor's place and the tab stops as they are. */
static void soft_reset(Emulator *emulator) {
    Modes *modes = &emulator->modes;
    modes->cursor = (Cursor){.at = modes->cursor.at};
    modes->saved = (Cursor){0};
    modes->region_top = modes->region_end = 0;
    modes->inserts = modes->never_wraps = modes->hides_cursor = false;
    emulator_choose_pen(emulator);
}

static void full_reset(Emulator *emulator) {
    switch_screen(emulator, false);
    emulator->modes = (Modes){0};
    emulator_choose_pen(emulator);
    erase_screen(emulator, 2);
}

/* Escapes */

static bool obey_with_intermediate(Emulator *emulator, const Escape *escape) {
    if (escape->intermediate == '!' && escape->final == 'p') {
        soft_reset(emulator);
        return true;
    }
    if (escape->intermediate == ' ' && escape->final == 'q') {
        int shape = escape->parameters[0]; /* each has a blinking and a steady form */
        emulator->modes.cursor_shape = shape == 3 || shape == 4   ? CURSOR_UNDERLINE
                                       : shape == 5 || shape == 6 ? CURSOR_BAR
                                                                  : CURSOR_BLOCK;
    }
    return escape->final == 'q';
}

static bool obey_edit(Emulator *emulator, const Escape *escape) {
    Modes *modes = &emulator->modes;
    int mode = escape->parameters[0], amount = amount_at(escape, 0);
    Position at = modes->cursor.at;
    switch (escape->final) {
    case 'J':
    case 'K':
        if (mode <= 2) {
            (escape->final == 'J' ? erase_screen : erase_line)(emulator, mode);
        }
        return mode <= 3; /* 3 clears what has scrolled away */
    case 'X':
        page_erase(&emulator->screen.page, at.row, at.column, at.column + amount, emulator->pen.background);
        return true;
    case '@':
    case 'P':
        emulator_shift(emulator, escape->final == '@' ? amount : -amount);
        return true;
    case 'L':
    case 'M':
        insert_lines(emulator, escape->final == 'L' ? amount : -amount);
        return true;
    case 'S':
    case 'T':
        scroll_region(emulator, escape->final == 'T' ? amount : -amount);
        return true;
    case 'r':
        set_region(emulator, escape);
        return true;
    case 'g':
        clear_tab_stops(modes, mode);
        return true;
    case 's':
        save_cursor(emulator, &modes->saved);
        return true;
    case 'u':
        if (emulator->grows) {
            modes->cursor.at = modes->saved.at; /* as in DOS, where art depends on the colours staying */
        } else {
            restore_cursor(emulator, &modes->saved);
        }
        return true;
    default:
        return obey_move(emulator, escape);
    }
}

static bool obey_control_sequence(Emulator *emulator, const Escape *escape) {
    if (escape->intermediate) {
        return !escape->marker && obey_with_intermediate(emulator, escape);
    }
    if (escape->final == 'h' || escape->final == 'l') {
        emulator->last.cell.length = 0;
        return set_modes(emulator, escape);
    }
    if (escape->marker) {
        return false;
    }
    if (escape->final == 'm') {
        bool is_whole = ansi_style_apply(&emulator->modes.cursor.style, escape, emulator->dialect);
        emulator_choose_pen(emulator);
        return is_whole;
    }
    if (escape->final == 'b') {
        emulator_repeat(emulator, amount_at(escape, 0));
        return true;
    }
    emulator->last.cell.length = 0;
    return obey_edit(emulator, escape);
}

static bool obey_short_escape(Emulator *emulator, const Escape *escape) {
    Modes *modes = &emulator->modes;
    if (escape->intermediate == '(' || escape->intermediate == ')') {
        modes->cursor.draws_lines[escape->intermediate == ')'] = escape->final == '0';
    }
    if (escape->intermediate) {
        return strchr("()*+%", escape->intermediate) != NULL;
    }
    emulator->last.cell.length = 0;
    switch (escape->final) {
    case '7':
        save_cursor(emulator, &modes->saved);
        return true;
    case '8':
        restore_cursor(emulator, &modes->saved);
        return true;
    case 'D':
    case 'E':
        emulator_index(emulator, emulator->pen.background);
        modes->cursor.at.column = escape->final == 'E' ? 0 : modes->cursor.at.column;
        return true;
    case 'M':
        reverse_index(emulator);
        return true;
    case 'H':
        set_tab_stop(modes, true);
        return true;
    case 'c':
        full_reset(emulator);
        return true;
    default:
        return escape->final == '=' || escape->final == '>'; /* keypad modes */
    }
}

bool emulator_obey(Emulator *emulator, EscapeKind kind) {
    const Escape *escape = &emulator->escape;
    return (kind == ESCAPE_CONTROL && obey_control_sequence(emulator, escape)) ||
           (kind == ESCAPE_SHORT && obey_short_escape(emulator, escape)) ||
           (kind == ESCAPE_STRING && escape->final == ']');
}
