/* A reel of stills, animations and streams of stills, played one after another. */
#ifndef ANIM_REEL_IMAGE_REEL_H
#define ANIM_REEL_IMAGE_REEL_H

#include "reel/reel.h"

/* For reel_open. `files` outlives the source. */
bool image_reel_open(const ReelRequest *request, const ReelFiles *files, Reel *reel);

#endif
