/* What a checked scene tells about itself: its marks, and the defaults that it takes as an overlay. */
#include "check/check.h"
#include "scene/scene_info.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

static Scene *check(const char *text, const Underlay *underlay) {
    CheckRequest request = {.name = "test.anim",
                            .bytes = str_from(text),
                            .underlay = underlay,
                            .files = files_create(),
                            .diagnostics = diagnostics_create()};
    Scene *scene = check_scene(&request);
    files_free(request.files);
    diagnostics_free(request.diagnostics);
    assert_non_null(scene);
    return scene;
}

static void marks_are_in_order_of_the_scenes_time(void **state) {
    (void)state;
    Scene *scene = check("timeline { wait 3s; mark late }\n"
                         "group { start: 1s; time_scale: 2; timeline { mark first; wait 1s; mark inner } }\n",
                         NULL);
    const Mark expected[] = {{"first", 1}, {"inner", 1.5}, {"late", 3}};
    const SceneInfo *info = scene_info(scene);
    assert_int_equal(info->mark_count, COUNT_OF(expected));
    for (size_t i = 0; i < COUNT_OF(expected); i++) {
        assert_string_equal(info->marks[i].name, expected[i].name);
        assert_true(info->marks[i].time == expected[i].time);
    }
    scene_free(scene);
}

static void an_overlay_takes_the_defaults_of_its_underlay(void **state) {
    (void)state;
    Scene *scene = check("rect { size: scene.size; x: t; end: 1s }", &(Underlay){30, 20, 4});
    const SceneInfo *info = scene_info(scene);
    assert_int_equal(info->width, 30);
    assert_int_equal(info->height, 20);
    assert_int_equal(info->frame_count, 100);
    assert_false(info->opaque);
    scene_free(scene);
}

static void what_an_overlay_sets_wins(void **state) {
    (void)state;
    Scene *scene = check("scene { width: 8; duration: 1s; background: red }", &(Underlay){30, 20, 4});
    const SceneInfo *info = scene_info(scene);
    assert_int_equal(info->width, 8);
    assert_int_equal(info->height, 20);
    assert_int_equal(info->frame_count, 25);
    assert_true(info->opaque);
    scene_free(scene);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(marks_are_in_order_of_the_scenes_time),
        cmocka_unit_test(an_overlay_takes_the_defaults_of_its_underlay),
        cmocka_unit_test(what_an_overlay_sets_wins),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
