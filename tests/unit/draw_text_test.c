/* anim_draw_text, where the command cannot reach it. */
#include <anim/anim.h>

#include <limits.h>
#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

static void draws_text_and_pixels_by_turns_and_refuses_bad_arguments(void **state) {
    (void)state;
    static const char source[] =
        "scene { grid: 3x2; cell: 1x1; duration: 2f }\ntext { content: \"a{frame}\" }\n";
    AnimContext *context = anim_context_create();
    AnimInput *input;
    assert_int_equal(anim_open_memory(context, "grid", source, strlen(source), &input), ANIM_OK);
    const char *text;
    uint8_t rgba[3 * 2 * 4];
    assert_int_equal(anim_draw_text(input, 1, INT_MAX, INT_MAX, &text), ANIM_OK);
    assert_string_equal(text, "a1.\n...\n");
    assert_int_equal(anim_width(input) * anim_height(input), 6);
    assert_int_equal(anim_draw(input, 1, rgba, sizeof rgba / 2), ANIM_OK);
    assert_int_equal(anim_draw_text(input, 0, 2, 1, &text), ANIM_OK);
    assert_string_equal(text, "a0\n");

    assert_int_equal(anim_draw_text(input, 2, 1, 1, &text), ANIM_BAD_ARGUMENT);
    assert_int_equal(anim_draw_text(input, 0, 0, 1, &text), ANIM_BAD_ARGUMENT);
    assert_int_equal(anim_draw_text(input, 0, 1, -1, &text), ANIM_BAD_ARGUMENT);
    assert_null(text);
    assert_int_equal(anim_diagnostic_count(context), 3);
    anim_input_free(input);
    anim_context_free(context);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(draws_text_and_pixels_by_turns_and_refuses_bad_arguments)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
