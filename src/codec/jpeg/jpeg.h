/* Reads JPEG. */
#ifndef ANIM_CODEC_JPEG_JPEG_H
#define ANIM_CODEC_JPEG_JPEG_H

#include "codec/decoder.h"

extern const ImageDecoder jpeg_decoder;

#endif
