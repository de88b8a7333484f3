/* What an image reader shares with the file that decodes each format. */
#ifndef ANIM_CODEC_DECODER_H
#define ANIM_CODEC_DECODER_H

#include "codec/byte_stream.h"
#include "codec/compositor.h"
#include "codec/image_reader.h"

/* What a decoder learns of a picture from its headers. It starts zeroed. */
typedef struct {
    double delay, still_delay; /* as in ImageFrame */
    /* As in ImageFrame. To read such a picture alone, a reader is opened and its stream is moved on to where
     * it stood before the picture. */
    bool stands_alone;
    bool keeps_opaque; /* the canvas is opaque after it, provided that it was after every earlier picture */
} PictureInfo;

typedef struct {
    const char *name;         /* as in "cannot read this PNG" */
    const char *picture_noun; /* what messages call one of its pictures */
    size_t state_size;
    /* Whether a file that starts with these bytes, at most IMAGE_SNIFF_BYTES, is one of its own. */
    bool (*sniff)(Str head);
    /* Reads far enough to set the reader's `width` and `height`. */
    bool (*open)(ImageReader *reader);
    /* Fills in `info`, and if `draws`, puts the next picture on the compositor. */
    ImageStatus (*next)(ImageReader *reader, bool draws, PictureInfo *info);
    /* Frees what the state points to, even after a failed `open`. It may be NULL. */
    void (*close)(ImageReader *reader);
} ImageDecoder;

struct ImageReader {
    const char *name;
    Diagnostics *diagnostics;
    const ImageDecoder *decoder;
    void *state; /* the decoder's; it starts zeroed */
    ByteStream stream;
    Compositor compositor;
    int width, height, plays;
    int count;       /* of the pictures read */
    bool numbered;   /* messages say which picture they are about */
    bool all_opaque; /* by the headers of the pictures read */
    bool has_avx2;
    ImageStatus status;
};

/* These report, and return false. */
bool decoder_fail(ImageReader *reader, const char *format, ...) __attribute__((format(printf, 2, 3)));
bool decoder_fail_cut_off(ImageReader *reader);

/* Both report a size that cannot be. `least_bytes` is the least that such a picture can be stored in. */
bool decoder_check_size(ImageReader *reader, int64_t width, int64_t height);
bool decoder_check_room(ImageReader *reader, int width, int height, uint64_t least_bytes);

/* compositor_begin, reporting a lack of memory. */
bool decoder_begin_frame(ImageReader *reader, FramePlacement placement);

/* Writes every pixel of the latest frame, in rows that start `stride` pixels apart. It reports a failure. */
typedef bool DecodePixels(ImageReader *reader, Pixel *pixels, size_t stride);
/* Puts a whole frame on the compositor, blending it if it has alpha and does not replace its area. */
bool decoder_draw(ImageReader *reader, FramePlacement placement, bool has_alpha, DecodePixels *decode);
/* PictureInfo's `keeps_opaque`, for a frame without alpha. */
bool decoder_keeps_opaque(const ImageReader *reader, FramePlacement placement);

#endif
