#include "cells/cell_painter.h"

#include "base/number.h"
#include "base/utf8.h"
#include "cells/box_drawing.h"
#include "text/color_glyph.h"
#include "text/font_face.h"
#include "text/glyph_table.h"
#include "text/runs.h"

#include <stdlib.h>

/* The font: the coverage of one character cell, at one size */

#define USUAL_ADVANCE 0.6 /* ems */
#define OVERHANG 1.1      /* ink up to this many cells wide is trimmed; any wider is shrunk to fit */
#define LARGEST_EM 16000  /* pixels: FreeType's fixed-point limit */
#define ITALIC_SLANT 0.2
#define ITALIC_WIDTH 0.94  /* slanted letters are narrowed, so that the cell does not cut their corners */
#define ITALIC_PIVOT 0.33  /* ems above the baseline: the height that stays where it is */
#define STRIKE_HEIGHT 0.28 /* ems above the baseline */
/* Sixteen levels of coverage look the same as 256, and let text in many colours fit one GIF palette. */
#define COVERAGE_STEP 17

typedef struct {
    int width, height;
    double em; /* pixels */
    int baseline;
    Fonts *fonts;
    const Font **choices; /* on the heap */
    size_t choice_count;
    bool has_pictures; /* any of them */
    Diagnostics *diagnostics;
    Arena layout_arena;
    GlyphTable masks;
    Buffer drawing, glyph; /* the mask being drawn, and one glyph of it */
} CellFont;

/* The largest whole size whose advance and line fit the cell, with the line centred. */
static bool size_choose(CellFont *font) {
    const Font *const *choice = font->choices;
    while (choice + 1 < font->choices + font->choice_count && (*choice)->faces->has_bitmaps &&
           !font_face_has((*choice)->faces, 'a')) {
        choice++; /* a font of emoji has no say in the size of the letters */
    }
    FontFace *face = font_face(*choice, false, 0);
    if (!font_face_open(font->fonts, face)) {
        return false;
    }
    double line = face->ascent + face->descent;
    double fit = fmin(font->width / font_face_advance(face, '0', USUAL_ADVANCE), font->height / line);
    font->em = number_clamp(number_floor(fit), 1, LARGEST_EM);
    font->baseline =
        (int)fmax(1, number_floor((font->height - line * font->em) / 2 + face->ascent * font->em));
    return true;
}

static bool cell_font_open(CellFont *font, FontFiles files) {
    font->fonts = fonts_create();
    font->choices = calloc(files.count + 1, sizeof *font->choices);
    if (!font->fonts || !font->choices) {
        return report_no_memory(font->diagnostics);
    }
    for (size_t i = 0; i < files.count; i++) {
        const char *problem = "";
        font->choices[font->choice_count] =
            fonts_load(font->fonts, str_from("--font"), files.files[i], &problem);
        if (!font->choices[font->choice_count++]) {
            report_file(font->diagnostics, SEVERITY_ERROR, NULL, "cannot use the font file: %s", problem);
            return false;
        }
        font->has_pictures |= font->choices[i]->faces->has_pictures;
    }
    font->choices[font->choice_count++] = fonts_builtin(font->fonts, FONT_MONO);
    return size_choose(font) || report_no_memory(font->diagnostics);
}

static void cell_font_free(CellFont *font) {
    if (!font) {
        return;
    }
    fonts_free(font->fonts);
    free(font->choices);
    arena_free(&font->layout_arena);
    glyph_table_free(&font->masks);
    buffer_free(&font->drawing);
    buffer_free(&font->glyph);
    free(font);
}

/* Reports a failure. */
static CellFont *cell_font_create(int cell_width, int cell_height, FontFiles files,
                                  Diagnostics *diagnostics) {
    CellFont *font = calloc(1, sizeof *font);
    if (!font) {
        report_no_memory(diagnostics);
        return NULL;
    }
    *font = (CellFont){.width = cell_width, .height = cell_height, .diagnostics = diagnostics};
    if (!cell_font_open(font, files)) {
        cell_font_free(font);
        return NULL;
    }
    return font;
}

static size_t mask_size(const CellMask *mask) {
    return (size_t)mask->width * (size_t)mask->height;
}

static uint8_t *zeroed(Buffer *buffer, size_t size) {
    uint8_t *bytes = buffer_reserve(buffer, size);
    return bytes ? memset(bytes, 0, size) : NULL;
}

static void outline_slant(FT_Outline *outline, const CellFont *font, const CellMask *mask) {
    FT_Pos x = (FT_Pos)mask->width * 32,
           y = lround((mask->height - font->baseline + ITALIC_PIVOT * font->em) * 64);
    FT_Matrix slant = {
        .xx = lround(ITALIC_WIDTH * 0x10000), .xy = lround(ITALIC_SLANT * 0x10000), .yy = 0x10000};
    FT_Outline_Translate(outline, -x, -y);
    FT_Outline_Transform(outline, &slant);
    FT_Outline_Translate(outline, x, y);
}

