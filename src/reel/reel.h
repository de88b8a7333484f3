/* Reels: frames that already exist, as a frame source. */
#ifndef ANIM_REEL_REEL_H
#define ANIM_REEL_REEL_H

#include "base/encoding.h"
#include "base/files.h"
#include "frames/source.h"
#include "platform/cancel.h"

/* How text frames are read, and how they look as pictures. */
typedef struct {
    Encoding encoding;           /* of files without a BOM */
    const char *separator;       /* a line that parts frames, besides a form feed; or NULL */
    int cell_width, cell_height; /* in output pixels */
    Str font;                    /* a font file's bytes, or empty; borrowed for the source's life */
    Pixel foreground, background;
} TextReelOptions;

typedef struct {
    /* One folder, one `%03d` pattern, "-" for standard input, or files in the order given. */
    const char *const *paths;
    size_t path_count;
    Str input_head;       /* bytes of standard input, or of a lone pipe, that have been read already */
    int input_descriptor; /* where the rest of those come from, or -1; borrowed */
    double fps;           /* for frames without timing */
    TextReelOptions text;
    Files *files; /* records every file read */
    Diagnostics *diagnostics;
    Cancel cancel; /* asked while opening takes long */
} ReelRequest;

typedef struct {
    FrameSource *source; /* the caller frees it */
    const char *kind;    /* "text frames", "PNG frames", "GIF"… */
    bool is_timed;       /* its frames have delays of their own */
} Reel;

/* Reads only headers, so damaged pixels are found when they are shown. Reports and returns false on failure.
 */
bool reel_open(const ReelRequest *request, Reel *reel);

/* The files of a reel, in order. */
typedef struct {
    const char *const *paths; /* they outlive the source */
    size_t count;
    /* If not -1, the only file is this open, seekable copy of a pipe, and its path is just a name. Borrowed
     * likewise. */
    int spool;
} ReelFiles;

/* For reel_open, in text_reel.c. Each file holds one frame or several. */
FrameSource *text_reel_create(const ReelRequest *request, const ReelFiles *files);

#endif
