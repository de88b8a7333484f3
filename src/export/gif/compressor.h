/* Chooses how an image's indices become LZW codes, trying as hard as the effort allows. */
#ifndef ANIM_EXPORT_GIF_COMPRESSOR_H
#define ANIM_EXPORT_GIF_COMPRESSOR_H

#include "base/buffer.h"
#include "export/gif/image.h"

typedef struct Compressor Compressor;

/* For images of up to `area` pixels. `effort` and `lossy` are as in ExportQuality. NULL without memory. */
Compressor *compressor_create(size_t area, int effort, int lossy);
/* Accepts NULL. */
void compressor_free(Compressor *compressor);
/* Appends the codes of an image that is not empty. Without memory, it marks `out` as failed. */
void compressor_run(Compressor *compressor, const IndexChoices *choices, const Palette *table, Buffer *out);
/* As compressor_run, but a needed pixel with a colour in `wanted` may get another index near that colour.
 * Returns the indices that the codes stand for, which last until the next call. */
const uint8_t *compressor_run_lossy(Compressor *compressor, const IndexChoices *choices, const Palette *table,
                                    const Pixel *wanted, Buffer *out);

#endif
