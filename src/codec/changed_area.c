#include "codec/changed_area.h"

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

Rect changes_within(const Pixmap *before, const Pixmap *after, Rect area) {
    Rect bounds = {0};
    for (int y = area.top; y < area.bottom; y++) {
        bounds = rect_union(
            bounds, row_changes(pixmap_row(before, y), pixmap_row(after, y), y, area.left, area.right));
    }
    return bounds;
}

Rect changes_bounds(const Pixmap *before, const Picture *picture) {
    Rect bounds = {0};
    for (int i = 0; i < picture->damage.count; i++) {
        bounds = rect_union(bounds, changes_within(before, picture->pixels, picture->damage.rects[i]));
    }
    return bounds;
}

void changes_apply(Pixmap *before, const Picture *picture) {
    for (int i = 0; i < picture->damage.count; i++) {
        pixmap_copy(before, picture->pixels, picture->damage.rects[i]);
    }
}
