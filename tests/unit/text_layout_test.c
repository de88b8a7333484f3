#include "support/text_fixture.h"
#include "text/font_data.h"
#include "text/runs.h"

#include <math.h>

/* DejaVu's own metrics, in ems. */
#define MONO_ADVANCE (1233 / 2048.0)
#define LINE_HEIGHT ((1901 + 483) / 2048.0)
#define RED 0xff0000ffU

#define assert_near(a, b) assert_true(fabs((a) - (b)) < 1e-9)

static double width_of(TextFixture *f, const char *text) {
    return text_layout_size(text_fixture_plain(f, text)).x;
}

static uint32_t glyph_of(TextFixture *f, const char *text) {
    return text_fixture_plain(f, text)->glyphs[0].id;
}

static void assert_same_layout(TextFixture *f, const char *text, double wrap, const char *expected) {
    f->request.wrap = wrap;
    const TextLayout *layout = text_fixture_plain(f, text);
    f->request.wrap = 0;
    if (!text_layout_equal(layout, text_fixture_plain(f, expected))) {
        fail_msg("\"%s\" is not set as \"%s\"", text, expected);
    }
}

static void the_box_is_the_advance_by_the_lines(void **state) {
    TextFixture *f = *state;
    f->font = fonts_builtin(f->fonts, FONT_MONO);
    Vec2 size = text_layout_size(text_fixture_plain(f, "a\noffice  \n"));
    assert_near(size.x, 8 * 16 * MONO_ADVANCE);
    assert_near(size.y, 3 * 16 * LINE_HEIGHT);
    assert_near(width_of(f, "abc\td"), 9 * 16 * MONO_ADVANCE);
    size = text_layout_size(text_fixture_spans(f, NULL, 0));
    assert_near(size.x, 0);
    assert_near(size.y, 16 * LINE_HEIGHT);
    assert_same_layout(f, "a\r\nb\rc\xe2\x80\xa8z", 0, "a\nb\nc\nz");
    f->request.font_size = 0;
    assert_near(width_of(f, "abc"), 0);
}

static void baselines_are_whole_and_never_jump(void **state) {
    TextFixture *f = *state;
    f->request.font_size = 28;
    assert_near(text_fixture_plain(f, "a")->runs[0].origin.y, 26);
    f->request.line_height = 2;
    const TextLayout *spaced = text_fixture_plain(f, "a\nb");
    assert_near(spaced->runs[0].origin.y, 38);
    assert_near(spaced->runs[1].origin.y, 94);
    assert_near(spaced->size.y, 112);
    f->request.line_height = 0;
    double before = 0;
    for (int step = 1; step < 4000; step++) {
        f->request.font_size = step / 100.0;
        double baseline = text_fixture_plain(f, "a")->runs[0].origin.y;
        assert_true(baseline >= before && baseline < before + 0.02);
        before = baseline;
    }
}

static void text_is_shaped(void **state) {
    TextFixture *f = *state;
    assert_true(width_of(f, "AV") < width_of(f, "A") + width_of(f, "V") - 0.5);
    assert_int_equal(text_fixture_plain(f, "fi")->glyph_count, 1);
    assert_same_layout(f, "e\xcc\x81", 0, "é");
    const TextLayout *joined = text_fixture_plain(f, "ببب");
    assert_int_equal(joined->glyph_count, 3);
    assert_int_not_equal(joined->glyphs[0].id, joined->glyphs[1].id);
    assert_int_not_equal(joined->glyphs[1].id, joined->glyphs[2].id);
}

static void assert_order(TextFixture *f, const char *text, const char *const *expected, size_t count) {
    const TextLayout *layout = text_fixture_plain(f, text);
    assert_int_equal(layout->glyph_count, count);
    for (size_t i = 0; i < count; i++) {
        assert_int_equal(layout->glyphs[i].id, glyph_of(f, expected[i]));
    }
}

static void right_to_left_text_is_reordered(void **state) {
    assert_order(*state, "a אב 12 z", (const char *[]){"a", "1", "2", "ב", "א", "z"}, 6);
    assert_order(*state, "א(ב) xy!", (const char *[]){"!", "x", "y", "(", "ב", ")", "א"}, 7);
}

