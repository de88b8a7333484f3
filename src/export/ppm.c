/* Binary PPM. It has no alpha, so frames are flattened over white. */
#include "export/still.h"

static bool ppm_encode(void *coder, const Picture *picture, Buffer *out) {
    (void)coder;
    if (!out) {
        return true;
    }
    const Pixel *pixels = picture->pixels->pixels;
    size_t count = (size_t)picture->pixels->width * (size_t)picture->pixels->height;
    buffer_format(out, "P6\n%d %d\n255\n", picture->pixels->width, picture->pixels->height);
    char *bytes = buffer_reserve(out, count * 3 + 1); /* each pixel is stored with a spare byte */
    if (!bytes) {
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        Pixel pixel = pixel_alpha(pixels[i]) == 255 ? pixels[i] : pixel_over(pixels[i], PIXEL_WHITE);
        memcpy(bytes + i * 3, &pixel, sizeof pixel);
    }
    out->length += count * 3;
    return true;
}

const StillFormat ppm_still = {.separator = "", .encode = ppm_encode};