/* `origin` is in pixels from the mask's top left. */
static bool glyph_draw(CellFont *font, const CellMask *mask, const GlyphRun *run, uint32_t id, double em,
                       Vec2 origin, bool italic) {
    GlyphLoader *loader = fonts_loader(font->fonts);
    FT_Outline *outline = glyph_loader_hinted(loader, run->typeface, run->variation, id, em);
    uint8_t *coverage = zeroed(&font->glyph, mask_size(mask));
    if (!outline || !coverage) {
        return coverage && !loader->out_of_memory;
    }
    FT_Outline_Translate(outline, lround(origin.x * 64), lround(mask->height - origin.y) * 64);
    if (italic) {
        outline_slant(outline, font, mask);
    }
    glyph_loader_render(loader, outline, coverage, mask->width, mask->height);
    for (size_t i = 0; i < mask_size(mask); i++) {
        int level = (coverage[i] + COVERAGE_STEP / 2) / COVERAGE_STEP * COVERAGE_STEP;
        mask->coverage[i] = (uint8_t)(level > mask->coverage[i] ? level : mask->coverage[i]);
    }
    return true;
}

/* Where the text starts: its advance is centred on whole pixels, unless that would cut off much of its ink.
 */
static double text_left(const TextLayout *layout, int width, double shrink) {
    double left = number_round((width - layout->size.x) / 2);
    double slack = width * (OVERHANG - 1);
    if (shrink < 1 || left + layout->ink.min.x < -slack || left + layout->ink.max.x > width + slack) {
        return (width - (layout->ink.min.x + layout->ink.max.x) * shrink) / 2;
    }
    return left;
}

static const TextLayout *cell_layout(CellFont *font, const Cell *cell) {
    TextSpan span = {.text = {cell->text, cell->length}, .bold = cell->flags & CELL_BOLD};
    TextRequest request = {.spans = &span,
                           .span_count = 1,
                           .fonts = font->choices,
                           .font_count = font->choice_count,
                           .font_size = font->em};
    arena_reset(&font->layout_arena);
    return text_layout(font->fonts, &request, &font->layout_arena, font->diagnostics);
}

static double text_shrink(const TextLayout *layout, int width, bool is_picture) {
    double ink_width = layout->ink.max.x - layout->ink.min.x;
    return ink_width > width * (is_picture ? 1 : OVERHANG) ? width / ink_width : 1;
}

/* Draws the plain glyphs into `mask`; or, given the cell's pixels as `tile`, the colour glyphs over those. */
static bool text_draw(CellFont *font, const CellMask *mask, const Cell *cell, Pixmap *tile) {
    const TextLayout *layout = cell_layout(font, cell);
    if (!layout) {
        return false;
    }
    double shrink = text_shrink(layout, mask->width, tile != NULL);
    double left = text_left(layout, mask->width, shrink);
    for (const GlyphRun *run = layout->runs; run < layout->runs + layout->run_count; run++) {
        for (uint32_t i = 0; i < run->count; i++) {
            const PlacedGlyph *glyph = &layout->glyphs[run->first + i];
            Vec2 origin = {left + (run->origin.x + glyph->x * run->scale) * shrink,
                           font->baseline + glyph->y * run->scale * shrink};
            Matrix placement = {run->scale * shrink, 0, 0, run->scale * shrink, origin.x, origin.y};
            if (glyph->colored
                    ? tile && !color_glyph_draw(fonts_loader(font->fonts),
                                                &(ColorGlyph){run->typeface, run->variation, glyph->id},
                                                &placement, cell->foreground, tile)
                    : !tile && !glyph_draw(font, mask, run, glyph->id, font->em * shrink, origin,
                                           cell->flags & CELL_ITALIC)) {
                return false;
            }
        }
    }
    return true;
}

static void lines_draw(const CellFont *font, const CellMask *mask, unsigned flags) {
    int thick = box_drawing_line_width(font->width, font->height);
    if (flags & CELL_UNDERLINE) {
        int top = font->baseline + 2 * thick <= mask->height ? font->baseline + thick : mask->height - thick;
        memset(mask->coverage + (size_t)top * mask->width, 255, (size_t)thick * mask->width);
    }
    if (flags & CELL_STRIKE) {
        double middle = font->baseline - STRIKE_HEIGHT * font->em;
        int top = (int)number_clamp(number_round(middle - thick / 2.0), 0, mask->height - thick);
        memset(mask->coverage + (size_t)top * mask->width, 255, (size_t)thick * mask->width);
    }
    for (int y = 0; (flags & CELL_BAR) && y < mask->height; y++) {
        memset(mask->coverage + (size_t)y * mask->width, 255,
               (size_t)(2 * thick < mask->width ? 2 * thick : 1));
    }
}

