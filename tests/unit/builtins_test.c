#include "scene/builtins/groups.h"
#include "support/fake_call.h"

#define LIST(...) list_of(&r->arena, VALUES(__VA_ARGS__))
#define CHECK(expected, name, signature, ...)                                                                \
    assert_string_equal(outcome(r, name, signature, VALUES(__VA_ARGS__)), expected)
#define CHECK_FAILS(part, name, signature, ...)                                                              \
    assert_holds(outcome(r, name, signature, VALUES(__VA_ARGS__)), part)

static CallFunction *find_form(const char *name, const char *signature) {
    const Builtin *const tables[] = {operator_builtins, maths_builtins, vector_builtins,
                                     color_builtins,    list_builtins,  easing_builtins};
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        for (const Builtin *form = tables[i]; form->name; form++) {
            if (strcmp(form->name, name) == 0 && strcmp(form->signature, signature) == 0) {
                return form->function;
            }
        }
    }
    return NULL;
}

/* The result as source would write it, or the message of the failure. */
static const char *outcome(Reporting *r, const char *name, const char *signature, const Value *args,
                           size_t count) {
    if (setjmp(fake_call.escape)) {
        return fake_call.message;
    }
    CallFunction *function = find_form(name, signature);
    return function ? described(r, function(&(Call){.arena = &r->arena, .args = args, .count = count}))
                    : "no such form";
}

static void operators_go_part_by_part(void **state) {
    Reporting *r = *state;
    CHECK("(9, 8)", "-", "nv>v", NUMBER(10), value_vector(1, 2));
    CHECK("(3, 8)", "*", "vv>v", value_vector(1, 2), value_vector(3, 4));
    CHECK("(4, 2)", "%", "vn>v", value_vector(-1, 7), NUMBER(5));
    CHECK("(4, 9)", "^", "vn>v", value_vector(2, 3), NUMBER(2));
    CHECK("\"ab\"", "+", "ss>s", STRING("a"), STRING("b"));
    CHECK("division by zero", "/", "vv>v", value_vector(1, 2), value_vector(3, 0));
}

static void maths_keeps_to_the_tolerance(void **state) {
    Reporting *r = *state;
    CHECK("6", "floor", "n>n", NUMBER(0.6 / 0.1));
    CHECK("(3, -2)", "round", "v>v", value_vector(2.5, -2.5));
    CHECK("(0, -1)", "sign", "v>v", value_vector(1e-12, -3));
    CHECK("(0, 5)", "clamp", "vnn>v", value_vector(-1, 9), NUMBER(0), NUMBER(5));
    CHECK("45deg", "lerp", "aan>a", value_angle(0), value_angle(90), NUMBER(0.5));
    CHECK("1", "min", "nn*>n", NUMBER(3), NUMBER(2), NUMBER(1));
    CHECK("(3, 4)", "max", "V>v", LIST(value_vector(1, 4), value_vector(3, 2)));
    CHECK("0.5", "sin", "a>n", value_angle(30));
    CHECK("0", "sqrt", "n>n", NUMBER(-1e-12));
    CHECK("180deg", "atan2", "nn>a", NUMBER(-0.0), NUMBER(-1));
    CHECK("(0, 2)", "polar", "na>v", NUMBER(2), value_angle(90));
    CHECK("90deg", "angle", "v>a", value_vector(0, 2));
    CHECK("5", "distance", "vv>n", value_vector(1, 1), value_vector(4, 5));
    CHECK_FAILS("at least one item", "min", "N>n", value_list(items_create(&r->arena, 0)));
    CHECK_FAILS("not negative", "sqrt", "n>n", NUMBER(-1));
    CHECK_FAILS("above 0", "log", "n>n", NUMBER(0));
    CHECK_FAILS("infinite", "tan", "a>n", value_angle(270));
    CHECK_FAILS("lower bound of 2", "clamp", "nnn>n", NUMBER(0), NUMBER(2), NUMBER(1));
}

