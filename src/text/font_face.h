/* What text layout needs of a Fonts. All of it belongs to the thread that has the Fonts. */
#ifndef ANIM_TEXT_FONT_FACE_H
#define ANIM_TEXT_FONT_FACE_H

#include "base/cache/results.h"
#include "base/geometry.h"
#include "text/font.h"
#include "text/glyph_loader.h"

#include <hb.h>

#define REGULAR_WEIGHT 400
#define BOLD_WEIGHT 700

typedef struct {
    int32_t left, top, right, bottom; /* font units with y down; it has no width if the glyph is blank */
    bool known;
    bool colored;
    bool undrawable; /* it is blank only because its picture is in a format that can't be drawn */
} GlyphInk;

/* Without such an axis in the font, all three are the same. */
typedef struct {
    float least, normal, most;
} FontAxis;

typedef struct {
    Typeface typeface;
    bool builtin;
    /* These are known before it is open, since fonts are chosen by them. */
    FontAxis weight;
    int width; /* from 1, the narrowest, to 9 */
    bool italic;
    bool has_pictures; /* in any format */
    bool has_bitmaps;
    /* The rest is set by font_face_open. */
    uint8_t italic_axis; /* as in Variation */
    FontAxis optical_size;
    hb_font_t *shaper; /* works in font units */
    uint64_t varied;   /* the variation_bits of the axes that `shaper` is set to */
    double units_per_em;
    double ascent, descent, line_gap;          /* in ems, none negative */
    double underline_top, underline_thickness; /* in ems, downwards from the baseline */
    GlyphInk *inks;                            /* of the unvaried glyphs */
    size_t glyph_count;
} FontFace;

enum {
    FACE_REGULAR,
    FACE_BOLD,   /* only a built-in font can have this, */
    FACE_ITALIC, /* or this; a face that is absent has no bytes */
    FACE_THICKENED,
    FACE_COUNT
};

struct Font {
    const char *name;
    FontFace *faces; /* FACE_COUNT of them */
    uint64_t family; /* the same for all the files of one */
    Font *next;
};

/* Memory that one layout after another works in. */
typedef struct {
    hb_buffer_t *shaping;
    Buffer codes, chars, bidi, items;               /* of one paragraph */
    Buffer lines, runs, glyphs, boxes, cells, text; /* of the whole */
    Buffer choices, features, graphemes, placed_lines;
} TextScratch;

typedef struct {
    ResultCache results;
    Buffer key, paragraph_key;
} LayoutCache;

LayoutCache *fonts_layouts(Fonts *fonts);
/* Emptied. NULL without memory. */
TextScratch *fonts_scratch(Fonts *fonts);
GlyphLoader *fonts_loader(Fonts *fonts);

/* The faces to try for a character when no weight or italic is asked for, by rising `rank` until NULL. They
 * may not be open yet. */
FontFace *font_face(const Font *font, bool bold, int rank);

/* These three are false without memory. */
bool font_face_open(Fonts *fonts, FontFace *face);
/* Sets the axes of its shaper. */
bool font_face_vary(FontFace *face, Variation variation);
bool font_face_ink(Fonts *fonts, FontFace *face, Variation variation, uint32_t glyph, GlyphInk *ink);

bool font_face_has(const FontFace *face, uint32_t code_point);
/* In ems, as it was last varied; `otherwise` if the face lacks the character. */
double font_face_advance(const FontFace *face, uint32_t code_point, double otherwise);

#endif
