/* The library as a caller sees it: what the command does not already exercise. */
#include <anim/anim.h>

#include <errno.h>
#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

enum {
    WIDTH = 8,
    STRIDE = WIDTH * 4 + 3 /* padded, and not aligned */
};

static const char walker[] = "param trails = false\n"
                             "scene { size: 8x2; fps: 4; duration: 2s; clear: not trails }\n"
                             "rect dot { size: 1x1; position: (frame, 1) }\n";

static int context_setup(void **state) {
    *state = anim_context_create();
    return *state == NULL;
}

static int context_teardown(void **state) {
    anim_context_free(*state);
    return 0;
}

static AnimInput *open_walker(AnimContext *context) {
    AnimInput *input;
    assert_int_equal(anim_open_memory(context, "walker", walker, strlen(walker), &input), ANIM_OK);
    return input;
}

/* `expected` is the bottom row, with # for black. */
static void assert_frame(AnimInput *input, int64_t index, const char *expected) {
    uint8_t rgba[2 * STRIDE];
    memset(rgba, 7, sizeof rgba);
    assert_int_equal(anim_draw(input, index, rgba, STRIDE), ANIM_OK);
    char row[WIDTH + 1] = {0};
    for (int x = 0; x < WIDTH; x++) {
        row[x] = rgba[STRIDE + 4 * x] == 0 ? '#' : '.';
    }
    assert_string_equal(row, expected);
    assert_int_equal(rgba[STRIDE - 1], 7);
}

static void draws_in_any_order(void **state) {
    AnimInput *input = open_walker(*state);
    assert_int_equal(anim_width(input), WIDTH);
    assert_int_equal(anim_height(input), 2);
    assert_int_equal(anim_columns(input), 0);
    assert_frame(input, 5, ".....#..");
    assert_frame(input, 1, ".#......");
    anim_input_free(input);

    assert_int_equal(anim_set_param(*state, "trails", "true"), ANIM_OK);
    input = open_walker(*state);
    assert_frame(input, 5, "######..");
    assert_frame(input, 5, "######..");
    assert_frame(input, 1, "##......");
    anim_input_free(input);
}

static void draws_edited_frames_in_any_order(void **state) {
    static const char *const options[][2] = {{"frames", "1:6"}, {"reverse", "true"}, {"bounce", "true"}};
    for (size_t i = 0; i < sizeof options / sizeof *options; i++) {
        assert_int_equal(anim_set_option(*state, options[i][0], options[i][1]), ANIM_OK);
    }
    AnimInput *input = open_walker(*state);
    assert_int_equal(anim_set_option(*state, "reverse", NULL), ANIM_OK);
    assert_int_equal(anim_frame_count(input), 10);
    static const int order[] = {3, 9, 0, 0, 5, 4, 6, 1, 8, 2, 7, 5};
    for (size_t i = 0; i < sizeof order / sizeof *order; i++) {
        char expected[] = "........";
        expected[order[i] <= 5 ? 6 - order[i] : order[i] - 4] = '#';
        assert_frame(input, order[i], expected);
    }
    anim_input_free(input);
}

static void refuses_a_bad_frame_or_stride(void **state) {
    AnimInput *input = open_walker(*state);
    uint8_t rgba[2 * STRIDE];
    assert_int_equal(anim_draw(input, 8, rgba, STRIDE), ANIM_BAD_ARGUMENT);
    assert_int_equal(anim_draw(input, -1, rgba, STRIDE), ANIM_BAD_ARGUMENT);
    assert_int_equal(anim_draw(input, 0, rgba, WIDTH * 4 - 1), ANIM_BAD_ARGUMENT);
    assert_int_equal(anim_diagnostic_count(*state), 3);
    anim_input_free(input);
}

static void options_survive_a_bad_value_and_reset(void **state) {
    assert_int_equal(anim_set_option(*state, "frames", "2:4"), ANIM_OK);
    assert_int_equal(anim_set_option(*state, "frames", "5:6x"), ANIM_BAD_ARGUMENT);
    assert_int_equal(anim_set_option(*state, "frame", "1"), ANIM_BAD_ARGUMENT);
    assert_non_null(strstr(anim_diagnostic_format(*state, 1, ANIM_STYLE_PLAIN), "did you mean `frames`?"));
    AnimInput *input = open_walker(*state);
    assert_int_equal(anim_frame_count(input), 3);
    assert_true(anim_frame_time(input, 0) == 0 && anim_frame_time(input, 99) == 0.75);
    assert_frame(input, 0, "..#.....");
    anim_input_free(input);

    assert_int_equal(anim_set_option(*state, "frames", NULL), ANIM_OK);
    input = open_walker(*state);
    assert_int_equal(anim_frame_count(input), 8);
    anim_input_free(input);
}

static void failed_open_gives_places_and_files(void **state) {
    const char source[] = "\nimport \"absent.anim\"";
    AnimInput *input;
    assert_int_equal(anim_open_memory(*state, "importer", source, strlen(source), &input), ANIM_FAILED);
    assert_null(input);
    assert_int_equal(anim_diagnostic_severity(*state, 0), ANIM_ERROR);
    assert_string_equal(anim_diagnostic_file(*state, 0), "importer");
    assert_int_equal(anim_diagnostic_line(*state, 0), 2);
    assert_int_equal(anim_file_count(*state), 1);
    assert_string_equal(anim_file_path(*state, 0), "absent.anim");
    anim_diagnostics_clear(*state);
    assert_int_equal(anim_diagnostic_count(*state), 0);
}

static bool cancel_at_three(void *user, const char *stage, int64_t done, int64_t total) {
    (void)user;
    (void)stage;
    (void)total;
    return done < 3;
}

static void cancelling_is_silent_and_leaves_the_input_usable(void **state) {
    AnimInput *input = open_walker(*state);
    anim_set_progress(*state, cancel_at_three, NULL);
    assert_int_equal(anim_check(input), ANIM_CANCELLED);
    assert_int_equal(anim_diagnostic_count(*state), 0);
    anim_set_progress(*state, NULL, NULL);
    assert_int_equal(anim_check(input), ANIM_OK);
    anim_input_free(input);
}

static bool write_header_only(void *user, const char *data, size_t size) {
    if ((*(int *)user)++ > 0) {
        errno = ENOSPC;
        return false;
    }
    assert_int_equal(size, strlen("frame,t,dot.x\n"));
    assert_memory_equal(data, "frame,t,dot.x\n", size);
    return true;
}

static void trace_stops_at_a_failed_write(void **state) {
    assert_int_equal(anim_add_probe(*state, "dot.x"), ANIM_OK);
    AnimInput *input = open_walker(*state);
    int calls = 0;
    assert_int_equal(anim_trace(input, write_header_only, &calls), ANIM_FAILED);
    assert_int_equal(calls, 2);
    assert_non_null(strstr(anim_diagnostic_message(*state, 0), strerror(ENOSPC)));
    anim_input_free(input);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, context_setup, context_teardown)

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(draws_in_any_order),
        TEST(draws_edited_frames_in_any_order),
        TEST(refuses_a_bad_frame_or_stride),
        TEST(options_survive_a_bad_value_and_reset),
        TEST(failed_open_gives_places_and_files),
        TEST(cancelling_is_silent_and_leaves_the_input_usable),
        TEST(trace_stops_at_a_failed_write),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
