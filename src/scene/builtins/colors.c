/* The built-in functions that make colours and gradients.
 * Channels out of range are clamped, as in CSS, so that easings may overshoot. */
#include "base/number.h"
#include "scene/builtins/groups.h"

static double clamped_argument(const Call *call, size_t index, double highest) {
    return number_clamp(call->args[index].number, 0, highest);
}

static Value with_optional_alpha(const Call *call, double red, double green, double blue) {
    double alpha = call->count > 3 ? clamped_argument(call, 3, 1) : 1;
    return value_color((Color){(float)red, (float)green, (float)blue, (float)alpha});
}

static Value call_rgb(const Call *call) {
    return with_optional_alpha(call, clamped_argument(call, 0, 255), clamped_argument(call, 1, 255),
                               clamped_argument(call, 2, 255));
}

/* `away` is the hue's distance in degrees from the channel's own: full within 60, and none from 120. */
static double hsl_channel(double away, double saturation, double lightness) {
    double strength = number_clamp((fabs(number_modulo(away, 360) - 180) - 90) / 30, -1, 1);
    return 255 * (lightness + saturation * fmin(lightness, 1 - lightness) * strength);
}

static Value call_hsl(const Call *call) {
    double hue = call->args[0].number, saturation = clamped_argument(call, 1, 1),
           lightness = clamped_argument(call, 2, 1);
    return with_optional_alpha(call, hsl_channel(hue, saturation, lightness),
                               hsl_channel(hue - 120, saturation, lightness),
                               hsl_channel(hue - 240, saturation, lightness));
}

static Value call_alpha(const Call *call) {
    Color color = call->args[0].color;
    color.a = (float)clamped_argument(call, 1, 1);
    return value_color(color);
}

/* A channel's share of full light, once the colour is laid over white. */
static double linear_light(double channel, double alpha) {
    double level = 1 - alpha * (1 - channel / 255);
    return level <= 0.04045 ? level / 12.92 : pow((level + 0.055) / 1.055, 2.4);
}

static double color_luminance(Color color) {
    return 0.2126 * linear_light(color.r, color.a) + 0.7152 * linear_light(color.g, color.a) +
           0.0722 * linear_light(color.b, color.a);
}

static Value call_luminance(const Call *call) {
    if (call->args[0].kind == TYPE_COLOR) {
        return value_number(color_luminance(call->args[0].color));
    }
    const Gradient *gradient = call->args[0].gradient;
    double total = 0;
    call_charge(call, gradient->count);
    for (size_t i = 0; i < gradient->count; i++) {
        total += color_luminance(gradient->stops[i].color);
    }
    return value_number(total / (double)gradient->count);
}

static double stop_offset(const Call *call, double offset, double previous) {
    char text[NUMBER_TEXT_SIZE], previous_text[NUMBER_TEXT_SIZE];
    if (number_less(offset, 0) || number_less(1, offset)) {
        call_fail(call, "a gradient's stops go from 0 to 1, but one is %s", number_text(offset, text));
    }
    if (number_less(offset, previous)) {
        call_fail(call, "a gradient's stops must not fall, but %s follows %s", number_text(offset, text),
                  number_text(previous, previous_text));
    }
    return number_clamp(offset, previous, 1);
}

/* Completes a gradient with the colours and stops in the arguments from `first` on. */
static Value with_stops(const Call *call, size_t first, Gradient gradient) {
    const Items *colors = call->args[first].items;
    const Items *placed = call->count > first + 1 ? call->args[first + 1].items : NULL;
    if (colors->count == 0) {
        call_fail(call, "a gradient needs at least one colour");
    }
    if (placed && placed->count != colors->count) {
        call_fail(call, "a gradient needs as many stops as colours, but has %zu for %zu", placed->count,
                  colors->count);
    }
    call_charge(call, colors->count);
    GradientStop *stops = arena_array(call->arena, colors->count, sizeof *stops);
    for (size_t i = 0; i < colors->count; i++) {
        double even = i ? (double)i / (double)(colors->count - 1) : 0;
        stops[i].offset =
            placed ? stop_offset(call, placed->values[i].number, i ? stops[i - 1].offset : 0) : even;
        stops[i].color = colors->values[i].color;
    }
    gradient.count = colors->count;
    gradient.stops = stops;
    return (Value){.kind = TYPE_PAINT, .gradient = arena_copy(call->arena, &gradient, sizeof gradient)};
}

static Value call_linear_gradient(const Call *call) {
    return with_stops(call, 2, (Gradient){.from = call->args[0].vector, .to = call->args[1].vector});
}

static Value call_radial_gradient(const Call *call) {
    double radius = fmax(call->args[1].number, 0);
    return with_stops(call, 2, (Gradient){.radial = true, .from = call->args[0].vector, .radius = radius});
}

static Value call_linear_across_box(const Call *call) {
    return with_stops(call, 1, (Gradient){.spans_box = true, .angle = call->args[0].number});
}

static Value call_radial_across_box(const Call *call) {
    return with_stops(call, 0, (Gradient){.radial = true, .spans_box = true});
}

const Builtin color_builtins[] = {
    {"rgb", "nnn>c", .function = call_rgb, .usage = "rgb(r, g, b[, a])",
     .doc = "A colour from channels of 0 to 255 and an alpha of 0 to 1."},
    {"rgb", "nnnn>c", .function = call_rgb},
    {"hsl", "nnn>c", .function = call_hsl, .usage = "hsl(h, s, l[, a])",
     .doc = "A colour from a hue (an angle, or degrees) and a saturation, lightness and alpha of 0 to 1."},
    {"hsl", "nnnn>c", .function = call_hsl},
    {"hsl", "ann>c", .function = call_hsl},
    {"hsl", "annn>c", .function = call_hsl},
    {"alpha", "cn>c", .function = call_alpha, .usage = "alpha(colour, a)",
     .doc = "The colour with its alpha set to `a`."},
    {"luminance", "p>n", .function = call_luminance, .usage = "luminance(colour)",
     .doc =
         "How bright a colour is over white, from 0 to 1, as WCAG defines it. Below 0.18, white text on it "
         "has more contrast than black. For a gradient, the mean of its colours."},
    {"linear_gradient", "vvC>p", .function = call_linear_gradient,
     .usage = "linear_gradient(angle, colours[, stops]) or linear_gradient(from, to, colours[, stops])",
     .doc = "A gradient through a list of colours: across the box of the node that it paints, where `0deg` "
            "runs to the right "
            "and `90deg` down, or along the line between two points. `stops` lists where "
            "each colour lies, rising from 0 to 1; by default they are evenly spaced."},
    {"linear_gradient", "vvCN>p", .function = call_linear_gradient},
    {"linear_gradient", "aC>p", .function = call_linear_across_box},
    {"linear_gradient", "aCN>p", .function = call_linear_across_box},
    {"radial_gradient", "vnC>p", .function = call_radial_gradient,
     .usage = "radial_gradient(colours[, stops]) or radial_gradient(center, radius, colours[, stops])",
     .doc = "A gradient through a list of colours: from the middle of the node that it paints to the ellipse "
            "inside its box, "
            "or from `center` out to `radius`. `stops` is as in `linear_gradient`."},
    {"radial_gradient", "vnCN>p", .function = call_radial_gradient},
    {"radial_gradient", "C>p", .function = call_radial_across_box},
    {"radial_gradient", "CN>p", .function = call_radial_across_box},
    {0},
};
