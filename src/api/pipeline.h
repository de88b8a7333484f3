/* What the "depfile" and "verify" options ask of an export. */
#ifndef ANIM_API_PIPELINE_H
#define ANIM_API_PIPELINE_H

#include "api/input.h"

/* Refuses outputs that those options cannot work with, and completes the input's list of files. */
AnimStatus pipeline_prepare(AnimInput *input, const char *const *paths, size_t count);

#endif
