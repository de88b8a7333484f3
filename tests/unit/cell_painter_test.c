#include "base/utf8.h"
#include "cells/box_drawing.h"
#include "cells/cell_painter.h"
#include "support/text_fixture.h"
#include "text/font_data.h"

enum {
    WIDTH = 8,
    HEIGHT = 16,
    COLUMNS = 6,
    ROWS = 2
};

typedef struct {
    Pixel pixels[ROWS * HEIGHT][COLUMNS * WIDTH];
} Canvas;

typedef struct {
    uint8_t coverage[40 * 40];
} Shape;

static CellGrid grid_create(void) {
    CellGrid grid;
    assert_true(cell_grid_create(&grid, COLUMNS, ROWS));
    return grid;
}

static void put(CellGrid *grid, int column, int row, const char *text, int flags) {
    Cell cell = cell_from_grapheme(str_from(text)), blank = cell_from_grapheme(str_from(" "));
    cell.flags |= flags;
    cell_grid_put(grid, column, row, &cell, &blank);
}

static Damage update(CellPainter *painter, Canvas *canvas, const CellGrid *grid) {
    Damage damage;
    assert_true(cell_painter_update(painter, &(Pixmap){COLUMNS * WIDTH, ROWS * HEIGHT, canvas->pixels[0]},
                                    grid, &damage));
    return damage;
}

static Canvas paint(TextFixture *f, const CellGrid *grid, Str font) {
    Canvas canvas;
    CellPainter *painter =
        cell_painter_create(WIDTH, HEIGHT, (FontFiles){&font, font.length > 0}, f->diagnostics);
    assert_non_null(painter);
    update(painter, &canvas, grid);
    cell_painter_free(painter);
    return canvas;
}

static Canvas paint_one(TextFixture *f, const char *text, int flags, Pixel background) {
    CellGrid grid = grid_create();
    grid.background = background;
    put(&grid, 0, 0, text, flags);
    Canvas canvas = paint(f, &grid, (Str){0});
    cell_grid_free(&grid);
    return canvas;
}

static int light_in(Canvas canvas, Rect area) {
    int sum = 0;
    for (int y = area.top; y < area.bottom; y++) {
        for (int x = area.left; x < area.right; x++) {
            sum += (int)(canvas.pixels[y][x] & 255);
        }
    }
    return sum;
}

static int light_of(TextFixture *f, const char *text, int flags) {
    return light_in(paint_one(f, text, flags, PIXEL_BLACK), (Rect){0, 0, WIDTH, HEIGHT});
}

static void letters_stand_on_the_baseline_in_every_style(void **state) {
    TextFixture *f = *state;
    Canvas canvas = paint_one(f, "L", 0, PIXEL_BLACK);
    assert_int_equal(canvas.pixels[11][4], PIXEL_WHITE);
    assert_int_equal(light_in(canvas, (Rect){0, 12, WIDTH, HEIGHT}), 0);
    int plain = light_of(f, "L", 0);
    assert_true(light_of(f, "L", CELL_BOLD) > plain * 1.2);
    assert_in_range(light_of(f, "L", CELL_DIM), plain / 2, plain * 2 / 3);
    assert_int_equal(light_of(f, "L", CELL_UNDERLINE), plain + 255 * WIDTH);
    assert_int_equal(light_of(f, " ", CELL_STRIKE), 255 * WIDTH);
    assert_int_equal(light_of(f, " ", CELL_BAR), 255 * 2 * HEIGHT);
    Rect top_right = {WIDTH / 2, 0, WIDTH, HEIGHT / 3};
    assert_true(light_in(paint_one(f, "|", CELL_ITALIC, PIXEL_BLACK), top_right) >
                light_in(paint_one(f, "|", 0, PIXEL_BLACK), top_right) * 1.2);
    assert_int_equal(light_of(f, "L", CELL_INVERSE), 255 * WIDTH * HEIGHT - plain);
    assert_true(light_of(f, "x\xcc\xa3", 0) > light_of(f, "x", 0));
    assert_true(light_in(paint_one(f, "😀", 0, PIXEL_BLACK), (Rect){WIDTH, 0, 2 * WIDTH, HEIGHT}) > 0);
    assert_int_equal(diagnostics_count(f->diagnostics), 0);
    assert_true(light_of(f, "漢", 0) > 0);
    text_fixture_expect(f, SEVERITY_WARNING, "U+6F22");
}

static void the_background_may_be_see_through(void **state) {
    Canvas clear = paint_one(*state, "g", 0, 0x00123456), black = paint_one(*state, "g", 0, PIXEL_BLACK);
    for (int y = 0; y < HEIGHT; y++) {
        for (int x = 0; x < WIDTH; x++) {
            unsigned coverage = black.pixels[y][x] & 255;
            assert_int_equal(clear.pixels[y][x], coverage ? pixel_rgba(255, 255, 255, coverage) : 0);
        }
    }
}

static void updates_match_fresh_pictures(void **state) {
    TextFixture *f = *state;
    const char *const texts[] = {"a", " ", "😀", "┼", "W", "😁"};
    CellPainter *painter = cell_painter_create(WIDTH, HEIGHT, (FontFiles){0}, f->diagnostics);
    CellGrid grid = grid_create();
    Canvas canvas;
    uint32_t chance = 1;
    for (int step = 0; step < 60; step++) {
        chance = chance * 1664525 + 1013904223;
        put(&grid, (int)(chance >> 8) % COLUMNS, (int)(chance >> 30) % ROWS,
            texts[(chance >> 16) % COUNT_OF(texts)], step % 16);
        grid.background = PIXEL_BLACK + step / 25;
        update(painter, &canvas, &grid);
        Canvas fresh = paint(f, &grid, (Str){0});
        assert_memory_equal(&canvas, &fresh, sizeof canvas);
    }
    assert_int_equal(update(painter, &canvas, &grid).count, 0);
    put(&grid, 2, 1, "y", 0);
    update(painter, &canvas, &grid);
    put(&grid, 2, 1, "z", 0);
    Damage damage = update(painter, &canvas, &grid);
    assert_int_equal(damage.count, 1);
    assert_memory_equal(&damage.rects[0], (&(Rect){16, 16, 24, 32}), sizeof(Rect));
    cell_grid_free(&grid);
    cell_painter_free(painter);
}

