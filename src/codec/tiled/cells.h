/* The data of a tile layer, or of one chunk of it, in each of the forms that Tiled writes. */
#ifndef ANIM_CODEC_TILED_CELLS_H
#define ANIM_CODEC_TILED_CELLS_H

#include "codec/tiled/document.h"

/* Fills `cells` with exactly `count` global ids from `holder`, which is `format` or one of its chunks.
 * `format` is the object that gives the encoding. */
void tiled_read_cells(TiledDocument *document, const Json *format, const Json *holder, uint32_t *cells,
                      size_t count);

#endif
