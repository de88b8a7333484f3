/* Decodes PNG, APNG, GIF and Netpbm, told apart by their content, one whole picture at a time. */
#ifndef ANIM_CODEC_IMAGE_READER_H
#define ANIM_CODEC_IMAGE_READER_H

#include "base/diagnostics.h"
#include "base/pixmap.h"

typedef struct ImageReader ImageReader;

#define IMAGE_SNIFF_BYTES 16

/* Whether a file that starts with `head` is of a kind that can be read. */
bool image_sniff(Str head);
/* What a file of a well-known kind that cannot be read is, such as "a JPEG image"; else NULL. */
const char *image_foreign_kind(Str head);
/* Reports that the file is no image that can be read, with what it is instead and what to do about it. */
void image_report_foreign(const char *name, Str head, Diagnostics *diagnostics);

/* Both borrow their arguments, and read as far as the size. Failures, here and below, are reported under
 * `name`. */
ImageReader *image_reader_from_memory(const char *name, Str bytes, Diagnostics *diagnostics);
/* Reads a regular file from its start with pread, in bounded memory, so several readers may share one
 * descriptor. */
ImageReader *image_reader_from_file(const char *name, int descriptor, Diagnostics *diagnostics);
void image_reader_free(ImageReader *reader);

/* Of every picture; at most LIMIT_IMAGE_PIXELS. */
int image_reader_width(const ImageReader *reader);
int image_reader_height(const ImageReader *reader);

/* It belongs to the reader, and is valid until the next call. */
typedef struct {
    const Pixmap *pixels; /* as a viewer would show it, with earlier frames composited */
    Rect changed;         /* holds all that differs from the picture before; everything for the first */
    double delay; /* seconds; 0 in a format without timing. A GIF's 0 and 1 cs read as 10, as in browsers */
    bool opaque;  /* known to have full alpha throughout */
} ImageFrame;

typedef enum {
    IMAGE_FRAME,
    IMAGE_END,
    IMAGE_FAILED
} ImageStatus;

/* A file with no picture at all fails. */
ImageStatus image_reader_next(ImageReader *reader, ImageFrame *frame);
/* The same, but passes over the pixels as cheaply as the format allows; only `delay` is set. Don't mix the
 * two on one reader. */
ImageStatus image_reader_skip(ImageReader *reader, ImageFrame *frame);
/* How many times it plays; 0 is forever, and is what formats without timing give. Certain after the first
 * picture. */
int image_reader_plays(const ImageReader *reader);

#endif
