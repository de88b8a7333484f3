/* Formatting memory through the library. The style itself is tested end to end. */
#include <anim/anim.h>

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

static void reads_only_its_bytes_and_accepts_its_own_result(void **state) {
    (void)state;
    AnimContext *context = anim_context_create();
    const char *text;
    size_t size;
    assert_int_equal(anim_format_memory(context, "a", "let a=12345", 7, &text, &size), ANIM_OK);
    assert_string_equal(text, "let a = 1\n");
    assert_int_equal(anim_format_memory(context, "a", text, size, &text, &size), ANIM_OK);
    assert_string_equal(text, "let a = 1\n");
    assert_int_equal(size, strlen(text));
    assert_int_equal(anim_format_memory(context, "a", "", 0, &text, &size), ANIM_OK);
    assert_string_equal(text, "");
    anim_context_free(context);
}

static void a_syntax_error_gives_a_place_and_no_text(void **state) {
    (void)state;
    AnimContext *context = anim_context_create();
    const char *text = "stale";
    size_t size = 1;
    assert_int_equal(anim_format_memory(context, "broken", "\nrect {", 7, &text, &size), ANIM_FAILED);
    assert_null(text);
    assert_int_equal(size, 0);
    assert_string_equal(anim_diagnostic_file(context, 0), "broken");
    assert_int_equal(anim_diagnostic_line(context, 0), 2);
    anim_context_free(context);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_only_its_bytes_and_accepts_its_own_result),
        cmocka_unit_test(a_syntax_error_gives_a_place_and_no_text),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
