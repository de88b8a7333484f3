/* CSS's colours, as sRGB. Those outside it are cut down to it. */
#include "base/number.h"
#include "codec/svg/values.h"

typedef struct {
    double r, g, b; /* 0…1 */
} Rgb;

double svg_to_linear(double value) {
    return value <= 0.04045 ? value / 12.92 : pow((value + 0.055) / 1.055, 2.4);
}

double svg_from_linear(double value) {
    return value <= 0.0031308 ? value * 12.92 : 1.055 * pow(value, 1 / 2.4) - 0.055;
}

static Rgb from_linear(const double m[9], double x, double y, double z) {
    return (Rgb){svg_from_linear(m[0] * x + m[1] * y + m[2] * z),
                 svg_from_linear(m[3] * x + m[4] * y + m[5] * z),
                 svg_from_linear(m[6] * x + m[7] * y + m[8] * z)};
}

static Rgb from_rgb(const double *v) {
    return (Rgb){v[0] / 255, v[1] / 255, v[2] / 255};
}

static Rgb from_srgb(const double *v) {
    return (Rgb){v[0], v[1], v[2]};
}

static Rgb from_display_p3(const double *v) {
    static const double m[] = {1.2249402, -0.2249402, 0,          -0.0420570, 1.0420570,
                               0,         -0.0196376, -0.0786360, 1.0982736};
    return from_linear(m, svg_to_linear(v[0]), svg_to_linear(v[1]), svg_to_linear(v[2]));
}

/* One channel of the pure hue, from -1 to 1. */
static double hue_channel(double degrees, int twelfths) {
    double k = number_modulo(twelfths + degrees / 30, 12);
    return -number_clamp(fmin(k - 3, 9 - k), -1, 1);
}

static Rgb around(double degrees, double middle, double reach) {
    return (Rgb){middle + reach * hue_channel(degrees, 0), middle + reach * hue_channel(degrees, 8),
                 middle + reach * hue_channel(degrees, 4)};
}

static Rgb from_hsl(const double *v) {
    double light = number_clamp(v[2] / 100, 0, 1);
    return around(v[0], light, number_clamp(v[1] / 100, 0, 1) * fmin(light, 1 - light));
}

static Rgb from_hwb(const double *v) {
    double total = fmax(v[1] + v[2], 100), white = v[1] / total, reach = (1 - white - v[2] / total) / 2;
    return around(v[0], white + reach, reach);
}

static Rgb from_oklab(const double *v) {
    static const double m[] = {4.0767417,  -3.3077116, 0.2309699,  -1.2684380, 2.6097574,
                               -0.3413194, -0.0041961, -0.7034186, 1.7076147};
    return from_linear(m, pow(v[0] + 0.3963378 * v[1] + 0.2158038 * v[2], 3),
                       pow(v[0] - 0.1055613 * v[1] - 0.0638542 * v[2], 3),
                       pow(v[0] - 0.0894842 * v[1] - 1.2914855 * v[2], 3));
}

static Rgb from_oklch(const double *v) {
    double sine, cosine;
    number_sin_cos(v[2], &sine, &cosine);
    return from_oklab((const double[]){v[0], v[1] * cosine, v[1] * sine});
}

#define HUE 0

typedef struct {
    const char *function, *space;
    double whole[3]; /* what 100% is in each channel */
    Rgb (*convert)(const double *channels);
} ColorFunction;

static const ColorFunction functions[] = {{"rgb rgba", "", {255, 255, 255}, from_rgb},
                                          {"hsl hsla", "", {HUE, 100, 100}, from_hsl},
                                          {"hwb", "", {HUE, 100, 100}, from_hwb},
                                          {"oklab", "", {1, 0.4, 0.4}, from_oklab},
                                          {"oklch", "", {1, 0.4, HUE}, from_oklch},
                                          {"color", "srgb", {1, 1, 1}, from_srgb},
                                          {"color", "display-p3", {1, 1, 1}, from_display_p3}};

static bool read_channel(Str *text, double whole, double *value) {
    *value = 0;
    if (svg_accept(text, "none") ||
        (whole == HUE ? svg_read_degrees(text, value) : svg_read_number(text, value))) {
        return true;
    }
    bool is_read = whole != HUE && svg_read_fraction(text, value);
    *value *= whole;
    return is_read;
}

static float level(double value) {
    return value > 0 ? (float)(fmin(value, 1) * 255) : 0;
}

static bool parse_channels(const ColorFunction *function, Str text, Pixel *pixel) {
    double channels[3], alpha = 1;
    for (int i = 0; i < 3; i++) {
        if (!read_channel(&text, function->whole[i], &channels[i])) {
            return false;
        }
    }
    svg_accept(&text, "/");
    if (!svg_at_end(text) && (!read_channel(&text, 1, &alpha) || !svg_at_end(text))) {
        return false;
    }
    Rgb rgb = function->convert(channels);
    *pixel =
        color_to_pixel((Color){level(rgb.r), level(rgb.g), level(rgb.b), (float)number_clamp(alpha, 0, 1)});
    return true;
}

static bool parse_color(Str text, SvgColor *color) {
    Str name, arguments;
    *color = (SvgColor){PIXEL_BLACK, str_is_any_case(text, "currentColor")};
    if (!svg_read_function(&text, &name, &arguments)) {
        return color->is_current || color_parse(text, &color->pixel);
    }
    for (size_t i = 0; i < COUNT_OF(functions); i++) {
        if (svg_word_index(name, functions[i].function) >= 0 && svg_accept(&arguments, functions[i].space)) {
            return parse_channels(&functions[i], arguments, &color->pixel);
        }
    }
    return false;
}

bool svg_read_color(Str *text, SvgColor *color) {
    Str rest = *text, word = svg_take_item(&rest, " \t\n"), name, arguments;
    Str pair = word;
    if (svg_read_function(&pair, &name, &arguments) && str_is_any_case(name, "light-dark")) {
        word = svg_take_item(&arguments, ",");
    }
    SvgColor parsed;
    if (word.length == 0 || !parse_color(word, &parsed)) {
        return false;
    }
    /* SVG 1.1 lets the colour in another profile follow. */
    if (svg_accept(&rest, "icc-color(")) {
        svg_take_item(&rest, ")");
    }
    *color = parsed;
    *text = rest;
    return true;
}
