#include "output/export.h"

#include "support/test_folder.h"
#include "support/test_source.h"

#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

/* A source of one-cell frames that read a, b, c… */
typedef struct {
    TestSource source;
    ExportOptions options;
    PumpSettings pump;
    Files *inputs;
    ExportOutput outputs[2];
} Rig;

static void draw_nothing(void *context, int64_t index, Pixmap *pixmap) {
    (void)context;
    (void)index;
    (void)pixmap;
}

static void draw_letter(void *context, int64_t index, CellGrid *grid) {
    (void)context;
    grid->cells[0].text[0] = (char)('a' + index % 26);
}

static void rig_init(Rig *rig, int64_t count, Diagnostics *diagnostics) {
    *rig = (Rig){.pump = {.threads = 3, .diagnostics = diagnostics}};
    test_source_init(&rig->source, 2, 2, count, draw_nothing, NULL, diagnostics);
    rig->source.base.columns = rig->source.base.rows = 1;
    rig->source.draw_cells = draw_letter;
}

static bool run(Rig *rig, const char *first, const char *second) {
    rig->outputs[0] = (ExportOutput){.path = first, .source = &rig->source.base};
    rig->outputs[1] = (ExportOutput){.path = second, .source = &rig->source.base};
    return export_run(rig->outputs, second ? 2 : 1, &rig->options, rig->inputs, &rig->pump);
}

static void outputs_share_a_pass_and_hold_the_last_frame(void **state) {
    Rig rig;
    rig_init(&rig, 2, *state);
    rig.options.hold_frames = 2;
    assert_true(run(&rig, "all.TXT", "deep/er/"));
    assert_int_equal(rig.source.takes, 2);
    assert_file_holds("all.TXT", "a\n\f\nb\n\f\nb\n\f\nb\n");
    assert_folder_holds("deep/er", "frame_000.txt frame_001.txt frame_002.txt frame_003.txt");
    assert_file_holds("deep/er/frame_000.txt", "a\n");
    assert_file_holds("deep/er/frame_003.txt", "b\n");
    assert_int_equal(rig.outputs[0].bytes, 14);
    assert_int_equal(rig.outputs[1].bytes, 8);
    assert_int_equal(rig.outputs[1].frames, 4);
    rig.options.hold_frames = 1e30;
    assert_false(run(&rig, "all.TXT", NULL));
    assert_reported_once(*state, "`--hold` would repeat");
}

static void names_are_numbered_as_in_the_whole_input(void **state) {
    Rig rig;
    rig_init(&rig, 2, *state);
    rig.source.base.first_number = 99;
    rig.source.base.whole_count = 1000;
    assert_true(run(&rig, "three/", "p/%s%n 5%%d_%02d%.txt"));
    assert_folder_holds("three", "frame_099.txt frame_100.txt");
    assert_folder_holds("p", "%s%n 5%d_100%.txt %s%n 5%d_99%.txt");
    rig.source.base.whole_count = 1001;
    rig.options.format = format_named(str_from("png"));
    assert_int_equal(mkdir("%d", 0777), 0);
    assert_true(run(&rig, "%d", NULL));
    assert_folder_holds("%d", "frame_0099.png frame_0100.png");
}

static void senseless_names_are_explained(void **state) {
    const char *cases[][2] = {
        {"out.png", "--frames last"},
        {"out.gfi", "did you mean `.gif`?"},
        {"out.avi", "gif, apng, png, ppm"},
        {"out", "end the name with `/`"},
        {"-", "--format"},
        {"", "empty"},
        {"%d_%d.png", "only one"},
        {"%d/a.png", "not in a folder's"},
        {"%d.gif", "one animated file"},
        {"%99999999999999999999d.png", "at most 18"},
    };
    Rig rig;
    rig_init(&rig, 2, *state);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_false(run(&rig, "fine.txt", cases[i][0]));
        assert_reported_once(*state, cases[i][1]);
    }
    assert_folder_holds(".", "");
}

static void two_outputs_cannot_name_one_file(void **state) {
    const char *cases[][2] = {{"a.txt", "./new/../a.txt"},
                              {"a.txt", "link.txt"},
                              {"d/", "d/frame_011.txt"},
                              {"f%d.txt", "f%02d.txt"},
                              {"a.txt", "a.txt/b.txt"}};
    assert_int_equal(symlink("a.txt", "link.txt"), 0);
    Rig rig;
    rig_init(&rig, 12, *state);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_false(run(&rig, cases[i][0], cases[i][1]));
        assert_reported_once(*state, "name the same file");
    }
    assert_folder_holds(".", "link.txt");
}

