/* SVG path data: every spelling, the geometry of arcs, and what mistakes say. */
#include "base/number.h"
#include "draw/path.h"
#include "draw/path_svg.h"
#include "support/test_drawing.h"

static const Path *parse(void **state, const char *data) {
    char problem[PATH_PROBLEM_SIZE];
    const Path *path = path_from_svg(&((Reporting *)*state)->arena, (Str){data, strlen(data)}, problem);
    assert_string_equal(problem, "");
    assert_non_null(path);
    return path;
}

static void spellings_agree(void **state) {
    static const char *const pairs[][2] = {
        {"M1.5.5-1-2+3.e1,1E-1", "M 1.5 0.5 L -1 -2 L 30 0.1"},
        {"m1 1 2 2 1 0h1 1v2-1", "M1 1 L3 3 L4 3 L5 3 L6 3 L6 5 L6 4"},
        {"\t\r\nM\f1 ,\n2\u00a0H3V4 ", "M1 2 L3 2 L3 4"},
        {"M1 1h4v4zl1 0zzm1 1h1", "M1 1 L5 1 L5 5 Z M1 1 L2 1 Z M2 2 L3 2"},
        {"M1 1c1 0 2 1 2 2s1 2 2 2 1 1 2 2", "M1 1 C2 1 3 2 3 3 C3 4 4 5 5 5 C6 5 6 6 7 7"},
        {"M1 1q3 0 3 3t3 3 3 3", "M1 1 Q4 1 4 4 Q4 7 7 7 Q10 7 10 10"},
        {"M0 0Q3 0 3 3S4 4 5 5T8 8", "M0 0 C2 0 3 1 3 3 C3 3 4 4 5 5 Q5 5 8 8"},
        {"M1 1a1 1 0 011 1 1 1 0 10.5.5", "M1 1 A1 1 0 0 1 2 2 A1 1 0 1 0 2.5 2.5"},
        {"M0 0A0 5 0 0 1 4 4A5 5 0 1 1 4 4", "M0 0 L4 4"},
        {"M0 0A-5-5 0 0 1 4 4", "M0 0 A5 5 0 0 1 4 4"},
        {" \n", ""},
    };
    for (size_t i = 0; i < COUNT_OF(pairs); i++) {
        if (!path_equal(parse(state, pairs[i][0]), parse(state, pairs[i][1]))) {
            fail_msg("%s", pairs[i][0]);
        }
    }
    const Path *path = parse(state, "M1 2L3 4C5 6 7 8 9 10Z");
    assert_int_equal(path->verb_count, 4);
    assert_memory_equal(path->verbs, ((uint8_t[]){PATH_MOVE, PATH_LINE, PATH_CUBIC, PATH_CLOSE}), 4);
    assert_int_equal(path->point_count, 5);
    assert_near(path->points[4].y, 10, 0);
}

static void arcs_follow_their_flags_and_radii(void **state) {
    static const struct {
        const char *data;
        Box bounds;
    } cases[] = {
        {"M0 0A10 10 0 0 1 10 10", {{0, 0}, {10, 10}}},
        {"M0 0A10 10 0 1 1 10 10", {{0, -10}, {20, 10}}},
        {"M0 0A10 10 0 1 0 10 10", {{-10, 0}, {10, 20}}},
        {"M0 0A1 2 0 0 1 20 0", {{0, -20}, {20, 0}}},
        {"M0 0A1e-320 1e-320 0 0 0 20 0", {{0, 0}, {20, 10}}},
        {"M0 0A20 10 90 0 0 20 0", {{0, 0}, {20, 20}}},
        {"M0 0A1e300 1e300 0 0 1 20 0", {{0, 0}, {20, 0}}},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Box box = parse(state, cases[i].data)->bounds;
        assert_near(box.min.x, cases[i].bounds.min.x, 1e-4);
        assert_near(box.min.y, cases[i].bounds.min.y, 1e-4);
        assert_near(box.max.x, cases[i].bounds.max.x, 1e-4);
        assert_near(box.max.y, cases[i].bounds.max.y, 1e-4);
    }
    assert_near(path_length(parse(state, "M0 0A10 10 33 1 1 10 10")), 15 * NUMBER_PI, 1e-4);
}

static void mistakes_say_what_and_where(void **state) {
    static const char *const cases[][2] = {
        {"L1 1", "expected `M` or `m` to start the path at character 1: \"▶L1 1\""},
        {"M1", "expected a y coordinate for `M` at character 3, where it ends: \"M1▶\""},
        {"M1,,2", "a y coordinate for `M` at character 4"},
        {"M\u00a01\n1 é", "a command (one of MLHVCSQTAZ, in either case) at character 7: \"M 1 1 ▶é\""},
        {"M0 0z1 1", "a command"},
        {"M0 0a1 1 0 2 1 1 1", "a flag, 0 or 1, for `a` at character 12"},
        {"M0 0hNaN", "an x coordinate for `h`"},
        {"M0 1e999", "the number is too large at character 4"},
        {"M0 0h1e308 1e308", "the coordinates grow too large at character 12"},
        {"M0 0A1e308 1e308 0 1 1 1 0", "the coordinates grow too large"},
        {"M0 0 1 1 2 2 3 3 4 4 5 5 6 6 \033ééééééééééééé", "\"…2 2 3 3 4 4 5 5 6 6 ▶\ufffdéééééééééé…\""},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char problem[PATH_PROBLEM_SIZE];
        Str data = {cases[i][0], strlen(cases[i][0])};
        assert_null(path_from_svg(&((Reporting *)*state)->arena, data, problem));
        assert_holds(problem, cases[i][1]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        REPORTING_TEST(spellings_agree),
        REPORTING_TEST(arcs_follow_their_flags_and_radii),
        REPORTING_TEST(mistakes_say_what_and_where),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
