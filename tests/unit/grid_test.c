#include "cells/grid.h"
#include "support/text_fixture.h"

#define RED 0xff0000ffU
#define BLUE 0xffff0000U
#define ITEMS(...) (DrawItem[]){__VA_ARGS__}, sizeof((DrawItem[]){__VA_ARGS__}) / sizeof(DrawItem)

enum {
    COLUMNS = 6,
    ROWS = 4
};

static const Stroke solid = {.width = 1, .trim_to = 1};

typedef struct {
    Cell cells[ROWS][COLUMNS];
    Pixel background;
    bool drawn;
} Frame;

static Frame draw_on(TextFixture *f, Paint background, DrawItem *items, size_t count) {
    Frame frame = {0};
    CellGrid grid = {COLUMNS, ROWS, PIXEL_WHITE, PIXEL_BLACK, frame.cells[0]};
    DrawList list = {.frame = 7, .background = background, .items = items, .count = count};
    frame.drawn = grid_draw(&grid, &list, true, f->diagnostics);
    frame.background = grid.background;
    return frame;
}

static Frame draw(TextFixture *f, DrawItem *items, size_t count) {
    return draw_on(f, (Paint){.color = PIXEL_BLACK}, items, count);
}

/* Rows are parted by `|`. */
static void expect(TextFixture *f, const char *expected, DrawItem *items, size_t count) {
    Frame frame = draw(f, items, count);
    assert_true(frame.drawn);
    Buffer text = {0};
    for (int row = 0; row < ROWS; row++) {
        buffer_append_text(&text, row ? "|" : "");
        for (int column = 0; column < COLUMNS; column++) {
            buffer_append(&text, frame.cells[row][column].text, frame.cells[row][column].length);
        }
    }
    assert_string_equal(buffer_text(&text), expected);
    buffer_free(&text);
}

static DrawItem item_at(DrawKind kind, double x, double y) {
    return (DrawItem){
        .kind = kind, .opacity = 1, .transform = {1, 0, 0, 1, x, y}, .paint.color = PIXEL_WHITE};
}

static DrawItem span_at(TextFixture *f, TextSpan span, double x, double y) {
    f->request.on_grid = true;
    DrawItem item = item_at(DRAW_TEXT, x, y);
    item.text = text_fixture_spans(f, &span, 1);
    return item;
}

static DrawItem text_at(TextFixture *f, const char *text, double x, double y) {
    return span_at(f, (TextSpan){.text = str_from(text)}, x, y);
}

static DrawItem box_at(DrawKind kind, double x, double y, double width, double height) {
    DrawItem item = item_at(kind, x, y);
    item.box.size = (Vec2){width, height};
    return item;
}

static DrawItem polygon(TextFixture *f, const Vec2 *points, size_t count) {
    DrawItem item = item_at(DRAW_PATH, 0, 0);
    item.path = path_polygon(&f->arena, points, count, count > 2);
    return item;
}

static DrawItem stroked(DrawItem item, const Stroke *stroke) {
    item.stroke = stroke;
    return item;
}

static DrawItem line(TextFixture *f, Vec2 from, Vec2 to, const Stroke *stroke) {
    return stroked(polygon(f, (Vec2[]){from, to}, 2), stroke);
}

static DrawItem layer(float opacity, uint32_t count, uint32_t mask_count) {
    return (DrawItem){
        .kind = DRAW_LAYER, .opacity = opacity, .layer = {count, mask_count, .masked = mask_count > 0}};
}

static void text_rounds_half_up_and_is_cut_off(void **state) {
    TextFixture *f = *state;
    expect(f, "a.....|.b....|......|......",
           ITEMS(text_at(f, "a", 0.4999, -0.5), text_at(f, "b", 0.5 - 1e-10, 0.5)));
    expect(f, "d.....|......|......|....ef",
           ITEMS(text_at(f, "ab\ncd", -1, -1), text_at(f, "efg\nh", 4, 3), text_at(f, "x", 1e300, -1e300)));
    expect(f, "a2b...|......|......|......", ITEMS(text_at(f, "123", 0, 0), text_at(f, "a b", 0, 0)));
}