static void inputs_are_safe_by_any_name(void **state) {
    test_file_write("in1.txt", "input");
    assert_int_equal(symlink("in1.txt", "soft1.txt") | link("in1.txt", "hard.txt"), 0);
    Rig rig;
    rig_init(&rig, 2, *state);
    rig.inputs = files_create();
    assert_true(files_record(rig.inputs, "in1.txt"));
    const char *names[] = {"in1.txt",        "soft1.txt", "hard.txt",
                           "new/../in1.txt", "in%d.txt",  "new/../soft%d.txt"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        assert_false(run(&rig, names[i], NULL));
        assert_reported_once(*state, "overwrite an input");
    }
    rig.source.base.count = rig.source.base.whole_count = 1;
    assert_true(run(&rig, "in%d.txt", NULL));
    assert_file_holds("in1.txt", "input");
    files_free(rig.inputs);
}

static bool stop_halfway(void *context, const char *stage, int64_t done, int64_t total) {
    (void)context;
    (void)stage;
    return done < total / 2;
}

static void a_failed_job_leaves_everything_as_it_was(void **state) {
    test_file_write("f0.txt", "old");
    Rig rig;
    rig_init(&rig, 50, *state);
    rig.source.failing_show = 40;
    assert_false(run(&rig, "f%d.txt", "a/b/"));
    assert_reported_once(*state, "cannot be shown");

    rig_init(&rig, 50, *state);
    rig.options.format = format_named(str_from("txt"));
    assert_false(run(&rig, "f%d.txt", "/dev/full"));
    assert_reported_once(*state, "No space left");

    assert_int_equal(mkdir("f30.txt", 0777), 0);
    assert_false(run(&rig, "f%d.txt", NULL));
    assert_reported_once(*state, "f30.txt: error: cannot write: Is a directory");

    rig.pump.progress = stop_halfway;
    assert_false(run(&rig, "a/b/", "a/c/d.txt"));
    assert_int_equal(diagnostics_count(*state), 0);
    assert_folder_holds(".", "f0.txt f30.txt");
    assert_file_holds("f0.txt", "old");
}

static void only_a_whole_render_removes_stale_frames(void **state) {
    Rig rig;
    rig_init(&rig, 5, *state);
    assert_true(run(&rig, "f%d.txt", NULL));
    rig.source.base.count = 2;
    assert_true(run(&rig, "f%d.txt", NULL));
    assert_folder_holds(".", "f0.txt f1.txt f2.txt f3.txt f4.txt");
    assert_int_equal(diagnostics_count(*state), 0);

    const char *others[] = {"f02.txt", "f2.png", "f2024.txt", "g2.txt"};
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        test_file_write(others[i], "mine");
    }
    rig.source.base.whole_count = 2;
    assert_true(run(&rig, "f%d.txt", "f3.txt"));
    assert_folder_holds(".", "f0.txt f02.txt f1.txt f2.png f2024.txt f3.txt g2.txt");
    assert_reported_once(*state, "`f02.txt` and 1 more are named like frames");
}

static void assert_files_equal(const char *first, const char *second) {
    Buffer a = test_file_read(first), b = test_file_read(second);
    assert_true(str_equal(buffer_str(&a), buffer_str(&b)));
    buffer_free(&a);
    buffer_free(&b);
}

static void draw_steps(void *context, int64_t index, Pixmap *pixmap) {
    (void)context;
    pixmap->pixels[index / 3 % 4] = (Pixel)(index / 3) | PIXEL_BLACK;
}

/* A GIF makes the pump show context frames, which the PNG coder must note without writing them. */
static void threads_and_other_outputs_never_change_the_bytes(void **state) {
    Rig rig;
    rig_init(&rig, 100, *state);
    rig.source.draw = draw_steps;
    assert_true(run(&rig, "many.gif", "many/%d.png"));
    rig.pump.threads = 1;
    assert_true(run(&rig, "one.gif", NULL));
    rig.source.full_damage = true;
    assert_true(run(&rig, "one/%d.png", NULL));
    assert_files_equal("one.gif", "many.gif");
    for (int i = 0; i < 100; i++) {
        char one[32], many[32];
        snprintf(one, sizeof one, "one/%d.png", i);
        snprintf(many, sizeof many, "many/%d.png", i);
        assert_files_equal(one, many);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        FOLDER_TEST(outputs_share_a_pass_and_hold_the_last_frame),
        FOLDER_TEST(names_are_numbered_as_in_the_whole_input),
        FOLDER_TEST(senseless_names_are_explained),
        FOLDER_TEST(two_outputs_cannot_name_one_file),
        FOLDER_TEST(inputs_are_safe_by_any_name),
        FOLDER_TEST(a_failed_job_leaves_everything_as_it_was),
        FOLDER_TEST(only_a_whole_render_removes_stale_frames),
        FOLDER_TEST(threads_and_other_outputs_never_change_the_bytes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
