/* Reads YUV4MPEG2, the raw video that ffmpeg and others send down a pipe. */
#ifndef ANIM_CODEC_Y4M_Y4M_H
#define ANIM_CODEC_Y4M_Y4M_H

#include "codec/decoder.h"

extern const ImageDecoder y4m_decoder;

#endif
