/* What an image reader shares with the file that decodes each format. */
#ifndef ANIM_CODEC_DECODER_H
#define ANIM_CODEC_DECODER_H

#include "codec/byte_stream.h"
#include "codec/compositor.h"
#include "codec/image_reader.h"
#include "codec/orientation.h"

/* What a decoder learns of a picture from its headers. It starts zeroed. */
typedef struct {
    double delay, still_delay; /* as in ImageFrame */
    /* As in ImageFrame. To read such a picture alone, a reader is opened and its stream is moved on to where
     * it stood before the picture. */
    bool stands_alone;
    bool keeps_opaque; /* the canvas is opaque after it, provided that it was after every earlier picture */
    uint64_t position; /* where to move on to instead, if not 0 */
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
    int width, height; /* as stored */
    int plays;
    int count;           /* of the pictures read */
    size_t extra_pixels; /* as image_reader_extra_pixels gives */
    bool numbered;       /* messages say which picture they are about */
    bool all_opaque;     /* by the headers of the pictures read */
    bool has_avx2;
    ImageStatus status;

    /* From the stored picture to the one that is shown. */
    Orientation orientation;
    bool converts;             /* its colours go through `converter` */
    ColorConverter *converter; /* `own_converter`, or a borrowed one */
    ColorConverter own_converter;
    Pixmap shown;         /* made only if the canvas cannot be shown as it is */
    const Pixmap *target; /* during image_reader_next_into */

    /* A fault is reported after the decoder returns, when it is known whether frames were lost. */
    ImageTolerance tolerance;
    char fault[256];   /* the first cause since the last picture, or "" */
    bool is_fatal;     /* memory ran out */
    bool is_animation; /* set by the decoder: a fault ends it, rather than spoiling it all */
    bool is_cut_short; /* set by the decoder: nothing can be read after this picture */
    bool has_warned;   /* of a damaged picture */
};

/* These see to the report, and return false. */
bool decoder_fail(ImageReader *reader, const char *format, ...) __attribute__((format(printf, 2, 3)));
bool decoder_fail_cut_off(ImageReader *reader);
bool decoder_fail_memory(ImageReader *reader);
/* Reports the fault, if there is one. As a warning, it says that the frames before it are used. */
void decoder_report_fault(ImageReader *reader, Severity severity);
/* For a fault in something that is not shown. False if it was not the file's. */
bool decoder_forget_fault(ImageReader *reader);

/* Whether to go on after a fault. */
static inline bool decoder_salvages(const ImageReader *reader) {
    return reader->tolerance == IMAGE_ALLOW_DAMAGE && !reader->is_fatal && !reader->stream.error;
}

static inline bool decoder_allows_oddities(const ImageReader *reader) {
    return reader->tolerance != IMAGE_ALLOW_NOTHING;
}

/* Both report a size that cannot be. `least_bytes` is the least that such a picture can be stored in. */
bool decoder_check_size(ImageReader *reader, int64_t width, int64_t height);
bool decoder_check_room(ImageReader *reader, int width, int height, uint64_t least_bytes);

/* Checks and sets the stored size. Upright, every picture must be of the first one's size. */
bool decoder_set_size(ImageReader *reader, int64_t width, int64_t height, Orientation orientation);
/* For the picture that is being read, or all of an animation. One that cannot be used is only a warning. */
bool decoder_use_profile(ImageReader *reader, Str profile, SampleKind samples);

/* compositor_begin, reporting a lack of memory. */
bool decoder_begin_frame(ImageReader *reader, FramePlacement placement);

/* Writes every pixel of the latest frame, in rows that start `stride` pixels apart. It reports a failure. */
typedef bool DecodePixels(ImageReader *reader, Pixel *pixels, size_t stride);

/* A frame whose compressed data the decoder holds. */
typedef struct {
    FramePlacement placement;
    DecodePixels *decode;
    bool has_alpha; /* it is then blended, unless it replaces its area */
    bool is_last;
} GatheredFrame;

/* Ends a decoder's `next`: draws the frame or passes over it, and judges the result. */
ImageStatus decoder_give(ImageReader *reader, GatheredFrame frame, bool draws);
/* Its two halves, for a decoder that draws for itself. A frame that is passed over must still be decoded if
 * that decides whether it counts. */
bool decoder_must_try(const ImageReader *reader, bool is_last);
ImageStatus decoder_judge(ImageReader *reader, bool is_whole, bool is_last);

/* PictureInfo's `keeps_opaque`, for a frame without alpha. */
bool decoder_keeps_opaque(const ImageReader *reader, FramePlacement placement);

#endif
