/* Reads and writes WebP, still and animated. */
#ifndef ANIM_CODEC_WEBP_WEBP_H
#define ANIM_CODEC_WEBP_WEBP_H

#include "codec/decoder.h"
#include "codec/still.h"

extern const ImageDecoder webp_decoder;
extern const StillFormat webp_still;

/* Reports and returns NULL on failure. */
Encoder *webp_encoder_create(const EncoderSetup *setup);

#endif
