#include "check/expr/ansi.h"

#include "cells/emulator.h"
#include "cells/theme.h"
#include "check/expr/convert.h"

/* Its sixteen colours can be read on any dark background. */
#define THEME "asciinema"
#define DIM_ALPHA 0.5F

#define SHOWN_FLAGS (CELL_BOLD | CELL_DIM | CELL_ITALIC | CELL_UNDERLINE | CELL_INVERSE)

/* The cells live in the checker's file buffer. */
static CellGrid draw_cells(Checker *checker, Str text, const Theme *theme, Span span) {
    checker_charge(checker, 100 + text.length / 2, span);
    AnsiExtent extent = emulator_measure_frame(text, (AnsiDialect){0});
    CellGrid grid = {extent.columns, extent.rows, .cells = NULL};
    int64_t count = (int64_t)grid.columns * grid.rows;
    if (count == 0) {
        return (CellGrid){0};
    }
    if (count > EMULATOR_MOST_CELLS) {
        checker_abandon(checker, span, "this text has more rows and columns than a grid may have");
    }
    checker_charge(checker, (size_t)count, span);
    buffer_clear(&checker->file_bytes);
    grid.cells = buffer_reserve(&checker->file_bytes, (size_t)count * sizeof(Cell));
    Emulator *emulator = grid.cells ? emulator_create() : NULL;
    EmulatorStatus status = emulator
                                ? emulator_draw_frame(emulator, text, (AnsiDialect){0}, theme->colors, &grid)
                                : EMULATOR_NO_MEMORY;
    emulator_free(emulator);
    if (status != EMULATOR_OK) {
        checker_abandon(checker, span,
                        status == EMULATOR_NO_MEMORY
                            ? "out of memory"
                            : "this text's escapes erase or move more cells than the limit allows");
    }
    return grid;
}

static bool is_blank(const Cell *cell) {
    return cell->length == 1 && cell->text[0] == ' ' && !cell->background &&
           !(cell->flags & (CELL_UNDERLINE | CELL_INVERSE));
}

static bool same_style(const Cell *a, const Cell *b) {
    return a->foreground == b->foreground && a->background == b->background &&
           !((a->flags ^ b->flags) & SHOWN_FLAGS);
}

/* Pushes a span of the text that has gathered in the checker's buffer. It has only the fields that the style
 * sets, so the rest come from the node. */
static void push_span(Checker *checker, const Cell *style, const Theme *theme, Span span) {
    if (checker->text.failed) {
        checker_abandon(checker, span, "out of memory");
    }
    if (checker->text.length == 0) {
        return;
    }
    if (checker->text.length > LIMIT_STRING_BYTES) {
        checker_abandon(checker, span, "this would pass the limit of 16 MiB for a string");
    }
    Pixel ink = style->foreground, paper = style->background;
    if (style->flags & CELL_INVERSE) {
        ink = style->background ? style->background : theme->background;
        paper = style->foreground ? style->foreground : theme->foreground;
    }
    Color fill = color_from_pixel(ink);
    fill.a = style->flags & CELL_DIM ? DIM_ALPHA : 1;
    const struct {
        const char *key;
        bool is_set;
        Value value;
    } fields[] = {
        {"text", true, value_string(arena_str(checker->scene_arena, buffer_str(&checker->text)))},
        {"fill", ink != 0, value_color(fill)},
        {"background", paper != 0, value_color(color_from_pixel(paper))},
        {"bold", (style->flags & CELL_BOLD) != 0, value_bool(true)},
        {"italic", (style->flags & CELL_ITALIC) != 0, value_bool(true)},
        {"underline", (style->flags & CELL_UNDERLINE) != 0, value_bool(true)},
    };
    Str *keys = arena_array(checker->scene_arena, COUNT_OF(fields), sizeof *keys);
    size_t base = term_stack_height(checker);
    for (size_t i = 0, count = 0; i < COUNT_OF(fields); i++) {
        if (fields[i].is_set) {
            keys[count++] = str_from(fields[i].key);
            term_push(checker, term_constant(fields[i].value, span));
        }
    }
    term_push(checker, term_collect(checker, base, keys, span));
    checker_charge(checker, COUNT_OF(fields), span);
    buffer_clear(&checker->text);
}

static Term spans_of(Checker *checker, Term text, const void *unused) {
    (void)unused;
    text = term_require_constant(checker,
                                 term_convert_kind(checker, text, TYPE_STRING, "the argument of `ansi`"),
                                 "the argument of `ansi`, which decides a list's length,");
    if (term_failed(text)) {
        return text;
    }
    Theme theme;
    theme_builtin(THEME, &theme);
    CellGrid grid = draw_cells(checker, text.value.string, &theme, text.span);
    size_t base = term_stack_height(checker);
    Cell style = CELL_SPACE;
    buffer_clear(&checker->text);
    for (int row = 0; row < grid.rows; row++) {
        const Cell *cell = cell_grid_row(&grid, row), *end = cell + grid.columns;
        while (end > cell && is_blank(end - 1)) {
            end--;
        }
        buffer_append_text(&checker->text, row > 0 ? "\n" : "");
        for (; cell < end; cell++) {
            if (cell->length > 0 && !same_style(cell, &style)) {
                push_span(checker, &style, &theme, text.span);
                style = *cell;
            }
            buffer_append(&checker->text, cell->text, cell->length);
        }
    }
    push_span(checker, &style, &theme, text.span);
    return term_collect(checker, base, NULL, text.span);
}

Term check_ansi(Checker *checker, AstExpr *const *args, Span span) {
    (void)span;
    return term_map_choices(checker, check_expr(checker, args[0], NULL), spans_of, NULL);
}
