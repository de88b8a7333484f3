/* Frame sources to files. */
#ifndef ANIM_OUTPUT_EXPORT_H
#define ANIM_OUTPUT_EXPORT_H

#include "base/files.h"
#include "codec/format.h"

typedef struct {
    const Format *format; /* overrides the extensions; may be NULL */
    Quality quality;
    uint64_t max_size;  /* of each output, in bytes; 0 for any. No output may be a sequence */
    int min_width;      /* in pixels: how far `max_size` may shrink a picture; 0 for not at all */
    int columns;        /* pixels as text; 0 for the default */
    double hold;        /* seconds more for the last frame */
    double hold_frames; /* the same as repeats of that frame, for formats without timing */
    bool keeps_delays;  /* the frames have delays of their own, which numbered files are to carry */
    /* These three are as in EncodeOptions. */
    bool is_indexed;
    Str original;
    const FrameSource *original_of;
    /* At most one of these. Every output is then one picture of all the frames. */
    bool strip;
    int sheet;           /* columns, or 0 */
    const char *depfile; /* written with the outputs; may be NULL */
    bool is_range;       /* frames were picked, if only all of them: no stale frame is removed */
    bool verify;         /* write nothing, and fail unless the outputs are current. None may be a stream */
    /* If it has a function, that takes the only output, whose path is then just a name. It needs `format`. */
    Receiver receiver;
} ExportOptions;

typedef struct {
    const char *path;    /* a file, a `%03d` pattern, a folder or "-" */
    FrameSource *source; /* outputs with the same source share one pass */
    /* Set on success. */
    uint64_t bytes;
    int64_t frames;
} ExportOutput;

/* Writes every output, or leaves every old one as it was. No file of `inputs` is overwritten. */
bool export_run(ExportOutput *outputs, size_t count, const ExportOptions *options, const Files *inputs,
                const PumpSettings *pump);

#endif
