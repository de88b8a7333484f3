#include "cells/page.h"

#include <stdlib.h>

/* Cuts no wide character in two if `column` is then written to: one that spans its left edge is blanked. */
static void split_at(const Page *page, Cell *cells, int column) {
    if (column > 0 && column < page->columns && cells[column].length == 0) {
        cells[column - 1] = cells[column] = CELL_SPACE;
    }
}

bool page_resize(Page *page, int columns, int rows, int first_kept) {
    Page next = {.columns = columns, .rows = rows, .dirty_end = rows, .work = page->work};
    next.lines = calloc((size_t)rows + 1, sizeof *next.lines);
    next.storage = malloc(((size_t)columns * (size_t)rows + 1) * sizeof *next.storage);
    if (!next.lines || !next.storage) {
        page_free(&next);
        return false;
    }
    for (int row = 0; row < rows; row++) {
        Cell *cells = next.storage + (size_t)row * (size_t)columns;
        int kept = first_kept + row < page->rows ? smaller(columns, page->columns) : 0;
        next.lines[row].cells = cells;
        if (kept > 0) {
            const PageLine *old = &page->lines[first_kept + row];
            kept -= (old->cells[kept - 1].flags & CELL_WIDE) != 0;
            memcpy(cells, old->cells, (size_t)kept * sizeof *cells);
            next.lines[row].wraps = old->wraps && columns == page->columns;
        }
        cells_blank(cells + kept, (size_t)(columns - kept), 0);
    }
    page_free(page);
    *page = next;
    return true;
}

/* The cells of a line that hold its text. A wide character that did not fit leaves a gap that is no part of
 * it. */
static int text_length(const Page *page, int row) {
    const PageLine *line = &page->lines[row];
    bool goes_on = line->wraps && row + 1 < page->rows;
    int least = !goes_on ? 0 : page->columns - ((line[1].cells[0].flags & CELL_WIDE) != 0);
    int length = page->columns;
    while (length > least && memcmp(&line->cells[length - 1], &CELL_SPACE, sizeof(Cell)) == 0) {
        length--;
    }
    return length;
}

/* Lays the text out `columns` wide, and returns where the cursor goes. Rows from `first_kept` on go to `out`.
 */
static Position lay_out(const Page *page, Position cursor, int columns, Page *out, int first_kept) {
    Position at = {0}, moved = {0};
    for (int row = 0; row < page->rows; row++) {
        const PageLine *line = &page->lines[row];
        int length = text_length(page, row);
        for (int column = 0, width; column < length; column += width) {
            width = line->cells[column].flags & CELL_WIDE ? 2 : 1;
            if (at.column > 0 && at.column + width > columns) {
                if (at.row >= first_kept && at.row - first_kept < out->rows) {
                    out->lines[at.row - first_kept].wraps = true;
                }
                at = (Position){0, at.row + 1};
            }
            moved = row == cursor.row && column <= cursor.column ? at : moved;
            if (at.row >= first_kept) {
                page_put(out, at.column, at.row - first_kept, &line->cells[column]);
            }
            at.column += width;
        }
        if (row == cursor.row && cursor.column >= length) {
            moved = (Position){smaller(at.column + cursor.column - length, columns), at.row};
        }
        at = line->wraps ? at : (Position){0, at.row + 1};
    }
    return moved;
}

bool page_rewrap(Page *page, int columns, int rows, Position *cursor) {
    Page next = {0};
    Position moved = lay_out(page, *cursor, columns, &next, 0);
    int first_kept = larger(moved.row + 1 - rows, 0);
    if (!page_resize(&next, columns, rows, 0)) {
        return false;
    }
    lay_out(page, *cursor, columns, &next, first_kept);
    *cursor = (Position){moved.column, moved.row - first_kept};
    page_free(page);
    *page = next;
    return true;
}

