/* Leaves out the frames that are too short for a format, and keeps the total time. */
#ifndef ANIM_OUTPUT_PACING_H
#define ANIM_OUTPUT_PACING_H

#include "codec/format.h"

/* The setup's source, with no frame shorter than the format's `least_delay`. If it has none, that is the
 * source itself; else a new one that borrows it, which the caller frees. Notes what was dropped. Reports and
 * returns NULL on failure. */
FrameSource *pacing_apply(const EncoderSetup *setup, const Format *format);

#endif
