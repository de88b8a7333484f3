#include "raster/effects/cast.h"

#include "base/number.h"
#include "draw/cubic.h"

#include <stdlib.h>

#define MOST_MARGIN 1024 /* pixels around the canvas */
#define FAR_SIGMA 128    /* the most that a far cast's sigma or spread comes to in its source */
#define LONGEST 1e7      /* pixels; longer sigmas and spreads are cut down to it */
#define LEVEL_SLOPE 1e-6 /* a covariance that leans by less is upright, but for rounding */

/* Adds a Gaussian along the line that (x, y) is the unit of. */
static void add_blur(Covariance *sum, double x, double y, double sigma) {
    double length = hypot(x, y);
    if (sigma > 0 && length > 0 && isfinite(length)) {
        double reach = fmin(sigma * length, LONGEST);
        x = x / length * reach;
        y = y / length * reach;
        *sum = (Covariance){sum->xx + x * x, sum->xy + x * y, sum->yy + y * y};
    }
}

static void add_blurs(Covariance *sum, const Matrix *m, Vec2 sigma) {
    add_blur(sum, m->a, m->b, sigma.x);
    add_blur(sum, m->c, m->d, sigma.y);
}

/* NaN gives 0. */
static double limited(double length, double most) {
    return isnan(length) ? 0 : number_clamp(length, -most, most);
}

Cast cast_make(const DrawItem *layer, const Shadow *shadow) {
    const Matrix *m = &layer->transform;
    Cast cast = {.shadow = shadow};
    Covariance *sum = &cast.covariance;
    Vec2 spread = {0, 0};
    /* The shadow of a blurred picture is one blur, of both variances. */
    add_blurs(sum, m, layer->layer.effect->blur);
    if (shadow) {
        add_blurs(sum, m, shadow->sigma);
        cast.offset = (Vec2){limited(m->a * shadow->offset.x + m->c * shadow->offset.y, 1e15),
                             limited(m->b * shadow->offset.x + m->d * shadow->offset.y, 1e15)};
        double growth = shadow->inner ? -shadow->spread : shadow->spread;
        if (growth != 0) {
            spread = (Vec2){limited(growth * hypot(m->a, m->c), LONGEST),
                            limited(growth * hypot(m->b, m->d), LONGEST)};
        }
    }
    if (fabs(sum->xy) <= LEVEL_SLOPE * (sum->xx + sum->yy)) {
        sum->xy = 0;
    }
    Vec2 sigma = {sqrt(sum->xx), sqrt(sum->yy)}, zoom = {1, 1};
    cast.is_far = 4 * sigma.x + fabs(spread.x) + fabs(cast.offset.x) > MOST_MARGIN ||
                  4 * sigma.y + fabs(spread.y) + fabs(cast.offset.y) > MOST_MARGIN;
    if (cast.is_far) {
        zoom = (Vec2){floor(fmax(sigma.x, fabs(spread.x)) / FAR_SIGMA) + 1,
                      floor(fmax(sigma.y, fabs(spread.y)) / FAR_SIGMA) + 1};
    }
    cast.spread_x = (int)lround(spread.x / zoom.x);
    cast.spread_y = (int)lround(spread.y / zoom.y);
    Covariance shrunk = {sum->xx / zoom.x / zoom.x, sum->xy / zoom.x / zoom.y, sum->yy / zoom.y / zoom.y};
    cast.blur = blur_make(shrunk, zoom, cast.is_far ? (Vec2){0, 0} : cast.offset);
    return cast;
}

Rect cast_source(const Cast *cast, Rect area) {
    return rect_grown(blur_source(&cast->blur, area), abs(cast->spread_x), abs(cast->spread_y));
}

/* Widens `sides` to hold `offset` and `reach` around it. */
static void include_reach(Rect *sides, Vec2 offset, Vec2 reach) {
    *sides = (Rect){(int)fmin(sides->left, floor(offset.x - reach.x)),
                    (int)fmin(sides->top, floor(offset.y - reach.y)),
                    (int)fmax(sides->right, ceil(offset.x + reach.x)),
                    (int)fmax(sides->bottom, ceil(offset.y + reach.y))};
}

/* The passes, and on a coarser grid the tents to it and back. */
static double axis_reach(const BlurAxis *axis, int spread) {
    return (axis->step > 1 ? (axis->radius + 2) * axis->step : axis->radius) + abs(spread);
}

Reach layer_reach(const DrawItem *layer) {
    const Effect *effect = layer->layer.effect;
    Reach reach = {0};
    for (size_t i = 0; i <= effect->shadow_count; i++) {
        Cast cast = cast_make(layer, i > 0 ? &effect->shadows[i - 1] : NULL);
        if (cast.is_far) {
            reach.has_far = true;
            continue;
        }
        Vec2 whole = {axis_reach(&cast.blur.axes[0], cast.spread_x),
                      axis_reach(&cast.blur.axes[1], cast.spread_y)};
        include_reach(&reach.changed, cast.offset, whole);
        if (!cast.shadow || !cast.shadow->inner) {
            /* Past three sigmas, every level rounds to 0. */
            Vec2 inked = {3 * sqrt(cast.covariance.xx) + 1 + fmax(cast.spread_x, 0),
                          3 * sqrt(cast.covariance.yy) + 1 + fmax(cast.spread_y, 0)};
            include_reach(&reach.inked, cast.offset, (Vec2){fmin(inked.x, whole.x), fmin(inked.y, whole.y)});
        }
    }
    return reach;
}

Rect reach_canvas(const Reach *reach, Rect canvas) {
    const Rect *sides = &reach->changed;
    return rect_grown(canvas, (int)fmax(-sides->left, sides->right), (int)fmax(-sides->top, sides->bottom));
}

Rect reach_outset(Rect rect, Rect sides) {
    return rect_is_empty(rect) ? (Rect){0}
                               : (Rect){rect.left + sides.left, rect.top + sides.top,
                                        rect.right + sides.right, rect.bottom + sides.bottom};
}
