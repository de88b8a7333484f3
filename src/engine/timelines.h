/* Running timelines: which step starts next, and starting it. */
#ifndef ANIM_ENGINE_TIMELINES_H
#define ANIM_ENGINE_TIMELINES_H

#include "engine/state.h"

void timelines_start_over(Engine *engine);
/* When the next step starts, in the scene's time; INFINITY if none will. */
double timelines_next_time(const Engine *engine);
/* Starts that step in the present moment, and returns where it is written. */
Span timelines_start_step(Engine *engine);

#endif
