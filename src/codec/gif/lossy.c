#include "codec/gif/lossy.h"

#include <stdlib.h>

#define TOLERANCE_PER_LEVEL 10 /* gifsicle's scale, in squared error */
#define BLEND_STEP 300         /* squared: how near a blend is to the next */
/* An edge moves on, but an error in a smooth area stays in plain sight, so it counts for more. */
#define SMOOTH_STEP 27 /* squared */
#define SMOOTH_WEIGHT 6
#define MOST_LEVEL 20000 /* by then any colour passes for any other */

bool lossy_create(Lossy *lossy, size_t area, int level) {
    *lossy = (Lossy){.tolerance = (level < MOST_LEVEL ? level : MOST_LEVEL) * TOLERANCE_PER_LEVEL,
                     .wanted = calloc(area, sizeof(Pixel))};
    return lossy->wanted != NULL;
}

void lossy_free(Lossy *lossy) {
    free(lossy->wanted);
}

/* Whether the angle at `middle` is wider than about 160 degrees, and `b` not much further than `a`. */
static bool lies_between(Pixel middle, Pixel a, Pixel b) {
    int64_t to_a = pixel_distance(middle, a), to_b = pixel_distance(middle, b);
    int64_t twice_dot = to_a + to_b - pixel_distance(a, b);
    return twice_dot < 0 && to_b <= 6 * to_a && 10 * twice_dot * twice_dot > 36 * to_a * to_b;
}

/* Blends come from soft edges and ramps. The other entries are backgrounds and fills, which gain more from
 * being drawn again in gaps than from straying. */
static bool is_blend(const Lossy *lossy, int index) {
    const Pixel *colors = lossy->palette->colors, color = colors[index];
    int nearest = 0, least = BLEND_STEP;
    for (int i = 1; i <= lossy->palette->count; i++) {
        if (i != index && pixel_distance(color, colors[i]) < least) {
            least = pixel_distance(color, colors[i]);
            nearest = i;
        }
    }
    for (int i = 1; nearest && i <= lossy->palette->count; i++) {
        if (lies_between(color, colors[nearest], colors[i])) {
            return true;
        }
    }
    return false;
}

void lossy_use_palette(Lossy *lossy, const Palette *palette) {
    if (lossy->palette != palette) {
        lossy->palette = palette;
        for (int i = 1; i <= palette->count; i++) {
            lossy->firm[i] = !is_blend(lossy, i);
        }
    }
}

static bool has_twin_beside(const Pixel *row, int x, int width) {
    return (x > 0 && row[x - 1] == row[x]) || (x + 1 < width && row[x + 1] == row[x]);
}

static bool is_smooth(const Pixel *row, int x, int width) {
    return (x > 0 && pixel_distance(row[x - 1], row[x]) <= SMOOTH_STEP) ||
           (x + 1 < width && pixel_distance(row[x + 1], row[x]) <= SMOOTH_STEP);
}

void lossy_mark(Lossy *lossy, const Pixmap *picture, const uint8_t *exact, Rect rect, const Palette *table,
                const uint8_t *needed, uint8_t *allowed) {
    size_t at = 0;
    for (int y = rect.top; y < rect.bottom; y++) {
        const Pixel *row = pixmap_row(picture, y);
        const uint8_t *entries = exact + (size_t)y * (size_t)picture->width;
        for (int x = rect.left; x < rect.right; x++, at++) {
            lossy->wanted[at] = 0;
            if (lossy->firm[entries[x]]) {
                continue;
            }
            Pixel color = row[x] | PIXEL_BLACK;
            allowed[at] = entries[x] ? needed[at] : allowed[at];
            if (needed[at] &&
                !(table->colors[needed[at]] == color && has_twin_beside(row, x, picture->width))) {
                Pixel weight = is_smooth(row, x, picture->width) ? SMOOTH_WEIGHT : 1;
                lossy->wanted[at] = (color & ~PIXEL_BLACK) | weight << 24;
            }
        }
    }
}
