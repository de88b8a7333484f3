/* The common part of frame sources that wrap another. */
#ifndef ANIM_FRAMES_WRAPPER_H
#define ANIM_FRAMES_WRAPPER_H

#include "frames/source.h"

typedef struct {
    FrameSource base;
    FrameSourceType type;
    FrameSource *inner; /* borrowed */
} FrameWrapper;

/* Makes `wrapper` behave just as `inner` does. The caller then replaces what differs in `base` and `type`.
 * `wrapper` must be the first member of a heap block, which its `free` frees. */
void frame_wrapper_init(FrameWrapper *wrapper, FrameSource *inner);

/* Makes it a whole input of `count` frames, numbered from 0. */
static inline void frame_wrapper_renumber(FrameWrapper *wrapper, int64_t count) {
    wrapper->base.count = wrapper->base.whole_count = count;
    wrapper->base.first_number = 0;
}

#endif
