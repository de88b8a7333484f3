/* Reads asciinema's recordings of a terminal: asciicast versions 1 to 3. */
#ifndef ANIM_CODEC_CAST_CAST_H
#define ANIM_CODEC_CAST_CAST_H

#include "codec/recording.h"

extern const RecordingReader cast_reader;

#endif
