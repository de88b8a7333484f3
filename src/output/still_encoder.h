/* Runs a still format over a source's frames. */
#ifndef ANIM_OUTPUT_STILL_ENCODER_H
#define ANIM_OUTPUT_STILL_ENCODER_H

#include "output/file_sequence.h"

/* Writes to `sequence` if there is one, else to the setup's sink. Everything is borrowed. Reports and returns
 * NULL on failure. */
Encoder *still_encoder_create(const EncoderSetup *setup, const Destination *destination,
                              FileSequence *sequence, Cancel cancel);

#endif
