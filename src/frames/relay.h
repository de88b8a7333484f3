/* The common part of frame sources that stand in front of another. */
#ifndef ANIM_FRAMES_RELAY_H
#define ANIM_FRAMES_RELAY_H

#include "base/diagnostics.h"
#include "frames/source.h"

typedef struct {
    FrameSource base;
    FrameSourceType type;
    FrameSource *inner; /* borrowed */
} FrameRelay;

/* Makes `relay`, the first member of a heap block that its `free` frees, behave just as `inner` does. The
 * caller then replaces what differs in `base` and `type`. */
void frame_relay_init(FrameRelay *relay, FrameSource *inner);

/* A relay that redraws each picture at the size in `base`. */
typedef struct PixelFilter PixelFilter;
struct PixelFilter {
    FrameRelay relay;
    Diagnostics *diagnostics;
    /* Fills `area` of `to`. Any thread. */
    void (*redraw)(const PixelFilter *filter, const Pixmap *from, const Pixmap *to, Rect area);
};

/* Sets up all but `redraw`. */
void pixel_filter_init(PixelFilter *filter, FrameSource *inner, Diagnostics *diagnostics);

#endif
