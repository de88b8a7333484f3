#include "base/number.h"
#include "scene/json_value.h"
#include "support/fake_call.h"

#include <stdio.h>
#include <stdlib.h>

static Value from_json(Reporting *r, const char *text) {
    Source source = {"a", str_from(text)};
    Value value;
    return value_from_json(&source, &r->arena, &value, r->diagnostics) ? value : (Value){0};
}

static FormatSpec format_from(const char *spec) {
    FormatSpec format = {.grouped = strchr(spec, ',') != NULL};
    for (int *field = &format.width; *spec; spec++) {
        if (strchr("<>^", *spec)) {
            format.align = *spec;
        } else if (strchr("fd", *spec)) {
            format.style = *spec;
        } else if (*spec == '.') {
            format.has_precision = true;
            field = &format.precision;
        } else if (*spec != ',') {
            format.zero_padded |= *spec == '0' && format.width == 0 && !format.has_precision;
            *field = *field * 10 + (*spec - '0');
        }
    }
    return format;
}

/* The text, or the message of its failure. */
static const char *formatted(Reporting *r, Value value, const char *spec) {
    if (setjmp(fake_call.escape)) {
        return fake_call.message;
    }
    FormatSpec format = format_from(spec);
    return arena_str(&r->arena, value_format(&(Call){.arena = &r->arena}, value, &format)).data;
}

