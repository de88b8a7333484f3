/* A reel of stills, animations and Netpbm streams, played one after another. */
#ifndef ANIM_IMAGE_IMAGE_REEL_H
#define ANIM_IMAGE_IMAGE_REEL_H

#include "image/reel.h"

/* For reel_open. `files` outlives the source. */
bool image_reel_open(const ReelRequest *request, const ReelFiles *files, Reel *reel);

#endif
