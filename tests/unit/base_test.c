#include "base/number.h"
#include "base/pixmap.h"
#include "base/symbol.h"
#include "base/utf8.h"
#include "cells/cells.h"
#include "support/diagnostic_checks.h"

#include <stdio.h>
#include <stdlib.h>

static void arena_fills_its_limit_and_no_more(void **state) {
    Arena *arena = &((Reporting *)*state)->arena;
    arena->limit = 100000;
    assert_non_null(arena_alloc(arena, 0));
    assert_in_range(arena->size, 8, 1024);
    size_t count = 0;
    for (char *block; (block = arena_alloc(arena, 13)); count++) {
        assert_int_equal((uintptr_t)block % 8, 0);
        memset(block, 1, 13);
    }
    assert_in_range(arena->size, 99000, 100000);
    assert_in_range(count, 6200, 6250);
    arena_reset(arena);
    assert_int_equal(*ARENA_NEW(arena, uint64_t), 0);
    assert_null(arena_array(arena, SIZE_MAX / 2 + 2, 2));
}

static void symbols_survive_growth(void **state) {
    Arena *arena = &((Reporting *)*state)->arena;
    Symbols symbols = {.arena = arena};
    for (int i = 0; i < 2000; i++) {
        assert_int_equal(symbol_intern(&symbols, arena_format(arena, "n%d", i % 1000))->id, i % 1000);
    }
    assert_null(symbol_find(&symbols, str_from("n1000")));
}

static void numbers_scan_as_strtod_does(void **state) {
    Buffer *tie = &((Reporting *)*state)->text;
    buffer_format(tie, "9007199254740993.%0900d", 1);
    const char *const texts[] = {"0.1",
                                 "-.5x",
                                 "3.",
                                 "1e",
                                 "1e+3",
                                 "12px",
                                 "1e999",
                                 "4.9e-324",
                                 "0.000001234",
                                 "123456.789012345",
                                 "1e-99999999999999999999",
                                 ".",
                                 "-",
                                 "",
                                 buffer_text(tie)};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        char *end;
        double expected = strtod(texts[i], &end), value = 0;
        assert_int_equal(number_scan(str_from(texts[i]), &value), end - texts[i]);
        assert_true(value == expected);
    }
}

/* Sixteenths make exact ties, and thousandths near ones. */
static void fixed_numbers_match_printf(void **state) {
    (void)state;
    static const double steps[] = {1.0 / 16, 0.001, 0.0123456789, 7654321.987};
    for (size_t k = 0; k < COUNT_OF(steps); k++) {
        for (int i = -1500; i <= 1500; i++) {
            for (int decimals = 0; decimals <= 7; decimals++) {
                char text[64], expected[64];
                size_t length = number_text_fixed(i * steps[k], decimals, text, sizeof text);
                snprintf(expected, sizeof expected, "%.*f", decimals, i * steps[k]);
                assert_string_equal(text, expected + (expected[0] == '-' && strtod(expected, NULL) == 0));
                assert_int_equal(length, strlen(text));
            }
        }
    }
}

static void numbers_print_and_wrap(void **state) {
    (void)state;
    char text[NUMBER_TEXT_SIZE];
    assert_string_equal(number_text(-0.0, text), "0");
    assert_string_equal(number_text(0.1 + 0.2, text), "0.3");
    assert_string_equal(number_text(123456789012345, text), "123456789012345");
    number_text_fixed(-0.004, 2, text, sizeof text);
    assert_string_equal(text, "0.00");
    assert_true(number_modulo(-1, 5) == 4 && number_modulo(1, -5) == -4 && number_modulo(0.3, 0.1) == 0);
    double sine, cosine;
    number_sin_cos(-450, &sine, &cosine);
    assert_true(sine == -1 && cosine == 0);
}

static void graphemes_have_terminal_widths(void **state) {
    (void)state;
    const struct {
        const char *text;
        int width;
    } cases[] = {{"a", 1},        {"e\u0301", 1}, {"界", 2},     {"🇯🇵", 2},
                 {"👩\u200d🚀", 2}, {"❤\ufe0f", 2}, {"\u0301", 0}, {"\t", 0}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_int_equal(utf8_grapheme_count(str_from(cases[i].text)), 1);
        assert_int_equal(utf8_grapheme_width(str_from(cases[i].text)), cases[i].width);
    }
    assert_int_equal(utf8_grapheme_count(str_from("🇯🇵🇫🇷a\xff")), 4);
    assert_int_equal(utf8_valid_prefix(str_from("é\xed\xa0\x80")), 2);
}

