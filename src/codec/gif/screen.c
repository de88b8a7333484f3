#include "codec/gif/screen.h"

#include <stdlib.h>

bool screen_create(GifScreen *screen, int width, int height, const Palette *palette) {
    *screen = (GifScreen){.palette = palette, .pending = calloc((size_t)width, (size_t)height)};
    return screen->pending && pixmap_create(&screen->under, width, height) &&
           pixmap_create(&screen->shown, width, height);
}

void screen_free(GifScreen *screen) {
    pixmap_free(&screen->under);
    pixmap_free(&screen->shown);
    pixmap_free(&screen->aside);
    free(screen->pending);
    buffer_free(&screen->latest);
}

static uint8_t *pending_at(const GifScreen *screen, int x, int y) {
    return screen->pending + (size_t)y * (size_t)screen->shown.width + x;
}

static const Palette *table_of(const GifScreen *screen, const GifImage *image) {
    return image->table.count ? &image->table : screen->palette;
}

static void draw_row(Pixel *row, const uint8_t *indices, int count, const Pixel *colors) {
    for (int x = 0; x < count; x++) {
        row[x] = colors[indices[x]] | (row[x] & -(Pixel)(colors[indices[x]] == 0));
    }
}

static void draw_indices(GifScreen *screen, Rect rect, const uint8_t *indices, const Palette *table) {
    for (int y = rect.top, width = rect.right - rect.left; y < rect.bottom; y++, indices += width) {
        draw_row(pixmap_row(&screen->shown, y) + rect.left, indices, width, table->colors);
    }
    screen->unlike = rect_union(screen->unlike, rect);
}

static void erase(GifScreen *screen, Rect rect, const uint8_t *opacities) {
    for (int y = rect.top, width = rect.right - rect.left; y < rect.bottom; y++, opacities += width) {
        Pixel *row = pixmap_row(&screen->shown, y) + rect.left;
        for (int x = 0; x < width; x++) {
            row[x] &= -(Pixel)(opacities[x] != 0);
        }
    }
    screen->unlike = rect_union(screen->unlike, rect);
}

static void copy_to_under(GifScreen *screen, Rect rect) {
    if (!rect_is_empty(rect)) {
        pixmap_copy(&screen->under, &screen->shown, rect);
        screen->touched = rect_union(screen->touched, rect);
    }
}

void screen_update(GifScreen *screen) {
    Rect rect = screen->pending_rect;
    for (int y = rect.top, width = rect.right - rect.left; y < rect.bottom; y++) {
        uint8_t *indices = pending_at(screen, rect.left, y);
        draw_row(pixmap_row(&screen->shown, y) + rect.left, indices, width, screen->palette->colors);
        memset(indices, 0, (size_t)width);
    }
    copy_to_under(screen, rect);
    draw_indices(screen, screen->latest_rect, (const uint8_t *)screen->latest.data, screen->palette);
    screen->pending_rect = screen->latest_rect = (Rect){0};
}

bool screen_draw(GifScreen *screen, const CodedFrame *frame) {
    const GifImage *image = &frame->image;
    if (image->table.count == 0 && rect_is_empty(image->erased)) {
        buffer_clear(&screen->latest);
        buffer_append(&screen->latest, frame->indices, rect_area(image->rect));
        screen->latest_rect = image->rect;
        return !screen->latest.failed;
    }
    screen_update(screen);
    draw_indices(screen, image->rect, frame->indices, table_of(screen, image));
    erase(screen, image->erased, frame->opacities);
    return true;
}

static void defer_latest(GifScreen *screen) {
    Rect rect = screen->latest_rect;
    const uint8_t *indices = (const uint8_t *)screen->latest.data;
    for (int y = rect.top, width = rect.right - rect.left; y < rect.bottom; y++, indices += width) {
        uint8_t *pending = pending_at(screen, rect.left, y);
        for (int x = 0; x < width; x++) {
            pending[x] = indices[x] | (pending[x] & -(indices[x] == 0));
        }
    }
    screen->pending_rect = rect_union(screen->pending_rect, rect);
    screen->latest_rect = (Rect){0};
}

void screen_end_image(GifScreen *screen, Rect disposed) {
    if (rect_is_empty(disposed)) {
        defer_latest(screen);
    } else {
        screen_update(screen);
    }
    copy_to_under(screen, screen->unlike);
    screen->unlike = disposed;
    if (!rect_is_empty(disposed)) {
        pixmap_fill(&screen->under, disposed, 0);
        screen->touched = rect_union(screen->touched, disposed);
    }
}

Rect screen_opaque_bounds(GifScreen *screen) {
    screen_update(screen);
    Rect bounds = {0};
    for (int y = 0; y < screen->shown.height; y++) {
        const Pixel *row = pixmap_row(&screen->shown, y);
        int left = 0, right = screen->shown.width;
        while (left < right && !row[left]) {
            left++;
        }
        while (left < right && !row[right - 1]) {
            right--;
        }
        bounds = rect_union(bounds, (Rect){left, y, right, y + 1});
    }
    return bounds;
}

bool screen_is_nearer_under(GifScreen *screen, const CodedFrame *frame) {
    screen_update(screen);
    const Pixel *colors = table_of(screen, &frame->image)->colors;
    Rect rect = frame->image.rect, both = rect_intersect(rect, screen->unlike);
    int64_t gain = 0; /* in pixels; those that the latest image left alone count the same either way */
    for (int y = screen->unlike.top; y < screen->unlike.bottom; y++) {
        const Pixel *under = pixmap_row(&screen->under, y), *shown = pixmap_row(&screen->shown, y);
        for (int x = screen->unlike.left; x < screen->unlike.right; x++) {
            gain -= under[x] != shown[x];
        }
    }
    for (int y = both.top; y < both.bottom; y++) {
        const Pixel *under = pixmap_row(&screen->under, y), *shown = pixmap_row(&screen->shown, y);
        const uint8_t *indices = frame->indices + (size_t)(y - rect.top) * (size_t)(rect.right - rect.left);
        for (int x = both.left; x < both.right; x++) {
            Pixel drawn = colors[indices[x - rect.left]];
            gain += drawn && drawn != shown[x] && under[x] != shown[x] ? 1 + (drawn == under[x]) : 0;
        }
    }
    return gain > 0;
}

bool screen_begin_trial(GifScreen *screen, const CodedFrame *frame) {
    if (!screen->aside.pixels && !pixmap_create(&screen->aside, screen->shown.width, screen->shown.height)) {
        return false;
    }
    screen_update(screen);
    pixmap_copy(&screen->aside, &screen->shown, frame->image.rect);
    draw_indices(screen, frame->image.rect, frame->indices, table_of(screen, &frame->image));
    return true;
}

void screen_undo_trial(GifScreen *screen, const CodedFrame *frame) {
    pixmap_copy(&screen->shown, &screen->aside, frame->image.rect);
}
