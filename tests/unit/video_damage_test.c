/* What a picture costs from one frame of a scene to the next: new pixels, and repainting. */
#include "check/check.h"
#include "engine/engine.h"
#include "raster/painter.h"
#include "support/test_folder.h"

#include <stdio.h>

#define SIDE 256

/* A black picture with a white pixel at (`at`, `at`). */
static void write_frame(const char *path, int at) {
    FILE *file = fopen(path, "wb");
    assert_non_null(file);
    fprintf(file, "P5 %d %d 255\n", SIDE, SIDE);
    for (int i = 0; i < SIDE * SIDE; i++) {
        fputc(i == at * SIDE + at ? 255 : 0, file);
    }
    assert_int_equal(fclose(file), 0);
}

typedef struct {
    Rect damage;
    size_t new_bytes;
} Cost;

/* Paints a scene of 20 frames a second, whose reel has 10. */
static void play(Diagnostics *diagnostics, const char *text, Cost *costs, int count) {
    write_frame("f0.pgm", 100);
    write_frame("f1.pgm", 104);
    write_frame("f2.pgm", 104);
    CheckRequest request = {
        .name = "test.anim", .bytes = str_from(text), .files = files_create(), .diagnostics = diagnostics};
    assert_true(files_allow_root(request.files, ".", diagnostics));
    Scene *scene = check_scene(&request);
    assert_non_null(scene);
    Engine *engine = engine_create(scene, diagnostics);
    Painter *painter = painter_create(diagnostics);
    Pixmap canvas;
    assert_true(pixmap_create(&canvas, SIDE, SIDE));
    DrawList *shown = NULL;
    for (int frame = 0; frame < count; frame++) {
        assert_true(engine_seek(engine, frame / 20.0));
        DrawList *list = engine_draw(engine, &(DrawSettings){.scale = 1});
        assert_non_null(list);
        Damage damage;
        assert_true(painter_update(painter, &canvas, shown, list, &damage));
        costs[frame] = (Cost){damage_bounds(&damage), list->picture_bytes};
        draw_list_free(shown);
        shown = list;
    }
    draw_list_free(shown);
    pixmap_free(&canvas);
    painter_free(painter);
    engine_free(engine);
    scene_free(scene);
    files_free(request.files);
}

static void assert_free(Cost cost) {
    assert_true(rect_is_empty(cost.damage));
    assert_int_equal(cost.new_bytes, 0);
}

static void a_still_image_is_painted_once(void **state) {
    Cost costs[2];
    play(*state, "scene { duration: 1s }; image { file: \"f0.pgm\"; width: 77; corner_radius: 4 + 0 * t }",
         costs, 2);
    assert_free(costs[1]);
}

static void a_video_repaints_only_what_changed_in_it(void **state) {
    Cost costs[6];
    play(*state, "group { opacity: 0.5; rect { size: 9x9 }; video { file: \"f%d.pgm\"; width: 128 } }", costs,
         6);
    assert_true(costs[0].new_bytes >= sizeof(Pixel) * SIDE * SIDE);
    assert_free(costs[1]);
    Rect changed = costs[2].damage;
    assert_in_range(changed.left, 40, 50);
    assert_in_range(changed.top, 40, 50);
    assert_in_range(changed.right, 53, 64);
    assert_in_range(changed.bottom, 53, 64);
    assert_int_equal(costs[2].new_bytes, costs[0].new_bytes);
    assert_free(costs[3]);
    assert_free(costs[4]); /* another frame, with the same pixels */
    assert_free(costs[5]);
}

static void nodes_at_one_time_share_a_frame(void **state) {
    Cost one, many;
    play(*state, "video { file: \"f%d.pgm\" }", &one, 1);
    play(*state, "for i in range(200) { video { file: \"f%d.pgm\"; width: 8; x: i } }", &many, 1);
    assert_int_equal(many.new_bytes, one.new_bytes);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        FOLDER_TEST(a_still_image_is_painted_once),
        FOLDER_TEST(a_video_repaints_only_what_changed_in_it),
        FOLDER_TEST(nodes_at_one_time_share_a_frame),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
