/* Reads and writes GIF. */
#ifndef ANIM_CODEC_GIF_GIF_H
#define ANIM_CODEC_GIF_GIF_H

#include "codec/decoder.h"
#include "codec/encoder.h"

extern const ImageDecoder gif_decoder;

/* Pumps the source itself first, to choose colours. Reports and returns NULL on failure. */
Encoder *gif_encoder_create(const EncoderSetup *setup);

/* The colours in the global table of a GIF that we wrote, from its first bytes. */
int gif_count_colors(Str head);

#endif
