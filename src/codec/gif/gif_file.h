/* The GIF container, written through giflib to a sink. Every function reports its own failure. */
#ifndef ANIM_CODEC_GIF_GIF_FILE_H
#define ANIM_CODEC_GIF_GIF_FILE_H

#include "codec/encoder.h"
#include "codec/gif/image.h"

#define GIF_MOST_PLAYS 65536

typedef struct GifWriter GifWriter;

/* Writes the header. NULL on failure. */
GifWriter *gif_file_open(const EncoderSetup *setup, const Palette *palette);
/* `codes` are as in CodedFrame. With `dispose`, the image's rectangle is cleared once its delay, of at most
 * 65535 cs, is over. */
bool gif_file_put(GifWriter *writer, const GifImage *image, Str codes, int delay, bool dispose);
/* An image that changes nothing. */
bool gif_file_put_pause(GifWriter *writer, int delay);
bool gif_file_finish(GifWriter *writer);
/* Writes nothing more. Accepts NULL. */
void gif_file_free(GifWriter *writer);

#endif