static void colours_parse_and_blend(void **state) {
    (void)state;
    Pixel pixel;
    assert_true(color_parse(str_from("RebeccaPurple"), &pixel) && pixel == pixel_rgba(0x66, 0x33, 0x99, 255));
    assert_true(color_parse(str_from("#1aF8"), &pixel) && pixel == pixel_rgba(0x11, 0xaa, 0xff, 0x88));
    assert_false(color_parse(str_from("#12345"), &pixel) || color_parse(str_from("#ggg"), &pixel) ||
                 color_parse(str_from("re"), &pixel));
    assert_int_equal(color_to_pixel(color_lerp((Color){255, 0, 0, 1}, (Color){0}, 0.5)),
                     pixel_rgba(255, 0, 0, 128));
    assert_int_equal(pixel_alpha(color_to_pixel((Color){.a = 0.7F})), 179);
    assert_int_equal(pixel_over(pixel_rgba(255, 0, 0, 128), pixel_rgba(0, 0, 255, 128)),
                     pixel_rgba(170, 0, 85, 192));
    Suggestion near = {.typed = str_from("Tomtao")}, far = {.typed = str_from("qqq")};
    color_suggest_name(&near);
    color_suggest_name(&far);
    assert_true(str_is(near.best, "tomato") && near.distance == 1);
    assert_null(far.best.data);
}

static void matrices_invert_and_boxes_clip(void **state) {
    (void)state;
    Matrix placed = matrix_place((Vec2){10, 20}, 90, (Vec2){2, 4}), inverse = {0};
    Vec2 point = matrix_apply(&placed, (Vec2){1, 1});
    assert_true(point.x == 6 && point.y == 22 && matrix_invert(&placed, &inverse));
    point = matrix_apply(&inverse, point);
    assert_true(point.x == 1 && point.y == 1);
    Box turned = matrix_apply_box(&placed, (Box){{0, 0}, {1, 2}});
    assert_true(turned.min.x == 2 && turned.min.y == 20 && turned.max.x == 10 && turned.max.y == 22);
    Rect clip = {-5, -5, 9, 9}, covered = rect_covering((Box){{-1.5, -1e300}, {2.1, 1e300}}, clip);
    assert_memory_equal(&covered, &((Rect){-2, -5, 3, 9}), sizeof covered);
    assert_true(rect_is_empty(rect_covering((Box){{NAN, 0}, {1, 1}}, clip)));
}

static void damage_covers_each_pixel_once(void **state) {
    (void)state;
    enum {
        SIDE = 256
    };
    static bool changed[SIDE][SIDE];
    Damage damage = {0};
    uint32_t seed = 1;
    for (int added = 1; added <= 3000; added++) {
        seed = seed * 1664525 + 1013904223;
        int x = (int)(seed >> 24) % (SIDE - 1), y = (int)(seed >> 16 & 255);
        damage_add(&damage, (Rect){x, y, x + 2, y + 1});
        changed[y][x] = changed[y][x + 1] = true;
        for (int i = 0; added % 100 == 0 && i < SIDE * SIDE; i++) {
            Rect pixel = {i % SIDE, i / SIDE, i % SIDE + 1, i / SIDE + 1};
            int covers = 0;
            for (int j = 0; j < damage.count; j++) {
                covers += !rect_is_empty(rect_intersect(damage.rects[j], pixel));
            }
            assert_in_range(covers, changed[pixel.top][pixel.left], 1);
        }
    }
    assert_in_range(damage.count, 1, DAMAGE_RECTS / 2); /* dense damage has merged */
}

static void wide_cells_leave_no_lone_half(void **state) {
    Buffer *row = &((Reporting *)*state)->text;
    CellGrid grid;
    assert_true(cell_grid_create(&grid, 5, 1));
    Cell wide = cell_from_grapheme(str_from("界")), blank = cell_from_grapheme(str_from("."));
    const struct {
        int column;
        const char *row;
    } steps[] = {{0, "界   "}, {2, "界界 "}, {1, ".界. "}, {4, ".界.."}, {0, "界..."}, {-1, "....."}};
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        cell_grid_put(&grid, steps[i].column, 0, &wide, &blank);
        buffer_clear(row);
        for (int x = 0; x < grid.columns; x++) {
            buffer_append(row, grid.cells[x].text, grid.cells[x].length);
        }
        assert_string_equal(buffer_text(row), steps[i].row);
    }
    cell_grid_free(&grid);
    Cell control = cell_from_grapheme(str_from("\033"));
    assert_string_equal(control.text, "\ufffd");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        REPORTING_TEST(arena_fills_its_limit_and_no_more), REPORTING_TEST(symbols_survive_growth),
        REPORTING_TEST(numbers_scan_as_strtod_does),       REPORTING_TEST(numbers_print_and_wrap),
        REPORTING_TEST(fixed_numbers_match_printf),        REPORTING_TEST(graphemes_have_terminal_widths),
        REPORTING_TEST(colours_parse_and_blend),           REPORTING_TEST(matrices_invert_and_boxes_clip),
        REPORTING_TEST(damage_covers_each_pixel_once),     REPORTING_TEST(wide_cells_leave_no_lone_half),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
