#include "base/pixmap.h"

#include <stdlib.h>

bool pixmap_create(Pixmap *pixmap, int width, int height) {
    size_t count = (size_t)width * (size_t)height;
    Pixel *pixels = calloc(count ? count : 1, sizeof *pixels);
    *pixmap = pixels ? (Pixmap){width, height, pixels} : (Pixmap){0};
    return pixels != NULL;
}

void pixmap_free(Pixmap *pixmap) {
    free(pixmap->pixels);
    *pixmap = (Pixmap){0};
}

void pixmap_fill(Pixmap *pixmap, Rect area, Pixel pixel) {
    if (rect_is_empty(area)) {
        return;
    }
    size_t width = (size_t)(area.right - area.left);
    Pixel *first = pixmap_row(pixmap, area.top) + area.left;
    for (size_t x = 0; x < width; x++) {
        first[x] = pixel;
    }
    for (int y = area.top + 1; y < area.bottom; y++) {
        memcpy(pixmap_row(pixmap, y) + area.left, first, width * sizeof *first);
    }
}

void pixmap_copy(Pixmap *to, const Pixmap *from, Rect area) {
    if (rect_is_empty(area)) {
        return;
    }
    size_t size = (size_t)(area.right - area.left) * sizeof(Pixel);
    for (int y = area.top; y < area.bottom; y++) {
        memcpy(pixmap_row(to, y) + area.left, pixmap_row(from, y) + area.left, size);
    }
}

static bool rect_contains(Rect outer, Rect inner) {
    return outer.left <= inner.left && outer.top <= inner.top && outer.right >= inner.right &&
           outer.bottom >= inner.bottom;
}

static Rect damage_take(Damage *damage, int index) {
    Rect taken = damage->rects[index];
    damage->rects[index] = damage->rects[--damage->count];
    return taken;
}

/* Grows `rect` over all that it overlaps, and removes those. False when it was already covered. */
static bool absorb_overlaps(Damage *damage, Rect *rect) {
    for (int i = 0; i < damage->count; i++) {
        if (rect_is_empty(rect_intersect(damage->rects[i], *rect))) {
            continue;
        }
        if (rect_contains(damage->rects[i], *rect)) {
            return false;
        }
        *rect = rect_union(*rect, damage_take(damage, i));
        i = -1; /* now that it is larger it may reach earlier ones */
    }
    return true;
}

/* Frees a place by merging into `rect`. Dense damage becomes one rectangle, which makes later adds cheap. */
static Rect make_room(Damage *damage, Rect rect) {
    int best = 0;
    size_t least_waste = SIZE_MAX, covered = 0;
    Rect bounds = rect;
    for (int i = 0; i < damage->count; i++) {
        Rect other = damage->rects[i];
        size_t waste = rect_area(rect_union(other, rect)) - rect_area(other);
        if (waste < least_waste) {
            least_waste = waste;
            best = i;
        }
        covered += rect_area(other);
        bounds = rect_union(bounds, other);
    }
    if (covered >= rect_area(bounds) / 2) {
        damage->count = 0;
        return bounds;
    }
    return rect_union(rect, damage_take(damage, best));
}

void damage_add(Damage *damage, Rect rect) {
    if (rect_is_empty(rect) || !absorb_overlaps(damage, &rect)) {
        return;
    }
    if (damage->count == DAMAGE_RECTS) {
        rect = make_room(damage, rect);
        absorb_overlaps(damage, &rect);
    }
    damage->rects[damage->count++] = rect;
}

Rect damage_bounds(const Damage *damage) {
    Rect bounds = {0};
    for (int i = 0; i < damage->count; i++) {
        bounds = rect_union(bounds, damage->rects[i]);
    }
    return bounds;
}
