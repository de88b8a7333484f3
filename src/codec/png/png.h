/* Reads and writes PNG and APNG. */
#ifndef ANIM_CODEC_PNG_PNG_H
#define ANIM_CODEC_PNG_PNG_H

#include "codec/decoder.h"
#include "codec/still.h"

extern const ImageDecoder png_decoder;
extern const StillFormat png_still;

/* Pumps the source itself first, to find the palette and count the frames. Reports and returns NULL on
 * failure. */
Encoder *apng_encoder_create(const EncoderSetup *setup);

#endif
