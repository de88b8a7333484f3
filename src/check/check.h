/* Source text to a flat, typed scene. */
#ifndef ANIM_CHECK_CHECK_H
#define ANIM_CHECK_CHECK_H

#include "base/files.h"

typedef struct Scene Scene;
typedef struct Observer Observer;

/* `-D name=value`. The value is data, never source. */
typedef struct {
    const char *name, *value;
} Define;

/* What an overlay is drawn on. These become the defaults of its `scene` block, and its background is clear.
 */
typedef struct {
    int width, height; /* pixels */
    double duration;   /* seconds */
} Underlay;

typedef struct {
    const char *name; /* for diagnostics */
    const char *path; /* the file that relative paths start from; NULL for the current folder */
    Str bytes;        /* as stored; copied */
    const Define *defines;
    size_t define_count;
    bool shares_defines;       /* with another scene, so one that it has no `param` for is no error */
    const char *const *traced; /* expressions to trace, read as if at the end of the file */
    size_t traced_count;
    const Underlay *underlay; /* NULL unless the scene is an overlay */
    Cancel cancel;            /* for opening and playing videos; valid for the scene's life */
    Files *files;             /* likewise */
    Diagnostics *diagnostics; /* likewise */
    Observer *observer;       /* is shown each expression once it is checked; may be NULL */
    bool tolerant;   /* goes on past lost statements and missing imports, so its errors may be false ones */
    bool bad_define; /* set when a failure was the fault of `defines` */
} CheckRequest;

/* NULL after reporting every mistake. The scene borrows nothing else from the request; free it with
 * scene_free. */
Scene *check_scene(CheckRequest *request);

#endif
