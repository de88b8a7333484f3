/* The passes over a source that choose a GIF's palettes. */
#ifndef ANIM_EXPORT_GIF_SURVEY_H
#define ANIM_EXPORT_GIF_SURVEY_H

#include "export/encoder.h"
#include "export/gif/schedule.h"
#include "export/gif/scheme.h"

/* Reports and returns false on failure. */
bool survey_colors(const EncoderSetup *setup, const Schedule *schedule, ColorScheme *scheme);

#endif
