/* Blending, layers, limits, and that neither caches, damage nor vector code change a pixel. */
#include "raster/kernels.h"
#include "support/test_drawing.h"

#include <stdlib.h>

#define WIDTH 151
#define HEIGHT 97
#define RED 0xff0000ffU
#define BLUE 0xffff0000U

static const GradientStop stops[] = {
    {0, {255, 0, 0, 1}}, {0.5, {0, 0, 255, 1}}, {0.5, {0, 255, 0, 1}}, {1, {255, 0, 0, 0}}};
static const Gradient linear = {.from = {0.5, 0}, .to = {100.5, 0}, .count = 4, .stops = stops};
static const Gradient radial = {
    .radial = true, .from = {0.5, 0.5}, .radius = 100, .count = 4, .stops = stops};
static const PlacedGradient placed[] = {{&linear, {1, 0, 0, 1, 0, 0}}, {&radial, {1, 0, 0, 1, 0, 0}}};

static unsigned pick(uint64_t *seed, unsigned count) {
    *seed = *seed * 6364136223846793005U + 1442695040888963407U;
    return (unsigned)(*seed >> 33) % count;
}

static double pick_up_to(uint64_t *seed, double most) {
    return pick(seed, 10000) * most / 10000;
}

static Pixel pick_color(uint64_t *seed, unsigned alpha) {
    return alpha ? pick(seed, 1 << 24) | alpha << 24 : 0;
}

static void blending_is_source_over(void **state) {
    (void)state;
    uint64_t seed = 1;
    for (int round = 0; round < 3000; round++) {
        Pixel row[21], top[21], expected[21], color = pick_color(&seed, pick(&seed, 256));
        for (int i = 0; i < 21; i++) {
            row[i] = pick_color(&seed, round % 3 ? 255 : pick(&seed, 256));
            top[i] = pick_color(&seed, pick(&seed, 256));
            expected[i] = pixel_over(color, pixel_over(top[i], row[i]));
        }
        scalar_kernels.blend_pixels(row, 21, top, 255);
        scalar_kernels.blend_color(row, 21, color);
        assert_memory_equal(row, expected, sizeof row);
    }
}

static void gradients_follow_their_stops(void **state) {
    for (size_t i = 0; i < COUNT_OF(placed); i++) {
        Pixmap canvas =
            paint_list(*state, &(DrawList){.background = {.gradient = &placed[i]}}, WIDTH, HEIGHT);
        assert_int_equal(canvas.pixels[0], RED);
        assert_int_equal(canvas.pixels[10], pixel_rgba(204, 0, 51, 255));
        assert_int_equal(canvas.pixels[60], pixel_rgba(0, 255, 0, 204));
        assert_int_equal(canvas.pixels[120], 0);
        assert_int_equal(pixmap_row(&canvas, 10)[0], i ? canvas.pixels[10] : RED);
        pixmap_free(&canvas);
    }
}

static void layers_fade_and_mask_as_one_picture(void **state) {
    DrawList *list = draw_list_create();
    *draw_list_add(list) = shape_rect(0, 0, 2, 1);
    *draw_list_add(list) = shape_rect(1, 0, 3, 1);
    list->items[1].paint.color = BLUE;
    *draw_list_add(list) = shape_rect(0, 0, 2.5, 1);
    assert_true(draw_list_mask(list, 0, 2) && draw_list_fade(list, 0, 0.4F));
    assert_int_equal(list->count, 4);
    Pixmap canvas = paint_list(*state, list, 4, 1);
    assert_memory_equal(canvas.pixels, ((Pixel[]){0x66ffffff, 0x66ff0000, 0x33ff0000, 0}), 4 * sizeof(Pixel));
    pixmap_free(&canvas);
    draw_list_free(list);
}

