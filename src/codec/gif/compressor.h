/* Chooses how an image's indices become LZW codes, trying as hard as the effort allows. */
#ifndef ANIM_CODEC_GIF_COMPRESSOR_H
#define ANIM_CODEC_GIF_COMPRESSOR_H

#include "base/buffer.h"
#include "codec/gif/lzw.h"

typedef struct Compressor Compressor;

typedef enum {
    COMPRESS_QUICKLY,
    COMPRESS_WELL, /* for what another program has optimised already */
    COMPRESS_THOROUGHLY
} Compression;

/* For images of up to `area` pixels. NULL without memory. */
Compressor *compressor_create(size_t area, Compression compression, bool is_lossy);
/* Accepts NULL. */
void compressor_free(Compressor *compressor);
/* The choices that the default effort makes. They last until the next call. */
const uint8_t *compressor_likely_indices(Compressor *compressor, const IndexChoices *choices);
/* Appends the code size and the codes of an image that is not empty. Without memory, it marks `out` as
 * failed. */
void compressor_run(Compressor *compressor, const IndexChoices *choices, Buffer *out);
/* As compressor_run, but pixels may get another entry of `table`; the rest is as in LossyTask. With
 * `may_hurry`, a busy image is searched greedily. Returns the indices that the codes stand for, which last
 * until the next call. */
const uint8_t *compressor_run_lossy(Compressor *compressor, const IndexChoices *choices, const Palette *table,
                                    const LossyPixel *pixels, int tolerance, bool may_hurry, Buffer *out);

#endif
