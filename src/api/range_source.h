/* Some of a source's frames, as a source. */
#ifndef ANIM_API_RANGE_SOURCE_H
#define ANIM_API_RANGE_SOURCE_H

#include "api/options.h"

typedef struct {
    int64_t first, count;
} FrameRange;

/* The frames of `source` that `choice` names. `own_fps` gives `12f` its meaning, and `name` is the input's.
 * Reports a choice that runs backwards or past the end. */
bool frame_range_resolve(const FrameSource *source, const FrameChoice *choice, double own_fps,
                         const char *name, FrameRange *range, Diagnostics *diagnostics);

/* `whole` is borrowed. Reports and returns NULL on failure. */
FrameSource *range_source_create(FrameSource *whole, FrameRange range, Diagnostics *diagnostics);

#endif
