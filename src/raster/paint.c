#include "raster/paint.h"

#include "draw/cubic.h"
#include "raster/image/picture_shader.h"
#include "raster/kernels.h"

#include <float.h>

/* Gradients */

Shader shader_make(const PlacedGradient *placed) {
    const Gradient *gradient = placed->gradient;
    Vec2 axis = gradient->radial ? (Vec2){fmax(gradient->radius, 0), 0}
                                 : point_difference(gradient->to, gradient->from);
    Matrix unit = {axis.x, axis.y, -axis.y, axis.x, gradient->from.x, gradient->from.y};
    Matrix to_canvas = matrix_multiply(&placed->transform, &unit);
    Shader shader = {.gradient = gradient};
    if (!matrix_invert(&to_canvas, &shader.to_unit) || !transform_is_finite(&shader.to_unit)) {
        shader.to_unit = (Matrix){.e = 2};
        return shader;
    }
    shader.spread = gradient->spread;
    shader.has_focus =
        gradient->radial && (gradient->focus.x != 0 || gradient->focus.y != 0 || gradient->focus_radius > 0);
    return shader;
}

/* A circle moves and grows from the focus, at offset 0, to the gradient's own, at 1. This is the last offset
 * at which it passes through `point`. NaN if it never does, as can be when the focus lies outside. */
static double offset_from_focus(const Gradient *gradient, Vec2 point) {
    Vec2 focus = {gradient->focus.x / gradient->radius, gradient->focus.y / gradient->radius};
    Vec2 away = point_difference(point, focus);
    double start = fmax(gradient->focus_radius, 0) / gradient->radius, growth = 1 - start;
    /* The offset solves a t² - 2 b t + c = 0. This form of the roots also holds where a is 0. */
    double a = focus.x * focus.x + focus.y * focus.y - growth * growth;
    double b = start * growth - away.x * focus.x - away.y * focus.y;
    double c = away.x * away.x + away.y * away.y - start * start;
    double q = b + copysign(sqrt(b * b - a * c), b);
    const double roots[] = {q / a, q == 0 && c == 0 ? 0 : c / q};
    double last = NAN;
    for (int i = 0; i < 2; i++) {
        if (isfinite(roots[i]) && start + roots[i] * growth >= 0 && !(roots[i] < last)) {
            last = roots[i];
        }
    }
    return last;
}

static float spread_offset(GradientSpread spread, float offset) {
    if (spread == SPREAD_REPEAT) {
        return offset - floorf(offset);
    }
    return 1 - fabsf(offset - 2 * floorf(offset / 2) - 1);
}

static void find_offsets(const Shader *shader, int x, int y, int count, float *offsets) {
    const Matrix *m = &shader->to_unit;
    Vec2 start = matrix_apply(m, (Vec2){0.5, y + 0.5});
    if (shader->has_focus) {
        for (int i = 0; i < count; i++) {
            Vec2 point = {start.x + m->a * (x + i), start.y + m->b * (x + i)};
            offsets[i] = (float)offset_from_focus(shader->gradient, point);
        }
    } else if (shader->gradient->radial) {
        for (int i = 0; i < count; i++) {
            float u = (float)(start.x + m->a * (x + i)), v = (float)(start.y + m->b * (x + i));
            offsets[i] = sqrtf(u * u + v * v);
        }
    } else {
        for (int i = 0; i < count; i++) {
            offsets[i] = (float)(start.x + m->a * (x + i));
        }
    }
}

static void limit_offsets(GradientSpread spread, int count, float *offsets) {
    for (int i = 0; spread != SPREAD_PAD && i < count; i++) {
        offsets[i] = spread_offset(spread, offsets[i]);
    }
    /* Only to keep them finite. A loop of its own, or the compiler makes no vector code of it. */
    for (int i = 0; i < count; i++) {
        offsets[i] = fabsf(offsets[i]) < 2 ? offsets[i] : copysignf(2, offsets[i]);
    }
}