static void spans_keep_kerning_and_split_ligatures(void **state) {
    TextFixture *f = *state;
    TextSpan spans[] = {{.text = str_from("A")},
                        {.text = str_from("V"), .has_fill = true, .fill = RED, .background = PIXEL_BLACK}};
    const TextLayout *layout = text_fixture_spans(f, spans, 2);
    assert_near(layout->size.x, width_of(f, "AV"));
    assert_false(layout->runs[0].has_fill);
    assert_int_equal(layout->runs[1].fill, RED);
    assert_int_equal(layout->box_count, 1);
    assert_memory_equal(&layout->boxes[0].box, (&(Box){{10, 0}, {21, 19}}), sizeof(Box));
    assert_false(text_layout_equal(layout, text_fixture_plain(f, "AV")));
    spans[0].text = str_from("f");
    spans[1].text = str_from("i");
    assert_int_equal(text_fixture_spans(f, spans, 2)->glyph_count, 2);
}

static void lines_wrap(void **state) {
    TextFixture *f = *state;
    f->font = fonts_builtin(f->fonts, FONT_MONO);
    for (int on_grid = 0; on_grid < 2; on_grid++) {
        f->request.on_grid = on_grid;
        double cell = on_grid ? 1 : 16 * MONO_ADVANCE;
        assert_same_layout(f, "one two   three", 7 * cell, "one two\nthree");
        assert_same_layout(f, "one two", 6.9 * cell, "one\ntwo");
        assert_same_layout(f, "a well-known -5", 8 * cell, "a well-\nknown -5");
        assert_same_layout(f, "a bcdefgh", 3 * cell, "a\nbcd\nefg\nh");
        assert_same_layout(f, "a b\xc2\xa0z", 4 * cell, "a\nb\xc2\xa0z");
        assert_same_layout(f, "ab\n\nc", 0.1, "a\nb\n\nc");
        assert_same_layout(f, "ab      ", 4 * cell, "ab  ");
    }
    assert_same_layout(f, "漢字漢。字", 6, "漢字\n漢。字");
}

static void lines_align(void **state) {
    TextFixture *f = *state;
    double spare = width_of(f, "wide") - width_of(f, "i");
    f->request.align = ALIGN_CENTER;
    assert_near(text_fixture_plain(f, "wide\ni")->runs[1].origin.x, spare / 2);
    f->request.align = ALIGN_RIGHT;
    assert_near(text_fixture_plain(f, "wide\ni")->runs[1].origin.x, spare);
}

static void fonts_fall_back_then_warn(void **state) {
    TextFixture *f = *state;
    f->font = fonts_builtin(f->fonts, FONT_MONO);
    const TextLayout *layout = text_fixture_plain(f, "aא\xe2\x80\x8d");
    assert_ptr_equal(layout->runs[0].typeface->bytes.data, font_data(FONT_MONO, false).data);
    assert_ptr_equal(layout->runs[1].typeface->bytes.data, font_data(FONT_SANS, false).data);
    assert_int_equal(diagnostics_count(f->diagnostics), 0);
    assert_int_equal(text_fixture_plain(f, "漢 漢")->glyph_count, 2);
    text_fixture_expect(f, SEVERITY_WARNING, "U+6F22 '漢'");
    text_fixture_plain(f, "a\x1b");
    text_fixture_expect(f, SEVERITY_WARNING, "control character U+001B");
}

static void font_files_load_and_get_a_bold(void **state) {
    TextFixture *f = *state;
    const char *problem = NULL;
    Str file = font_data(FONT_MONO, false);
    assert_null(fonts_load(f->fonts, str_from("a.ttf"), str_from(""), &problem));
    assert_non_null(strstr(problem, "not a TrueType"));
    assert_null(fonts_load(f->fonts, str_from("a.ttf"), (Str){file.data, 2000}, &problem));
    assert_null(fonts_load(f->fonts, str_from("a.ttf"), str_from("wOF2...."), &problem));
    assert_non_null(strstr(problem, "WOFF"));
    f->font = fonts_load(f->fonts, str_from("a.ttf"), file, &problem);
    assert_non_null(f->font);
    const TextLayout *regular = text_fixture_plain(f, "H");
    const TextLayout *bold = text_fixture_spans(f, &(TextSpan){.text = str_from("H"), .bold = true}, 1);
    assert_near(bold->size.x, 16 * MONO_ADVANCE);
    assert_true(bold->ink.min.x < regular->ink.min.x && bold->ink.max.x > regular->ink.max.x);
}

