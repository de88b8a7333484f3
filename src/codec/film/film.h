/* Reads and writes films through the ffmpeg program. */
#ifndef ANIM_CODEC_FILM_FILM_H
#define ANIM_CODEC_FILM_FILM_H

#include "codec/encoder.h"
#include "codec/recording.h"

extern const RecordingReader mp4_reader, webm_reader;

/* Both report and return NULL on failure. */
Encoder *mp4_encoder_create(const EncoderSetup *setup);
Encoder *webm_encoder_create(const EncoderSetup *setup);

#endif