static size_t stops_up_to(const Gradient *gradient, float offset) {
    size_t low = 0, high = gradient->count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if ((float)gradient->stops[middle].offset <= offset) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

/* Half up, of a value that is never negative. Unlike lround, it can become vector code. */
static int round_level(float value) {
    float raised = value + 0.5F;
    return (int)raised;
}

static Pixel pack_channels(float r, float g, float b, int alpha) {
    return pixel_rgba(round_level(r), round_level(g), round_level(b), alpha);
}

/* The loops are free of branches, so that the compiler makes vector code of them. */
static void shade_between(const GradientStop *from, const GradientStop *to, bool straight_alpha,
                          const float *offsets, int count, Pixel *out) {
    Color a = from->color, b = to->color, change = {b.r - a.r, b.g - a.g, b.b - a.b, b.a - a.a};
    float start = (float)from->offset, width = (float)to->offset - start;
    float scale = width > FLT_MIN ? 1 / width : 0;
    if (a.a == 1 && b.a == 1) {
        for (int i = 0; i < count; i++) {
            float u = (offsets[i] - start) * scale;
            out[i] = pack_channels(a.r + change.r * u, a.g + change.g * u, a.b + change.b * u, 255);
        }
        return;
    }
    if (straight_alpha) {
        for (int i = 0; i < count; i++) {
            float u = (offsets[i] - start) * scale;
            int level = round_level((a.a + change.a * u) * 255);
            out[i] = pack_channels(a.r + change.r * u, a.g + change.g * u, a.b + change.b * u, level) &
                     -(Pixel)(level > 0);
        }
        return;
    }
    for (int i = 0; i < count; i++) {
        float u = (offsets[i] - start) * scale, later = b.a * u, alpha = a.a * fabsf(1 - u) + later;
        float share = later / (alpha + FLT_MIN); /* premultiplied, each colour counts by its alpha */
        int level = round_level(alpha * 255);
        out[i] =
            pack_channels(a.r + change.r * share, a.g + change.g * share, a.b + change.b * share, level) &
            -(Pixel)(level > 0);
    }
}

static bool all_within(const float *offsets, int count, float low, float high) {
    int outside = 0;
    for (int i = 0; i < count; i++) {
        outside |= (offsets[i] < low) | (offsets[i] >= high);
    }
    return !outside;
}

void shader_row(const Shader *shader, int x, int y, int count, Pixel *out) {
    const Gradient *gradient = shader->gradient;
    float offsets[SHADER_MOST_PIXELS];
    bool unreached[SHADER_MOST_PIXELS];
    const bool has_focus = shader->has_focus;
    find_offsets(shader, x, y, count, offsets);
    for (int i = 0; has_focus && i < count; i++) {
        unreached[i] = isnan(offsets[i]);
    }
    limit_offsets(shader->spread, count, offsets);
    for (int first = 0, end = 1; first < count; first = end++) {
        size_t passed = stops_up_to(gradient, offsets[first]);
        const GradientStop *from = &gradient->stops[passed > 0 ? passed - 1 : 0];
        const GradientStop *to = &gradient->stops[passed < gradient->count ? passed : passed - 1];
        float low = passed > 0 ? (float)from->offset : -FLT_MAX;
        float high = passed < gradient->count ? (float)to->offset : FLT_MAX;
        while (end + 16 <= count && all_within(offsets + end, 16, low, high)) {
            end += 16;
        }
        while (end < count && offsets[end] >= low && offsets[end] < high) {
            end++;
        }
        shade_between(from, to, gradient->straight_alpha, offsets + first, end - first, out + first);
    }
    for (int i = 0; has_focus && i < count; i++) {
        out[i] = unreached[i] ? 0 : out[i];
    }
}

/* Brushes */

void brush_init(Brush *brush, const Surface *surface, const Kernels *kernels, const Paint *paint,
                float opacity) {
    Pixel color = paint->gradient ? PIXEL_BLACK : paint->color;
    brush->surface = surface;
    brush->kernels = kernels;
    brush->color = (color & 0xffffff) | divide_by_255(pixel_alpha(color) * level_of(opacity)) << 24;
    brush->shader.gradient = NULL;
    brush->picture = NULL;
    brush->aliased = false;
    if (paint->gradient) {
        brush->shader = shader_make(paint->gradient);
    }
}

/* `coverage` may be NULL for all of each pixel. */
static void shade(const Brush *brush, int x, int y, int count, const uint8_t *coverage, unsigned alpha) {
    Pixel colors[SHADER_MOST_PIXELS];
    for (int done = 0; done < count; done += SHADER_MOST_PIXELS) {
        int part = count - done < SHADER_MOST_PIXELS ? count - done : SHADER_MOST_PIXELS;
        if (brush->picture) {
            picture_shader_row(brush->picture, x + done, y, part, colors);
        } else {
            shader_row(&brush->shader, x + done, y, part, colors);
        }
        for (int i = 0; coverage && i < part; i++) {
            colors[i] = (colors[i] & 0xffffff) | divide_by_255(pixel_alpha(colors[i]) * coverage[done + i])
                                                     << 24;
        }
        brush->kernels->blend_pixels(surface_at(brush->surface, x + done, y), part, colors, alpha);
    }
}

void brush_span(const Brush *brush, int x, int y, int count, unsigned coverage) {
    coverage = !brush->aliased ? coverage : coverage >= 128 ? 255 : 0;
    unsigned alpha = divide_by_255(pixel_alpha(brush->color) * coverage);
    if (count <= 0 || alpha == 0) {
        return;
    }
    Pixel *row = surface_at(brush->surface, x, y);
    if (brush->shader.gradient || brush->picture) {
        shade(brush, x, y, count, NULL, alpha);
    } else if (count == 1) {
        *row = blend_pixel(*row, brush->color, alpha);
    } else {
        brush->kernels->blend_color(row, count, (brush->color & 0xffffff) | alpha << 24);
    }
}

void brush_mask(const Brush *brush, int x, int y, int count, const uint8_t *coverage) {
    if (brush->aliased) {
        for (int i = 0; i < count; i++) {
            brush_span(brush, x + i, y, 1, coverage[i]);
        }
    } else if (!brush_is_plain(brush)) {
        shade(brush, x, y, count, coverage, pixel_alpha(brush->color));
    } else {
        brush->kernels->blend_mask(surface_at(brush->surface, x, y), count, brush->color, coverage);
    }
}
