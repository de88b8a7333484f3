/* Reels: frames that already exist, as a frame source. */
#ifndef ANIM_REEL_REEL_H
#define ANIM_REEL_REEL_H

#include "base/files.h"
#include "codec/format.h"
#include "reel/spool.h"

typedef struct {
    /* One folder, one `%03d` pattern, "-" for standard input, or files in the order given. */
    const char *const *paths;
    size_t path_count;
    Str input_head;       /* bytes of standard input, or of a lone pipe, that have been read already */
    int input_descriptor; /* where the rest of those come from, or -1; borrowed */
    /* If not NULL, an open file that holds what the host gave for the lone path. It outlives the source. */
    const int *host_copy;
    double fps;   /* for frames without timing */
    bool has_fps; /* the user chose that rate, so it overrides the delays that still images carry */
    TextReelOptions text;
    /* Where a scene names it, or NULL. It may then read only regular files below the roots of `files`. */
    const Span *named_at;
    Files *files; /* records every file read */
    /* Without `named_at`: further folders that drawings may link pictures from. */
    const char *const *roots;
    size_t root_count;
    Diagnostics *diagnostics;
    Cancel cancel; /* valid for the source's life */
} ReelRequest;

typedef struct {
    FrameSource *source;  /* the caller frees it */
    const char *kind;     /* "text frames", "PNG frames", "GIF"… */
    const Format *format; /* of a reel that is one image file, film or cast; else NULL */
    bool is_timed;        /* its frames have delays of their own */
    const Mark *marks;    /* as in Recording */
    size_t mark_count;
    size_t work;       /* as in Recording */
    Vec2 drawing_size; /* of a reel of drawings, in pixels that need not be whole; else 0 */
} Reel;

/* Reads only headers, so damaged pixels are found when they are shown. Reports and returns false on failure.
 */
bool reel_open(const ReelRequest *request, Reel *reel);

/* Appends the bytes of a reel that is one image file, given its source; nothing if they are more than
 * LIMIT_FILE_BYTES or cannot be read, which showing its frames reports. Reports other failures. */
bool reel_read_file(const FrameSource *source, Buffer *bytes, Diagnostics *diagnostics);

/* How a reel of drawings becomes pixels. At first they have their own size. */
typedef struct {
    int width, height;
    Matrix transform; /* from the drawing's own pixels to those */
} ReelView;

/* These two take the source of a Reel. Set the view before another source wraps it, and while no frame is
 * being shown. */
bool reel_has_drawings(const FrameSource *source);
void reel_set_view(FrameSource *source, const ReelView *view);

/* The files of a reel, in order. */
typedef struct {
    const char *const *paths; /* they outlive the source */
    size_t count;
    /* If not -1, the only file is this open, seekable copy of a pipe, and its path is just a name. Borrowed
     * likewise. */
    int spool;
    /* If not NULL, that copy holds images and is compressed past its start, so they are read through this. */
    Spool *compressed;
} ReelFiles;

/* For reel_open, in text_reel.c. Each file holds one frame or several. */
FrameSource *text_reel_create(const ReelRequest *request, const ReelFiles *files);

#endif
