/* What text layout needs of a Fonts. All of it belongs to the thread that has the Fonts. */
#ifndef ANIM_TEXT_FONT_FACE_H
#define ANIM_TEXT_FONT_FACE_H

#include "base/geometry.h"
#include "text/font.h"
#include "text/glyph_loader.h"

#include <hb.h>

typedef struct GlyphInk GlyphInk;

/* Everything after `typeface` is set by font_face_open. */
typedef struct {
    Typeface typeface;
    hb_font_t *shaper; /* works in font units */
    double units_per_em;
    double ascent, descent, line_gap; /* in ems, none negative */
    GlyphInk *inks;
    size_t glyph_count;
} FontFace;

/* Memory that one layout after another works in. */
typedef struct {
    hb_buffer_t *shaping;
    Buffer codes, chars, bidi, items;               /* of one paragraph */
    Buffer lines, runs, glyphs, boxes, cells, text; /* of the whole */
} TextScratch;

/* Emptied. NULL without memory. */
TextScratch *fonts_scratch(Fonts *fonts);
GlyphLoader *fonts_loader(Fonts *fonts);

/* The faces to try for a character, by rising `rank` until NULL. They may not be open yet. */
FontFace *font_face(const Font *font, bool bold, int rank);
const char *font_name(const Font *font);

/* Both are false without memory. */
bool font_face_open(Fonts *fonts, FontFace *face);
/* The box around a glyph's outline, in font units with y down. It has no width if the glyph is blank. */
bool font_face_ink(Fonts *fonts, FontFace *face, uint32_t glyph, Box *ink);

bool font_face_has(const FontFace *face, uint32_t code_point);
/* In ems; `otherwise` if the face lacks the character. */
double font_face_advance(const FontFace *face, uint32_t code_point, double otherwise);

#endif
