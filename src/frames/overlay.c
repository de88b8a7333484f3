#include "frames/overlay.h"

#include "base/limits.h"
#include "base/number.h"
#include "frames/changes.h"
#include "frames/filters.h"
#include "frames/wrapper.h"

#include <stdlib.h>

/* The overlay's own frames within frame `index` of `under`. They keep a whole period away from its ends, so
 * that two rates which don't divide never give slivers of frames. */
static double ticks_within(const FrameSource *under, int64_t index, double fps, double *first) {
    *first = number_frame_ceil(under->type->time_of(under, index), fps) + 1;
    return fmax(0, number_frame_floor(under->type->time_of(under, index + 1), fps) - *first);
}

double *overlay_moments(const FrameSource *under, double fps, int64_t *count, const char *name,
                        Diagnostics *diagnostics) {
    double total = 0, first;
    for (int64_t i = 0; i < under->count; i++) {
        total += 1 + ticks_within(under, i, fps, &first);
    }
    if (total > LIMIT_FRAMES) {
        diagnostic_hint(report_file(diagnostics, SEVERITY_ERROR, name,
                                    "over this input, the overlay is past the limit of %d frames",
                                    LIMIT_FRAMES),
                        "lower its `fps`, or give `--fps`");
        return NULL;
    }
    double *moments = calloc((size_t)total + 1, sizeof *moments);
    if (!moments) {
        report_no_memory(diagnostics);
        return NULL;
    }
    *count = 0;
    for (int64_t i = 0; i < under->count; i++) {
        moments[(*count)++] = under->type->time_of(under, i);
        int64_t ticks = (int64_t)ticks_within(under, i, fps, &first);
        for (int64_t tick = 0; tick < ticks; tick++) {
            moments[(*count)++] = (first + (double)tick) / fps;
        }
    }
    return moments;
}

typedef struct {
    int64_t under, over; /* a frame of each */
    double start;
} FramePair;

typedef struct {
    FrameWrapper wrapper;
    FrameSource *over;
    Diagnostics *diagnostics;
    Snapshot *latest; /* a share of a frame of `under`, so that one that shows many times is taken once */
    int64_t latest_index;
    FramePair pairs[]; /* and one more, which starts when the last ends */
} Overlay;

typedef struct {
    Snapshot base;
    Snapshot *under, *over; /* a share of each */
} PairSnapshot;

static void overlay_forget_latest(Overlay *overlay) {
    if (overlay->latest) {
        overlay->wrapper.inner->type->discard(overlay->wrapper.inner, overlay->latest);
        overlay->latest = NULL;
    }
}

static Snapshot *overlay_take(FrameSource *base, int64_t index) {
    Overlay *overlay = (Overlay *)base;
    FrameSource *under = overlay->wrapper.inner;
    const FramePair *pair = &overlay->pairs[index];
    bool is_repeat = overlay->latest && pair->under == overlay->latest_index;
    if (!is_repeat) {
        overlay_forget_latest(overlay);
        overlay->latest = under->type->take(under, pair->under);
        overlay->latest_index = pair->under;
    }
    Snapshot *over = overlay->latest ? overlay->over->type->take(overlay->over, pair->over) : NULL;
    if (!over) {
        return NULL;
    }
    PairSnapshot *snapshot = calloc(1, sizeof *snapshot);
    if (!snapshot) {
        overlay->over->type->discard(overlay->over, over);
        report_no_memory(overlay->diagnostics);
        return NULL;
    }
    snapshot->under = snapshot_share(overlay->latest);
    snapshot->over = over;
    snapshot->base.weight = over->weight + (is_repeat ? 0 : snapshot->under->weight);
    return &snapshot->base;
}

static double overlay_time_of(const FrameSource *base, int64_t index) {
    return ((const Overlay *)base)->pairs[index].start;
}

static void overlay_discard(FrameSource *base, Snapshot *taken) {
    Overlay *overlay = (Overlay *)base;
    PairSnapshot *snapshot = (PairSnapshot *)taken;
    if (snapshot_release(taken)) {
        overlay->wrapper.inner->type->discard(overlay->wrapper.inner, snapshot->under);
        overlay->over->type->discard(overlay->over, snapshot->over);
        free(snapshot);
    }
}

typedef struct {
    Overlay *overlay;
    Viewer *under, *over;
    Pixmap canvas;
    bool is_current; /* the canvas shows the last pictures of both viewers */
    bool wants_shapes;
    Picture shapes; /* of `over` */
} OverlayViewer;

static void overlay_viewer_free(Viewer *base) {
    OverlayViewer *viewer = (OverlayViewer *)base;
    if (viewer->under) {
        viewer->overlay->wrapper.inner->type->viewer_free(viewer->under);
    }
    if (viewer->over) {
        viewer->overlay->over->type->viewer_free(viewer->over);
    }
    pixmap_free(&viewer->canvas);
    free(viewer);
}

