/* Reads and writes PNG and APNG. */
#ifndef ANIM_CODEC_PNG_PNG_H
#define ANIM_CODEC_PNG_PNG_H

#include "codec/decoder.h"
#include "codec/still.h"

extern const ImageDecoder png_decoder;
extern const StillFormat png_still;

/* Puts a `deLy` chunk, which holds a numerator and a denominator, into a file that png_still made. */
bool png_add_delay(Buffer *file, double seconds);

/* Pumps the source itself first, to find the palette and count the frames. Reports and returns NULL on
 * failure. */
Encoder *apng_encoder_create(const EncoderSetup *setup);

#endif
