/* Under "strict", an export that fails has replaced nothing, and one that has replaced its outputs succeeds.
 */
#include "support/test_folder.h"

#include <anim/anim.h>
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

static bool frames_are_stuck;

/* Stands in for the C library's, since root can remove a file whatever its permissions. */
int unlink(const char *name) {
    if (frames_are_stuck && strstr(name, ".txt")) {
        errno = EPERM;
        return -1;
    }
    return unlinkat(AT_FDCWD, name, 0);
}

static AnimStatus export_strictly(AnimContext *context, const char *output) {
    static const char source[] = "scene { size: 8x2; fps: 2; duration: 1s; background: red }\n";
    AnimInput *input;
    assert_int_equal(anim_set_option(context, "strict", "true"), ANIM_OK);
    assert_int_equal(anim_open_memory(context, "scene", source, strlen(source), &input), ANIM_OK);
    AnimStatus status = anim_export(input, &output, 1);
    anim_input_free(input);
    return status;
}

static void warning_after_the_commit_does_not_fail(void **state) {
    (void)state;
    AnimContext *context = anim_context_create();
    test_file_write("2.txt", "stale");
    frames_are_stuck = true;
    AnimStatus status = export_strictly(context, "%d.txt");
    frames_are_stuck = false;
    assert_int_equal(status, ANIM_OK);
    assert_int_equal(anim_diagnostic_count(context), 1);
    assert_int_equal(anim_diagnostic_severity(context, 0), ANIM_WARNING);
    assert_folder_holds(".", "0.txt 1.txt 2.txt");
    anim_context_free(context);
}

typedef struct {
    AnimContext *context;
    int calls, warns_at;
} LateWarning;

static bool warn_at_call(void *user, const char *stage, int64_t done, int64_t total) {
    (void)stage, (void)done, (void)total;
    LateWarning *late = user;
    if (late->calls++ == late->warns_at) {
        anim_report(late->context, ANIM_WARNING, "late", NULL);
    }
    return true;
}

static void warning_at_any_earlier_moment_keeps_the_old_files(void **state) {
    (void)state;
    test_file_write("out.gif", "old");
    test_file_write("0.txt", "a\n");
    bool has_warned = true;
    for (int moment = 0; has_warned; moment++) {
        LateWarning late = {anim_context_create(), 0, moment};
        assert_int_equal(anim_set_option(late.context, "depfile", "out.d"), ANIM_OK);
        AnimInput *input;
        assert_int_equal(anim_open_file(late.context, "0.txt", &input), ANIM_OK);
        anim_set_progress(late.context, warn_at_call, &late);
        assert_int_equal(anim_set_option(late.context, "strict", "true"), ANIM_OK);
        AnimStatus status = anim_export(input, (const char *[]){"out.gif"}, 1);
        has_warned = late.calls > moment;
        assert_true(has_warned || moment > 0);
        assert_int_equal(status, has_warned ? ANIM_FAILED : ANIM_OK);
        assert_folder_holds(".", has_warned ? "0.txt out.gif" : "0.txt out.d out.gif");
        if (has_warned) {
            assert_file_holds("out.gif", "old");
        }
        anim_input_free(input);
        anim_context_free(late.context);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        FOLDER_TEST(warning_after_the_commit_does_not_fail),
        FOLDER_TEST(warning_at_any_earlier_moment_keeps_the_old_files),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
