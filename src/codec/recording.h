/* A format whose one file is a whole reel with times of its own, such as a film or a terminal recording. */
#ifndef ANIM_CODEC_RECORDING_H
#define ANIM_CODEC_RECORDING_H

#include "base/encoding.h"
#include "cells/cell_painter.h"
#include "cells/theme.h"
#include "frames/source.h"

/* How text frames are read, and how they look as pictures. All is borrowed for the source's life. */
typedef struct {
    Encoding encoding;           /* of files without a BOM */
    const char *separator;       /* a line that parts frames, besides a form feed; or NULL */
    bool is_plain;               /* the user gave one of those two, so a text format is not recognised */
    int cell_width, cell_height; /* in output pixels */
    FontFiles fonts;
    const Theme *theme; /* NULL for the input's own */
    /* These two count only if they are given. They then win over any theme. */
    Pixel foreground, background;
    bool has_foreground, has_background;
} TextReelOptions;

typedef struct {
    const char *path; /* for messages; it outlives the source */
    int descriptor;   /* a regular file, open for the source's life */
    TextReelOptions text;
    Diagnostics *diagnostics;
    Cancel cancel; /* valid for the source's life */
} RecordingRequest;

typedef struct {
    FrameSource *source; /* the caller frees it */
    const Mark *marks;   /* in order of time; they belong to the source */
    size_t mark_count;
    size_t work; /* operations that opening it took, beyond what its size accounts for */
} Recording;

typedef struct {
    /* Whether a file that starts with these bytes, at most IMAGE_SNIFF_BYTES, is one of its own. */
    bool (*sniff)(Str head);
    /* Reports failure, unless it was cancelled. */
    bool (*open)(const RecordingRequest *request, Recording *recording);
} RecordingReader;

#endif
