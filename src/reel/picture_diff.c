#include "reel/picture_diff.h"

#define LEAST_BAND_ROWS 16
#define BLOCK 16 /* pixels compared at once */

static bool runs_match(const Pixel *a, const Pixel *b, int start, int end) {
    return memcmp(a + start, b + start, (size_t)(end - start) * sizeof *a) == 0;
}

/* These two need the runs to differ somewhere from `start` to `end`. */
static int difference_start(const Pixel *a, const Pixel *b, int start, int end) {
    while (end - start > BLOCK && runs_match(a, b, start, start + BLOCK)) {
        start += BLOCK;
    }
    while (a[start] == b[start]) {
        start++;
    }
    return start;
}

static int difference_end(const Pixel *a, const Pixel *b, int start, int end) {
    while (end - start > BLOCK && runs_match(a, b, end - BLOCK, end)) {
        end -= BLOCK;
    }
    while (a[end - 1] == b[end - 1]) {
        end--;
    }
    return end;
}

static Rect band_diff(const Pixmap *before, const Pixmap *after, Rect band) {
    Rect changed = {0};
    for (int y = band.top; y < band.bottom; y++) {
        const Pixel *a = pixmap_row(before, y), *b = pixmap_row(after, y);
        if (!runs_match(a, b, band.left, band.right)) {
            changed = rect_union(changed, (Rect){difference_start(a, b, band.left, band.right), y,
                                                 difference_end(a, b, band.left, band.right), y + 1});
        }
    }
    return changed;
}

Damage picture_diff(const Pixmap *before, const Pixmap *after, Rect area) {
    Damage damage = {0};
    int rows = (area.bottom - area.top + DAMAGE_RECTS - 1) / DAMAGE_RECTS;
    rows = rows > LEAST_BAND_ROWS ? rows : LEAST_BAND_ROWS;
    for (int top = area.top; !rect_is_empty(area) && top < area.bottom; top += rows) {
        Rect band = rect_intersect(area, (Rect){area.left, top, area.right, top + rows});
        damage_add(&damage, band_diff(before, after, band));
    }
    return damage;
}
