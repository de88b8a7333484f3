/* Glyph outlines and their coverage, through FreeType. One GlyphLoader belongs to one thread. */
#ifndef ANIM_TEXT_GLYPH_LOADER_H
#define ANIM_TEXT_GLYPH_LOADER_H

#include "base/buffer.h"
#include "text/glyph_table.h"

#include <ft2build.h>
#include FT_FREETYPE_H
#include FT_OUTLINE_H
#include <hb.h>

/* One weight of one font. It never changes, so any thread may read it. */
typedef struct {
    Str bytes;      /* a TrueType or OpenType file; of a collection, the first face is used */
    bool thickened; /* a bold made from the regular outlines, with the same advances */
} Typeface;

#define WEIGHT_STEPS 64
#define OPTICAL_SIZE_STEPS 16

/* How a typeface's outlines are varied. Zeroed, they are as the file has them. */
typedef struct {
    uint16_t weight;       /* in WEIGHT_STEPS to one */
    uint16_t optical_size; /* in OPTICAL_SIZE_STEPS to one */
    uint8_t italic;        /* 0, or which of the font's own axes makes it so */
    uint8_t slanted;       /* by a shear */
} Variation;

#define AXIS_WEIGHT HB_TAG('w', 'g', 'h', 't')
#define AXIS_OPTICAL_SIZE HB_TAG('o', 'p', 's', 'z')
#define AXIS_ITALIC HB_TAG('i', 't', 'a', 'l')
#define AXIS_SLANT HB_TAG('s', 'l', 'n', 't')
#define VARIATION_MOST_AXES 3

enum {
    ITALIC_BY_ITALIC_AXIS = 1,
    ITALIC_BY_SLANT_AXIS
};

/* All of it in 35 bits, which are 0 if nothing is varied. */
static inline uint64_t variation_bits(Variation variation) {
    return variation.weight | (uint64_t)variation.optical_size << 16 | (uint64_t)variation.italic << 32 |
           (uint64_t)variation.slanted << 34;
}

/* Fills in the axes that it sets, and returns how many there are. */
unsigned variation_axes(Variation variation, hb_variation_t axes[VARIATION_MOST_AXES]);

typedef struct FreeTypeBlock FreeTypeBlock;

/* Zeroed, it is ready. It must not move once used. */
typedef struct {
    struct FT_MemoryRec_ memory;
    FreeTypeBlock *blocks; /* all that FreeType holds */
    FT_Library library;
    Buffer faces;
    GlyphTable bitmaps; /* of colour glyphs, decoded */
    Buffer coverage;    /* of one layer of a colour glyph */
    long largest_block; /* bytes that FreeType may grow one to, or 0 for any number */
    bool out_of_memory; /* stays set, and every later call fails */
} GlyphLoader;

void glyph_loader_free(GlyphLoader *loader);

/* Opens the font on first use, and leaves it unvaried. NULL if FreeType cannot read it, or without memory. */
FT_Face glyph_loader_face(GlyphLoader *loader, Str bytes);
/* The same font for HarfBuzz to read tables from, in font units. It is never varied. */
hb_font_t *glyph_loader_tables(GlyphLoader *loader, Str bytes);
/* Forgets the font that was opened last, if it is this one. */
void glyph_loader_close(GlyphLoader *loader, Str bytes);
/* Opens one face of a file apart from those that are kept. The caller ends it with FT_Done_Face. */
FT_Face glyph_loader_open(GlyphLoader *loader, Str bytes, unsigned number);

/* An outline with y up, which the caller may change until the next call. NULL for a damaged glyph, or without
 * memory. The first is in font units; the second in 64ths of a pixel, with its heights fitted to pixels. */
FT_Outline *glyph_loader_outline(GlyphLoader *loader, const Typeface *typeface, Variation variation,
                                 uint32_t glyph);
FT_Outline *glyph_loader_hinted(GlyphLoader *loader, const Typeface *typeface, Variation variation,
                                uint32_t glyph, double em_pixels);

/* Draws an outline, in 64ths of a pixel up from the bottom left corner, into zeroed rows of coverage. */
void glyph_loader_render(GlyphLoader *loader, FT_Outline *outline, uint8_t *coverage, int width, int height);

#endif
