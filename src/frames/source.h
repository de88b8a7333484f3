/* What every scene and reel looks like to an exporter: numbered frames that can be taken again. */
#ifndef ANIM_FRAMES_SOURCE_H
#define ANIM_FRAMES_SOURCE_H

#include "base/pixmap.h"
#include "cells/cells.h"
#include "draw/draw_list.h"

#include <stdatomic.h>

/* Getting a picture has two halves. `take` does what must happen in order (stepping a scene, compositing a
 * GIF) and gives an immutable snapshot. `show` does the rest (drawing, decoding a file) on any thread, in
 * that thread's own viewer. Sources report their own failures to the diagnostics that they were made with. */
typedef struct FrameSource FrameSource;
typedef struct Viewer Viewer; /* each source has its own meaning for this */

/* The first member of each source's snapshots. Two viewers may hold one snapshot at once, so they only read
 * it, and each gives it up with `if (snapshot_release(snapshot)) { free it }`. */
typedef struct {
    size_t weight;           /* about how many bytes it holds, so that few heavy ones are alive at once */
    atomic_int extra_owners; /* starts at 0 */
} Snapshot;

static inline Snapshot *snapshot_share(Snapshot *snapshot) {
    atomic_fetch_add(&snapshot->extra_owners, 1);
    return snapshot;
}

/* True for the last owner, who then frees it. */
static inline bool snapshot_release(Snapshot *snapshot) {
    return atomic_fetch_sub(&snapshot->extra_owners, 1) == 0;
}

/* A named moment of a scene or a reel. */
typedef struct {
    const char *name;
    double time; /* seconds */
} Mark;

enum {
    WANT_PIXELS = 1,
    WANT_CELLS = 2,
    /* Two hints, which let a source keep fewer copies. With the first, this is the only viewer, and is shown
     * each snapshot as soon as it is taken. With the second, it also finds out for itself what has changed.
     */
    WANT_ALONE = 4,
    WANT_ROUGH_DAMAGE = 8,
    WANT_SHAPES = 16 /* with WANT_CELLS, of a source that has `placements` */
};

/* It belongs to the viewer, and is valid until that shows another. */
typedef struct Picture {
    const Pixmap *pixels; /* with WANT_PIXELS. Colour may hide under an alpha of 0 */
    Damage damage; /* where `pixels` may differ from this viewer's last picture; everywhere for its first */
    const CellGrid *cells; /* with WANT_CELLS, which only text sources serve */
    /* With WANT_SHAPES: the draw list, unless there are cells; and the overlay, if there is one. */
    const DrawList *list;
    double list_scale; /* what the list is enlarged by once it is drawn */
    const struct Picture *over;
} Picture;

typedef struct {
    /* One thread at a time. Any index will do, but going back may start over. NULL on failure. */
    Snapshot *(*take)(FrameSource *source, int64_t index);
    /* When frame `index` starts, in seconds from the start of frame 0; for `count`, when the last one ends.
     * Any thread. */
    double (*time_of)(const FrameSource *source, int64_t index);
    /* Any thread; NULL on failure. */
    Viewer *(*viewer_create)(FrameSource *source, unsigned wants);
    /* Takes over one share of the snapshot, even when it fails. A viewer may be shown frames in any order. */
    bool (*show)(Viewer *viewer, Snapshot *snapshot, Picture *picture);
    void (*viewer_free)(Viewer *viewer);
    /* Releases a share that is never shown. Any thread. */
    void (*discard)(FrameSource *source, Snapshot *snapshot);
    void (*free)(FrameSource *source);
    /* A hint, and may be NULL: some frames from `first` on are about to be taken, and then all of them. */
    void (*expect_sampling)(FrameSource *source, int64_t first);
} FrameSourceType;

struct FrameSource {
    const FrameSourceType *type;
    int width, height;    /* pixels */
    int columns, rows;    /* cells; 0 unless the frames are text */
    int64_t count;        /* at least 1 */
    int64_t first_number; /* what frame 0 is called in file names and messages */
    int64_t whole_count;  /* of the input that these frames are a range of */
    int plays;            /* 0 is forever */
    int most_lanes;       /* how many threads may show it at once; 0 for any number */
    bool opaque;          /* every pixel is known to have full alpha; false promises nothing */
    /* If it can give shapes: where they lie, and then where its overlay's do. Else NULL. */
    const struct ShapePlacement *placements;
};

static inline void frame_source_expect_sampling(FrameSource *source, int64_t first) {
    if (source->type->expect_sampling) {
        source->type->expect_sampling(source, first);
    }
}

#endif