bool page_copy(Page *page, const Page *other) {
    if (page->columns != other->columns || page->rows != other->rows) {
        page_free(page);
        if (!page_resize(page, other->columns, other->rows, 0)) {
            return false;
        }
    }
    for (int row = 0; row < page->rows; row++) {
        memcpy(page->lines[row].cells, other->lines[row].cells, (size_t)page->columns * sizeof(Cell));
        page->lines[row].wraps = other->lines[row].wraps;
    }
    page_mark_dirty(page, 0, page->rows);
    return true;
}

void page_free(Page *page) {
    free(page->lines);
    free(page->storage);
    memset(page, 0, sizeof *page);
}

void page_mark_dirty(Page *page, int top, int end) {
    page->dirty_top = smaller(page->dirty_top, top);
    page->dirty_end = larger(page->dirty_end, end);
}

/* The line's cells, for writing; NULL if that place is cut off. */
static Cell *line_to_change(Page *page, int column, int row) {
    if (row >= page->rows || column >= page->columns) {
        return NULL;
    }
    page_mark_dirty(page, row, row + 1);
    return page->lines[row].cells;
}

void page_put(Page *page, int column, int row, const Cell *cell) {
    CellGrid line = {.columns = page->columns, .rows = 1, .cells = line_to_change(page, column, row)};
    if (line.cells) {
        cell_grid_put(&line, column, 0, cell, &CELL_SPACE);
    }
}

void page_put_plain(Page *page, int column, int row, const Cell *pen, Str text) {
    Cell *cells = line_to_change(page, column, row);
    if (!cells) {
        return;
    }
    int count = smaller((int)text.length, page->columns - column);
    split_at(page, cells, column);
    split_at(page, cells, column + count);
    const Cell styled = *pen;
    for (int i = 0; i < count; i++) {
        cells[column + i] = styled;
        cells[column + i].text[0] = text.data[i];
    }
}

void page_erase(Page *page, int row, int first, int end, Pixel paper) {
    Cell *cells = line_to_change(page, first, row);
    if (!cells) {
        return;
    }
    end = smaller(end, page->columns);
    split_at(page, cells, first);
    split_at(page, cells, end);
    cells_blank(cells + first, (size_t)(end - first), paper);
    page->work += end - first;
    if (first == 0 && end == page->columns) {
        page->lines[row].wraps = false;
        page->lines[larger(row - 1, 0)].wraps = false;
    }
}

void page_erase_rows(Page *page, int top, int end, Pixel paper) {
    for (int row = top; row < smaller(end, page->rows); row++) {
        page_erase(page, row, 0, page->columns, paper);
    }
}

void page_shift(Page *page, int column, int row, int count, Pixel paper) {
    Cell *cells = line_to_change(page, column, row);
    if (!cells) {
        return;
    }
    int distance = smaller(abs(count), page->columns - column), moved = page->columns - column - distance;
    split_at(page, cells, column);
    split_at(page, cells, column + (count > 0 ? moved : distance));
    Cell *left = cells + column, *right = left + distance;
    memmove(count > 0 ? right : left, count > 0 ? left : right, (size_t)moved * sizeof *cells);
    cells_blank(count > 0 ? left : left + moved, (size_t)distance, paper);
    page->work += page->columns - column;
}

static void lines_reverse(PageLine *lines, int top, int end) {
    while (top < --end) {
        PageLine line = lines[top];
        lines[top++] = lines[end];
        lines[end] = line;
    }
}

void page_scroll(Page *page, int top, int end, int count, Pixel paper) {
    end = smaller(end, page->rows);
    if (top >= end) {
        return;
    }
    int distance = smaller(abs(count), end - top), middle = count > 0 ? end - distance : top + distance;
    /* The lines that leave at one end come back, blank, at the other. Three reversals rotate them there. */
    page_erase_rows(page, count > 0 ? middle : top, count > 0 ? end : middle, paper);
    lines_reverse(page->lines, top, middle);
    lines_reverse(page->lines, middle, end);
    lines_reverse(page->lines, top, end);
    page_mark_dirty(page, top, end);
    page->work += (end - top) / 4; /* a line's record is far smaller than a cell */
}
