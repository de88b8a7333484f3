/* Progress and cancelling while an output is fitted to "max-size". */
#include "support/test_folder.h"

#include <anim/anim.h>

#include <unistd.h>

static const char source[] = "scene { size: 64x32; fps: 25; duration: 2s; background: navy }\n"
                             "circle { position: (8 + frame * 0.9, 16); radius: 9; fill: gold }\n";

typedef struct {
    int64_t cancel_from, done, total;
    bool went_back;
} Watch;

static bool watch_fitting(void *user, const char *stage, int64_t done, int64_t total) {
    Watch *watch = user;
    if (strcmp(stage, "fitting") != 0) {
        return true;
    }
    watch->went_back = watch->went_back || done < watch->done || done > total;
    watch->done = done;
    watch->total = total;
    return done < watch->cancel_from;
}

/* Exports, and checks that there is a file and a note only after a success. */
static AnimStatus export_watched(Watch *watch) {
    const char *path = "a.gif";
    AnimContext *context = anim_context_create();
    AnimInput *input;
    assert_int_equal(anim_set_option(context, "max-size", "2K"), ANIM_OK);
    assert_int_equal(anim_open_memory(context, "scene", source, strlen(source), &input), ANIM_OK);
    anim_set_progress(context, watch_fitting, watch);
    AnimStatus status = anim_export(input, &path, 1);
    assert_int_equal(anim_diagnostic_count(context), status == ANIM_OK);
    assert_int_equal(unlink(path) == 0, status == ANIM_OK);
    assert_folder_holds(".", "");
    if (status == ANIM_OK) {
        assert_in_range(anim_output_bytes(input, 0), 1434, 2048);
        assert_in_range(anim_output_frames(input, 0), 2, 49);
    }
    anim_input_free(input);
    anim_context_free(context);
    return status;
}

static void progress_rises_to_its_total(void **state) {
    (void)state;
    Watch watch = {.cancel_from = INT64_MAX};
    assert_int_equal(export_watched(&watch), ANIM_OK);
    assert_false(watch.went_back);
    assert_true(watch.total > 0);
    assert_int_equal(watch.done, watch.total);
}

static void cancelling_works_in_every_trial(void **state) {
    (void)state;
    Watch whole = {.cancel_from = INT64_MAX};
    export_watched(&whole);
    for (int64_t step = 0; step <= 24; step++) {
        Watch watch = {.cancel_from = whole.total * step / 24};
        assert_int_equal(export_watched(&watch), ANIM_CANCELLED);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        FOLDER_TEST(progress_rises_to_its_total),
        FOLDER_TEST(cancelling_works_in_every_trial),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
