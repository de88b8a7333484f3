/* Glyphs with colours of their own: PNG bitmaps (CBDT, sbix) and layers of outlines (COLR version 0). */
#ifndef ANIM_TEXT_COLOR_GLYPH_H
#define ANIM_TEXT_COLOR_GLYPH_H

#include "base/pixmap.h"
#include "text/glyph_loader.h"

typedef struct {
    const Typeface *typeface;
    Variation variation;
    uint32_t id;
} ColorGlyph;

/* Whether it has a picture that can be drawn. If so, `*ink` is around it, in font units with y down. Without
 * memory it is false, and the loader says so. */
bool color_glyph_ink(GlyphLoader *loader, const ColorGlyph *glyph, Box *ink);
/* Whether the font has a picture of it as COLR version 1, as SVG or as a PNG, drawable or not. */
bool color_glyph_is_listed(GlyphLoader *loader, const ColorGlyph *glyph);

/* Draws over what the pixmap holds. `placement` leads from font units, y down, to its pixels. Layers that ask
 * for the text's colour get `foreground`, made opaque. False without memory. */
bool color_glyph_draw(GlyphLoader *loader, const ColorGlyph *glyph, const Matrix *placement, Pixel foreground,
                      Pixmap *pixmap);

#endif
