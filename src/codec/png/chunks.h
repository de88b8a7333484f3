/* Walks the chunks of a PNG or APNG, and gathers each frame's compressed picture. */
#ifndef ANIM_CODEC_PNG_CHUNKS_H
#define ANIM_CODEC_PNG_CHUNKS_H

#include "codec/decoder.h"
#include "codec/png/picture.h"

#define PNG_FRAME_CONTROL_SIZE 26

/* Zeroed, it is ready. The owner frees `picture.data`. */
typedef struct {
    /* The latest frame. */
    PngPicture picture;
    FramePlacement placement;
    double delay;

    bool animated;
    bool past_header; /* an IDAT has been met */
    bool has_control; /* `control` holds the fcTL of the frame being gathered */
    bool has_data;
    bool data_is_default; /* it comes from IDAT */
    uint8_t control[PNG_FRAME_CONTROL_SIZE];
    uint32_t announced_frames, next_sequence;
} PngChunks;

/* Reads the signature and IHDR, and sets the reader's size. */
bool png_chunks_open(ImageReader *reader, PngChunks *chunks);
/* Without `keeps_data` the compressed picture is passed over unread. */
ImageStatus png_chunks_next(ImageReader *reader, PngChunks *chunks, bool keeps_data);

#endif
