/* Reads PBM, PGM, PPM and PAM: one image, or several of one size back to back. Writes PPM. */
#ifndef ANIM_CODEC_NETPBM_NETPBM_H
#define ANIM_CODEC_NETPBM_NETPBM_H

#include "codec/decoder.h"
#include "codec/still.h"

extern const ImageDecoder netpbm_decoder;
extern const StillFormat ppm_still;

#endif
