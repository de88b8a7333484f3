/* Keeps an animation's canvas, and disposes of each frame before the next is drawn. */
#include "codec/compositor.h"

#include <stdlib.h>

static bool covers(Rect area, int width, int height) {
    return area.left == 0 && area.top == 0 && area.right == width && area.bottom == height;
}

static bool create_canvas(Compositor *compositor, int width, int height, FramePlacement first) {
    compositor->changed = (Rect){0, 0, width, height};
    if (!first.replaces || !covers(first.area, width, height)) {
        return pixmap_create(&compositor->canvas, width, height);
    }
    /* Clearing what is about to be overwritten would add a pass over every still picture. */
    compositor->canvas = (Pixmap){width, height, malloc((size_t)width * (size_t)height * sizeof(Pixel))};
    return compositor->canvas.pixels != NULL;
}

/* Returns the area that this changed. */
static Rect dispose(Compositor *compositor) {
    Rect area = compositor->placement.area;
    if (compositor->placement.disposal == DISPOSAL_KEEP || rect_is_empty(area)) {
        return (Rect){0};
    }
    if (compositor->placement.disposal == DISPOSAL_CLEAR) {
        pixmap_fill(&compositor->canvas, area, 0);
        compositor->opaque = false;
    } else {
        pixmap_copy(&compositor->canvas, &compositor->saved, area);
        compositor->opaque = compositor->saved_opaque;
    }
    return area;
}

static bool save_area(Compositor *compositor, Rect area) {
    const Pixmap *canvas = &compositor->canvas;
    if (!compositor->saved.pixels && !pixmap_create(&compositor->saved, canvas->width, canvas->height)) {
        return false;
    }
    pixmap_copy(&compositor->saved, canvas, area);
    compositor->saved_opaque = compositor->opaque;
    return true;
}

bool compositor_begin(Compositor *compositor, int width, int height, FramePlacement placement) {
    if (rect_is_empty(placement.area)) {
        placement.area = (Rect){0};
    }
    if (compositor->canvas.pixels) {
        compositor->changed = rect_union(dispose(compositor), placement.area);
    } else if (!create_canvas(compositor, width, height, placement)) {
        return false;
    } else if (placement.disposal == DISPOSAL_RESTORE) {
        placement.disposal = DISPOSAL_CLEAR; /* nothing lies under the first frame */
    }
    compositor->placement = placement;
    return placement.disposal != DISPOSAL_RESTORE || save_area(compositor, placement.area);
}

void compositor_end(Compositor *compositor, bool drew_only_opaque) {
    if (drew_only_opaque) {
        compositor->opaque |=
            covers(compositor->placement.area, compositor->canvas.width, compositor->canvas.height);
    } else if (compositor->placement.replaces) {
        compositor->opaque = false;
    }
}

void compositor_free(Compositor *compositor) {
    pixmap_free(&compositor->canvas);
    pixmap_free(&compositor->saved);
}
