/* Reads PBM, PGM, PPM and PAM: one image, or several of one size back to back. */
#ifndef ANIM_CODEC_NETPBM_DECODER_H
#define ANIM_CODEC_NETPBM_DECODER_H

#include "codec/decoder.h"

extern const ImageDecoder netpbm_decoder;

#endif
