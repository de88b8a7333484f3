/* A cmocka fixture that runs a test inside a new, empty folder. The state is a Diagnostics. */
#ifndef ANIM_TESTS_TEST_FOLDER_H
#define ANIM_TESTS_TEST_FOLDER_H

#include "base/diagnostics.h"

#include <setjmp.h>

#include <cmocka.h>

int test_folder_enter(void **state);
int test_folder_leave(void **state);
#define FOLDER_TEST(test) cmocka_unit_test_setup_teardown(test, test_folder_enter, test_folder_leave)

/* With all that it holds. Returns 0 on success. */
int test_folder_remove(const char *path);
void test_file_write(const char *path, const char *text);
/* The caller frees it. */
Buffer test_file_read(const char *path);
void assert_file_holds(const char *path, const char *text);
/* `names` are sorted and parted by spaces; hidden ones count. */
void assert_folder_holds(const char *folder, const char *names);
/* There is exactly one diagnostic, and it shows `text`. Clears it. */
void assert_reported_once(Diagnostics *diagnostics, const char *text);

#endif
