/* Each shape covers the area that geometry says it should, at any size. */
#include "base/number.h"
#include "draw/path.h"
#include "support/test_drawing.h"

#define SIDE 100
#define POLYGON(closed, ...) shape_polygon(&((Reporting *)*state)->arena, POINTS(__VA_ARGS__), closed)
#define ASSERT_AREA(item, area, tolerance) assert_near(area_on(*state, item, SIDE, SIDE), area, tolerance)

static double area_on(Reporting *reporting, DrawItem item, int width, int height) {
    Pixmap canvas = paint_list(reporting, &(DrawList){.items = &item, .count = 1}, width, height);
    double area = 0;
    for (int i = 0; i < width * height; i++) {
        Pixel pixel = canvas.pixels[i];
        /* Edges on a transparent canvas keep their colour. */
        assert_true(pixel_alpha(pixel) ? (pixel & 0xffffff) == 0xffffff : pixel == 0);
        area += pixel_alpha(pixel) / 255.0;
    }
    pixmap_free(&canvas);
    return area;
}

static double disc_in_pixel(Vec2 center, double radius, int x, int y) {
    double area = 0;
    for (int i = 0; i < 500; i++) {
        double across = x + (i + 0.5) / 500 - center.x,
               half = sqrt(fmax(radius * radius - across * across, 0));
        area += fmax(fmin(center.y + half, y + 1) - fmax(center.y - half, y), 0) / 500;
    }
    return area;
}

static void circles_cover_each_pixel_by_area(void **state) {
    const double radii[] = {0.005, 0.1, 0.5, 1.3, 5, 20, 32, 32.5, 47};
    Vec2 center = {50.3, 49.85};
    for (size_t i = 0; i < COUNT_OF(radii); i++) {
        DrawItem item = shape_circle(center.x, center.y, radii[i]);
        Pixmap canvas = paint_list(*state, &(DrawList){.items = &item, .count = 1}, SIDE, SIDE);
        for (int k = 0; k < SIDE * SIDE; k++) {
            int x = k % SIDE, y = k / SIDE;
            double depth = radii[i] - hypot(x + 0.5 - center.x, y + 0.5 - center.y);
            double area = fabs(depth) > 1 ? depth > 0 : disc_in_pixel(center, radii[i], x, y);
            assert_near(pixel_alpha(canvas.pixels[k]), area * 255, radii[i] > 32 ? 1.5 : 0.6);
        }
        pixmap_free(&canvas);
    }
}

static void rings_cover_each_pixel_by_area(void **state) {
    const struct {
        double radius, width, levels;
    } rings[] = {{0.6, 1, 0.6},  {5, 0.1, 0.6}, {10, 3, 0.6}, {30, 4, 0.6},
                 {33, 0.3, 1.5}, {31, 30, 2},   {44, 5, 1.5}};
    Vec2 center = {50.3, 49.85};
    for (size_t i = 0; i < COUNT_OF(rings); i++) {
        double radius = rings[i].radius, half = rings[i].width / 2;
        DrawItem item = stroked(shape_circle(center.x, center.y, radius), PEN(.width = rings[i].width));
        Pixmap canvas = paint_list(*state, &(DrawList){.items = &item, .count = 1}, SIDE, SIDE);
        for (int k = 0; k < SIDE * SIDE; k++) {
            int x = k % SIDE, y = k / SIDE;
            double depth = half - fabs(radius - hypot(x + 0.5 - center.x, y + 0.5 - center.y));
            double area = fabs(depth) > 1 ? depth > 0
                                          : disc_in_pixel(center, radius + half, x, y) -
                                                disc_in_pixel(center, radius - half, x, y);
            assert_near(pixel_alpha(canvas.pixels[k]), area * 255, rings[i].levels);
        }
        pixmap_free(&canvas);
    }
}

static void circles_stretch_their_pens(void **state) {
    DrawItem item = stroked(shape_circle(0, 0, 10), PEN(.width = 2));
    item.transform = matrix_place((Vec2){50, 20}, 45, (Vec2){2, 2});
    ASSERT_AREA(item, NUMBER_PI * 40 * 4, 0.2);
    /* An ellipse that is squeezed into a circle has an oval pen. Its perimeter is 96.884. */
    item.box.size = (Vec2){40, 20};
    item.transform = matrix_place((Vec2){20, 20}, 0, (Vec2){1, 2});
    ASSERT_AREA(item, 96.884 * 2 * 2, 1);
}

