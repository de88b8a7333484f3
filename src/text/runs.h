/* The inside of a TextLayout, for those who draw one. No item has padding, so arrays compare with memcmp. */
#ifndef ANIM_TEXT_RUNS_H
#define ANIM_TEXT_RUNS_H

#include "text/glyph_loader.h"
#include "text/layout.h"

typedef struct {
    uint16_t id;
    uint16_t colored; /* it has colours of its own; see color_glyph.h */
    int32_t x, y;     /* font units from the run's origin, y down */
} PlacedGlyph;

/* A few neighbouring glyphs of one face and colour, none of them blank. */
typedef struct {
    const Typeface *typeface;
    Vec2 origin;   /* on the baseline, in the layout's space */
    double scale;  /* layout units per font unit */
    Box ink;       /* around all the glyphs, in font units from the origin */
    Box glyph_ink; /* around any one of them, in font units from its own place */
    uint32_t first;
    Pixel fill;
    uint8_t count, has_fill;
    Variation variation;
} GlyphRun;

typedef enum {
    BOX_BACKGROUND,
    BOX_UNDERLINE,        /* in the item's paint */
    BOX_FILLED_UNDERLINE, /* in its span's own fill */
} SpanBoxKind;

typedef struct {
    Box box;
    Pixel color;
    uint32_t line : 30, kind : 2;
} SpanBox;

/* One grapheme on a grid. Spaces without a background are left out. */
typedef struct {
    int32_t column, row;
    uint32_t offset, length; /* in the layout's `text` */
    Pixel fill, background;
    uint8_t has_fill, bold, italic, underline;
} PlacedCell;

#define NO_BOX UINT32_MAX

/* Where a grapheme lies. A ligature's advance is shared among its graphemes, and the first has its glyphs. */
typedef struct {
    uint32_t offset, length; /* bytes of the spans, one after another */
    uint32_t line;
    uint32_t first, count;          /* its glyphs, or on a grid its cells; none if it is blank */
    uint32_t background, underline; /* among the boxes, or NO_BOX */
    double left, right;             /* its advance */
    double box_left, box_right;     /* the same, rounded as the boxes are */
} PlacedGrapheme;

typedef struct {
    uint32_t start, end; /* bytes, without the line break or the spaces at which it wraps */
    Box box;             /* its advance by its height */
    double baseline;
} PlacedLine;

typedef struct {
    const PlacedGrapheme *graphemes; /* by rising offset, spaces too, but only those within a line */
    const PlacedLine *lines;         /* at least one */
    size_t grapheme_count, line_count;
} TextIndex;

struct TextLayout {
    Vec2 size;
    const TextIndex *index; /* NULL unless the request was `indexed` */
    /* For pixels. */
    double baseline; /* of the first line */
    Box ink;         /* around the glyphs and backgrounds */
    const GlyphRun *runs;
    const PlacedGlyph *glyphs;
    const SpanBox *boxes;
    uint32_t run_count, glyph_count, box_count;
    /* For a grid, in reading order. */
    uint32_t cell_count;
    const PlacedCell *cells;
    Str text;
};

/* A box in font units from the run's origin, in the layout's space. */
static inline Box glyph_run_box(const GlyphRun *run, Box box) {
    return (Box){{run->origin.x + box.min.x * run->scale, run->origin.y + box.min.y * run->scale},
                 {run->origin.x + box.max.x * run->scale, run->origin.y + box.max.y * run->scale}};
}

#endif
