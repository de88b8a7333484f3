#include "frames/copies.h"

#include "frames/filters.h"

#include <stdlib.h>

struct FrameCopy {
    Snapshot base;
    Plane plane;
    /* It differs from frame `earlier` only within `damage`. */
    int64_t frame, earlier;
    Damage damage;
};

static void frame_copy_free(FrameCopy *copy) {
    if (copy) {
        plane_free(&copy->plane);
        free(copy);
    }
}

static void copy_discard(FrameSource *base, Snapshot *snapshot) {
    if (snapshot && snapshot_release(snapshot)) {
        frame_copy_free(atomic_exchange(&((CopySource *)base)->spare, (FrameCopy *)snapshot));
    }
}

Snapshot *copy_source_snapshot(CopySource *source, const Plane *plane, int64_t frame, int64_t earlier,
                               const Damage *damage) {
    FrameCopy *copy = atomic_exchange(&source->spare, NULL);
    if (!copy) {
        copy = calloc(1, sizeof *copy);
        if (!copy || !plane_create(&copy->plane, &source->wrapper.base)) {
            free(copy);
            report_no_memory(source->diagnostics);
            return NULL;
        }
    }
    atomic_store(&copy->base.extra_owners, 0);
    copy->base.weight = sizeof *copy + plane_size(plane);
    copy->frame = frame;
    copy->earlier = earlier;
    copy->damage = *damage;
    Damage whole = plane_whole(plane);
    plane_copy(&copy->plane, plane, &whole);
    return &copy->base;
}

typedef struct {
    FrameSource *source;
    FrameCopy *shown; /* NULL before the first */
    Pixmap pixels;    /* these two borrow from it */
    CellGrid cells;
} CopyViewer;

static Viewer *copy_viewer_create(FrameSource *base, unsigned wants) {
    (void)wants;
    CopyViewer *viewer = calloc(1, sizeof *viewer);
    if (!viewer) {
        report_no_memory(((CopySource *)base)->diagnostics);
        return NULL;
    }
    viewer->source = base;
    return (Viewer *)viewer;
}

static Damage damage_between(const FrameCopy *shown, const FrameCopy *next) {
    if (shown && shown->frame == next->frame) {
        return (Damage){0};
    }
    if (shown && shown->frame == next->earlier) {
        return next->damage;
    }
    Damage whole = plane_whole(&next->plane);
    return shown ? damage_trimmed(&whole, &shown->plane, &next->plane) : whole;
}

static bool copy_show(Viewer *base, Snapshot *snapshot, Picture *picture) {
    CopyViewer *viewer = (CopyViewer *)base;
    FrameCopy *copy = (FrameCopy *)snapshot;
    const Plane *plane = &copy->plane;
    if (viewer->source->columns > 0) {
        viewer->cells = (CellGrid){.columns = plane->width,
                                   .rows = plane->height,
                                   .foreground = plane->foreground,
                                   .background = plane->background,
                                   .cells = (Cell *)plane->bytes};
        *picture = (Picture){.cells = &viewer->cells};
    } else {
        viewer->pixels = (Pixmap){plane->width, plane->height, (Pixel *)plane->bytes};
        *picture = (Picture){.pixels = &viewer->pixels, .damage = damage_between(viewer->shown, copy)};
    }
    copy_discard(viewer->source, (Snapshot *)viewer->shown);
    viewer->shown = copy;
    return true;
}

static void copy_viewer_free(Viewer *base) {
    CopyViewer *viewer = (CopyViewer *)base;
    copy_discard(viewer->source, (Snapshot *)viewer->shown);
    free(viewer);
}

void copy_source_init(CopySource *source, FrameSource *inner, Diagnostics *diagnostics) {
    FrameWrapper *wrapper = &source->wrapper;
    frame_wrapper_init(wrapper, inner);
    source->diagnostics = diagnostics;
    wrapper->type.viewer_create = copy_viewer_create;
    wrapper->type.show = copy_show;
    wrapper->type.viewer_free = copy_viewer_free;
    wrapper->type.discard = copy_discard;
}

void copy_source_free(CopySource *source) {
    frame_copy_free(source->spare);
    free(source);
}

typedef struct {
    CopySource copies;
    Viewer *viewer; /* NULL until the first frame is taken */
    int64_t shown;  /* by that viewer; -1 for none */
} EarlyShower;

static Snapshot *early_take(FrameSource *base, int64_t index) {
    EarlyShower *shower = (EarlyShower *)base;
    FrameSource *inner = shower->copies.wrapper.inner;
    if (!shower->viewer) {
        shower->viewer = inner->type->viewer_create(inner, WANT_PIXELS);
    }
    int64_t earlier = shower->shown;
    shower->shown = -1;
    Snapshot *snapshot = shower->viewer ? inner->type->take(inner, index) : NULL;
    Picture picture = {0};
    if (!snapshot || !inner->type->show(shower->viewer, snapshot, &picture)) {
        return NULL;
    }
    shower->shown = index;
    Damage damage;
    Plane plane = plane_of_picture(&picture, inner, &damage);
    return copy_source_snapshot(&shower->copies, &plane, index, earlier, &damage);
}

static void early_free(FrameSource *base) {
    EarlyShower *shower = (EarlyShower *)base;
    if (shower->viewer) {
        shower->copies.wrapper.inner->type->viewer_free(shower->viewer);
    }
    copy_source_free(&shower->copies);
}

FrameSource *frame_filter_show_early(FrameSource *inner, Diagnostics *diagnostics) {
    EarlyShower *shower = calloc(1, sizeof *shower);
    if (!shower) {
        report_no_memory(diagnostics);
        return NULL;
    }
    shower->shown = -1;
    copy_source_init(&shower->copies, inner, diagnostics);
    FrameWrapper *wrapper = &shower->copies.wrapper;
    wrapper->type.take = early_take;
    wrapper->type.free = early_free;
    return &wrapper->base;
}