static void wide_characters_are_whole_or_blank(void **state) {
    TextFixture *f = *state;
    expect(f, ".字漢.|.x字..|......|......",
           ITEMS(text_at(f, "漢字漢字", -1, 0), text_at(f, "漢字", 0, 1), text_at(f, "x", 1, 1)));
    Cell wide = cell_from_grapheme(str_from("漢"));
    DrawItem rect = box_at(DRAW_RECT, 0, 0, 4, 1);
    rect.stamp = &wide;
    expect(f, "漢漢..|......|......|......", ITEMS(rect));
    Frame frame = draw_on(f, (Paint){.color = BLUE}, ITEMS(text_at(f, "漢", 0, 0), text_at(f, "x", 1, 0)));
    assert_int_equal(frame.cells[0][0].background, BLUE);
}

static void fills_take_right_and_bottom_edges(void **state) {
    TextFixture *f = *state;
    const char *square = "......|.##...|.##...|......";
    expect(f, square, ITEMS(box_at(DRAW_RECT, 1, 1, 2, 2)));
    expect(f, square, ITEMS(box_at(DRAW_RECT, 0.5, 0.5, 2, 2)));
    expect(f, square, ITEMS(box_at(DRAW_RECT, 0.5 - 1e-10, 0.5 - 1e-10, 2, 2)));
    expect(f, square, ITEMS(polygon(f, (Vec2[]){{0.5, 0.5}, {2.5, 0.5}, {2.5, 2.5}, {0.5, 2.5}}, 4)));
    expect(f, ".##...|####..|####..|.##...", ITEMS(box_at(DRAW_ELLIPSE, 0, 0, 4, 4)));
    expect(f, "......|..##..|..#...|......", ITEMS(box_at(DRAW_ELLIPSE, 1.5, 0.5, 2, 2)));
    expect(f, "####..|###...|##....|#.....", ITEMS(polygon(f, (Vec2[]){{0, 0}, {4, 0}, {0, 4}}, 3)));
    DrawItem twice = polygon(f, (Vec2[]){{0, 0}, {4, 0}, {4, 1}, {0, 1}, {0, 0}, {2, 0}, {2, 1}, {0, 1}}, 8);
    expect(f, "####..|......|......|......", ITEMS(twice));
    twice.even_odd = true;
    expect(f, "..##..|......|......|......", ITEMS(twice));
}

static void strokes_join_rounded_vertices(void **state) {
    TextFixture *f = *state;
    const char *slope = "#.....|.##...|...##.|.....#";
    expect(f, slope, ITEMS(line(f, (Vec2){0.4, -0.5}, (Vec2){4.5, 3.2}, &solid)));
    expect(f, slope, ITEMS(line(f, (Vec2){5, 3}, (Vec2){0, 0}, &solid)));
    expect(f, ".####.|.#..#.|.####.|......", ITEMS(stroked(box_at(DRAW_RECT, 1, 0, 3, 2), &solid)));
    Stroke dashed = {.width = 1, .trim_to = 1, .dashes = (double[]){2, 1}, .dash_count = 2};
    Stroke trimmed = {.width = 1, .trim_from = 0.8, .trim_to = 1.2}, empty = {.width = 1};
    expect(f, "##.##.|##..##|......|......",
           ITEMS(line(f, (Vec2){0, 0}, (Vec2){5, 0}, &dashed), line(f, (Vec2){0, 1}, (Vec2){5, 1}, &trimmed),
                 line(f, (Vec2){0, 2}, (Vec2){5, 2}, &empty)));
}

static void huge_shapes_are_clipped(void **state) {
    TextFixture *f = *state;
    expect(f, "......|......|######|######", ITEMS(box_at(DRAW_ELLIPSE, -1e9, 2, 2e9, 2e9)));
    expect(f, "......|......|######|......", ITEMS(stroked(box_at(DRAW_ELLIPSE, -1e9, 2, 2e9, 2e9), &solid)));
    expect(f, "..#...|######|..#...|..#...",
           ITEMS(line(f, (Vec2){-1e300, 1}, (Vec2){1e300, 1}, &solid),
                 line(f, (Vec2){2, 1e18}, (Vec2){2, -5}, &solid)));
    expect(f, "......|......|......|######",
           ITEMS(polygon(f, (Vec2[]){{-1e200, 3}, {1e200, 3}, {0, 1e200}}, 3)));
}

