/* Laid-out text as the boxes, masks and outlines that a painter fills. */
#ifndef ANIM_RASTER_TEXT_PAINT_H
#define ANIM_RASTER_TEXT_PAINT_H

#include "draw/path.h"
#include "text/layout.h"

/* Belongs to one thread, and must not be used once the fonts that it has drawn are freed. Its size is
 * bounded, and what it holds never changes what is drawn. */
typedef struct GlyphCache GlyphCache;

/* Cheap: nothing is opened until it is used. NULL without memory. */
GlyphCache *glyph_cache_create(void);
void glyph_cache_free(GlyphCache *cache);

/* Coverage, 0…255, of the canvas pixels in `area`. */
typedef struct {
    Rect area;               /* inside the clip, never empty */
    const uint8_t *coverage; /* of the top left pixel of `area` */
    size_t stride;           /* bytes from one row to the next */
} GlyphMask;

/* The same for a glyph with colours of its own. */
typedef struct {
    Rect area;
    const Pixel *pixels;
    size_t stride;  /* pixels from one row to the next */
    unsigned alpha; /* 0…255, of the text's colour, which fades the glyph too */
} GlyphPicture;

/* All backgrounds come first, then the underlines, as outlines, and then the glyphs. `fill` is the span's own
 * colour, or NULL for the item's paint. Arguments are valid only during the call. Returning false stops the
 * painting. */
typedef struct {
    void *context;
    /* A span's background, in the layout's space. */
    bool (*box)(void *context, Box box, Pixel color);
    bool (*mask)(void *context, const GlyphMask *mask, const Pixel *fill);
    /* One glyph in the layout's space, to be filled by the non-zero rule, or stroked. */
    bool (*outline)(void *context, const Path *path, const Pixel *fill);
    /* Without this, colour glyphs come as their plain outlines, if they have any. */
    bool (*picture)(void *context, const GlyphPicture *picture);
    Pixel color; /* stands for the item's paint in a colour glyph */
    /* For stroking: every glyph comes as an outline, and backgrounds are left out. */
    bool outlines_only;
    bool unclipped; /* with it, also the glyphs that are out of view */
    double reach;   /* how far a stroke can stray from its outline, in the layout's units */
} TextSink;

/* A canvas box around every pixel that painting can touch; `reach` is as in TextSink, 0 for a fill. */
Box text_paint_bounds(const TextLayout *layout, const Matrix *transform, double reach);

/* Whether letters may cross an underline, which must not show through them when they fade. */
bool text_paint_has_underline(const TextLayout *layout);

/* Hands `sink` whatever may touch `clip`; only masks are cut to it. No pixel depends on the clip. False
 * without memory, which it does not report, or when the sink returned false. */
bool text_paint(GlyphCache *cache, const TextLayout *layout, const Matrix *transform, Rect clip,
                const TextSink *sink);

#endif