static void fills_have_their_area(void **state) {
    ASSERT_AREA(shape_rect(3, 4, 10, 20), 200, 0);
    ASSERT_AREA(shape_rect(3.25, 4.5, 10.5, 20.25), 10.5 * 20.25, 0.1);
    ASSERT_AREA(shape_rect(3.25, 4.25, 0.5, 0.5), 0.25, 0.002);
    DrawItem item = shape_rect(0, 0, 40, 20);
    item.transform = matrix_place((Vec2){40, 20}, 30, (Vec2){1, 1});
    ASSERT_AREA(item, 800, 1);
    item.box.corner_radius = 99;
    ASSERT_AREA(item, 400 + NUMBER_PI * 100, 1.5);
    item.kind = DRAW_ELLIPSE;
    ASSERT_AREA(item, NUMBER_PI * 200, 1.5);
    item = POLYGON(true, {0, 0}, {20, 0}, {20, 20}, {0, 20}, {0, 0}, {10, 0}, {10, 10}, {0, 10});
    ASSERT_AREA(item, 400, 0);
    item.even_odd = true;
    ASSERT_AREA(item, 300, 0);
}

static void caps_and_joins(void **state) {
    DrawItem corner = POLYGON(false, {20, 20}, {60, 20}, {60, 60}), dot = POLYGON(false, {20, 20}, {20, 20});
    ASSERT_AREA(stroked(corner, PEN(.width = 10)), 800, 0);
    ASSERT_AREA(stroked(corner, PEN(.width = 10, .cap = CAP_SQUARE)), 900, 0);
    ASSERT_AREA(stroked(corner, PEN(.width = 10, .join = JOIN_BEVEL)), 787.5, 0.1);
    ASSERT_AREA(stroked(corner, PEN(.width = 10, .cap = CAP_ROUND, .join = JOIN_ROUND)),
                775 + NUMBER_PI * 25 * 1.25, 1);
    ASSERT_AREA(stroked(dot, PEN(.width = 10)), 0, 0);
    ASSERT_AREA(stroked(dot, PEN(.width = 10, .cap = CAP_ROUND)), NUMBER_PI * 25, 0.6);
    ASSERT_AREA(stroked(shape_circle(50, 50, 30), PEN(.width = 4)), NUMBER_PI * 240, 1);
    corner.transform.d = 0.2;
    ASSERT_AREA(stroked(corner, PEN(.width = 10)), 160, 0);
}

static void wide_pens_leave_no_holes(void **state) {
    ASSERT_AREA(stroked(shape_rect(45, 48, 10, 4), PEN(.width = 40)), 50 * 44, 0);
    ASSERT_AREA(stroked(shape_circle(50, 50, 5), PEN(.width = 11)), NUMBER_PI * 10.5 * 10.5, 1.5);
    ASSERT_AREA(stroked(shape_circle(50, 50, 5), PEN(.width = 60)), NUMBER_PI * 35 * 35, 5);
}

static void dashes_and_trim(void **state) {
    DrawItem line = POLYGON(false, {10, 50}, {90, 50}), box = shape_rect(20, 20, 40, 40);
    Stroke pen = {.width = 2, .trim_to = 1, .dashes = (double[]){30}, .dash_count = 1};
    ASSERT_AREA(stroked(line, &pen), 100, 0);
    pen.dash_offset = -15;
    ASSERT_AREA(stroked(line, &pen), 70, 0);
    pen.trim_from = 0.5;
    ASSERT_AREA(stroked(line, &pen), 20, 0);
    ASSERT_AREA(
        stroked(line, PEN(.width = 4, .cap = CAP_SQUARE, .dashes = (double[]){0, 20}, .dash_count = 2)), 80,
        0);
    /* Past the start, with its mitre. */
    ASSERT_AREA(stroked(box, &(Stroke){.width = 10, .trim_from = 0.875, .trim_to = 1.125}), 400, 0);
    ASSERT_AREA(stroked(box, &(Stroke){.width = 10, .cap = CAP_ROUND, .trim_from = 0.3, .trim_to = 0.3}), 0,
                0);
    /* Of a circle about the bottom left corner, only the first quarter shows. */
    ASSERT_AREA(stroked(shape_circle(0, 100, 50), &(Stroke){.width = 4, .trim_to = 0.125}), NUMBER_PI * 50,
                0.5);
}

