/* Fonts for an SVG's text, and their glyphs as paths, so that nothing that is drawn depends on a font. */
#ifndef ANIM_CODEC_SVG_GLYPHS_H
#define ANIM_CODEC_SVG_GLYPHS_H

#include "codec/svg/build.h"
#include "text/runs.h"

/* In font units, with y down. */
struct SvgGlyph {
    const Path *path; /* in the scratch arena; NULL for a glyph in colour */
    const SvgNode *picture;
};

/* One line in the scope's font, with an index, in the scratch arena. Letters are not spaced, but they are
 * kept apart if they will be. */
const TextLayout *svg_shape_text(const SvgScope *scope, Str text, bool will_be_spaced);
const SvgGlyph *svg_glyph(SvgLoader *loader, const GlyphRun *run, const PlacedGlyph *glyph);

#endif
