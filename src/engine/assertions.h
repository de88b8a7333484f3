/* Checking `assert`s. */
#ifndef ANIM_ENGINE_ASSERTIONS_H
#define ANIM_ENGINE_ASSERTIONS_H

#include "engine/state.h"

/* Checks those of the present moment, which is frame `frame`. Frames must come in order. */
void assertions_run(Engine *engine, int64_t frame);

#endif