static DrawItem random_shape(uint64_t seed, Arena *arena, Fonts *fonts, Diagnostics *diagnostics) {
    static const double dashes[] = {7, 4, 1};
    double v[8];
    for (size_t i = 0; i < COUNT_OF(v); i++) {
        v[i] = pick_up_to(&seed, 1);
    }
    unsigned kind = pick(&seed, 6);
    DrawItem item = kind == 0 ? shape_rect(0, 0, 40 * v[0], 30 * v[1]) : shape_circle(0, 0, 45 * v[0] * v[0]);
    if (kind == 1) {
        item = shape_polygon(arena, POINTS({0, 0}, {40 * v[0], 9}, {-9, 30 * v[1]}, {25, 25}), v[2] < 0.5);
    } else if (kind == 2) {
        const Font *font = fonts_builtin(fonts, FONT_SANS);
        TextSpan span = {.text = str_from("Ag"), .background = v[1] < 0.3 ? BLUE : 0};
        TextRequest request = {.spans = &span,
                               .span_count = 1,
                               .fonts = &font,
                               .font_count = 1,
                               .font_size = 8 + floor(20 * v[0])};
        item.kind = DRAW_TEXT;
        item.text = text_layout(fonts, &request, arena, diagnostics);
    }
    bool turned = pick(&seed, 3) == 0;
    item.transform = matrix_place((Vec2){v[3] * 180 - 25, v[4] * 120 - 20}, turned ? v[5] * 360 : 0,
                                  (Vec2){1, turned && v[6] < 0.5 ? -0.6 : 1});
    item.paint.color = pick_color(&seed, v[7] < 0.5 ? 255 : 140);
    item.paint.gradient = pick(&seed, 6) ? NULL : &placed[v[7] < 0.5];
    item.opacity = pick(&seed, 4) ? 1 : 0.6F;
    if (pick(&seed, 3) == 0) {
        Stroke pen = {.width = 0.3 + v[6] * 8,
                      .cap = (int)(v[5] * 3),
                      .join = (int)(v[2] * 3),
                      .dashes = dashes,
                      .dash_count = pick(&seed, 4),
                      .dash_offset = v[1],
                      .trim_from = v[7] < 0.3 ? 0.4 : 0,
                      .trim_to = 1.2};
        item.stroke = arena_copy(arena, &pen, sizeof pen);
    }
    return item;
}

/* Each seed gives a shape, or nothing; some close a faded or masked group of the last few. */
static DrawList *random_list(const uint64_t *seeds, size_t count, Fonts *fonts, Diagnostics *diagnostics) {
    DrawList *list = draw_list_create();
    size_t group = 0;
    for (size_t i = 0; i < count; i++) {
        size_t first = list->count;
        if (seeds[i] % 5 != 0) {
            *draw_list_add(list) = random_shape(seeds[i], &list->arena, fonts, diagnostics);
        }
        if (seeds[i] % 7 == 0) {
            assert_true(seeds[i] % 3 ? draw_list_fade(list, group, 0.7F)
                                     : draw_list_mask(list, group, first));
        } else if (seeds[i] % 7 < 3) {
            group = list->count;
        }
    }
    return list;
}

static void change_seeds(uint64_t *seeds, size_t count, unsigned changes, uint64_t *seed) {
    for (unsigned i = 0; i < changes; i++) {
        size_t a = pick(seed, count), b = pick(seed, count);
        uint64_t held = seeds[a];
        seeds[a] = seeds[b];
        seeds[b] = pick(seed, 2) ? held : pick(seed, 1 << 30);
    }
}

static void assert_updates_match_redraws(Reporting *reporting, size_t count, Paint background,
                                         uint64_t seed) {
    uint64_t seeds[160];
    for (size_t i = 0; i < count; i++) {
        seeds[i] = pick(&seed, 1 << 30);
    }
    Fonts *fonts = fonts_create();
    Painter *painter = painter_create(reporting->diagnostics);
    Pixmap canvas;
    assert_true(pixmap_create(&canvas, WIDTH, HEIGHT));
    DrawList *shown = NULL;
    assert_int_equal(setenv("ANIM_NO_SIMD", "1", 1), 0); /* for the painters that redraw */
    for (int frame = 0; frame < 30; frame++) {
        unsigned changes = frame % 10 == 9 ? (int)count : frame % 3;
        change_seeds(seeds, count, changes, &seed);
        DrawList *list = random_list(seeds, count, fonts, reporting->diagnostics);
        list->background = frame == 19 ? (Paint){.color = RED} : background;
        Damage damage;
        assert_true(painter_update(painter, &canvas, shown, list, &damage));
        assert_true(!shown || changes > 0 || damage.count == 0);
        Pixmap redrawn = paint_list(reporting, list, WIDTH, HEIGHT);
        assert_true(memcmp(canvas.pixels, redrawn.pixels, sizeof(Pixel) * WIDTH * HEIGHT) == 0);
        pixmap_free(&redrawn);
        draw_list_free(shown);
        shown = list;
    }
    assert_int_equal(unsetenv("ANIM_NO_SIMD"), 0);
    draw_list_free(shown);
    pixmap_free(&canvas);
    painter_free(painter);
    fonts_free(fonts);
}

