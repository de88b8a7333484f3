/* Frame sources made from other frame sources. */
#ifndef ANIM_FRAMES_FILTERS_H
#define ANIM_FRAMES_FILTERS_H

#include "base/diagnostics.h"
#include "frames/source.h"

/* Each borrows `inner`, which must outlive the result, and passes cells through. On failure each reports,
 * under `name` (which may be NULL), and returns NULL. */

/* The pictures that show at 0, 1/fps, 2/fps… The last one ends when `inner` does, so the total time is kept.
 * Frames are numbered from 0. */
FrameSource *frame_filter_resample(FrameSource *inner, double fps, const char *name,
                                   Diagnostics *diagnostics);

/* Each side is multiplied by `factor` and rounded, to at least 1. A whole factor repeats pixels; any other
 * averages areas, weighted by alpha. */
FrameSource *frame_filter_scale(FrameSource *inner, double factor, const char *name,
                                Diagnostics *diagnostics);

/* Every picture over `background`. */
FrameSource *frame_filter_flatten(FrameSource *inner, Pixel background, Diagnostics *diagnostics);

#endif
