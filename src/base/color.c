#include "base/color.h"

#include "base/number.h"

/* A float holds a channel to about 1e-5, and an alpha of 0.3 must still round 76.5 up. */
#define ROUNDING_SLACK 3e-5

static unsigned channel_to_byte(double value) {
    return value > 0 ? value < 255 ? (unsigned)(value + 0.5 + ROUNDING_SLACK) : 255 : 0;
}

Pixel color_to_pixel(Color color) {
    return pixel_rgba(channel_to_byte(color.r), channel_to_byte(color.g), channel_to_byte(color.b),
                      channel_to_byte(color.a * 255.0));
}

Color color_from_pixel(Pixel pixel) {
    return (Color){(float)(pixel & 255), (float)(pixel >> 8 & 255), (float)(pixel >> 16 & 255),
                   (float)pixel_alpha(pixel) / 255};
}

static float channel_lerp(double from, double to, double share) {
    double value = from + (to - from) * share;
    return value > 0 ? value < 255 ? (float)value : 255 : 0;
}

Color color_lerp(Color from, Color to, double u) {
    double alpha = from.a + ((double)to.a - from.a) * u;
    /* Blending premultiplied colours and dividing by alpha comes to a plain blend with this weight. */
    double share = alpha > 0 ? to.a * u / alpha : u;
    return (Color){channel_lerp(from.r, to.r, share), channel_lerp(from.g, to.g, share),
                   channel_lerp(from.b, to.b, share), (float)number_clamp(alpha, 0, 1)};
}

Pixel pixel_over(Pixel top, Pixel bottom) {
    unsigned alpha = pixel_alpha(top);
    if (alpha == 0 || alpha == 255) {
        return alpha ? top : bottom;
    }
    unsigned top_weight = alpha * 255, bottom_weight = pixel_alpha(bottom) * (255 - alpha);
    unsigned total = top_weight + bottom_weight;
    Pixel result = (total + 127) / 255 << 24;
    for (int shift = 0; shift < 24; shift += 8) {
        unsigned sum = (top >> shift & 255) * top_weight + (bottom >> shift & 255) * bottom_weight;
        result |= (sum + total / 2) / total << shift;
    }
    return result;
}

static int lower_case(char letter) {
    return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter;
}

static int hex_value(char digit) {
    int lower = lower_case(digit);
    if (lower >= '0' && lower <= '9') {
        return lower - '0';
    }
    return lower >= 'a' && lower <= 'f' ? lower - 'a' + 10 : -1;
}

static bool parse_hex(Str digits, Pixel *pixel) {
    if (digits.length != 3 && digits.length != 4 && digits.length != 6 && digits.length != 8) {
        return false;
    }
    size_t step = digits.length > 4 ? 2 : 1;
    unsigned channels[4] = {0, 0, 0, 255};
    for (size_t i = 0; i < digits.length; i += step) {
        int high = hex_value(digits.data[i]), low = hex_value(digits.data[i + step - 1]);
        if (high < 0 || low < 0) {
            return false;
        }
        channels[i / step] = (unsigned)(high * 16 + low);
    }
    *pixel = pixel_rgba(channels[0], channels[1], channels[2], channels[3]);
    return true;
}

bool color_parse(Str text, Pixel *pixel) {
    if (text.length > 0 && text.data[0] == '#') {
        return parse_hex((Str){text.data + 1, text.length - 1}, pixel);
    }
    char name[32] = {0};
    if (text.length > sizeof name) {
        return false;
    }
    for (size_t i = 0; i < text.length; i++) {
        name[i] = (char)lower_case(text.data[i]);
    }
    return color_from_name((Str){name, text.length}, pixel);
}
