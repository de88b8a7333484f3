/* A reel of SVG files, a frame each, which can be drawn at any size. */
#ifndef ANIM_REEL_SVG_REEL_H
#define ANIM_REEL_SVG_REEL_H

#include "reel/reel.h"

/* For reel_open. `files` outlives the source. */
bool svg_reel_open(const ReelRequest *request, const ReelFiles *files, Reel *reel);
/* For reel_set_view. */
void svg_reel_set_view(FrameSource *source, const ReelView *view);

#endif
