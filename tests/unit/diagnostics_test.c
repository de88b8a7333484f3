#include "support/diagnostic_checks.h"

#define BYTES(literal)                                                                                       \
    { literal, sizeof(literal) - 1 }

static Span span_of(const Source *source, const char *part) {
    uint32_t start = (uint32_t)(strstr(source->text.data, part) - source->text.data);
    return (Span){source, start, start + (uint32_t)strlen(part)};
}

static void text_and_json_show_place_hints_and_trail(void **state) {
    Reporting *r = *state;
    Source source = {"a.anim", str_from("for {\n  raduis: 20\n}")};
    Diagnostic *error =
        report(r->diagnostics, SEVERITY_ERROR, span_of(&source, "raduis"), "no \"%s\"", "\033");
    diagnostic_hint(error, "try `radius`");
    diagnostic_trail(error, span_of(&source, "for"), "in this loop");
    diagnostic_write_json(error, &r->text);
    assert_string_equal(buffer_text(&r->text),
                        "{\"severity\":\"error\",\"message\":\"no "
                        "\\\"\\u001b\\\"\",\"file\":\"a.anim\",\"line\":2,\"column\":3,\"end_line\":2,\"end_"
                        "column\":9,\"hints\":[\"try `radius`\",\"a.anim:1:1: in this loop\"]}\n");
    report_file(r->diagnostics, SEVERITY_ERROR, NULL, "no input");
    assert_string_equal(reporting_take(r), "a.anim:2:3: error: no \"\\u{1b}\"\n"
                                           "  2 |   raduis: 20\n"
                                           "    |   ^^^^^^\n"
                                           "  hint: try `radius`\n"
                                           "  a.anim:1:1: in this loop\n"
                                           "animc: error: no input\n");
}

static void carets_follow_tabs_wide_characters_and_windows(void **state) {
    Reporting *r = *state;
    Source source = {"a", str_from("\t界 世x")};
    report(r->diagnostics, SEVERITY_NOTE, span_of(&source, "世x"), "here");
    assert_string_equal(reporting_take(r), "a:1:4: note: here\n  1 |     界 世x\n    |        ^^^\n");
    source.text = arena_format(&r->arena, "%05000dbad%05000d", 0, 0);
    report(r->diagnostics, SEVERITY_NOTE, span_of(&source, "bad"), "here");
    assert_string_equal(
        reporting_take(r),
        arena_format(&r->arena, "a:1:5001: note: here\n  1 | ...%040dbad%077d...\n    | %43s^^^\n", 0, 0, "")
            .data);
}

static void repeats_are_dropped_and_the_rest_capped_and_sorted(void **state) {
    Reporting *r = *state;
    Source source = {"a", arena_format(&r->arena, "%0150d", 0)};
    for (uint32_t i = 0; i < 300; i++) {
        uint32_t start = 149 - i % 150;
        bool stored = report(r->diagnostics, SEVERITY_ERROR, (Span){&source, start, start + 1}, "pass %u", i);
        assert_int_equal(stored, i < 100);
    }
    diagnostics_sort(r->diagnostics, 0);
    assert_int_equal(diagnostics_total(r->diagnostics, SEVERITY_ERROR), 300);
    assert_int_equal(diagnostics_count(r->diagnostics), 101);
    assert_int_equal(diagnostics_at(r->diagnostics, 0)->place.column, 51);
    report_no_memory(r->diagnostics);
    assert_holds(reporting_take(r), "animc: error: out of memory\nanimc: note: and 50 more errors\n");
}

static void encodings_and_line_ends_change_nothing(void **state) {
    Reporting *r = *state;
    const Str files[] = {BYTES("\xef\xbb\xbfx\r\n\r😀"), BYTES("\xff\xfex\0\r\0\n\0\r\0\x3d\xd8\0\xde"),
                         BYTES("\xfe\xff\0x\0\n\0\n\xd8\x3d\xde\0")};
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        assert_string_equal(source_decode(&r->arena, "a", files[i], r->diagnostics)->text.data, "x\n\n😀");
    }
}

static void bytes_that_are_not_text_are_located(void **state) {
    Reporting *r = *state;
    const struct {
        Str bytes;
        const char *error;
    } cases[] = {
        {BYTES("x\r\né\xe9!"), "a:2:2: error: the byte 0xe9 is not valid UTF-8"},
        {BYTES("xyz\0"), "a:1:4: error: this is not text"},
        {BYTES("x\0y\0"), "a:1:2: error: this is not text"},
        {BYTES("\xff\xfe\0\0x\0\0\0\0\0\x11\0"), "a:1:2: error: these bytes are not valid UTF-32"},
        {BYTES("\xff\xfex\0\x3d\xd8y\0"), "a:1:2: error: these bytes are not valid UTF-16"},
        {BYTES("\xff\xfex\0y"), "a:1:2: error: the UTF-16 text ends"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_null(source_decode(&r->arena, "a", cases[i].bytes, r->diagnostics));
        assert_holds(reporting_take(r), cases[i].error);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        REPORTING_TEST(text_and_json_show_place_hints_and_trail),
        REPORTING_TEST(carets_follow_tabs_wide_characters_and_windows),
        REPORTING_TEST(repeats_are_dropped_and_the_rest_capped_and_sorted),
        REPORTING_TEST(encodings_and_line_ends_change_nothing),
        REPORTING_TEST(bytes_that_are_not_text_are_located),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