static bool cell_draw(CellFont *font, const CellMask *mask, const Cell *cell) {
    Str text = {cell->text, cell->length};
    size_t offset = 0;
    if (text.length > 0 && !str_is(text, " ") && !box_drawing_draw(mask, utf8_next(text, &offset)) &&
        !text_draw(font, mask, cell, NULL)) {
        return false;
    }
    lines_draw(font, mask, cell->flags);
    for (size_t i = 0; (cell->flags & CELL_DIM) && i < mask_size(mask); i++) {
        mask->coverage[i] = (uint8_t)(mask->coverage[i] * CELL_DIM_STRENGTH / 255);
    }
    return true;
}

/* Rows as wide as the cell, or for a wide character as two, valid until the next call. Colours and
 * CELL_INVERSE play no part. Warns of a missing glyph. NULL without memory. */
static const uint8_t *cell_font_coverage(CellFont *font, const Cell *cell) {
    Cell key = *cell;
    key.foreground = key.background = 0;
    key.flags &= (uint8_t)~CELL_INVERSE;
    uint8_t *kept = glyph_table_find(&font->masks, &key, sizeof key);
    if (kept) {
        return kept;
    }
    CellMask mask = {NULL, cell->flags & CELL_WIDE ? 2 * font->width : font->width, font->height};
    mask.coverage = zeroed(&font->drawing, mask_size(&mask));
    if (!mask.coverage || !cell_draw(font, &mask, cell)) {
        return NULL;
    }
    kept = glyph_table_add(&font->masks, &key, sizeof key, mask_size(&mask));
    return kept ? memcpy(kept, mask.coverage, mask_size(&mask)) : NULL;
}

/* Draws the cell's colour glyphs, which have no coverage, over its pixels. False without memory. */
static bool cell_font_add_pictures(CellFont *font, const Cell *cell, Pixmap *tile) {
    Str text = {cell->text, cell->length};
    size_t offset = 0;
    CellMask mask = {NULL, tile->width, tile->height};
    mask.coverage = zeroed(&font->drawing, mask_size(&mask));
    return mask.coverage &&
           (text.length == 0 || str_is(text, " ") || box_drawing_draw(&mask, utf8_next(text, &offset)) ||
            text_draw(font, &mask, cell, tile));
}

/* The painter */

struct CellPainter {
    int width, height; /* of a cell */
    CellFont *font;
    Diagnostics *diagnostics;
    GlyphTable tiles; /* finished pixels, by the cell with its colours resolved */
    Buffer shown;     /* the cells on `canvas`; empty when they are unknown */
    CellGrid shown_grid;
    Pixmap canvas;
};

CellPainter *cell_painter_create(int cell_width, int cell_height, FontFiles fonts, Diagnostics *diagnostics) {
    CellPainter *painter = calloc(1, sizeof *painter);
    if (!painter) {
        report_no_memory(diagnostics);
        return NULL;
    }
    *painter = (CellPainter){.width = cell_width,
                             .height = cell_height,
                             .diagnostics = diagnostics,
                             .font = cell_font_create(cell_width, cell_height, fonts, diagnostics)};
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

const uint8_t *cell_painter_coverage(CellPainter *painter, const Cell *cell) {
    return cell_font_coverage(painter->font, cell);
}

const TextLayout *cell_painter_text(CellPainter *painter, const Cell *cell, Matrix *placement) {
    CellFont *font = painter->font;
    const TextLayout *layout = cell_layout(font, cell);
    if (!layout) {
        return NULL;
    }
    int width = cell->flags & CELL_WIDE ? 2 * font->width : font->width;
    bool is_picture = layout->glyph_count > 0 && layout->glyphs[0].colored;
    double shrink = text_shrink(layout, width, is_picture);
    *placement = (Matrix){
        shrink, 0, 0, shrink, text_left(layout, width, shrink), font->baseline - layout->baseline * shrink};
    if ((cell->flags & CELL_ITALIC) && !is_picture) {
        double shift =
            width * (1 - ITALIC_WIDTH) / 2 + ITALIC_SLANT * (font->baseline - ITALIC_PIVOT * font->em);
        *placement = matrix_multiply(&(Matrix){ITALIC_WIDTH, 0, -ITALIC_SLANT, 1, shift, 0}, placement);
    }
    return layout;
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

Cell cell_resolved(const Cell *cell, const CellGrid *grid) {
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
    if (tile && painter->font->has_pictures) {
        Pixmap pixels = {(int)pixel_count / painter->height, painter->height, tile};
        return cell_font_add_pictures(painter->font, cell, &pixels) ? tile : NULL;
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
