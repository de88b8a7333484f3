#include "cells/cell_font.h"

#include "base/number.h"
#include "base/utf8.h"
#include "cells/box_drawing.h"
#include "text/font_face.h"
#include "text/glyph_table.h"
#include "text/runs.h"

#include <stdlib.h>

#define USUAL_ADVANCE 0.6 /* ems */
#define OVERHANG 1.1      /* ink up to this many cells wide is trimmed; any wider is shrunk to fit */
#define LARGEST_EM 16000  /* pixels: FreeType's fixed-point limit */
#define DIM_STRENGTH 150  /* of 255 */
/* Sixteen levels of coverage look the same as 256, and let text in many colours fit one GIF palette. */
#define COVERAGE_STEP 17

struct CellFont {
    int width, height;
    double em; /* pixels */
    int baseline;
    Fonts *fonts;
    const Font *choices[2];
    size_t choice_count;
    Diagnostics *diagnostics;
    Arena layout_arena;
    GlyphTable masks;
    Buffer drawing, glyph; /* the mask being drawn, and one glyph of it */
};

/* The largest whole size whose advance and line fit the cell, with the line centred. */
static bool size_choose(CellFont *font) {
    FontFace *face = font_face(font->choices[0], false, 0);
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

static bool cell_font_open(CellFont *font, Str file) {
    font->fonts = fonts_create();
    if (!font->fonts) {
        return report_no_memory(font->diagnostics);
    }
    if (file.length > 0) {
        const char *problem = "";
        font->choices[font->choice_count] = fonts_load(font->fonts, str_from("--font"), file, &problem);
        if (!font->choices[font->choice_count++]) {
            report_file(font->diagnostics, SEVERITY_ERROR, NULL, "cannot use the font file: %s", problem);
            return false;
        }
    }
    font->choices[font->choice_count++] = fonts_builtin(font->fonts, FONT_MONO);
    return size_choose(font) || report_no_memory(font->diagnostics);
}

CellFont *cell_font_create(int cell_width, int cell_height, Str file, Diagnostics *diagnostics) {
    CellFont *font = calloc(1, sizeof *font);
    if (!font) {
        report_no_memory(diagnostics);
        return NULL;
    }
    *font = (CellFont){.width = cell_width, .height = cell_height, .diagnostics = diagnostics};
    if (!cell_font_open(font, file)) {
        cell_font_free(font);
        return NULL;
    }
    return font;
}

void cell_font_free(CellFont *font) {
    if (!font) {
        return;
    }
    fonts_free(font->fonts);
    arena_free(&font->layout_arena);
    glyph_table_free(&font->masks);
    buffer_free(&font->drawing);
    buffer_free(&font->glyph);
    free(font);
}

static size_t mask_size(const CellMask *mask) {
    return (size_t)mask->width * (size_t)mask->height;
}

static uint8_t *zeroed(Buffer *buffer, size_t size) {
    uint8_t *bytes = buffer_reserve(buffer, size);
    return bytes ? memset(bytes, 0, size) : NULL;
}

/* `origin` is in pixels from the mask's top left. */
static bool glyph_draw(CellFont *font, const CellMask *mask, const Typeface *typeface, uint32_t id, double em,
                       Vec2 origin) {
    GlyphLoader *loader = fonts_loader(font->fonts);
    FT_Outline *outline = glyph_loader_hinted(loader, typeface, id, em);
    uint8_t *coverage = zeroed(&font->glyph, mask_size(mask));
    if (!outline || !coverage) {
        return coverage && !loader->out_of_memory;
    }
    FT_Outline_Translate(outline, lround(origin.x * 64), lround(mask->height - origin.y) * 64);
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

static bool text_draw(CellFont *font, const CellMask *mask, Str text, bool bold) {
    TextSpan span = {.text = text, .bold = bold};
    TextRequest request = {.spans = &span,
                           .span_count = 1,
                           .fonts = font->choices,
                           .font_count = font->choice_count,
                           .font_size = font->em};
    arena_reset(&font->layout_arena);
    const TextLayout *layout = text_layout(font->fonts, &request, &font->layout_arena, font->diagnostics);
    if (!layout) {
        return false;
    }
    double ink_width = layout->ink.max.x - layout->ink.min.x;
    double shrink = ink_width > mask->width * OVERHANG ? mask->width / ink_width : 1;
    double left = text_left(layout, mask->width, shrink);
    for (const GlyphRun *run = layout->runs; run < layout->runs + layout->run_count; run++) {
        for (uint32_t i = 0; i < run->count; i++) {
            const PlacedGlyph *glyph = &layout->glyphs[run->first + i];
            Vec2 origin = {left + (run->origin.x + glyph->x * run->scale) * shrink,
                           font->baseline + glyph->y * run->scale * shrink};
            if (!glyph_draw(font, mask, run->typeface, glyph->id, font->em * shrink, origin)) {
                return false;
            }
        }
    }
    return true;
}

static void underline_draw(const CellFont *font, const CellMask *mask) {
    int thick = box_drawing_line_width(font->width, font->height);
    int top = font->baseline + 2 * thick <= mask->height ? font->baseline + thick : mask->height - thick;
    memset(mask->coverage + (size_t)top * mask->width, 255, (size_t)thick * mask->width);
}

static bool cell_draw(CellFont *font, const CellMask *mask, const Cell *cell) {
    Str text = {cell->text, cell->length};
    size_t offset = 0;
    if (text.length > 0 && !str_is(text, " ") && !box_drawing_draw(mask, utf8_next(text, &offset)) &&
        !text_draw(font, mask, text, cell->flags & CELL_BOLD)) {
        return false;
    }
    if (cell->flags & CELL_UNDERLINE) {
        underline_draw(font, mask);
    }
    for (size_t i = 0; (cell->flags & CELL_DIM) && i < mask_size(mask); i++) {
        mask->coverage[i] = (uint8_t)(mask->coverage[i] * DIM_STRENGTH / 255);
    }
    return true;
}

const uint8_t *cell_font_coverage(CellFont *font, const Cell *cell) {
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