static void colours_follow_css(void **state) {
    Reporting *r = *state;
    Value red = COLOR(255, 0, 0, 255), point = value_vector(0, 0);
    CHECK("#ff000a80", "rgb", "nnnn>c", NUMBER(300), NUMBER(-1), NUMBER(10), NUMBER(0.5));
    CHECK("#663399", "hsl", "ann>c", value_angle(-90), NUMBER(0.5), NUMBER(0.4));
    CHECK("#ff8000", "hsl", "nnn>c", NUMBER(30), NUMBER(1), NUMBER(0.5));
    CHECK("#ff00004d", "alpha", "cn>c", red, NUMBER(0.3));
    CHECK("<gradient>", "radial_gradient", "vnC>p", point, NUMBER(1), LIST(red));
    CHECK_FAILS("has 1 for 2", "linear_gradient", "vvCN>p", point, point, LIST(red, red), LIST(NUMBER(0)));
    CHECK_FAILS("0 follows 1", "linear_gradient", "vvCN>p", point, point, LIST(red, red),
                LIST(NUMBER(1), NUMBER(0)));
    CHECK_FAILS("one is 50", "linear_gradient", "vvCN>p", point, point, LIST(red), LIST(NUMBER(50)));
}

static void lists_and_strings_count_whole_items(void **state) {
    Reporting *r = *state;
    CHECK("[0, 0.1, 0.2]", "range", "nnn>N", NUMBER(0), NUMBER(0.1 + 0.2), NUMBER(0.1));
    CHECK("[3, 1]", "range", "nnn>N", NUMBER(3), NUMBER(0), NUMBER(-2));
    CHECK("[]", "range", "n>N", NUMBER(-2));
    CHECK("too many items", "range", "nn>N", NUMBER(-1e308), NUMBER(1e308));
    CHECK_FAILS("cannot be 0", "range", "nnn>N", NUMBER(0), NUMBER(1), NUMBER(0));
    CHECK("\"🇯🇵c\"", "slice", "snn>s", STRING("e\u0301🇯🇵c"), NUMBER(1.9), NUMBER(1e300));
    CHECK("[1]", "slice", "lnn>1", LIST(NUMBER(1), NUMBER(2)), NUMBER(-4), NUMBER(1));
    CHECK("2", "len", "s>n", STRING("e\u0301🇯🇵"));
    CHECK("(4, 6)", "sum", "V>v", LIST(value_vector(1, 2), value_vector(3, 4)));
    CHECK("[-1, 2, 2, 3, 10]", "sort", "N>N", LIST(NUMBER(3), NUMBER(2), NUMBER(10), NUMBER(-1), NUMBER(2)));
    CHECK("[\"\", \"a\", \"ab\", \"é\"]", "sort", "S>S",
          LIST(STRING("é"), STRING("ab"), STRING(""), STRING("a")));
    CHECK("[\"a\", \"\", \"b\", \"\"]", "split", "ss>S", STRING("a----b--"), STRING("--"));
    CHECK("[\"a\", \"🇯🇵\"]", "split", "s>S", STRING("a🇯🇵"));
    fake_call.operations = 0;
    CHECK("3", "sum", "N>n", LIST(NUMBER(1), NUMBER(2)));
    assert_int_equal(fake_call.operations, 2);
}

static void easings_check_their_arguments(void **state) {
    Reporting *r = *state;
    CHECK("ease", "cubic_bezier", "nnnn>e", NUMBER(0.25), NUMBER(0.1), NUMBER(0.25), NUMBER(1));
    CHECK("hold", "steps", "n>e", NUMBER(1));
    CHECK_FAILS("`x2`", "cubic_bezier", "nnnn>e", NUMBER(0), NUMBER(5), NUMBER(2), NUMBER(1));
    CHECK_FAILS("whole number", "steps", "n>e", NUMBER(2.5));
    CHECK_FAILS("from 0 to 1", "spring", "n>e", NUMBER(-1));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        REPORTING_TEST(operators_go_part_by_part),
        REPORTING_TEST(maths_keeps_to_the_tolerance),
        REPORTING_TEST(colours_follow_css),
        REPORTING_TEST(lists_and_strings_count_whole_items),
        REPORTING_TEST(easings_check_their_arguments),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