static void any_cell_size_works(void **state) {
    TextFixture *f = *state;
    CellGrid grid = grid_create();
    put(&grid, 0, 0, "█", 0);
    put(&grid, 1, 0, "😀", CELL_UNDERLINE);
    put(&grid, 3, 0, "╭", 0);
    put(&grid, 4, 0, "╬", 0);
    const int sizes[][2] = {{1, 1}, {1, 30}, {30, 1}, {3, 5}, {300, 700}};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        CellPainter *painter = cell_painter_create(sizes[i][0], sizes[i][1], (FontFiles){0}, f->diagnostics);
        Pixmap canvas;
        Damage damage;
        assert_true(pixmap_create(&canvas, sizes[i][0] * COLUMNS, sizes[i][1] * ROWS));
        assert_true(cell_painter_update(painter, &canvas, &grid, &damage));
        assert_int_equal(pixmap_row(&canvas, sizes[i][1] - 1)[sizes[i][0] - 1], PIXEL_WHITE);
        assert_int_equal(pixmap_row(&canvas, sizes[i][1])[0], PIXEL_BLACK);
        pixmap_free(&canvas);
        cell_painter_free(painter);
    }
    cell_grid_free(&grid);
}

static void a_font_file_comes_first(void **state) {
    TextFixture *f = *state;
    CellGrid grid = grid_create();
    put(&grid, 0, 0, "L", 0);
    Canvas own = paint(f, &grid, font_data(FONT_MONO, true)),
           bold = paint_one(f, "L", CELL_BOLD, PIXEL_BLACK);
    assert_memory_equal(&own, &bold, sizeof own);
    assert_null(cell_painter_create(WIDTH, HEIGHT, (FontFiles){&(Str){"no font", 7}, 1}, f->diagnostics));
    text_fixture_expect(f, SEVERITY_ERROR, "not a TrueType");
    cell_grid_free(&grid);
}

static Shape shape_of(int32_t code, int width, int height) {
    Shape shape = {{0}};
    assert_true(box_drawing_draw(&(CellMask){shape.coverage, width, height}, code));
    return shape;
}

/* Each of `others` meets its left or right edge, or with `upright` its top or bottom, just as `model` does.
 */
static void assert_joins(int32_t model, const char *others, bool upright, bool far, int width, int height) {
    Shape expected = shape_of(model, width, height);
    for (size_t offset = 0; others[offset];) {
        Shape shape = shape_of(utf8_next(str_from(others), &offset), width, height);
        int ink = 0;
        for (int i = 0; i < (upright ? width : height); i++) {
            int near = upright ? i : i * width, across = upright ? (height - 1) * width : width - 1;
            assert_int_equal(shape.coverage[near + (far ? across : 0)],
                             expected.coverage[near + (far ? 0 : across)]);
            ink += expected.coverage[near];
        }
        assert_true(ink >= 255);
    }
}

static void lines_join_at_every_size(void **state) {
    (void)state;
    for (int width = 5; width <= 40; width++) {
        for (int height = 5; height <= 40; height += 7) {
            assert_joins(0x2500, "─┌└├┬┴┼╭╰╶╟╫╓┠", false, true, width, height);
            assert_joins(0x2500, "┐┘┤┬┴┼╮╯╴╢╼", false, false, width, height);
            assert_joins(0x2502, "│┌┐├┬┼╭╮╷╞╤╪", true, true, width, height);
            assert_joins(0x2502, "└┘┤┴┼╰╯╵╧╽", true, false, width, height);
            assert_joins(0x2501, "━┏┗┣╋┍╼", false, true, width, height);
            assert_joins(0x2550, "═╔╚╠╦╩╬╒╞", false, true, width, height);
            assert_joins(0x2551, "║╚╝╠╣╩╬╙╨", true, false, width, height);
        }
    }
}

static void blocks_and_braille_tile_their_cell(void **state) {
    (void)state;
    enum {
        ODD_WIDTH = 7,
        ODD_HEIGHT = 15
    };
    const char *const sets[] = {"█", "▀▄", "▌▐", "▚▞", "▖▜", "▗▛", "▘▟", "▝▙", "⣿", "⠉⠒⠤⣀", "⡇⢸"};
    for (size_t i = 0; i < COUNT_OF(sets); i++) {
        int total[ODD_WIDTH * ODD_HEIGHT] = {0};
        for (size_t offset = 0; sets[i][offset];) {
            Shape shape = shape_of(utf8_next(str_from(sets[i]), &offset), ODD_WIDTH, ODD_HEIGHT);
            for (size_t pixel = 0; pixel < COUNT_OF(total); pixel++) {
                total[pixel] += shape.coverage[pixel];
            }
        }
        for (size_t pixel = 0; pixel < COUNT_OF(total); pixel++) {
            assert_int_equal(total[pixel], 255);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEXT_TEST(letters_stand_on_the_baseline_in_every_style),
        TEXT_TEST(the_background_may_be_see_through),
        TEXT_TEST(updates_match_fresh_pictures),
        TEXT_TEST(any_cell_size_works),
        TEXT_TEST(a_font_file_comes_first),
        TEXT_TEST(lines_join_at_every_size),
        TEXT_TEST(blocks_and_braille_tile_their_cell),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
