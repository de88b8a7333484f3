/* Every row of the table of options is complete, and anim_set_option follows it. */
#include "api/context.h"
#include "codec/format.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>

#include <cmocka.h>

static void rows_are_distinct(void **state) {
    (void)state;
    for (size_t i = 0; i < option_count(); i++) {
        const Option *a = option_at(i);
        assert_ptr_equal(option_named(str_from(a->name)), a);
        for (size_t j = 0; j < i; j++) {
            const Option *b = option_at(j);
            assert_true(!a->letter || a->letter != b->letter);
            assert_true(a->is_command_only != b->is_command_only || a->offset != b->offset);
        }
    }
}

static void rows_are_complete(void **state) {
    (void)state;
    for (size_t i = 0; i < option_count(); i++) {
        const Option *option = option_at(i);
        assert_true(option->verbs != 0 || !option->is_command_only);
        assert_true(!option->repeats_as || option_named(str_from(option->repeats_as))->kind == OPTION_LIST);
        assert_int_equal(option->placeholder == NULL, option->kind == OPTION_SWITCH);
        assert_true(!option_choice(option, 0) || option->completion == COMPLETE_NOTHING ||
                    option->kind == OPTION_STRING);
        if (option->parse || option->accepts) {
            assert_true(option->expected || option_choice(option, 0));
        }
    }
}

/* A value that the option takes, and that differs from its default. */
static const char *sample_value(const Option *option, char digits[16]) {
    static const char *const custom[][2] = {
        {"COLOUR", "red"}, {"TIME", "2s"}, {"WxH", "8x16"}, {"WxH+X+Y", "4x3+2+1"}};
    for (size_t i = 0; option->placeholder && i < COUNT_OF(custom); i++) {
        if (strcmp(option->placeholder, custom[i][0]) == 0) {
            return custom[i][1];
        }
    }
    snprintf(digits, 16, "%d", option->kind == OPTION_INTEGER ? option->high : 2);
    return option->kind == OPTION_SWITCH ? "true"
           : option_choice(option, 0)    ? option_choice(option, 1)
                                         : digits;
}

static bool is_zero(const char *bytes, size_t size) {
    return size == 0 || (bytes[0] == 0 && memcmp(bytes, bytes + 1, size - 1) == 0);
}

static void library_rows_set_their_own_member_and_reset_it(void **state) {
    (void)state;
    AnimContext *context = anim_context_create();
    const char *bytes = (const char *)&context->options;
    for (size_t i = 0; i < option_count(); i++) {
        const Option *option = option_at(i);
        char digits[16];
        AnimStatus status = anim_set_option(context, option->name, sample_value(option, digits));
        assert_int_equal(status, option->is_command_only ? ANIM_BAD_ARGUMENT : ANIM_OK);
        if (!option->is_command_only) {
            size_t end = option->offset + option->size;
            assert_true(is_zero(bytes, option->offset) && is_zero(bytes + end, sizeof(Options) - end));
            assert_false(is_zero(bytes + option->offset, option->size));
            assert_int_equal(anim_set_option(context, option->name, NULL), ANIM_OK);
        }
        assert_true(is_zero(bytes, sizeof(Options)));
    }
    anim_context_free(context);
}

static void choices_and_bounds_are_what_a_row_takes(void **state) {
    (void)state;
    AnimContext *context = anim_context_create();
    CommandOptions command = {0};
    for (size_t i = 0; i < option_count(); i++) {
        const Option *option = option_at(i);
        for (size_t choice = 0; option_choice(option, choice); choice++) {
            assert_int_equal(option_set(option, option_choice(option, choice), &command, context), ANIM_OK);
            if (option->kind == OPTION_STRING) {
                continue; /* any other word names a file */
            }
            assert_int_equal(option_set(option, "other", &command, context), ANIM_BAD_ARGUMENT);
            const char *message = anim_diagnostic_message(context, 0);
            assert_non_null(strstr(message, option_choice(option, choice)));
            anim_diagnostics_clear(context);
        }
        const int numbers[] = {option->low, option->high, option->low - 1, option->high + 1};
        for (size_t n = 0; option->kind == OPTION_INTEGER && n < COUNT_OF(numbers); n++) {
            char digits[16];
            snprintf(digits, sizeof digits, "%d", numbers[n]);
            assert_int_equal(option_set(option, digits, &command, context),
                             n < 2 ? ANIM_OK : ANIM_BAD_ARGUMENT);
            anim_diagnostics_clear(context);
        }
    }
    command_options_free(&command);
    anim_context_free(context);
}

static void format_offers_every_format_that_can_be_written(void **state) {
    (void)state;
    const Option *option = option_named(str_from("format"));
    size_t offered = 0;
    for (size_t i = 0; i < format_count(); i++) {
        if (format_can_write(format_at(i))) {
            assert_string_equal(option_choice(option, offered++), format_at(i)->name);
        }
    }
    assert_null(option_choice(option, offered));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rows_are_distinct),
        cmocka_unit_test(rows_are_complete),
        cmocka_unit_test(library_rows_set_their_own_member_and_reset_it),
        cmocka_unit_test(choices_and_bounds_are_what_a_row_takes),
        cmocka_unit_test(format_offers_every_format_that_can_be_written),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
