/* Short ways to build draw lists and to paint them. */
#ifndef ANIM_TESTS_TEST_DRAWING_H
#define ANIM_TESTS_TEST_DRAWING_H

#include "diagnostic_checks.h"
#include "raster/painter.h"

#include <math.h>

#define PEN(...) (&(Stroke){.trim_to = 1, __VA_ARGS__})
#define POINTS(...) (const Vec2[]){__VA_ARGS__}, sizeof((const Vec2[]){__VA_ARGS__}) / sizeof(Vec2)

static inline DrawItem shape_rect(double x, double y, double width, double height) {
    return (DrawItem){.kind = DRAW_RECT,
                      .opacity = 1,
                      .transform = {1, 0, 0, 1, x, y},
                      .paint = {.color = PIXEL_WHITE},
                      .box = {.size = {width, height}}};
}

static inline DrawItem shape_circle(double x, double y, double radius) {
    DrawItem item = shape_rect(x - radius, y - radius, 2 * radius, 2 * radius);
    item.kind = DRAW_ELLIPSE;
    return item;
}

static inline DrawItem shape_polygon(Arena *arena, const Vec2 *points, size_t count, bool closed) {
    DrawItem item = shape_rect(0, 0, 0, 0);
    item.kind = DRAW_PATH;
    item.path = path_polygon(arena, points, count, closed);
    return item;
}

static inline DrawItem stroked(DrawItem item, const Stroke *stroke) {
    item.stroke = stroke;
    return item;
}

/* With a new painter, on a new canvas. */
static inline Pixmap paint_list(Reporting *reporting, const DrawList *list, int width, int height) {
    Pixmap canvas;
    Damage damage;
    assert_true(pixmap_create(&canvas, width, height));
    Painter *painter = painter_create(reporting->diagnostics);
    assert_true(painter_update(painter, &canvas, NULL, list, &damage));
    painter_free(painter);
    return canvas;
}

static inline void assert_near(double value, double expected, double tolerance) {
    if (!(fabs(value - expected) <= tolerance)) {
        fail_msg("%.9g is not within %g of %.9g", value, tolerance, expected);
    }
}

#endif
