/* The passes over a source that choose a GIF's palettes. */
#ifndef ANIM_CODEC_GIF_SURVEY_H
#define ANIM_CODEC_GIF_SURVEY_H

#include "codec/encoder.h"
#include "codec/gif/schedule.h"
#include "codec/gif/scheme.h"

/* Reports and returns false on failure. */
bool survey_colors(const EncoderSetup *setup, const Schedule *schedule, ColorScheme *scheme);

#endif
