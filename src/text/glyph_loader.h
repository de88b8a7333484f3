/* Glyph outlines and their coverage, through FreeType. One GlyphLoader belongs to one thread. */
#ifndef ANIM_TEXT_GLYPH_LOADER_H
#define ANIM_TEXT_GLYPH_LOADER_H

#include "base/buffer.h"

#include <ft2build.h>
#include FT_FREETYPE_H
#include FT_OUTLINE_H

/* One weight of one font. It never changes, so any thread may read it. */
typedef struct {
    Str bytes;      /* the font file */
    bool thickened; /* a bold made from the regular outlines, with the same advances */
} Typeface;

#define WEIGHT_STEPS 64
#define OPTICAL_SIZE_STEPS 16

/* How a typeface's outlines are varied. Zeroed, they are as the file has them. */
typedef struct {
    uint16_t weight;       /* in WEIGHT_STEPS to one */
    uint16_t optical_size; /* in OPTICAL_SIZE_STEPS to one */
    uint8_t italic;        /* along the font's own axis */
    uint8_t slanted;       /* by a shear */
} Variation;

/* Zeroed, it is ready. It must not move once used. */
typedef struct {
    struct FT_MemoryRec_ memory;
    FT_Library library;
    Buffer faces;
    bool out_of_memory; /* stays set, and every later call fails */
} GlyphLoader;

void glyph_loader_free(GlyphLoader *loader);

/* Opens the font on first use. NULL if FreeType cannot read it, or without memory. */
FT_Face glyph_loader_face(GlyphLoader *loader, Str bytes);
/* Forgets the font that was opened last, if it is this one. */
void glyph_loader_close(GlyphLoader *loader, Str bytes);

/* An outline with y up, which the caller may change until the next call. NULL for a damaged glyph, or without
 * memory. The first is in font units; the second in 64ths of a pixel, with its heights fitted to pixels. */
FT_Outline *glyph_loader_outline(GlyphLoader *loader, const Typeface *typeface, uint32_t glyph);
FT_Outline *glyph_loader_hinted(GlyphLoader *loader, const Typeface *typeface, uint32_t glyph,
                                double em_pixels);

/* Draws an outline, in 64ths of a pixel up from the bottom left corner, into zeroed rows of coverage. */
void glyph_loader_render(GlyphLoader *loader, FT_Outline *outline, uint8_t *coverage, int width, int height);

#endif
