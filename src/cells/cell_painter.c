#include "cells/cell_painter.h"

#include "cells/cell_font.h"
#include "text/glyph_table.h"

#include <stdlib.h>

struct CellPainter {
    int width, height; /* of a cell */
    CellFont *font;
    Diagnostics *diagnostics;
    GlyphTable tiles; /* finished pixels, by the cell with its colours resolved */
    Buffer shown;     /* the cells on `canvas`; empty when they are unknown */
    CellGrid shown_grid;
    Pixmap canvas;
};

CellPainter *cell_painter_create(int cell_width, int cell_height, Str font, Diagnostics *diagnostics) {
    CellPainter *painter = calloc(1, sizeof *painter);
    if (!painter) {
        report_no_memory(diagnostics);
        return NULL;
    }
    *painter = (CellPainter){.width = cell_width,
                             .height = cell_height,
                             .diagnostics = diagnostics,
                             .font = cell_font_create(cell_width, cell_height, font, diagnostics)};
    if (!painter->font) {
        free(painter);
        return NULL;
    }
    return painter;
}

void cell_painter_free(CellPainter *painter) {
    if (!painter) {
        return;
    }
    cell_font_free(painter->font);
    glyph_table_free(&painter->tiles);
    buffer_free(&painter->shown);
    free(painter);
}

/* Premultiplied, so that either colour may be see-through. */
static Pixel pixel_mix(Pixel paper, Pixel ink, unsigned coverage) {
    unsigned ink_weight = pixel_alpha(ink) * coverage, paper_weight = pixel_alpha(paper) * (255 - coverage);
    unsigned total = ink_weight + paper_weight, alpha = (total + 127) / 255;
    Pixel mixed = alpha << 24;
    for (int shift = 0; shift < 24 && alpha > 0; shift += 8) {
        mixed |=
            ((ink >> shift & 255) * ink_weight + (paper >> shift & 255) * paper_weight + total / 2) / total
            << shift;
    }
    return mixed;
}

/* The cell with the colours that it shows in. */
static Cell cell_resolved(const Cell *cell, const CellGrid *grid) {
    Cell resolved = *cell;
    Pixel paper = cell->background ? cell->background : grid->background;
    Pixel ink = cell->foreground ? cell->foreground : grid->foreground;
    ink = pixel_alpha(ink) == 255 ? ink : pixel_over(ink, paper);
    resolved.foreground = cell->flags & CELL_INVERSE ? paper : ink;
    resolved.background = cell->flags & CELL_INVERSE ? ink : paper;
    return resolved;
}

static const Pixel *tile_find(CellPainter *painter, const Cell *cell, size_t pixel_count) {
    Pixel *tile = glyph_table_find(&painter->tiles, cell, sizeof *cell);
    if (tile) {
        return tile;
    }
    const uint8_t *coverage = cell_font_coverage(painter->font, cell);
    tile = coverage ? glyph_table_add(&painter->tiles, cell, sizeof *cell, pixel_count * sizeof *tile) : NULL;
    Pixel shades[256];
    bool known[256] = {false};
    for (size_t i = 0; tile && i < pixel_count; i++) {
        if (!known[coverage[i]]) {
            known[coverage[i]] = true;
            shades[coverage[i]] = pixel_mix(cell->background, cell->foreground, coverage[i]);
        }
        tile[i] = shades[coverage[i]];
    }
    return tile;
}

/* Rows are short, so copying them in fixed pieces beats calling memcpy. */
static void row_copy(Pixel *to, const Pixel *from, int count) {
    enum {
        PIECE = 4
    };
    if (count < PIECE) {
        memcpy(to, from, (size_t)count * sizeof *to);
        return;
    }
    for (int x = 0; x < count - PIECE; x += PIECE) {
        memcpy(to + x, from + x, PIECE * sizeof *to);
    }
    memcpy(to + count - PIECE, from + count - PIECE, PIECE * sizeof *to);
}

/* `area` starts at the cell's top left, and may be less than all of it. */
static bool cell_paint(CellPainter *painter, const CellGrid *grid, const Cell *cell, Rect area) {
    Cell resolved = cell_resolved(cell, grid);
    size_t stride = (size_t)painter->width * (cell->flags & CELL_WIDE ? 2 : 1);
    const Pixel *tile = tile_find(painter, &resolved, stride * (size_t)painter->height);
    if (!tile) {
        return false;
    }
    Pixmap canvas = painter->canvas;
    for (int y = area.top; y < area.bottom; y++, tile += stride) {
        row_copy(pixmap_row(&canvas, y) + area.left, tile, area.right - area.left);
    }
    return true;
}

/* `shown` is NULL to paint every cell. */
static bool row_update(CellPainter *painter, const CellGrid *grid, int row, const Cell *shown,
                       Rect *changed) {
    const Cell *cells = cell_grid_row(grid, row);
    *changed = (Rect){0};
    for (int column = 0, count; column < grid->columns && column * painter->width < painter->canvas.width;
         column += count) {
        count = (cells[column].flags & CELL_WIDE) && column + 1 < grid->columns ? 2 : 1;
        if (shown && memcmp(&shown[column], &cells[column], sizeof *cells) == 0 &&
            (column == 0 || !(shown[column - 1].flags & CELL_WIDE))) {
            continue;
        }
        Rect area = {column * painter->width, row * painter->height, (column + count) * painter->width,
                     (row + 1) * painter->height};
        area = rect_intersect(area, pixmap_rect(&painter->canvas));
        if (!cell_paint(painter, grid, &cells[column], area)) {
            return false;
        }
        *changed =
            (Rect){rect_is_empty(*changed) ? area.left : changed->left, area.top, area.right, area.bottom};
    }
    return true;
}

static bool can_update(const CellPainter *painter, const Pixmap *canvas, const CellGrid *grid) {
    const CellGrid *shown = &painter->shown_grid;
    return painter->shown.length > 0 && painter->canvas.pixels == canvas->pixels &&
           painter->canvas.width == canvas->width && painter->canvas.height == canvas->height &&
           shown->columns == grid->columns && shown->rows == grid->rows &&
           shown->foreground == grid->foreground && shown->background == grid->background;
}

bool cell_painter_update(CellPainter *painter, Pixmap *canvas, const CellGrid *grid, Damage *damage) {
    bool partly = can_update(painter, canvas, grid);
    const Cell *shown = (const Cell *)painter->shown.data;
    buffer_clear(&painter->shown); /* so that after a failure everything is drawn again */
    painter->canvas = *canvas;
    painter->shown_grid = *grid;
    damage->count = 0;
    if (!partly) {
        pixmap_fill(canvas, pixmap_rect(canvas), pixel_alpha(grid->background) ? grid->background : 0);
        damage_add(damage, pixmap_rect(canvas));
    }
    for (int row = 0; row < grid->rows && row * painter->height < canvas->height; row++) {
        Rect changed;
        if (!row_update(painter, grid, row, partly ? shown + (size_t)row * grid->columns : NULL, &changed)) {
            return report_no_memory(painter->diagnostics);
        }
        if (partly && !rect_is_empty(changed)) {
            damage_add(damage, changed);
        }
    }
    buffer_append(&painter->shown, grid->cells, (size_t)grid->columns * (size_t)grid->rows * sizeof(Cell));
    return !painter->shown.failed || report_no_memory(painter->diagnostics);
}
