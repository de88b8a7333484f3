#include "codec/png/apng_changes.h"

#include "codec/png/rows.h"

#define LEAST_CLEARED_PART 8 /* one pixel in this many */

static bool pixels_match(Pixel a, Pixel b) {
    return png_visible(a) == png_visible(b);
}

static Rect row_changes(const Pixel *before, const Pixel *after, int y, int left, int right) {
    if (memcmp(before + left, after + left, (size_t)(right - left) * sizeof(Pixel)) == 0) {
        return (Rect){0};
    }
    while (left < right && pixels_match(before[left], after[left])) {
        left++;
    }
    while (left < right && pixels_match(before[right - 1], after[right - 1])) {
        right--;
    }
    return left < right ? (Rect){left, y, right, y + 1} : (Rect){0};
}

Rect changes_bounds(const Pixmap *before, const Picture *picture) {
    Rect bounds = {0};
    for (int i = 0; i < picture->damage.count; i++) {
        Rect rect = picture->damage.rects[i];
        for (int y = rect.top; y < rect.bottom; y++) {
            bounds = rect_union(bounds, row_changes(pixmap_row(before, y), pixmap_row(picture->pixels, y), y,
                                                    rect.left, rect.right));
        }
    }
    return bounds;
}

bool changes_overlay(const Pixmap *before, const Pixmap *after, Rect area, Pixmap *overlay) {
    int64_t cleared = 0;
    for (int y = 0; y < overlay->height; y++) {
        const Pixel *old = pixmap_row(before, area.top + y) + area.left;
        const Pixel *now = pixmap_row(after, area.top + y) + area.left;
        Pixel *out = pixmap_row(overlay, y);
        for (int x = 0; x < overlay->width; x++) {
            bool stays = pixels_match(old[x], now[x]);
            if (!stays && pixel_alpha(now[x]) < 255) {
                return false;
            }
            out[x] = stays ? 0 : now[x];
            cleared += stays && pixel_alpha(now[x]) > 0;
        }
    }
    return cleared * LEAST_CLEARED_PART >= (int64_t)overlay->width * overlay->height;
}

void changes_apply(Pixmap *before, const Picture *picture) {
    for (int i = 0; i < picture->damage.count; i++) {
        pixmap_copy(before, picture->pixels, picture->damage.rects[i]);
    }
}