static void vector_updates_equal_scalar_redraws(void **state) {
    const Paint backgrounds[] = {{.color = 0}, {.color = PIXEL_WHITE}, {.gradient = &placed[1]}};
    for (size_t i = 0; i < COUNT_OF(backgrounds); i++) {
        assert_updates_match_redraws(*state, 24, backgrounds[i], i);
        assert_updates_match_redraws(*state, 160, backgrounds[i], i + 10);
    }
}

static void only_what_changed_is_damaged(void **state) {
    DrawItem a = shape_rect(0, 0, 5, 5), b = shape_rect(20, 20, 5, 5), c = shape_rect(40, 40, 5, 5);
    DrawList before = {.items = (DrawItem[]){a, b, c}, .count = 3};
    const DrawList afters[] = {{.items = (DrawItem[]){c, a, b}, .count = 3},
                               {.items = (DrawItem[]){a, c}, .count = 2}};
    const Rect expected[] = {{40, 40, 45, 45}, {20, 20, 25, 25}};
    Painter *painter = painter_create(((Reporting *)*state)->diagnostics);
    for (size_t i = 0; i < COUNT_OF(afters); i++) {
        Pixmap canvas = paint_list(*state, &before, WIDTH, HEIGHT);
        Damage damage;
        assert_true(painter_update(painter, &canvas, &before, &afters[i], &damage));
        assert_int_equal(damage.count, 1);
        assert_memory_equal(damage.rects, &expected[i], sizeof(Rect));
        b.paint.color = RED;
        assert_true(painter_overlay(painter, &canvas, &(DrawList){.items = &b, .count = 1}, &damage));
        assert_memory_equal(damage.rects, &expected[1], sizeof(Rect));
        assert_int_equal(pixmap_row(&canvas, 20)[20], RED);
        assert_int_equal(canvas.pixels[0], PIXEL_WHITE);
        pixmap_free(&canvas);
    }
    painter_free(painter);
}

static void limits_name_the_node_and_the_frame(void **state) {
    Reporting *reporting = *state;
    Span origin = {&(Source){"scene.anim", str_from("\nrect {}")}, 1, 5};
    DrawList *list = draw_list_create();
    list->frame = 7;
    *draw_list_add(list) =
        stroked(shape_rect(0, 0, 2048, 2048), PEN(.width = 1, .dashes = (double[]){1e-6}, .dash_count = 1));
    list->items[0].origin = &origin;
    Pixmap canvas;
    Damage damage;
    assert_true(pixmap_create(&canvas, 2048, 2048));
    Painter *painter = painter_create(reporting->diagnostics);
    assert_false(painter_overlay(painter, &canvas, list, &damage));
    const char *text = reporting_take(reporting);
    assert_holds(text, "scene.anim:2:1");
    assert_holds(text, "frame 7 needs more than 10 million path segments");
    list->items[0].stroke = NULL;
    for (int depth = 0; depth < 130; depth++) {
        *draw_list_add(list) = shape_rect(0, 0, 1, 1);
        assert_true(draw_list_fade(list, 0, 0.9F));
    }
    assert_false(painter_overlay(painter, &canvas, list, &damage));
    assert_holds(reporting_take(reporting), "frame 7 needs more than 2 GiB");
    painter_free(painter);
    pixmap_free(&canvas);
    draw_list_free(list);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(blending_is_source_over),
        REPORTING_TEST(gradients_follow_their_stops),
        REPORTING_TEST(layers_fade_and_mask_as_one_picture),
        REPORTING_TEST(vector_updates_equal_scalar_redraws),
        REPORTING_TEST(only_what_changed_is_damaged),
        REPORTING_TEST(limits_name_the_node_and_the_frame),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
