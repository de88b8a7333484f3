/* Binary PPM. It has no alpha, so frames are flattened over white. */
#include "codec/netpbm/netpbm.h"
#include "codec/rgb_row.h"
#include "platform/cpu.h"

static bool ppm_encode(void *coder, const Picture *picture, Buffer *out) {
    (void)coder;
    if (!out) {
        return true;
    }
    const Pixel *pixels = picture->pixels->pixels;
    size_t count = (size_t)picture->pixels->width * (size_t)picture->pixels->height;
    buffer_format(out, "P6\n%d %d\n255\n", picture->pixels->width, picture->pixels->height);
    uint8_t *bytes = buffer_reserve(out, count * 3);
    if (!bytes) {
        return false;
    }
    rgb_row_pack(bytes, pixels, count, cpu_has_avx2());
    out->length += count * 3;
    return true;
}

const StillFormat ppm_still = {.separator = "", .encode = ppm_encode};
