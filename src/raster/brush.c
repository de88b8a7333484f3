#include "raster/brush.h"

void brush_init(Brush *brush, const Surface *surface, const Blender *blender, const Paint *paint,
                float opacity) {
    Pixel color = paint->gradient ? PIXEL_BLACK : paint->color;
    brush->surface = surface;
    brush->blender = blender;
    brush->color = (color & 0xffffff) | divide_by_255(pixel_alpha(color) * level_of(opacity)) << 24;
    brush->shader.gradient = NULL;
    if (paint->gradient) {
        brush->shader = shader_make(paint->gradient);
    }
}

/* `coverage` may be NULL for all of each pixel. */
static void shade(const Brush *brush, int x, int y, int count, const uint8_t *coverage, unsigned alpha) {
    Pixel colors[SHADER_MOST_PIXELS];
    for (int done = 0; done < count; done += SHADER_MOST_PIXELS) {
        int part = count - done < SHADER_MOST_PIXELS ? count - done : SHADER_MOST_PIXELS;
        shader_row(&brush->shader, x + done, y, part, colors);
        for (int i = 0; coverage && i < part; i++) {
            colors[i] = (colors[i] & 0xffffff) | divide_by_255(pixel_alpha(colors[i]) * coverage[done + i])
                                                     << 24;
        }
        brush->blender->pixels(surface_at(brush->surface, x + done, y), part, colors, alpha);
    }
}

void brush_span(const Brush *brush, int x, int y, int count, unsigned coverage) {
    unsigned alpha = divide_by_255(pixel_alpha(brush->color) * coverage);
    if (count <= 0 || alpha == 0) {
        return;
    }
    Pixel *row = surface_at(brush->surface, x, y);
    if (brush->shader.gradient) {
        shade(brush, x, y, count, NULL, alpha);
    } else if (count == 1) {
        *row = blend_pixel(*row, brush->color, alpha);
    } else {
        brush->blender->color(row, count, (brush->color & 0xffffff) | alpha << 24);
    }
}

void brush_mask(const Brush *brush, int x, int y, int count, const uint8_t *coverage) {
    if (brush->shader.gradient) {
        shade(brush, x, y, count, coverage, pixel_alpha(brush->color));
    } else {
        brush->blender->mask(surface_at(brush->surface, x, y), count, brush->color, coverage);
    }
}
