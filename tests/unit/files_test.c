#include "base/files.h"
#include "support/diagnostic_checks.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static char folder[] = "/tmp/anim-files-XXXXXX";
static Files *files;

static bool write_file(const char *path) {
    FILE *file = fopen(path, "w");
    return file && (fputs("12345", file) >= 0) + (fclose(file) == 0) == 2;
}

static int make_tree(void **state) {
    bool made = reporting_setup(state) == 0 && mkdtemp(folder) && chdir(folder) == 0 &&
                mkdir("root", 0700) == 0 && mkdir("root2", 0700) == 0 && write_file("root/hero.png") &&
                write_file("root2/other") && mkfifo("root/pipe", 0600) == 0 &&
                symlink("../root/hero.png", "root/alias") == 0 && symlink("../root2", "root/out") == 0 &&
                symlink("../root2/none", "root/dangling") == 0 && symlink("loop", "root/loop") == 0;
    files = files_create();
    return !(made && files && files_allow_root(files, "root", ((Reporting *)*state)->diagnostics));
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *position) {
    (void)status, (void)kind, (void)position;
    return remove(path);
}

static int remove_tree(void **state) {
    files_free(files);
    return reporting_teardown(state) || nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

static void a_file_is_read_and_known_by_any_name(void **state) {
    Reporting *r = *state;
    const char *path = path_beside(&r->arena, "root/scene.anim", str_from("alias"));
    for (int i = 0; i < 2; i++) {
        assert_true(files_read_named(files, path, 5, (Span){0}, &r->text, r->diagnostics));
        assert_string_equal(buffer_text(&r->text), "12345");
    }
    assert_int_equal(files_count(files), 1);
    assert_string_equal(files_path(files, 0), "root/alias");
    assert_true(files_contains(files, "./root/hero.png"));
    assert_false(files_contains(files, "root2/other"));
    assert_true(files_read_input(files, "root2/other", 5, &r->text, r->diagnostics));
    assert_true(files_contains(files, "root/out/other"));
}

static void each_refusal_names_its_cause(void **state) {
    Reporting *r = *state;
    const char *outside =
        "is outside the folders that the scene may read\n  hint: allow its folder with `--root";
    const char *const cases[][2] = {
        {"root2/other", outside},
        {"root2/none", outside},
        {"root/out/other", outside},
        {"root/dangling", outside},
        {"root/none/../../root2/other", outside},
        {"root/pipe", "not a regular file"},
        {"root", "it is a folder"},
        {"root/loop", "in a circle"},
        {"root/hero.png", "the limit of 4 bytes"},
        {"root/Hero.pgn", "did you mean `hero.png`?"},
        {"root/art\\hero.png", "not with a backslash"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_false(files_read_named(files, cases[i][0], 4, (Span){0}, &r->text, r->diagnostics));
        assert_holds(reporting_take(r), cases[i][1]);
    }
    assert_true(files_contains(files, "root/Hero.pgn"));
    assert_false(files_allow_root(files, "nowhere", r->diagnostics));
    assert_holds(reporting_take(r), "cannot use `nowhere` as a root");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_file_is_read_and_known_by_any_name),
        cmocka_unit_test(each_refusal_names_its_cause),
    };
    return cmocka_run_group_tests(tests, make_tree, remove_tree);
}
