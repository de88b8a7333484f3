/* A format without timing, in which each frame stands alone: in its own file, or back to back in a stream. */
#ifndef ANIM_CODEC_STILL_H
#define ANIM_CODEC_STILL_H

#include "codec/encoder.h"

/* A coder is one lane's working memory. These functions fail only for lack of memory, and report nothing. */
typedef struct {
    bool takes_cells;      /* when the source has them */
    const char *separator; /* between the frames of a stream; NULL if a file holds only one */
    /* Both may be NULL. */
    void *(*coder_create)(const FrameSource *source, const EncodeOptions *options);
    void (*coder_free)(void *coder);
    /* Appends the frame, whose bytes depend on the picture alone. A coder sees every picture of its viewer;
     * with a NULL `out` it only takes note of the damage. */
    bool (*encode)(void *coder, const Picture *picture, Buffer *out);
} StillFormat;

#endif
