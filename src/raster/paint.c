#include "raster/paint.h"

#include "draw/cubic.h"
#include "raster/kernels.h"
#include "raster/picture_shader.h"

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
    }
    return shader;
}

static void find_offsets(const Shader *shader, int x, int y, int count, float *offsets) {
    const Matrix *m = &shader->to_unit;
    Vec2 start = matrix_apply(m, (Vec2){0.5, y + 0.5});
    if (shader->gradient->radial) {
        for (int i = 0; i < count; i++) {
            float u = (float)(start.x + m->a * (x + i)), v = (float)(start.y + m->b * (x + i));
            offsets[i] = sqrtf(u * u + v * v);
        }
    } else {
        for (int i = 0; i < count; i++) {
            offsets[i] = (float)(start.x + m->a * (x + i));
        }
    }
    /* Only to keep them finite. A loop of its own, or the compiler makes vector code of neither. */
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

/* Both loops are free of branches, so that the compiler makes vector code of them. */
static void shade_between(const GradientStop *from, const GradientStop *to, const float *offsets, int count,
                          Pixel *out) {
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
    find_offsets(shader, x, y, count, offsets);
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
        shade_between(from, to, offsets + first, end - first, out + first);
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
    unsigned alpha = divide_by_255(pixel_alpha(brush->color) * coverage);
    if (count <= 0 || alpha == 0) {
        return;
    }
    Pixel *row = surface_at(brush->surface, x, y);
    if (!brush_is_plain(brush)) {
        shade(brush, x, y, count, NULL, alpha);
    } else if (count == 1) {
        *row = blend_pixel(*row, brush->color, alpha);
    } else {
        brush->kernels->blend_color(row, count, (brush->color & 0xffffff) | alpha << 24);
    }
}

void brush_mask(const Brush *brush, int x, int y, int count, const uint8_t *coverage) {
    if (!brush_is_plain(brush)) {
        shade(brush, x, y, count, coverage, pixel_alpha(brush->color));
    } else {
        brush->kernels->blend_mask(surface_at(brush->surface, x, y), count, brush->color, coverage);
    }
}
