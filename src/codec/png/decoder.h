/* Reads PNG and APNG. */
#ifndef ANIM_CODEC_PNG_DECODER_H
#define ANIM_CODEC_PNG_DECODER_H

#include "codec/decoder.h"

extern const ImageDecoder png_decoder;

#endif
