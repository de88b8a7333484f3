/* One frame source drawn over another. */
#ifndef ANIM_FRAMES_OVERLAY_H
#define ANIM_FRAMES_OVERLAY_H

#include "frames/pump.h"

/* The moments at which an overlay of `fps` frames a second is pictured over `under`, in seconds and rising:
 * the start of each frame of `under`, and the overlay's own frames where those leave room. With an `fps` of
 * 0 there are only the former. The caller frees the list. Reports, under `name`, and returns NULL on failure.
 */
double *overlay_moments(const FrameSource *under, double fps, int64_t *count, const char *name,
                        Diagnostics *diagnostics);

/* `over` has a frame for each of `moments`, lies at the top left, and is no larger than `under`. A moment at
 * which neither picture changes gets no frame; `over` is shown once to find those. The result is pixels, even
 * if `under` is text. Both are borrowed. Reports and returns NULL on failure. */
FrameSource *frame_filter_overlay(FrameSource *under, FrameSource *over, const double *moments,
                                  const PumpSettings *pump);

#endif
