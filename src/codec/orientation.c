/* Reads Exif's orientation tag, and turns and mirrors pixels by it. */
#include "codec/orientation.h"

#define TIFF_HEAD_SIZE 8
#define TIFF_ENTRY_SIZE 12
#define TIFF_SHORT 3
#define TIFF_LONG 4
#define ORIENTATION_TAG 0x112
/* Turning this many rows at once fills whole cache lines in the columns that they become. */
#define BAND_ROWS 32

/* 0 past the end. */
static uint32_t tiff_read(Str tiff, uint64_t at, unsigned size) {
    uint32_t value = 0;
    for (unsigned i = 0; at + size <= tiff.length && i < size; i++) {
        value = value << 8 | (uint8_t)tiff.data[at + (tiff.data[0] == 'M' ? i : size - 1 - i)];
    }
    return value;
}

uint32_t tiff_number(Str tiff, unsigned tag) {
    if (tiff.length < TIFF_HEAD_SIZE ||
        (memcmp(tiff.data, "II*\0", 4) != 0 && memcmp(tiff.data, "MM\0*", 4) != 0)) {
        return 0;
    }
    uint64_t directory = tiff_read(tiff, 4, 4);
    for (uint64_t i = 0, count = tiff_read(tiff, directory, 2); i < count; i++) {
        uint64_t entry = directory + 2 + i * TIFF_ENTRY_SIZE;
        uint32_t type = tiff_read(tiff, entry + 2, 2);
        if (tiff_read(tiff, entry, 2) == tag && (type == TIFF_SHORT || type == TIFF_LONG) &&
            tiff_read(tiff, entry + 4, 4) == 1) {
            return tiff_read(tiff, entry + 8, type == TIFF_SHORT ? 2 : 4);
        }
    }
    return 0;
}

Orientation orientation_from_exif(Str exif) {
    static const Orientation orientations[] = {
        [2] = {.flips_x = true},
        [3] = {.flips_x = true, .flips_y = true},
        [4] = {.flips_y = true},
        [5] = {.swaps_axes = true},
        [6] = {.flips_y = true, .swaps_axes = true},
        [7] = {.flips_x = true, .flips_y = true, .swaps_axes = true},
        [8] = {.flips_x = true, .swaps_axes = true},
    };
    uint32_t number = tiff_number(exif, ORIENTATION_TAG);
    return orientations[number < COUNT_OF(orientations) ? number : 0];
}

static Rect upright_area(Orientation orientation, const Pixmap *stored, Rect area) {
    if (orientation.flips_x) {
        area = (Rect){stored->width - area.right, area.top, stored->width - area.left, area.bottom};
    }
    if (orientation.flips_y) {
        area = (Rect){area.left, stored->height - area.bottom, area.right, stored->height - area.top};
    }
    return orientation.swaps_axes ? (Rect){area.top, area.left, area.bottom, area.right} : area;
}

Rect orientation_copy(Orientation orientation, const Pixmap *upright, const Pixmap *stored, Rect area) {
    if (rect_is_empty(area)) {
        return (Rect){0};
    }
    /* Where the first stored pixel goes, and how far a step across or down moves from there. */
    Rect corner = upright_area(orientation, stored, (Rect){0, 0, 1, 1});
    Pixel *origin = pixmap_row(upright, corner.top) + corner.left;
    ptrdiff_t across =
        (ptrdiff_t)(orientation.swaps_axes ? upright->width : 1) * (orientation.flips_x ? -1 : 1);
    ptrdiff_t down =
        (ptrdiff_t)(orientation.swaps_axes ? 1 : upright->width) * (orientation.flips_y ? -1 : 1);
    if (!orientation.swaps_axes) {
        for (int y = area.top; y < area.bottom; y++) {
            const Pixel *row = pixmap_row(stored, y);
            for (int x = area.left; x < area.right; x++) {
                origin[x * across + y * down] = row[x];
            }
        }
        return upright_area(orientation, stored, area);
    }
    for (int top = area.top; top < area.bottom; top += BAND_ROWS) {
        int bottom = top + BAND_ROWS < area.bottom ? top + BAND_ROWS : area.bottom;
        for (int x = area.left; x < area.right; x++) {
            for (int y = top; y < bottom; y++) {
                origin[x * across + y * down] = pixmap_row(stored, y)[x];
            }
        }
    }
    return upright_area(orientation, stored, area);
}
