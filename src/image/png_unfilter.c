#include "image/png_unfilter.h"

#include <png.h>

/* The same choice as the specification's three distances make, with fewer steps that depend on `left`. */
static inline int paeth(int left, int above, int corner) {
    int threshold = 3 * corner - above - left;
    int low = left < above ? left : above, high = left < above ? above : left;
    int unless_high = high <= threshold ? low : corner;
    return threshold <= low ? high : unless_high;
}

/* Inlined for each filter and step, so that the pixel to the left stays in registers. */
static inline __attribute__((always_inline)) void
unfilter_pixels(int filter, uint8_t *restrict row, const uint8_t *restrict above, size_t size, size_t step) {
    uint8_t left[4] = {0}, corner[4] = {0};
    for (size_t i = 0; i < size; i += step) {
        for (size_t k = 0; k < step; k++) {
            int guess = filter == PNG_FILTER_VALUE_SUB   ? left[k]
                        : filter == PNG_FILTER_VALUE_AVG ? (left[k] + above[i + k]) / 2
                                                         : paeth(left[k], above[i + k], corner[k]);
            row[i + k] = left[k] = (uint8_t)(row[i + k] + guess);
            corner[k] = above[i + k];
        }
    }
}

static inline __attribute__((always_inline)) void unfilter_row(int filter, uint8_t *row, const uint8_t *above,
                                                               size_t size, size_t step) {
    if (step == 1) {
        unfilter_pixels(filter, row, above, size, 1);
    } else if (step == 2) {
        unfilter_pixels(filter, row, above, size, 2);
    } else if (step == 3) {
        unfilter_pixels(filter, row, above, size, 3);
    } else {
        unfilter_pixels(filter, row, above, size, 4);
    }
}

static void unfilter_up(uint8_t *restrict row, const uint8_t *restrict above, size_t size) {
    for (size_t i = 0; i < size; i++) {
        row[i] += above[i];
    }
}

bool png_unfilter(int filter, uint8_t *row, const uint8_t *above, size_t size, size_t step) {
    switch (filter) {
    case PNG_FILTER_VALUE_NONE:
        return true;
    case PNG_FILTER_VALUE_SUB:
        unfilter_row(PNG_FILTER_VALUE_SUB, row, above, size, step);
        return true;
    case PNG_FILTER_VALUE_UP:
        unfilter_up(row, above, size);
        return true;
    case PNG_FILTER_VALUE_AVG:
        unfilter_row(PNG_FILTER_VALUE_AVG, row, above, size, step);
        return true;
    case PNG_FILTER_VALUE_PAETH:
        unfilter_row(PNG_FILTER_VALUE_PAETH, row, above, size, step);
        return true;
    default:
        return false;
    }
}