static void long_paragraphs_lose_nothing(void **state) {
    TextFixture *f = *state;
    enum {
        REPEATS = 5000
    };
    Buffer text = {0};
    for (int i = 0; i < REPEATS; i++) {
        buffer_append_text(&text, "אב (x) ");
    }
    const TextLayout *layout = text_fixture_plain(f, buffer_text(&text));
    buffer_free(&text);
    assert_int_equal(layout->glyph_count, 5 * REPEATS);
    assert_near(layout->size.x, REPEATS * width_of(f, "אב (x) "));
}

static void a_grid_counts_cells(void **state) {
    TextFixture *f = *state;
    f->request.on_grid = true;
    assert_near(width_of(f, "e\xcc\x81漢🇫🇷 "), 1 + 2 + 2 + 1);
    assert_near(width_of(f, "a\tb"), 9);
    assert_near(text_layout_size(text_fixture_plain(f, "a\nb")).y, 2);
    assert_int_equal(diagnostics_count(f->diagnostics), 0);
    assert_near(width_of(f, "\x1b"), 1);
    text_fixture_expect(f, SEVERITY_WARNING, "U+001B");
}

/* Paragraphs come back in new places, among others whose spans may change the scale of the whole. */
static void cached_paragraphs_are_set_as_new_ones_are(void **state) {
    TextFixture *f = *state;
    static const char *const texts[] = {"AV office\n",          "a\tb ", "\n\n", "שלום 12\r\n",
                                        "in\u00adside of it\n", "x\ny"};
    uint32_t seed = 1;
    for (int round = 0; round < 1500; round++) {
        TextSpan spans[6];
        for (size_t i = 0; i < COUNT_OF(spans); i++) {
            seed = seed * 1664525U + 1013904223U;
            unsigned look = seed >> 28;
            spans[i] = (TextSpan){str_from(texts[(seed >> 16) % COUNT_OF(texts)]),
                                  .bold = look == 0,
                                  .background = look == 1 ? RED : 0,
                                  .underline = look == 2 || look == 3,
                                  .has_size = look == 4,
                                  .font_size = look == 4 ? 30 : 0};
        }
        TextRequest request = f->request;
        request.spans = spans;
        request.span_count = COUNT_OF(spans);
        request.font_size = round % 5 ? 16 : 0.5;
        request.wrap = round % 2 ? 2.5 * request.font_size : 0;
        request.align = round % 3 ? ALIGN_LEFT : ALIGN_RIGHT;
        const TextLayout *cached = text_layout_cached(f->fonts, &request, &f->arena, f->diagnostics);
        assert_true(text_layout_equal(cached, text_layout(f->fonts, &request, &f->arena, f->diagnostics)));
    }
}

/* Text out of view is left unshaped on the strength of this. */
static void built_in_ascii_stays_within_two_ems(void **state) {
    TextFixture *f = *state;
    for (int look = 0; look < BUILTIN_FONT_COUNT * 6; look++) {
        f->font = fonts_builtin(f->fonts, (BuiltinFont)(look / 6));
        for (int code = ' '; code <= '~'; code++) {
            char letter = (char)code;
            TextSpan span = {{&letter, 1}, .italic = look % 2, .weight = 100 + look % 3 * 400};
            const TextLayout *layout = text_fixture_spans(f, &span, 1);
            assert_true(layout->size.x < 1.5 * 16 && layout->size.y < 1.5 * 16);
            assert_true(layout->ink.min.x > -16 && layout->ink.max.x < 2 * 16);
            assert_true(layout->ink.min.y > -16 && layout->ink.max.y < 2 * 16);
        }
    }
    assert_int_equal(diagnostics_count(f->diagnostics), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEXT_TEST(the_box_is_the_advance_by_the_lines),
        TEXT_TEST(baselines_are_whole_and_never_jump),
        TEXT_TEST(text_is_shaped),
        TEXT_TEST(right_to_left_text_is_reordered),
        TEXT_TEST(spans_keep_kerning_and_split_ligatures),
        TEXT_TEST(lines_wrap),
        TEXT_TEST(lines_align),
        TEXT_TEST(fonts_fall_back_then_warn),
        TEXT_TEST(font_files_load_and_get_a_bold),
        TEXT_TEST(long_paragraphs_lose_nothing),
        TEXT_TEST(a_grid_counts_cells),
        TEXT_TEST(cached_paragraphs_are_set_as_new_ones_are),
        TEXT_TEST(built_in_ascii_stays_within_two_ems),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