/* The expected text is what Python's format() gives. */
static void formats_agree_with_python(void **state) {
    const struct {
        Value value;
        const char *spec, *text;
    } cases[] = {
        {NUMBER(3.14159), ".2f", "3.14"},
        {NUMBER(3.14159), "f", "3.141590"},
        {NUMBER(3.14159), ".3", "3.14"},
        {NUMBER(3.14159), "^9.1f", "   3.1   "},
        {NUMBER(3.14159), "08.2f", "00003.14"},
        {NUMBER(-1234567.891), ",.2f", "-1,234,567.89"},
        {NUMBER(-1234567.891), "016,.1f", "-0,001,234,567.9"},
        {NUMBER(-1234567.891), ">14,.0f", "    -1,234,568"},
        {NUMBER(1234), "03d", "1234"},
        {NUMBER(1234), ",d", "1,234"},
        {NUMBER(1234), "08,d", "0,001,234"},
        {NUMBER(1234), "07,d", "001,234"},
        {NUMBER(1234), "09,d", "0,001,234"},
        {NUMBER(1234), "<06d", "123400"},
        {NUMBER(1234), ">8", "    1234"},
        {NUMBER(1234), ",", "1,234"},
        {NUMBER(-7), "03d", "-07"},
        {NUMBER(-7), ">05d", "000-7"},
        {NUMBER(-7), "^5", " -7  "},
        {NUMBER(2.5), ".0f", "2"},
        {NUMBER(1e+20), ",.0f", "100,000,000,000,000,000,000"},
        {STRING("héllo"), "8", "héllo   "},
        {STRING("héllo"), ">8", "   héllo"},
        {STRING("héllo"), "^8", " héllo  "},
        {STRING("héllo"), ".2", "hé"},
        {STRING("héllo"), "07", "héllo00"},
        {STRING("héllo"), "3", "héllo"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_string_equal(formatted(*state, cases[i].value, cases[i].spec), cases[i].text);
    }
}

static void formats_cover_the_other_kinds(void **state) {
    Reporting *r = *state;
    assert_string_equal(formatted(r, NUMBER(sin(NUMBER_PI)), ""), "0");
    assert_string_equal(formatted(r, NUMBER(2.5), "d"), "3");
    assert_string_equal(formatted(r, value_angle(90), ""), "90deg");
    assert_string_equal(formatted(r, value_vector(1, -0.01), ".1f"), "(1.0, 0.0)");
    assert_string_equal(formatted(r, COLOR(255, 0, 16, 128), ">10"), " #ff001080");
    assert_string_equal(formatted(r, STRING("e\u0301"), ">3"), "  e\u0301");
    assert_int_equal(strlen(formatted(r, NUMBER(1), "5000")), 5000);
    assert_holds(formatted(r, STRING("x"), "d"), "is for numbers");
    assert_holds(formatted(r, NUMBER(1), ".2d"), "write `.2f`");
    assert_holds(formatted(r, NUMBER(1), ".101f"), "at most 100");
    assert_holds(formatted(r, NUMBER(1), "2000000000"), "more than a string can hold");
}

static void numbers_are_decimal_and_stay_within_their_text(void **state) {
    (void)state;
    double value = 0;
    assert_true(number_scan(str_from("0x10"), &value) == 1 && value == 0);
    assert_true(number_scan((Str){"1234e5", 2}, &value) == 2 && value == 12);
    assert_true(number_scan((Str){"1e+5", 3}, &value) == 1 && value == 1);
    const char *const refused[] = {" 1", "inf", "nan", "+", "-.e1"};
    for (size_t i = 0; i < COUNT_OF(refused); i++) {
        assert_int_equal(number_scan(str_from(refused[i]), &value), 0);
    }
}

static void short_numbers_agree_with_strtod(void **state) {
    (void)state;
    uint64_t bits = 1;
    for (int i = 0; i < 20000; i++) {
        bits = bits * 6364136223846793005U + 1442695040888963407U;
        char text[64];
        snprintf(text, sizeof text, "%+.*f", i % 17, (double)(int64_t)bits / pow(10, 3 + i % 19));
        double value = NAN, expected = strtod(text, NULL);
        assert_int_equal(number_scan(str_from(text), &value), strlen(text));
        assert_memory_equal(&value, &expected, sizeof value);
    }
}

static void json_keeps_order_and_kinds(void **state) {
    Reporting *r = *state;
    Value value = from_json(r, "{\"z\": [1.5e1, true, null], \"#\": \"\\ud83d\\ude00\\n\", \"a\": {}}\n");
    assert_string_equal(described(r, value), "{ z: [15, true, null], \"#\": \"😀\\n\", a: {} }");
    assert_int_equal(items_find(value.items, str_from("#"))->kind, TYPE_STRING);
    assert_null(items_find(value.items, str_from("b")));
}

static void json_strings_and_numbers_are_decoded(void **state) {
    Reporting *r = *state;
    Value text = from_json(r, "\"\\\"\\\\\\/\\b\\f\\n\\r\\t\t\\u0041\\u00E9\\u754c\\udbff\\udfff\\\\\"");
    assert_true(str_is(text.string, "\"\\/\b\f\n\r\t\tAé界\U0010ffff\\"));
    assert_string_equal(described(r, from_json(r, "[-0.5, 1E+2, false, \"\", [], {\"\": 0}]")),
                        "[-0.5, 100, false, \"\", [], { \"\": 0 }]");
    buffer_clear(&r->text);
    buffer_format(&r->text, "0.5%0100d", 0);
    assert_true(from_json(r, buffer_text(&r->text)).number == 0.5);
}

static void json_mistakes_have_place_and_cause(void **state) {
    const char *const cases[][2] = {
        {"[1,\n]", "1:3: error: JSON does not allow a trailing comma"},
        {"[1, // x", "1:5: error: JSON does not allow comments"},
        {"{'a': 1}", "1:2: error: JSON strings take double"},
        {"[NaN]", "1:2: error: JSON has no NaN"},
        {"1 2", "1:3: error: unexpected text"},
        {"[[1]", "1:1: error: this `[` is never"},
        {"01", "not a JSON number"},
        {"1e999", "too large"},
        {" ", "empty"},
        {"\"a", "not closed"},
        {"\"\\", "no such escape"},
        {"\"\\u0000\"", "NUL"},
        {"\"\\ud83d\"", "surrogate"},
        {"\"\\ude00\\ud83d\"", "surrogate"},
        {"\"\\u12\"", "four hex digits"},
        {"[\"a\n\"]", "1:2: error: this string is not closed"},
        {"[1.]", "not a JSON number"},
        {"[True]", "lower case"},
        {"[1 2]", "1:4: error: expected `,` or `]`"},
        {"{\"a\" 1}", "expected `:`"},
        {"{\"a\":{\"a\":1},\"a\":2}", "1:14: error: the key \"a\" appears twice"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_int_equal(from_json(*state, cases[i][0]).kind, TYPE_ERROR);
        assert_holds(reporting_take(*state), cases[i][1]);
    }
}

static void json_stops_at_its_limits(void **state) {
    Reporting *r = *state;
    char text[2 * LIMIT_NESTING + 3] = {0};
    for (size_t depth = LIMIT_NESTING; depth <= LIMIT_NESTING + 1; depth++) {
        memset(text, '[', depth);
        memset(text + depth, ']', depth);
        assert_int_equal(from_json(r, text).kind, depth == LIMIT_NESTING ? TYPE_LIST : TYPE_ERROR);
    }
    assert_holds(reporting_take(r), "1:257: error: JSON is nested more than 256 deep");
    arena_free(&r->arena);
    r->arena.limit = 64;
    assert_int_equal(from_json(r, "[[1], [2]]").kind, TYPE_ERROR);
    assert_holds(reporting_take(r), "out of memory");
}

static void records_compare_and_blend_by_key(void **state) {
    Reporting *r = *state;
    Call call = {.arena = &r->arena};
    Value a = from_json(r, "{\"x\": 0, \"y\": [2, 4]}"), b = from_json(r, "{\"y\": [4, 8], \"x\": 10}");
    assert_true(value_can_lerp(&call, a, b));
    assert_false(value_equal(&call, a, b));
    assert_true(value_equal(&call, value_lerp(&call, a, b, 1.5),
                            from_json(r, "{\"y\": [5, 10], \"x\": 15.0000000001}")));
    assert_false(value_can_lerp(&call, a, from_json(r, "{\"x\": 0, \"y\": [2]}")));
    assert_string_equal(described(r, value_lerp(&call, STRING("a"), STRING("b"), 0.99)), "\"a\"");
}

static void a_colour_blends_with_a_gradient(void **state) {
    Call call = {.arena = &((Reporting *)*state)->arena};
    const GradientStop stops[] = {{0, {0, 0, 0, 1}}, {1, {200, 0, 0, 1}}};
    Value paint = {.kind = TYPE_PAINT, .gradient = &(Gradient){.to = {8, 0}, .count = 2, .stops = stops}};
    const Gradient *blend = value_lerp(&call, COLOR(100, 0, 0, 255), paint, 0.5).gradient;
    assert_true(blend->to.x == 8 && blend->stops[0].color.r == 50 && blend->stops[1].color.r == 150);
}

static void kept_values_outlive_their_arena(void **state) {
    Reporting *r = *state;
    KeptValue kept = {0};
    assert_true(value_keep(&kept, from_json(r, "[{\"key\": [\"text\", \"\"]}]")));
    arena_free(&r->arena);
    assert_true(value_keep(&kept, kept.value.items->values[0]));
    assert_string_equal(described(r, kept.value), "{ key: [\"text\", \"\"] }");
    Value deep = NUMBER(1);
    for (int i = 0; i <= VALUE_DEPTH_LIMIT; i++) {
        deep = list_of(&r->arena, VALUES(deep, deep));
    }
    assert_false(value_keep(&kept, deep));
    assert_holds(described(r, deep), "[[[...");
    assert_holds(formatted(r, deep, ""), "nested more than");
    kept_value_free(&kept);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        REPORTING_TEST(formats_agree_with_python),
        REPORTING_TEST(formats_cover_the_other_kinds),
        REPORTING_TEST(json_keeps_order_and_kinds),
        REPORTING_TEST(json_mistakes_have_place_and_cause),
        REPORTING_TEST(json_strings_and_numbers_are_decoded),
        REPORTING_TEST(numbers_are_decimal_and_stay_within_their_text),
        REPORTING_TEST(short_numbers_agree_with_strtod),
        REPORTING_TEST(json_stops_at_its_limits),
        REPORTING_TEST(records_compare_and_blend_by_key),
        REPORTING_TEST(a_colour_blends_with_a_gradient),
        REPORTING_TEST(kept_values_outlive_their_arena),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
