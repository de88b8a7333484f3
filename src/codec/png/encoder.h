/* The signature, header and chunks of a PNG, framed by libpng. */
#ifndef ANIM_CODEC_PNG_ENCODER_H
#define ANIM_CODEC_PNG_ENCODER_H

#include "codec/png/rows.h"

typedef struct {
    struct png_struct_def *png;
    struct png_info_def *info;
} PngWriter;

/* All is appended to `out`, which is borrowed. These fail only for lack of memory, and report nothing. */
bool png_writer_open(PngWriter *writer, Buffer *out);
/* The signature, IHDR and any palette. */
bool png_writer_header(PngWriter *writer, int width, int height, const PngLayout *layout);
bool png_writer_chunk(PngWriter *writer, const char *name, Str data);
/* Also after a failure, or when zeroed. */
void png_writer_close(PngWriter *writer);

#endif
