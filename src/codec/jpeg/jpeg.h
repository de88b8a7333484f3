/* Reads and writes JPEG. */
#ifndef ANIM_CODEC_JPEG_JPEG_H
#define ANIM_CODEC_JPEG_JPEG_H

#include "codec/decoder.h"

extern const ImageDecoder jpeg_decoder;

/* Appends a file, without the alpha. False without memory, or if the picture is too large for a JPEG. */
bool jpeg_encode(const Pixmap *pixmap, int quality, Buffer *out);

#endif
