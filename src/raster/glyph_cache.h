/* Unhinted glyphs as masks, which are kept, and as paths. */
#ifndef ANIM_RASTER_GLYPH_CACHE_H
#define ANIM_RASTER_GLYPH_CACHE_H

#include "raster/text_paint.h"
#include "text/glyph_loader.h"

/* The places within a pixel, each way, at which a glyph can be drawn. */
#define GLYPH_PHASES 16

/* All that a mask depends on. It has no padding. */
typedef struct {
    const Typeface *typeface;
    double a, b, c, d; /* font units, y down, to pixels; as in Matrix */
    uint32_t glyph;
    uint16_t phase_x, phase_y;
} GlyphKey;

/* Both results are valid until the next call, and NULL without memory. */

/* Its area, which may be empty, counts from the pixel that holds the glyph's origin. The caller has seen to
 * it that the glyph is small. */
const GlyphMask *glyph_cache_mask(GlyphCache *cache, const GlyphKey *key);
/* `scale` turns font units into the path's. */
const Path *glyph_cache_path(GlyphCache *cache, const Typeface *typeface, uint32_t glyph, Vec2 origin,
                             double scale);

#endif
