/* The chunks of an APNG, in order. */
#ifndef ANIM_EXPORT_APNG_FILE_H
#define ANIM_EXPORT_APNG_FILE_H

#include "codec/encoder.h"
#include "codec/png/apng_delays.h"
#include "codec/png/writer.h"

typedef struct {
    Rect area;
    bool blends; /* over the canvas, instead of replacing it */
    Str data;    /* a zlib stream */
} ApngImage;

/* Zeroed, it can be closed. */
typedef struct {
    const EncoderSetup *setup;
    PngWriter writer;
    Buffer chunks, body;
    uint64_t control_offset; /* of acTL */
    uint32_t declared, frame_count, sequence;
} ApngFile;

/* These report why they fail. `declared` is the number of frames, or any guess if the sink is a file. */
bool apng_file_begin(ApngFile *file, const EncoderSetup *setup, const PngLayout *layout, uint32_t declared);
/* The first image covers the canvas. */
bool apng_file_add(ApngFile *file, const ApngImage *image, ApngDelay delay);
bool apng_file_end(ApngFile *file);
void apng_file_close(ApngFile *file);

/* For when a frame contradicts what the header declared. Returns false. */
bool apng_report_changed_input(const EncoderSetup *setup);

#endif
