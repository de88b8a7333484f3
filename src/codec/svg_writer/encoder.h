/* Writes a scene or a reel of text as an SVG that SMIL animates. */
#ifndef ANIM_CODEC_SVG_WRITER_ENCODER_H
#define ANIM_CODEC_SVG_WRITER_ENCODER_H

#include "codec/encoder.h"

/* The source must have `placements`, and one lane. Reports and returns NULL on failure. */
Encoder *svg_encoder_create(const EncoderSetup *setup);

#endif
