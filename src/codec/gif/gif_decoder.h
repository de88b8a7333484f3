/* Reads GIF. */
#ifndef ANIM_CODEC_GIF_GIF_DECODER_H
#define ANIM_CODEC_GIF_GIF_DECODER_H

#include "codec/decoder.h"

extern const ImageDecoder gif_decoder;

/* The colours in the global table of a GIF that we wrote, from its first bytes. */
int gif_count_colors(Str head);

#endif
