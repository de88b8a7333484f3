#include "codec/gif/matte.h"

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
