#include "test_folder.h"

#include <dirent.h>
#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static char home[PATH_MAX], scratch[PATH_MAX];

int test_folder_enter(void **state) {
    const char *parent = getenv("TMPDIR");
    snprintf(scratch, sizeof scratch, "%s/anim-test-XXXXXX", parent && *parent == '/' ? parent : "/tmp");
    *state = diagnostics_create();
    return *state && getcwd(home, sizeof home) && mkdtemp(scratch) ? chdir(scratch) : -1;
}

static int entry_remove(const char *path, const struct stat *status, int kind, struct FTW *walk) {
    (void)status;
    (void)kind;
    (void)walk;
    return remove(path);
}

int test_folder_remove(const char *path) {
    return nftw(path, entry_remove, 16, FTW_DEPTH | FTW_PHYS);
}

int test_folder_leave(void **state) {
    diagnostics_free(*state);
    return chdir(home) == 0 ? test_folder_remove(scratch) : -1;
}

void test_file_write(const char *path, const char *text) {
    FILE *file = fopen(path, "wb");
    assert_non_null(file);
    assert_true(fputs(text, file) >= 0);
    assert_int_equal(fclose(file), 0);
}

Buffer test_file_read(const char *path) {
    Buffer contents = {0};
    FILE *file = fopen(path, "rb");
    assert_non_null(file);
    char block[4096];
    for (size_t size; (size = fread(block, 1, sizeof block, file)) > 0;) {
        buffer_append(&contents, block, size);
    }
    fclose(file);
    return contents;
}

void assert_file_holds(const char *path, const char *text) {
    Buffer contents = test_file_read(path);
    assert_string_equal(buffer_text(&contents), text);
    buffer_free(&contents);
}

void assert_folder_holds(const char *folder, const char *names) {
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, NULL, alphasort);
    assert_true(count >= 0);
    Buffer found = {0};
    for (int i = 0; i < count; i++) {
        if (strcmp(entries[i]->d_name, ".") != 0 && strcmp(entries[i]->d_name, "..") != 0) {
            buffer_format(&found, "%s%s", found.length ? " " : "", entries[i]->d_name);
        }
        free(entries[i]);
    }
    free(entries);
    assert_string_equal(buffer_text(&found), names);
    buffer_free(&found);
}

void assert_reported_once(Diagnostics *diagnostics, const char *text) {
    Buffer shown = {0};
    for (size_t i = 0; i < diagnostics_count(diagnostics); i++) {
        diagnostic_write_text(diagnostics_at(diagnostics, i), false, &shown);
    }
    if (diagnostics_count(diagnostics) != 1 || !strstr(buffer_text(&shown), text)) {
        fail_msg("expected one diagnostic with \"%s\", but got:\n%s", text, buffer_text(&shown));
    }
    buffer_free(&shown);
    diagnostics_clear(diagnostics);
}
