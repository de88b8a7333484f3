#include "frames/relay.h"

#include <stdlib.h>

static Snapshot *relay_take(FrameSource *base, int64_t index) {
    FrameSource *inner = ((FrameRelay *)base)->inner;
    return inner->type->take(inner, index);
}

static double relay_time_of(const FrameSource *base, int64_t index) {
    const FrameSource *inner = ((const FrameRelay *)base)->inner;
    return inner->type->time_of(inner, index);
}

static Viewer *relay_viewer_create(FrameSource *base, unsigned wants) {
    FrameSource *inner = ((FrameRelay *)base)->inner;
    return inner->type->viewer_create(inner, wants);
}

static void relay_discard(FrameSource *base, Snapshot *snapshot) {
    FrameSource *inner = ((FrameRelay *)base)->inner;
    inner->type->discard(inner, snapshot);
}

static void relay_free(FrameSource *base) {
    free(base);
}

void frame_relay_init(FrameRelay *relay, FrameSource *inner) {
    *relay = (FrameRelay){.base = *inner, .type = *inner->type, .inner = inner};
    relay->base.type = &relay->type;
    relay->type.take = relay_take;
    relay->type.time_of = relay_time_of;
    relay->type.viewer_create = relay_viewer_create;
    relay->type.discard = relay_discard;
    relay->type.free = relay_free;
}

typedef struct {
    const PixelFilter *filter;
    Viewer *inner;
    Pixmap canvas; /* empty unless pixels are wanted */
} FilterViewer;

static void filter_viewer_free(Viewer *base) {
    FilterViewer *viewer = (FilterViewer *)base;
    if (!viewer) {
        return;
    }
    if (viewer->inner) {
        viewer->filter->relay.inner->type->viewer_free(viewer->inner);
    }
    pixmap_free(&viewer->canvas);
    free(viewer);
}

static Viewer *filter_viewer_create(FrameSource *base, unsigned wants) {
    const PixelFilter *filter = (const PixelFilter *)base;
    FilterViewer *viewer = calloc(1, sizeof *viewer);
    if (!viewer || ((wants & WANT_PIXELS) && !pixmap_create(&viewer->canvas, base->width, base->height))) {
        free(viewer);
        report_no_memory(filter->diagnostics);
        return NULL;
    }
    viewer->filter = filter;
    viewer->inner = relay_viewer_create(base, wants);
    if (!viewer->inner) {
        filter_viewer_free((Viewer *)viewer);
        return NULL;
    }
    return (Viewer *)viewer;
}

/* The pixels of `to` that `area` of `from` has a part in. */
static Rect map_area(Rect area, const Pixmap *from, const Pixmap *to) {
    return (Rect){(int)((int64_t)area.left * to->width / from->width),
                  (int)((int64_t)area.top * to->height / from->height),
                  (int)(((int64_t)area.right * to->width + from->width - 1) / from->width),
                  (int)(((int64_t)area.bottom * to->height + from->height - 1) / from->height)};
}

static bool filter_show(Viewer *base, Snapshot *snapshot, Picture *picture) {
    FilterViewer *viewer = (FilterViewer *)base;
    const PixelFilter *filter = viewer->filter;
    if (!filter->relay.inner->type->show(viewer->inner, snapshot, picture)) {
        return false;
    }
    if (!viewer->canvas.pixels) {
        return true;
    }
    Damage damage = {0};
    for (int i = 0; i < picture->damage.count; i++) {
        damage_add(&damage, map_area(picture->damage.rects[i], picture->pixels, &viewer->canvas));
    }
    for (int i = 0; i < damage.count; i++) {
        filter->redraw(filter, picture->pixels, &viewer->canvas, damage.rects[i]);
    }
    picture->pixels = &viewer->canvas;
    picture->damage = damage;
    return true;
}

void pixel_filter_init(PixelFilter *filter, FrameSource *inner, Diagnostics *diagnostics) {
    frame_relay_init(&filter->relay, inner);
    filter->diagnostics = diagnostics;
    filter->relay.type.viewer_create = filter_viewer_create;
    filter->relay.type.show = filter_show;
    filter->relay.type.viewer_free = filter_viewer_free;
}
