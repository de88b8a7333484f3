/* The picture that an animation's frames are drawn on, and what becomes of each frame after its time. */
#ifndef ANIM_CODEC_COMPOSITOR_H
#define ANIM_CODEC_COMPOSITOR_H

#include "base/pixmap.h"

typedef enum {
    DISPOSAL_KEEP,
    DISPOSAL_CLEAR,
    DISPOSAL_RESTORE
} Disposal;

typedef struct {
    Rect area; /* inside the canvas; it may be empty */
    Disposal disposal;
    bool replaces; /* every pixel of the area is overwritten, rather than drawn over */
} FramePlacement;

/* Zeroed, it is ready. */
typedef struct {
    Pixmap canvas;
    Rect changed;
    bool opaque;
    FramePlacement placement; /* of the latest frame */
    Pixmap saved;             /* what lay under it, for DISPOSAL_RESTORE */
    bool saved_opaque;
} Compositor;

/* Disposes of the frame before, after which the caller draws in the area. False without memory. */
bool compositor_begin(Compositor *compositor, int width, int height, FramePlacement placement);
void compositor_end(Compositor *compositor, bool drew_only_opaque);
void compositor_free(Compositor *compositor);

#endif
