/* The containers that a font comes in: WOFF, WOFF2 and collections. */
#ifndef ANIM_TEXT_FONT_FILE_H
#define ANIM_TEXT_FONT_FILE_H

#include "text/glyph_loader.h"

/* Appends to `out` a TrueType or OpenType file whose first face is face `number` of `bytes`. Otherwise it
 * appends the cause to `problem`, and is false. */
bool font_file_unpack(GlyphLoader *loader, Str bytes, unsigned number, Buffer *out, Buffer *problem);
/* The same number for the files of one family. 0 if it has no name. */
uint64_t font_file_family(FT_Face face);

#endif
