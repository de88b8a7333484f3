#include "codec/gif/screen.h"

#include <stdlib.h>

bool screen_create(Screen *screen, int width, int height, const Palette *palette) {
    *screen = (Screen){.palette = palette, .pile = calloc((size_t)width, (size_t)height)};
    return screen->pile && pixmap_create(&screen->under, width, height) &&
           pixmap_create(&screen->shown, width, height);
}

void screen_free(Screen *screen) {
    pixmap_free(&screen->under);
    pixmap_free(&screen->shown);
    free(screen->pile);
    buffer_free(&screen->latest);
}

static uint8_t *pile_at(const Screen *screen, int x, int y) {
    return screen->pile + (size_t)y * (size_t)screen->shown.width + x;
}

/* colors[0] is 0. */
static void draw_row(Pixel *row, const uint8_t *indices, int count, const Pixel *colors) {
    for (int x = 0; x < count; x++) {
        row[x] = colors[indices[x]] | (row[x] & -(Pixel)(indices[x] == 0));
    }
}

static void draw_indices(Screen *screen, Rect rect, const uint8_t *indices, const Palette *table) {
    for (int y = rect.top, width = rect.right - rect.left; y < rect.bottom; y++, indices += width) {
        draw_row(pixmap_row(&screen->shown, y) + rect.left, indices, width, table->colors);
    }
    screen->unlike = rect_union(screen->unlike, rect);
}

static void erase(Screen *screen, Rect rect, const uint8_t *opacities) {
    for (int y = rect.top, width = rect.right - rect.left; y < rect.bottom; y++, opacities += width) {
        Pixel *row = pixmap_row(&screen->shown, y) + rect.left;
        for (int x = 0; x < width; x++) {
            row[x] &= -(Pixel)(opacities[x] != 0);
        }
    }
    screen->unlike = rect_union(screen->unlike, rect);
}

static void copy_to_under(Screen *screen, Rect rect) {
    if (!rect_is_empty(rect)) {
        pixmap_copy(&screen->under, &screen->shown, rect);
        screen->touched = rect_union(screen->touched, rect);
    }
}

void screen_settle(Screen *screen) {
    Rect rect = screen->pile_rect;
    for (int y = rect.top, width = rect.right - rect.left; y < rect.bottom; y++) {
        uint8_t *indices = pile_at(screen, rect.left, y);
        draw_row(pixmap_row(&screen->shown, y) + rect.left, indices, width, screen->palette->colors);
        memset(indices, 0, (size_t)width);
    }
    copy_to_under(screen, rect);
    draw_indices(screen, screen->latest_rect, (const uint8_t *)screen->latest.data, screen->palette);
    screen->pile_rect = screen->latest_rect = (Rect){0};
}

bool screen_draw(Screen *screen, const CodedFrame *frame) {
    const GifImage *image = &frame->image;
    if (image->table.count == 0 && rect_is_empty(image->erased)) {
        buffer_clear(&screen->latest);
        buffer_append(&screen->latest, frame->indices, image_rect_area(image->rect));
        screen->latest_rect = image->rect;
        return !screen->latest.failed;
    }
    screen_settle(screen);
    draw_indices(screen, image->rect, frame->indices, image->table.count ? &image->table : screen->palette);
    erase(screen, image->erased, frame->opacities);
    return true;
}

static void pile_latest(Screen *screen) {
    Rect rect = screen->latest_rect;
    const uint8_t *indices = (const uint8_t *)screen->latest.data;
    for (int y = rect.top, width = rect.right - rect.left; y < rect.bottom; y++, indices += width) {
        uint8_t *pile = pile_at(screen, rect.left, y);
        for (int x = 0; x < width; x++) {
            pile[x] = indices[x] | (pile[x] & -(indices[x] == 0));
        }
    }
    screen->pile_rect = rect_union(screen->pile_rect, rect);
    screen->latest_rect = (Rect){0};
}

void screen_pass(Screen *screen, Rect disposed) {
    if (rect_is_empty(disposed)) {
        pile_latest(screen);
    } else {
        screen_settle(screen);
    }
    copy_to_under(screen, screen->unlike);
    screen->unlike = disposed;
    if (!rect_is_empty(disposed)) {
        pixmap_fill(&screen->under, disposed, 0);
        screen->touched = rect_union(screen->touched, disposed);
    }
}

Rect screen_opaque_bounds(Screen *screen) {
    screen_settle(screen);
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
