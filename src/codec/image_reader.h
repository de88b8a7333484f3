/* Decodes an image file of any format that has a decoder, one whole picture at a time. The content says
 * which format it is. */
#ifndef ANIM_CODEC_IMAGE_READER_H
#define ANIM_CODEC_IMAGE_READER_H

#include "base/diagnostics.h"
#include "base/pixmap.h"
#include "codec/byte_stream.h"
#include "codec/color_profile.h"

typedef struct ImageReader ImageReader;

#define IMAGE_SNIFF_BYTES 16

/* Whether a file that starts with `head` is of a kind that can be read. */
bool image_sniff(Str head);
/* Whether it is something that is often saved in a picture's place. */
bool image_is_unsupported(Str head);
/* For a file that is named as a drawing, whose root may lie past `head`: false if it is plainly something
 * else. */
bool image_may_be_drawing(Str head);
/* Reports that the file is no image that can be read, with the cause if it is a common one. */
void image_report_unsupported(const char *name, Str head, Diagnostics *diagnostics);

/* What a reader puts up with. */
typedef enum {
    IMAGE_ALLOW_NOTHING,  /* for checking our own output */
    IMAGE_ALLOW_ODDITIES, /* breaches of the format that browsers pass over, and that lose no pixels */
    IMAGE_ALLOW_DAMAGE    /* those too, and a damaged file gives its whole frames and a warning */
} ImageTolerance;

/* These borrow their arguments, and read as far as the size. Failures, here and below, are reported under
 * `name`. */
ImageReader *image_reader_from_memory(const char *name, Str bytes, ImageTolerance tolerance,
                                      Diagnostics *diagnostics);
/* Reads a regular file from its start, in bounded memory. Several readers may share one descriptor. */
ImageReader *image_reader_from_file(const char *name, int descriptor, ImageTolerance tolerance,
                                    Diagnostics *diagnostics);
/* Takes over the stream, even when it fails. */
ImageReader *image_reader_from_stream(const char *name, ByteStream *stream, ImageTolerance tolerance,
                                      Diagnostics *diagnostics);
/* Before the first picture. The reader borrows `converter`, so that files with one profile share its set-up.
 */
void image_reader_use_converter(ImageReader *reader, ColorConverter *converter);
void image_reader_free(ImageReader *reader);

/* Of every picture; at most LIMIT_IMAGE_PIXELS. */
int image_reader_width(const ImageReader *reader);
int image_reader_height(const ImageReader *reader);

/* It belongs to the reader, and is valid until the next call. */
typedef struct {
    const Pixmap *pixels; /* upright and in sRGB, with earlier frames composited */
    Rect changed;         /* holds all that differs from the picture before; everything for the first */
    double delay;         /* seconds; 0 in a format without timing */
    double still_delay;   /* the seconds that a still cut from an animation says it lasted; else 0 */
    bool opaque;          /* known to have full alpha throughout */
    bool stands_alone; /* it is a still that covers the canvas, so it can be read without those before it */
    uint64_t position; /* for image_reader_seek */
} ImageFrame;

typedef enum {
    IMAGE_FRAME,
    IMAGE_END,
    IMAGE_FAILED
} ImageStatus;

/* A file with no picture at all fails. */
ImageStatus image_reader_next(ImageReader *reader, ImageFrame *frame);
/* The same, but passes over the pixels as cheaply as the format allows; `pixels` and `changed` are not set.
 * Don't mix the two on one reader. */
ImageStatus image_reader_skip(ImageReader *reader, ImageFrame *frame);
/* How many times it plays; 0 is forever, and is what formats without timing give. Certain after the first
 * picture. */
int image_reader_plays(const ImageReader *reader);
/* What the pictures so far cost to decode beyond their own size, as a number of pixels. */
size_t image_reader_extra_pixels(const ImageReader *reader);

/* These three let each thread read the pictures that stand alone with a reader of its own. */
/* How many bytes of the file lie behind the reader. */
uint64_t image_reader_position(const ImageReader *reader);
/* Moves a new reader on to picture `number`, which had this `position`. */
void image_reader_seek(ImageReader *reader, int number, uint64_t position);
/* Reads one picture into `canvas`, which is of the reader's size. `stands_alone` spares clearing it. */
ImageStatus image_reader_next_into(ImageReader *reader, const Pixmap *canvas, bool stands_alone);

#endif
