/* The passes over a source that choose a GIF's global palette. */
#ifndef ANIM_EXPORT_GIF_SURVEY_H
#define ANIM_EXPORT_GIF_SURVEY_H

#include "export/gif/color_map.h"
#include "export/gif/schedule.h"
#include "export/pump.h"

/* Reports and returns false on failure. */
bool survey_colors(FrameSource *source, const Schedule *schedule, const PumpSettings *pump, ColorPlan *plan);

#endif
