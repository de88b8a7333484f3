/* A copy is cut into bands of rows, and shares those that have not changed with the copy before. So a run of
 * frames weighs about as much as changes in it. Each viewer puts the bands together in a plane of its own. */
#include "frames/copies.h"

#include "frames/filters.h"

#include <stdlib.h>

#define BAND_ROWS 8

struct Band {
    int owners;
    uint64_t stamp; /* of the copy that it was made for */
    Band *next_spare;
    uint8_t bytes[];
};

struct FrameCopy {
    Snapshot base;
    uint64_t stamp;
    Damage damage; /* against the copy with the stamp before */
    Pixel foreground, background;
    int band_count;
    Band *bands[];
};

static int bands_in(int rows) {
    return (rows + BAND_ROWS - 1) / BAND_ROWS;
}

static Rect band_area(const Plane *plane, int band) {
    int bottom = (band + 1) * BAND_ROWS;
    return (Rect){0, band * BAND_ROWS, plane->width, bottom < plane->height ? bottom : plane->height};
}

static size_t band_size(const Plane *plane, int band) {
    Rect area = band_area(plane, band);
    return plane_span(plane, area) * (size_t)(area.bottom - area.top);
}

static void copy_discard(FrameSource *base, Snapshot *snapshot) {
    CopySource *source = (CopySource *)base;
    FrameCopy *copy = (FrameCopy *)snapshot;
    if (!snapshot || !snapshot_release(snapshot)) {
        return;
    }
    mutex_lock(&source->mutex);
    for (int i = 0; i < copy->band_count; i++) {
        if (--copy->bands[i]->owners == 0) {
            copy->bands[i]->next_spare = source->spares;
            source->spares = copy->bands[i];
        }
    }
    mutex_unlock(&source->mutex);
    free(copy);
}

static bool damage_touches(const Damage *damage, Rect area) {
    for (int i = 0; i < damage->count; i++) {
        if (damage->rects[i].top < area.bottom && damage->rects[i].bottom > area.top) {
            return true;
        }
    }
    return false;
}

/* Gives `copy` its next band. False without memory. */
static bool copy_add_band(CopySource *source, FrameCopy *copy, const Plane *plane) {
    int number = copy->band_count;
    Rect area = band_area(plane, number);
    bool is_new = !source->latest || damage_touches(&copy->damage, area);
    mutex_lock(&source->mutex);
    Band *band = is_new ? source->spares : source->latest->bands[number];
    if (band) {
        band->owners++;
        source->spares = is_new ? band->next_spare : source->spares;
    }
    mutex_unlock(&source->mutex);
    if (!band) {
        band = malloc(sizeof *band + band_size(plane, 0));
        if (!band) {
            return false;
        }
        band->owners = 1;
    }
    if (is_new) {
        band->stamp = copy->stamp;
        memcpy(band->bytes, plane_at(plane, 0, area.top), band_size(plane, number));
        copy->base.weight += band_size(plane, 0);
    }
    copy->bands[copy->band_count++] = band;
    return true;
}

Snapshot *copy_source_snapshot(CopySource *source, const Plane *plane, const Damage *damage) {
    FrameSource *base = &source->wrapper.base;
    int count = bands_in(plane->height);
    size_t size = sizeof(FrameCopy) + (size_t)count * sizeof(Band *);
    FrameCopy *copy = calloc(1, size);
    if (copy) {
        copy->base.weight = size;
        copy->stamp = ++source->stamp;
        copy->damage = source->latest ? *damage : plane_whole(plane);
        copy->foreground = plane->foreground;
        copy->background = plane->background;
    }
    while (copy && copy->band_count < count) {
        if (!copy_add_band(source, copy, plane)) {
            copy_discard(base, &copy->base);
            copy = NULL;
        }
    }
    copy_discard(base, (Snapshot *)source->latest);
    source->latest = copy;
    if (!copy) {
        report_no_memory(source->diagnostics);
        return NULL;
    }
    return snapshot_share(&copy->base);
}

static void spares_free(CopySource *source) {
    mutex_lock(&source->mutex);
    while (source->spares) {
        Band *spare = source->spares;
        source->spares = spare->next_spare;
        free(spare);
    }
    mutex_unlock(&source->mutex);
}

void copy_source_forget(CopySource *source) {
    copy_discard(&source->wrapper.base, (Snapshot *)source->latest);
    source->latest = NULL;
    spares_free(source);
}

typedef struct {
    FrameSource *source;
    Plane plane;
    Pixmap pixels; /* these two borrow from it */
    CellGrid cells;
    uint64_t stamp;         /* of the copy in the plane; 0 before the first */
    uint64_t band_stamps[]; /* likewise */
} CopyViewer;

static Viewer *copy_viewer_create(FrameSource *base, unsigned wants) {
    (void)wants;
    size_t count = (size_t)bands_in(base->columns > 0 ? base->rows : base->height);
    CopyViewer *viewer = calloc(1, sizeof *viewer + count * sizeof(uint64_t));
    if (!viewer || !plane_create(&viewer->plane, base)) {
        free(viewer);
        report_no_memory(((CopySource *)base)->diagnostics);
        return NULL;
    }
    viewer->source = base;
    return (Viewer *)viewer;
}

