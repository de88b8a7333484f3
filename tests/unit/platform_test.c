/* The calls that have a POSIX fallback, and the quotas of control groups. */
#include "platform/cpu.h"
#include "platform/target.h"

#include "support/test_folder.h"

#include <errno.h>

static void put(const char *path, const char *text) {
    MadeFolders made = {0};
    assert_int_equal(folders_make(&made, path), 0);
    folders_release(&made, false);
    test_file_write(path, text);
}

static void version_2_quota_is_the_least_on_the_way_up(void **state) {
    (void)state;
    assert_int_equal(cpu_quota("."), INT_MAX);
    put("proc/self/cgroup", "0::/ci/job\n");
    put("sys/fs/cgroup/ci/job/cpu.max", "max 100000\n");
    assert_int_equal(cpu_quota("."), INT_MAX);
    put("sys/fs/cgroup/ci/job/cpu.max", "400000 100000\n");
    assert_int_equal(cpu_quota("."), 4);
    put("sys/fs/cgroup/ci/cpu.max", "250000 100000\n");
    assert_int_equal(cpu_quota("."), 3);
    put("proc/self/cgroup", "0::/\n");
    put("sys/fs/cgroup/cpu.max", "5000 100000\n");
    assert_int_equal(cpu_quota("."), 1);
}

static void version_1_quota_is_found_at_the_top_of_a_container(void **state) {
    (void)state;
    put("proc/self/cgroup", "nonsense\n4:cpuset:/other\n3:cpuacct,cpu:/docker/1234\n0::/\n");
    put("sys/fs/cgroup/cpu/other/cpu.cfs_quota_us", "1\n");
    put("sys/fs/cgroup/cpu/other/cpu.cfs_period_us", "1\n");
    put("sys/fs/cgroup/cpu/cpu.cfs_period_us", "50000\n");
    put("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1\n");
    assert_int_equal(cpu_quota("."), INT_MAX);
    put("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "100000\n");
    assert_int_equal(cpu_quota("."), 2);
}

static void searches_stay_within_the_text(void **state) {
    (void)state;
    Str text = {"abcabdabe", 8};
    assert_ptr_equal(str_find_last(text, 'a'), text.data + 6);
    assert_null(str_find_last(text, 'e'));
    assert_null(str_find_last((Str){0}, 'a'));
    assert_ptr_equal(str_find(text, str_from("abd")), text.data + 3);
    assert_ptr_equal(str_find(text, str_from("dab")), text.data + 5);
    assert_ptr_equal(str_find(text, str_from("")), text.data);
    assert_null(str_find(text, str_from("abe")));
    assert_null(str_find(text, str_from("abcabdabe")));
}

static void a_swap_keeps_the_old_file_and_can_be_undone(void **state) {
    (void)state;
    put("file", "old");
    put("temporary", "new");
    Target target;
    bool is_final = false;
    assert_int_equal(target_find(&target, "file"), 0);
    assert_int_equal(target_swap(&target, "temporary", &is_final), 0);
    assert_false(is_final);
    assert_file_holds("file", "new");
    assert_folder_holds(".", "file temporary");
    target_swap_back(&target, "temporary", is_final);
    assert_file_holds("file", "old");
    assert_folder_holds(".", "file");
}

static void errors_have_words(void **state) {
    (void)state;
    assert_string_equal(error_text(ENOSPC).text, "No space left on device");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        FOLDER_TEST(version_2_quota_is_the_least_on_the_way_up),
        FOLDER_TEST(version_1_quota_is_found_at_the_top_of_a_container),
        cmocka_unit_test(searches_stay_within_the_text),
        FOLDER_TEST(a_swap_keeps_the_old_file_and_can_be_undone),
        cmocka_unit_test(errors_have_words),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