static void colours_blend_with_the_background(void **state) {
    TextFixture *f = *state;
    DrawItem half = text_at(f, "b", 1, 0), none = text_at(f, "z", 0, 0);
    half.opacity = 0.5F;
    none.opacity = 0;
    TextSpan span = {str_from("c "), .bold = true, .has_fill = true, .fill = RED, .background = BLUE};
    Frame frame =
        draw(f, ITEMS(text_at(f, "a", 0, 0), half, none, span_at(f, span, 2, 0), text_at(f, "d", 3, 0)));
    const Cell *cells = frame.cells[0];
    Cell plain = cell_from_grapheme(str_from("a"));
    assert_memory_equal(&cells[0], &plain, sizeof plain);
    assert_int_equal(cells[1].foreground, 0xff808080);
    assert_true(cells[2].foreground == RED && cells[2].background == BLUE && cells[2].flags == CELL_BOLD);
    assert_true(cells[3].foreground == 0 && cells[3].background == BLUE);
    frame = draw_on(f, (Paint){0}, ITEMS(text_at(f, "a", 0, 0)));
    assert_int_equal(frame.background, 0);
    assert_memory_equal(&frame.cells[0][0], &plain, sizeof plain);
}

static void gradients_are_read_at_centres(void **state) {
    const GradientStop stops[] = {{0, {0, 0, 0, 1}}, {1, {200, 0, 0, 1}}};
    Gradient gradient = {.to = {4, 0}, .count = 2, .stops = stops};
    DrawItem rect = box_at(DRAW_RECT, 0, 0, 6, 1);
    rect.paint.gradient = &(PlacedGradient){&gradient, {1, 0, 0, 1, 1, 0}};
    Frame frame = draw_on(*state, rect.paint, ITEMS(rect));
    const Pixel reds[] = {0, 25, 75, 125, 175, 200};
    for (int column = 0; column < COLUMNS; column++) {
        assert_int_equal(frame.cells[0][column].foreground, PIXEL_BLACK | reds[column]);
        assert_int_equal(frame.cells[1][column].background, column ? PIXEL_BLACK | reds[column] : 0);
    }
}

static void layers_fade_as_one_and_masks_clip(void **state) {
    TextFixture *f = *state;
    DrawItem back = span_at(f, (TextSpan){str_from("  "), .background = RED}, 0, 0);
    Frame frame = draw(f, ITEMS(layer(0.5F, 2, 0), back, back));
    assert_int_equal(frame.cells[0][1].background, 0xff000080);
    expect(f, "1bc4..|......|......|......",
           ITEMS(text_at(f, "1234", 0, 0), layer(1, 2, 1), layer(1, 1, 0), text_at(f, "abcd", 0, 0),
                 box_at(DRAW_RECT, 1, 0, 2, 4)));
    expect(f, "1.....|......|......|......",
           ITEMS(text_at(f, "1", 0, 0), layer(0, 1, 0), back, layer(1, 0, 0)));
}

static void turned_text_is_an_error(void **state) {
    TextFixture *f = *state;
    DrawItem item = text_at(f, "a", 0, 0);
    item.transform = matrix_place((Vec2){0, 0}, 180, (Vec2){1, 1});
    assert_false(draw(f, ITEMS(item)).drawn);
    text_fixture_expect(f, SEVERITY_ERROR, "rotated text (in frame 7)");
    item.transform = matrix_place((Vec2){0, 0}, 360, (Vec2){2, 1});
    assert_false(draw(f, ITEMS(item)).drawn);
    text_fixture_expect(f, SEVERITY_ERROR, "scaled text");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEXT_TEST(text_rounds_half_up_and_is_cut_off),
        TEXT_TEST(wide_characters_are_whole_or_blank),
        TEXT_TEST(fills_take_right_and_bottom_edges),
        TEXT_TEST(strokes_join_rounded_vertices),
        TEXT_TEST(huge_shapes_are_clipped),
        TEXT_TEST(colours_blend_with_the_background),
        TEXT_TEST(gradients_are_read_at_centres),
        TEXT_TEST(layers_fade_as_one_and_masks_clip),
        TEXT_TEST(turned_text_is_an_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
