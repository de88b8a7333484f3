#include "codec/palette/shade.h"

#include <stdlib.h>

#define REACH 3     /* pixels to each side that are compared */
#define MOST_BEND 2 /* levels by which a smooth ramp strays from a straight one, twice over */
#define MOST_RISE 36

typedef enum {
    RAMP_ROUGH,
    RAMP_SMOOTH,
    RAMP_SHADE
} Ramp;

static Ramp ramp_through(const Pixel *middle, ptrdiff_t step) {
    Pixel before = middle[-REACH * step], after = middle[REACH * step];
    int least = 255, most = -255;
    for (int c = 0; c < 3; c++) {
        int rise = pixel_channel(after, c) - pixel_channel(before, c);
        int bend = pixel_channel(after, c) + pixel_channel(before, c) - 2 * pixel_channel(*middle, c);
        if (abs(rise) > MOST_RISE || abs(bend) > MOST_BEND) {
            return RAMP_ROUGH;
        }
        least = rise < least ? rise : least;
        most = rise > most ? rise : most;
    }
    return least * most > 0 && most - least <= 1 + abs(least + most) / 8 ? RAMP_SHADE : RAMP_SMOOTH;
}

void shade_colors_find(const Pixmap *pixmap, uint32_t count, uint32_t seed, uint64_t weight,
                       Histogram *colors) {
    int width = pixmap->width - 2 * REACH, height = pixmap->height - 2 * REACH;
    for (uint32_t i = 0; i < count && width > 0 && height > 0; i++) {
        int x, y;
        sample_place(seed * count + i, width, height, &x, &y);
        const Pixel *middle = pixmap_row(pixmap, y + REACH) + x + REACH;
        Ramp across = pixel_solid(*middle) ? ramp_through(middle, 1) : RAMP_ROUGH;
        Ramp down = across == RAMP_ROUGH ? RAMP_ROUGH : ramp_through(middle, pixmap->width);
        if (down != RAMP_ROUGH && (across == RAMP_SHADE || down == RAMP_SHADE)) {
            histogram_add(colors, pixel_solid(*middle), weight);
        }
    }
}
