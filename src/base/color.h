/* Colours: sRGB with straight (not premultiplied) alpha, everywhere. */
#ifndef ANIM_BASE_COLOR_H
#define ANIM_BASE_COLOR_H

#include "base/str.h"
#include "base/suggest.h"

/* Red in the low byte, then green, blue and alpha: R, G, B, A in memory on the little-endian machines we
 * build for. */
typedef uint32_t Pixel;

/* A colour while it is computed with: r, g and b are 0…255, a is 0…1. */
typedef struct {
    float r, g, b, a;
} Color;

static inline Pixel pixel_rgba(unsigned r, unsigned g, unsigned b, unsigned a) {
    return r | g << 8 | b << 16 | a << 24;
}

static inline unsigned pixel_alpha(Pixel pixel) {
    return pixel >> 24;
}

#define PIXEL_BLACK 0xff000000U
#define PIXEL_WHITE 0xffffffffU

/* Clamps, and rounds half up. */
Pixel color_to_pixel(Color color);
Color color_from_pixel(Pixel pixel);
/* Premultiplied, as CSS does; the result is clamped, so `u` may overshoot. */
Color color_lerp(Color from, Color to, double u);
/* Source-over, correctly rounded. */
Pixel pixel_over(Pixel top, Pixel bottom);

/* A lower-case CSS name, or `transparent`. */
bool color_from_name(Str name, Pixel *pixel);
/* `#rgb`, `#rgba`, `#rrggbb`, `#rrggbbaa`, or a name in any case. */
bool color_parse(Str text, Pixel *pixel);
/* In the order of the alphabet; NULL past the last. */
const char *color_name_at(size_t index);
void color_suggest_name(Suggestion *suggestion);

/* Invisible colours are all alike. */
static inline bool pixels_match(Pixel a, Pixel b) {
    return a == b || pixel_alpha(a | b) == 0;
}

#endif
