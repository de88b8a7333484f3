#include "frames/enlarge.h"

#include <math.h>
#include <string.h>

/* The first pixel, of `size`, that shows the pixel `at` or a later one. */
static int first_showing(int at, double factor, int from_size, int size) {
    return at >= from_size ? size : (int)fmin(ceil(at * factor - 0.5), size);
}

static Rect enlarge_area(Pixmap *to, const Pixmap *from, double factor, Rect area) {
    Rect changed = {first_showing(area.left, factor, from->width, to->width),
                    first_showing(area.top, factor, from->height, to->height),
                    first_showing(area.right, factor, from->width, to->width),
                    first_showing(area.bottom, factor, from->height, to->height)};
    for (int row = area.top, y = changed.top; row < area.bottom; row++) {
        int bottom = first_showing(row + 1, factor, from->height, to->height);
        if (y == bottom) {
            continue;
        }
        Pixel *first = pixmap_row(to, y);
        for (int column = area.left, x = changed.left; column < area.right; column++) {
            Pixel pixel = pixmap_row(from, row)[column];
            for (int right = first_showing(column + 1, factor, from->width, to->width); x < right; x++) {
                first[x] = pixel;
            }
        }
        for (y++; y < bottom; y++) {
            memcpy(pixmap_row(to, y) + changed.left, first + changed.left,
                   (size_t)(changed.right - changed.left) * sizeof(Pixel));
        }
    }
    return changed;
}

void pixmap_enlarge(Pixmap *to, const Pixmap *from, double factor, Damage *damage) {
    int count = 0;
    for (int i = 0; i < damage->count; i++) {
        damage->rects[count] = enlarge_area(to, from, factor, damage->rects[i]);
        count += !rect_is_empty(damage->rects[count]);
    }
    damage->count = count;
}
