/* Where each picture of an image reel lies and when it shows, found without decoding any. */
#ifndef ANIM_REEL_IMAGE_REEL_INDEX_H
#define ANIM_REEL_IMAGE_REEL_INDEX_H

#include "reel/reel.h"

typedef struct {
    double start;      /* seconds */
    uint64_t position; /* for reader_seek */
    uint32_t file;
    unsigned number : 30;       /* within its file */
    unsigned is_composited : 1; /* it is a frame of an animation, so those before it must be decoded first */
    unsigned fills : 1;         /* as reader_picture_fills */
} Shot;

typedef struct {
    Buffer shots;
    int width, height, plays;
    double duration;
    bool is_timed, opaque;
    const char *kind;
} ImageIndex;

/* Reports a failure. Either way the caller frees `shots`. */
bool image_index_build(ImageIndex *index, const ReelRequest *request, const ReelFiles *files);

static inline size_t image_index_count(const ImageIndex *index) {
    return index->shots.length / sizeof(Shot);
}

static inline Shot *image_index_shot(const ImageIndex *index, size_t frame) {
    return (Shot *)index->shots.data + frame;
}

#endif
