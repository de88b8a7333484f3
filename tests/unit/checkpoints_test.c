/* A seek in any order gives the frame of a straight run, steps little, and keeps to its memory. */
#include "api/input.h"
#include "engine/state.h"

#include <setjmp.h>
#include <stdlib.h>

#include <cmocka.h>

enum {
    WIDTH = 96,
    HEIGHT = 64,
    FRAME_BYTES = WIDTH * HEIGHT * 4
};

/* Everything that has a past, and each again within copies within copies. */
static const char busy_scene[] =
    "scene { size: 96x64; fps: 20; duration: 6s; physics: precise }\n"
    "component Busy() {\n"
    "  let label = \"a\"\n"
    "  let bars = [1, 2]\n"
    "  timeline loop { label = \"b{frame}\"; bars -> [random(1, 9), frame % 9] over 0.33s; wait 0.1s }\n"
    "  text { content: \"{label}{once(\"c{frame}\")}{ago(\"d{frame}\", 0.2s)}\"; font_size: 8 }\n"
    "  rect { size: (bars[0], glide([frame % 7, 1], 0.3s)[0]); x: min(since(frame % 9 == 0), 1s) * 20 }\n"
    "  sprite { y: 9; state: frame % 11 == 0 ? \"b\" : \"a\"\n"
    "    state a { frame_time: 2f; rect { size: 2x2 }; rect { size: 3x3 } }\n"
    "    state b { frame_time: 2f; loop: false; resume: true; rect { size: 5x2 }; rect { size: 6x3 } } }\n"
    "  text brief { content: \"e{frame}\"; end: 0.3s; font_size: 6; x: 30 }\n"
    "  text { content: brief.content; font_size: 6; position: (40, 9) }\n"
    "}\n"
    "Busy { y: 40 }\n"
    "emitter { rate: 3.3; life: 1.1s; position: (random(0, 50), random(0, 40)); Busy {}\n"
    "  emitter { rate: 4.1; life: 0.6s; group { velocity: (20, 9); Busy {} } } }\n"
    "for i in range(40) { circle { radius: 2; fill: red; position: (5 + i * 2, 5); start: (i * 7 % 40) * "
    "0.11s\n"
    "  velocity: (random(-50, 50), 0); gravity: (0, 90); collide: true; edges: i % 2 == 0 ? bounce : destroy "
    "} }\n"
    "assert sum([sin(i * t) for i in range(2000)]) < 9999\n"; /* work, which earns checkpoints */

/* Each checkpoint holds over a megabyte. */
static const char heavy_scene[] = "scene { size: 96x64; fps: 20; duration: 10s }\n"
                                  "let many = once([t + i for i in range(50000)])\n"
                                  "rect { size: 4x4; velocity: (9, sum(many) * 0) }\n"
                                  "assert sum(many) + sum(many) + sum(many) + sum(many) > 0\n";

typedef struct {
    AnimContext *context;
    AnimInput *input;
} Opened;

static Opened open_scene(const char *source, const char *fps) {
    Opened opened = {anim_context_create(), NULL};
    assert_true(!fps || anim_set_option(opened.context, "fps", fps) == ANIM_OK);
    if (anim_open_memory(opened.context, "scene.anim", source, strlen(source), &opened.input) != ANIM_OK) {
        fail_msg("%s", anim_diagnostic_format(opened.context, 0, ANIM_STYLE_PLAIN));
    }
    return opened;
}

static void close_scene(Opened opened) {
    anim_input_free(opened.input);
    anim_context_free(opened.context);
}

/* Returns the most frames that a seek had to step. */
static double check_seeks(const char *source, const char *fps) {
    Opened opened = open_scene(source, fps);
    AnimInput *input = opened.input;
    int64_t count = anim_frame_count(input);
    uint8_t *straight = malloc((size_t)count * FRAME_BYTES), frame[FRAME_BYTES];
    assert_non_null(straight);
    for (int64_t i = 0; i < count; i++) {
        assert_int_equal(anim_draw(input, i, straight + i * FRAME_BYTES, (size_t)WIDTH * 4), ANIM_OK);
    }
    const Engine *engine = scene_source_seek(input->whole, count - 1);
    double longest = 0;
    for (int64_t i = 0; i < 2 * count; i++) {
        int64_t index = i < count ? count - 1 - i : i * i * 37 % count;
        double time = anim_frame_time(input, index);
        longest = fmax(longest, (time - engine_seek_origin(engine, time)) * engine->scene->info.fps);
        assert_int_equal(anim_draw(input, index, frame, (size_t)WIDTH * 4), ANIM_OK);
        if (memcmp(frame, straight + index * FRAME_BYTES, FRAME_BYTES) != 0) {
            fail_msg("frame %d differs", (int)index);
        }
    }
    assert_in_range(engine->checkpoints.bytes, 1, CHECKPOINT_BYTES);
    free(straight);
    close_scene(opened);
    return longest;
}

static void test_seeks_give_the_frames_of_a_straight_run(void **state) {
    (void)state;
    assert_true(check_seeks(busy_scene, NULL) < 12);
}

static void test_seeks_between_frames(void **state) {
    (void)state;
    assert_true(check_seeks(busy_scene, "13") < 12);
}

static void test_checkpoints_thin_out_evenly(void **state) {
    (void)state;
    double longest = check_seeks(heavy_scene, "3");
    assert_true(longest > 2 && longest < 15);
}

static void test_a_straight_run_keeps_none(void **state) {
    (void)state;
    Opened opened = open_scene(busy_scene, NULL);
    assert_int_equal(anim_check(opened.input), ANIM_OK);
    const Engine *engine = scene_source_seek(opened.input->whole, anim_frame_count(opened.input) - 1);
    assert_int_equal(engine->checkpoints.count, 0);
    close_scene(opened);
}

/* Returns the frame that the engine has reached after a sample of two frames, and a pass over all. */
static int64_t step_after_sampling(const char *source) {
    Opened opened = open_scene(source, NULL);
    FrameSource *frames = opened.input->frames;
    const Engine *engine = scene_source_seek(opened.input->whole, 0);
    frame_source_expect_sampling(frames, 0);
    for (int64_t i = -2; i < frames->count; i++) {
        Snapshot *snapshot = frames->type->take(frames, i == -2 ? 0 : i == -1 ? frames->count - 1 : i);
        assert_non_null(snapshot);
        frames->type->discard(frames, snapshot);
    }
    int64_t done = engine->done;
    close_scene(opened);
    return done;
}

static void test_only_costly_frames_are_kept_from_sampling(void **state) {
    (void)state;
#define MOVER "scene { size: 96x64; fps: 10; duration: 2s }\nrect { size: 4x4; velocity: (9, 0) }\n"
    assert_int_equal(step_after_sampling(MOVER), 19);
    assert_int_equal(step_after_sampling(MOVER "assert sum([sin(i * t) for i in range(2000)]) < 9999\n"), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_seeks_give_the_frames_of_a_straight_run),
        cmocka_unit_test(test_seeks_between_frames),
        cmocka_unit_test(test_checkpoints_thin_out_evenly),
        cmocka_unit_test(test_a_straight_run_keeps_none),
        cmocka_unit_test(test_only_costly_frames_are_kept_from_sampling),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