/* Returns where the plane may have changed. */
static Damage viewer_gather(CopyViewer *viewer, const FrameCopy *copy) {
    Damage damage = {0};
    Rect run = {0}; /* of bands that differ */
    for (int i = 0; i < copy->band_count; i++) {
        const Band *band = copy->bands[i];
        Rect area = band_area(&viewer->plane, i);
        if (viewer->band_stamps[i] != band->stamp) {
            viewer->band_stamps[i] = band->stamp;
            memcpy(plane_at(&viewer->plane, 0, area.top), band->bytes, band_size(&viewer->plane, i));
            run = rect_union(run, area);
        } else {
            damage_add(&damage, run);
            run = (Rect){0};
        }
    }
    damage_add(&damage, run);
    bool follows = viewer->stamp + 1 == copy->stamp;
    viewer->stamp = copy->stamp;
    return follows ? copy->damage : damage;
}

static bool copy_show(Viewer *base, Snapshot *snapshot, Picture *picture) {
    CopyViewer *viewer = (CopyViewer *)base;
    const FrameCopy *copy = (FrameCopy *)snapshot;
    const Plane *plane = &viewer->plane;
    Damage damage = viewer_gather(viewer, copy);
    if (viewer->source->columns > 0) {
        viewer->cells = (CellGrid){.columns = plane->width,
                                   .rows = plane->height,
                                   .foreground = copy->foreground,
                                   .background = copy->background,
                                   .cells = (Cell *)plane->bytes};
        *picture = (Picture){.cells = &viewer->cells};
    } else {
        viewer->pixels = (Pixmap){plane->width, plane->height, (Pixel *)plane->bytes};
        *picture = (Picture){.pixels = &viewer->pixels, .damage = damage};
    }
    copy_discard(viewer->source, snapshot);
    return true;
}

static void copy_viewer_free(Viewer *base) {
    plane_free(&((CopyViewer *)base)->plane);
    free(base);
}

void copy_source_init(CopySource *source, FrameSource *inner, Diagnostics *diagnostics) {
    FrameWrapper *wrapper = &source->wrapper;
    frame_wrapper_init(wrapper, inner);
    source->diagnostics = diagnostics;
    mutex_init(&source->mutex);
    wrapper->type.viewer_create = copy_viewer_create;
    wrapper->type.show = copy_show;
    wrapper->type.viewer_free = copy_viewer_free;
    wrapper->type.discard = copy_discard;
}

void copy_source_free(CopySource *source) {
    copy_source_forget(source);
    mutex_destroy(&source->mutex);
    free(source);
}

typedef struct {
    CopySource copies;
    Viewer *viewer; /* NULL between passes */
    int64_t taken;  /* the frame in the latest copy */
} EarlyShower;

static void early_rest(FrameSource *base) {
    EarlyShower *shower = (EarlyShower *)base;
    if (shower->viewer) {
        shower->copies.wrapper.inner->type->viewer_free(shower->viewer);
        shower->viewer = NULL;
    }
    spares_free(&shower->copies);
}

static Snapshot *early_take(FrameSource *base, int64_t index) {
    EarlyShower *shower = (EarlyShower *)base;
    FrameSource *inner = shower->copies.wrapper.inner;
    if (shower->copies.latest && index == shower->taken) {
        return snapshot_share(&shower->copies.latest->base);
    }
    shower->taken = index;
    if (!shower->viewer) {
        shower->viewer = inner->type->viewer_create(inner, WANT_PIXELS | WANT_ALONE);
    }
    Snapshot *snapshot = shower->viewer ? inner->type->take(inner, index) : NULL;
    Picture picture = {0};
    if (!snapshot || !inner->type->show(shower->viewer, snapshot, &picture)) {
        early_rest(base);
        copy_source_forget(&shower->copies);
        return NULL;
    }
    Damage damage;
    Plane plane = plane_of_picture(&picture, inner, &damage);
    Snapshot *copy = copy_source_snapshot(&shower->copies, &plane, &damage);
    /* The end of a pass. What follows may be another stage, such as playing a spool, that needs the memory.
     */
    if (index + 1 == base->count) {
        early_rest(base);
    }
    return copy;
}

static void early_free(FrameSource *base) {
    early_rest(base);
    copy_source_free(&((EarlyShower *)base)->copies);
}

FrameSource *frame_filter_show_early(FrameSource *inner, Diagnostics *diagnostics) {
    EarlyShower *shower = calloc(1, sizeof *shower);
    if (!shower) {
        report_no_memory(diagnostics);
        return NULL;
    }
    copy_source_init(&shower->copies, inner, diagnostics);
    FrameWrapper *wrapper = &shower->copies.wrapper;
    wrapper->type.take = early_take;
    wrapper->type.free = early_free;
    return &wrapper->base;
}
