/* The cells of one terminal screen, and the ways in which escapes move and erase them. */
#ifndef ANIM_CELLS_PAGE_H
#define ANIM_CELLS_PAGE_H

#include "cells/cells.h"

/* After a character in the last column, a cursor's `column` is one past it. The line wraps only if another
 * follows. */
typedef struct {
    int column, row;
} Position;

typedef struct {
    Cell *cells;
    bool wraps; /* its text ran on into the next line */
} PageLine;

/* Zeroed, it has no cells. Every function cuts off what lies beyond the last column or row, and none leaves
 * half of a wide character. Ranges exclude their `end`. Erased cells are spaces on `paper`. */
typedef struct {
    int columns, rows;
    PageLine *lines; /* scrolling reorders these, so no cell is copied */
    Cell *storage;
    int dirty_top, dirty_end; /* the rows that may have changed; the owner resets them */
    int64_t work;             /* cells erased or moved; likewise */
} Page;

/* Keeps the cells from row `first_kept` on that still fit. False without memory, when nothing changes. */
bool page_resize(Page *page, int columns, int rows, int first_kept);
/* Resizes, and breaks the lines again at the new width. The cursor stays at its character, and lines leave at
 * the top if it would be cut off. False without memory. */
bool page_rewrap(Page *page, int columns, int rows, Position *cursor);
/* Makes `page` equal to `other`. False without memory, when it is left with no cells. */
bool page_copy(Page *page, const Page *other);
void page_free(Page *page);

void page_mark_dirty(Page *page, int top, int end);
void page_put(Page *page, int column, int row, const Cell *cell);
/* Writes printable ASCII in the style of `pen`. */
void page_put_plain(Page *page, int column, int row, const Cell *pen, Str text);
void page_erase(Page *page, int row, int first, int end, Pixel paper);
void page_erase_rows(Page *page, int top, int end, Pixel paper);
/* Moves the cells from `column` on to the right, or for a negative `count` to the left over that column. */
void page_shift(Page *page, int column, int row, int count, Pixel paper);
/* Moves these rows down, or for a negative `count` up. What leaves the range is lost. */
void page_scroll(Page *page, int top, int end, int count, Pixel paper);

static inline int smaller(int a, int b) {
    return a < b ? a : b;
}

static inline int larger(int a, int b) {
    return a > b ? a : b;
}

#endif
