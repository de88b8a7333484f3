/* Fewer frames of the same animation. */
#ifndef ANIM_OUTPUT_BUDGET_THINNING_H
#define ANIM_OUTPUT_BUDGET_THINNING_H

#include "base/diagnostics.h"
#include "frames/source.h"

/* Seconds between frames where the source is busiest, but no less than a GIF can show. */
double thinning_period(const FrameSource *source);
/* One frame in each `stride` periods, with the first, the last and any that lasts that long itself. Each
 * starts when it did before, so the total time stays. Borrows `whole`; reports and returns NULL on failure.
 */
FrameSource *thinning_create(FrameSource *whole, double stride, Diagnostics *diagnostics);

#endif