static Viewer *overlay_viewer_create(FrameSource *base, unsigned wants) {
    Overlay *overlay = (Overlay *)base;
    FrameSource *under = overlay->wrapper.inner;
    OverlayViewer *viewer = calloc(1, sizeof *viewer);
    if (!viewer || !pixmap_create(&viewer->canvas, base->width, base->height)) {
        free(viewer);
        report_no_memory(overlay->diagnostics);
        return NULL;
    }
    viewer->overlay = overlay;
    viewer->wants_shapes = wants & WANT_SHAPES;
    unsigned both = viewer->wants_shapes ? WANT_SHAPES | WANT_CELLS : WANT_PIXELS;
    viewer->under = under->type->viewer_create(under, both | (wants & WANT_ALONE));
    viewer->over = viewer->under ? overlay->over->type->viewer_create(overlay->over, both) : NULL;
    if (!viewer->over) {
        overlay_viewer_free((Viewer *)viewer);
        return NULL;
    }
    return (Viewer *)viewer;
}

static void composite_area(Pixmap *canvas, const Pixmap *under, const Pixmap *over, Rect area) {
    pixmap_copy(canvas, under, area);
    area = rect_intersect(area, pixmap_rect(over));
    for (int y = area.top; y < area.bottom; y++) {
        const Pixel *top = pixmap_row(over, y);
        Pixel *out = pixmap_row(canvas, y);
        for (int x = area.left; x < area.right; x++) {
            if (pixel_alpha(top[x]) != 0) {
                out[x] = pixel_over(top[x], out[x]);
            }
        }
    }
}

static bool overlay_show(Viewer *base, Snapshot *taken, Picture *picture) {
    OverlayViewer *viewer = (OverlayViewer *)base;
    Overlay *overlay = viewer->overlay;
    PairSnapshot *snapshot = (PairSnapshot *)taken;
    Picture under = {0}, over = {0};
    bool was_current = viewer->is_current;
    viewer->is_current =
        overlay->wrapper.inner->type->show(viewer->under, snapshot_share(snapshot->under), &under) &&
        overlay->over->type->show(viewer->over, snapshot_share(snapshot->over), &over);
    overlay_discard(&overlay->wrapper.base, taken);
    if (!viewer->is_current) {
        return false;
    }
    if (viewer->wants_shapes) {
        viewer->shapes = over;
        *picture = under;
        picture->over = &viewer->shapes;
        return true;
    }
    *picture = (Picture){.pixels = &viewer->canvas,
                         .damage = was_current ? under.damage : (Damage){1, {pixmap_rect(&viewer->canvas)}}};
    for (int i = 0; i < over.damage.count; i++) {
        damage_add(&picture->damage, over.damage.rects[i]);
    }
    for (int i = 0; i < picture->damage.count; i++) {
        composite_area(&viewer->canvas, under.pixels, over.pixels, picture->damage.rects[i]);
    }
    return true;
}

static void overlay_free(FrameSource *base) {
    overlay_forget_latest((Overlay *)base);
    free(base);
}

/* Fills `pairs`, and returns how many frames it holds. `changes` is NULL if each moment starts a frame. */
static int64_t pair_frames(const FrameSource *under, const double *moments, int64_t moment_count,
                           const bool *changes, FramePair *pairs) {
    int64_t count = 0, next = 0;
    for (int64_t i = 0; i < moment_count; i++) {
        bool starts_frame = next < under->count && moments[i] >= under->type->time_of(under, next);
        next += starts_frame;
        if (starts_frame || (changes && changes[i])) {
            pairs[count++] = (FramePair){next - 1, i, moments[i]};
        }
    }
    pairs[count].start = frame_duration(under);
    return count;
}

FrameSource *frame_filter_overlay(FrameSource *under, FrameSource *over, const double *moments,
                                  const PumpSettings *pump) {
    bool *changes = NULL;
    if (over->count > under->count) {
        changes = frames_find_changes(over, pump);
        if (!changes) {
            return NULL;
        }
    }
    Overlay *overlay = calloc(1, sizeof *overlay + ((size_t)over->count + 1) * sizeof(FramePair));
    if (!overlay) {
        free(changes);
        report_no_memory(pump->diagnostics);
        return NULL;
    }
    int64_t count = pair_frames(under, moments, over->count, changes, overlay->pairs);
    free(changes);
    overlay->over = over;
    overlay->diagnostics = pump->diagnostics;
    FrameWrapper *wrapper = &overlay->wrapper;
    frame_wrapper_init(wrapper, under);
    wrapper->type.take = overlay_take;
    wrapper->type.time_of = overlay_time_of;
    wrapper->type.viewer_create = overlay_viewer_create;
    wrapper->type.show = overlay_show;
    wrapper->type.viewer_free = overlay_viewer_free;
    wrapper->type.discard = overlay_discard;
    wrapper->type.free = overlay_free;
    wrapper->base.columns = wrapper->base.rows = 0;
    if (count > under->count) {
        frame_wrapper_renumber(wrapper, count);
    }
    return &wrapper->base;
}
