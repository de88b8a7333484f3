/* A reel that `video` nodes play. The scene knows only its size and length; the engine decodes it. */
#ifndef ANIM_SCENE_VIDEO_H
#define ANIM_SCENE_VIDEO_H

#include "frames/source.h"
#include "scene/kinds/picture.h"

enum {
    VIDEO_FROM = RASTER_OWN,
    VIDEO_LOOP,
    VIDEO_DURATION
};

struct Video {
    Asset base;
    AssetRequest request; /* to open it again; the path is its own */
    int host_copy;        /* a file with the bytes that the host gave, which all its players read; or -1 */
    int64_t count;
    double duration;
    FrameSource *spare; /* the reel that was opened to learn these, for its first player to take; or NULL */
};

/* A source of its own, for the caller to free before the scene. NULL after a report, or if it was cancelled.
 */
FrameSource *video_open(const Video *video);
/* NULL if the asset is of another sort. */
const Video *video_of_asset(const Asset *asset);

#endif
