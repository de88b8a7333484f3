/* The items go straight on the surface. Only the pixels that the window's edges cut through need more: they
 * are saved first, and afterwards mixed with what was drawn over them. */
#include "raster/window.h"

#include "base/number.h"

#include <stdlib.h>

/* A pixel that an edge cuts through. */
typedef struct {
    int x, y;
    Pixel before;
    double inside; /* the part of it that is in the window */
} EdgePixel;

static const DrawItem *pane_of(const DrawItem *layer) {
    return layer + 1 + layer->layer.count;
}

bool layer_is_upright_window(const DrawItem *layer) {
    if (!layer->layer.is_window || layer->opacity < 1 || layer->layer.effect) {
        return false;
    }
    const Matrix *m = &pane_of(layer)->transform;
    return (m->b == 0 && m->c == 0) || (m->a == 0 && m->d == 0);
}

static double part_between(int pixel, double low, double high) {
    return number_clamp(fmin(pixel + 1, high) - fmax(pixel, low), 0, 1);
}

/* Returns how many of the clips' pixels are only partly in `box`, and saves them unless `edge` is NULL. */
static size_t save_edges(const Surface *surface, Box box, EdgePixel *edge) {
    size_t count = 0;
    for (int i = 0; i < surface->clips->count; i++) {
        Rect clip = surface->clips->rects[i];
        for (int y = clip.top; y < clip.bottom; y++) {
            double height = part_between(y, box.min.y, box.max.y);
            /* In a row that is all inside, only the ends can be cut. */
            int step = number_less(height, 1) || clip.right - clip.left == 1 ? 1 : clip.right - clip.left - 1;
            for (int x = clip.left; x < clip.right; x += step) {
                double inside = height * part_between(x, box.min.x, box.max.x);
                if (number_less(inside, 1) && edge) {
                    edge[count] = (EdgePixel){x, y, *surface_at(surface, x, y), inside};
                }
                count += number_less(inside, 1);
            }
        }
    }
    return count;
}

bool window_draw(PaintState *state, const Surface *surface, const DrawItem *layer, const Rect *bounds) {
    const DrawItem *pane = pane_of(layer);
    Box box = matrix_apply_box(&pane->transform, (Box){{0, 0}, pane->box.size});
    size_t count = save_edges(surface, box, NULL);
    EdgePixel *edge = count > 0 ? calloc(count, sizeof *edge) : NULL;
    if (count > 0 && !edge) {
        state->status = RASTER_NO_MEMORY;
        return false;
    }
    if (edge) {
        save_edges(surface, box, edge);
    }
    bool drawn = items_draw(state, surface, layer + 1, bounds + 1, layer->layer.count);
    for (size_t i = 0; drawn && i < count; i++) {
        Pixel *at = surface_at(surface, edge[i].x, edge[i].y);
        if (*at != edge[i].before) {
            *at = color_to_pixel(
                color_lerp(color_from_pixel(edge[i].before), color_from_pixel(*at), edge[i].inside));
        }
    }
    free(edge);
    return drawn;
}
