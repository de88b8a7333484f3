#include "codec/gif/reducer.h"

#include <stdlib.h>

const Pixmap *matte_apply(Matte *matte, const Picture *picture) {
    const Pixmap *pixels = picture->pixels;
    if (!matte->color) {
        return pixels;
    }
    if (!matte->blended.pixels && !pixmap_create(&matte->blended, pixels->width, pixels->height)) {
        return NULL;
    }
    for (int i = 0; i < picture->damage.count; i++) {
        Rect rect = picture->damage.rects[i];
        for (int y = rect.top; y < rect.bottom; y++) {
            const Pixel *from = pixmap_row(pixels, y);
            Pixel *to = pixmap_row(&matte->blended, y);
            for (int x = rect.left; x < rect.right; x++) {
                unsigned alpha = pixel_alpha(from[x]);
                to[x] = alpha == 0 || alpha == 255 ? from[x] : pixel_over(from[x], matte->color);
            }
        }
    }
    return &matte->blended;
}

void matte_free(Matte *matte) {
    pixmap_free(&matte->blended);
}

struct Reducer {
    Pixmap reduced;
    ColorMap map;
};

Reducer *reducer_create(int width, int height, const ColorPlan *plan) {
    Reducer *reducer = calloc(1, sizeof *reducer);
    if (!reducer || !pixmap_create(&reducer->reduced, width, height)) {
        free(reducer);
        return NULL;
    }
    color_map_init(&reducer->map, plan);
    return reducer;
}

void reducer_free(Reducer *reducer) {
    if (reducer) {
        pixmap_free(&reducer->reduced);
        free(reducer);
    }
}

const Pixmap *reducer_apply(Reducer *reducer, const Pixmap *picture, const Damage *damage) {
    const Pixel *colors = reducer->map.plan->palette.colors;
    for (int i = 0; i < damage->count; i++) {
        Rect rect = damage->rects[i];
        for (int y = rect.top; y < rect.bottom; y++) {
            const Pixel *from = pixmap_row(picture, y);
            Pixel *to = pixmap_row(&reducer->reduced, y);
            for (int x = rect.left; x < rect.right; x++) {
                Pixel color = pixel_solid(from[x]);
                to[x] = color ? colors[color_map_find(&reducer->map, color) & 0xff] : 0;
            }
        }
    }
    return &reducer->reduced;
}
