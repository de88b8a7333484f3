/* The inside of a TextLayout, for those who draw one. No item has padding, so arrays compare with memcmp. */
#ifndef ANIM_TEXT_RUNS_H
#define ANIM_TEXT_RUNS_H

#include "text/glyph_loader.h"
#include "text/layout.h"

typedef struct {
    uint32_t id;
    int32_t x, y; /* font units from the run's origin, y down */
} PlacedGlyph;

/* A few neighbouring glyphs of one face and colour, none of them blank. */
typedef struct {
    const Typeface *typeface;
    Vec2 origin;   /* on the baseline, in the layout's space */
    double scale;  /* layout units per font unit */
    Box ink;       /* around all the glyphs, in font units from the origin */
    Box glyph_ink; /* around any one of them, in font units from its own place */
    uint32_t first, count;
    uint32_t has_fill;
    Pixel fill;
} GlyphRun;

typedef struct {
    Box box;
    Pixel color;
    uint32_t line;
} SpanBox;

/* One grapheme on a grid. Spaces without a background are left out. */
typedef struct {
    int32_t column, row;
    uint32_t offset, length; /* in the layout's `text` */
    Pixel fill, background;
    uint16_t has_fill, bold;
} PlacedCell;

struct TextLayout {
    Vec2 size;
    /* For pixels. */
    Box ink; /* around the glyphs and backgrounds */
    const GlyphRun *runs;
    const PlacedGlyph *glyphs;
    const SpanBox *boxes;
    size_t run_count, glyph_count, box_count;
    /* For a grid, in reading order. */
    const PlacedCell *cells;
    size_t cell_count;
    Str text;
};

/* A box in font units from the run's origin, in the layout's space. */
static inline Box glyph_run_box(const GlyphRun *run, Box box) {
    return (Box){{run->origin.x + box.min.x * run->scale, run->origin.y + box.min.y * run->scale},
                 {run->origin.x + box.max.x * run->scale, run->origin.y + box.max.y * run->scale}};
}

#endif