static void huge_shapes(void **state) {
    ASSERT_AREA(shape_circle(50, 1e9 + 40, 1e9), 6000, 0.5);
    ASSERT_AREA(shape_circle(50, 50, 1e200), 10000, 0);
    ASSERT_AREA(shape_rect(-1e200, 25, 1e201, 1e200), 7500, 0);
    double leg = 1e9 * cos(0.3), rise = 1e9 * sin(0.3);
    ASSERT_AREA(stroked(shape_circle(50 + leg, 50 + rise, 1e9), PEN(.width = 4)), 400 / cos(0.3), 2);
    ASSERT_AREA(stroked(shape_circle(50, 50, 10), PEN(.width = 1e9)), 10000, 0);
    ASSERT_AREA(stroked(shape_circle(50, 50, 10), PEN(.width = 1e200, .join = JOIN_ROUND)), 10000, 0);
    ASSERT_AREA(stroked(POLYGON(false, {-5e8 + 30, 50}, {-6e8, 50}), PEN(.width = 1e9, .cap = CAP_ROUND)),
                3000, 2);
    ASSERT_AREA(stroked(POLYGON(false, {-1e12, 50}, {1e12, 50}),
                        PEN(.width = 2, .dashes = (double[]){5}, .dash_count = 1)),
                100, 0.1);
    ASSERT_AREA(POLYGON(true, {0, 0}, {1e30, 1e30}, {0, 1e30}), 5000, 0.5);
    DrawItem item = stroked(shape_circle(50, 50, 10), PEN(.width = 2));
    item.transform.a = INFINITY;
    ASSERT_AREA(item, 0, 0);
    item.transform.a = NAN;
    ASSERT_AREA(item, 0, 0);
}

static void long_canvases_and_many_points(void **state) {
    assert_near(area_on(*state, POLYGON(true, {0, 0}, {70000, 2}, {0, 2}), 70000, 2), 70000, 350);
    assert_near(area_on(*state, POLYGON(true, {0, 0}, {2, 70000}, {2, 0}), 2, 70000), 70000, 350);
    Arena *arena = &((Reporting *)*state)->arena;
    enum {
        COUNT = 100000
    };
    Vec2 *points = arena_array(arena, COUNT, sizeof *points);
    const double radii[] = {40, 0.4};
    for (size_t k = 0; k < COUNT_OF(radii); k++) {
        for (int i = 0; i < COUNT; i++) {
            double angle = 2 * NUMBER_PI * i / COUNT;
            points[i] = (Vec2){50.5 + radii[k] * cos(angle), 50.5 + radii[k] * sin(angle)};
        }
        ASSERT_AREA(shape_polygon(arena, points, COUNT, true), NUMBER_PI * radii[k] * radii[k],
                    radii[k] / 40);
    }
}

static void paths_are_measured(void **state) {
    Arena *arena = &((Reporting *)*state)->arena;
    const Path *box = path_rect(arena, (Vec2){30, 10}, 0), *ring = path_ellipse(arena, (Vec2){20, 20});
    assert_near(path_length(box), 80, 0);
    assert_near(path_place(box, 0.4375).point.y, 5, 0);
    assert_near(path_place(box, 0.375).direction.y, 1, 0);
    assert_near(path_place(box, 7).direction.y, -1, 0);
    assert_near(path_length(ring), 20 * NUMBER_PI, 0.01);
    assert_near(path_place(ring, 1.0 / 12).point.x, 15, 0.01);
    assert_near(path_place(ring, 1.0 / 12).direction.y, 0.5, 0.01);
    const Path *arch =
        path_create(arena, (uint8_t[]){PATH_MOVE, PATH_CUBIC}, 2, POINTS({0, 0}, {0, 8}, {4, 8}, {4, 0}));
    assert_near(arch->bounds.max.y, 6, 1e-12);
    assert_near(path_place(path_polygon(arena, NULL, 0, true), 0.5).direction.x, 1, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        REPORTING_TEST(circles_cover_each_pixel_by_area),
        REPORTING_TEST(rings_cover_each_pixel_by_area),
        REPORTING_TEST(circles_stretch_their_pens),
        REPORTING_TEST(fills_have_their_area),
        REPORTING_TEST(caps_and_joins),
        REPORTING_TEST(wide_pens_leave_no_holes),
        REPORTING_TEST(dashes_and_trim),
        REPORTING_TEST(huge_shapes),
        REPORTING_TEST(long_canvases_and_many_points),
        REPORTING_TEST(paths_are_measured),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
