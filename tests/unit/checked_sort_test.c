/* The check that the unit tests, the fuzzers and some stages of `./dev ci` put on every sort. */
#include "../portability/checked_sort.h"

#include <math.h>
#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cmocka.h>

#define CHECK(compare, ...)                                                                                  \
    sort_and_check((double[]){__VA_ARGS__}, sizeof((double[]){__VA_ARGS__}) / sizeof(double),                \
                   sizeof(double), compare)

static int by_value(const void *first, const void *second) {
    double a = *(const double *)first, b = *(const double *)second;
    return (a > b) - (a < b);
}

static int by_value_unless_equal(const void *first, const void *second) {
    double a = *(const double *)first, b = *(const double *)second;
    return a != b ? (a < b ? -1 : 1) : 0;
}

static int by_size(const void *first, const void *second) {
    return by_value(&(double){fabs(*(const double *)first)}, &(double){fabs(*(const double *)second)});
}

/* 0 before 1, 1 before 2, and 2 before 0. */
static int in_a_ring(const void *first, const void *second) {
    int steps = (int)(*(const double *)second - *(const double *)first + 3) % 3;
    return steps == 2 ? 1 : -steps;
}

static void only_identical_items_may_tie(void **state) {
    (void)state;
    assert_null(CHECK(by_value, 3, 1, -3, 1, 2));
    assert_string_equal(CHECK(by_size, 3, 1, -3, 1, 2), "two different items tie");
}

static void nan_has_no_place(void **state) {
    (void)state;
    assert_non_null(CHECK(by_value, 1, NAN, 2));
    assert_non_null(CHECK(by_value_unless_equal, 1, NAN, 2));
}

static void an_order_must_be_transitive(void **state) {
    (void)state;
    assert_null(CHECK(in_a_ring, 0, 2));
    assert_string_equal(CHECK(in_a_ring, 0, 1, 2), "the comparator contradicts itself");
}

static void a_plain_qsort_is_checked(void **state) {
    (void)state;
    pid_t child = fork();
    if (child == 0) {
        setrlimit(RLIMIT_CORE, &(struct rlimit){0});
        close(STDERR_FILENO);
        qsort((double[]){1, -1}, 2, sizeof(double), by_size);
        _exit(0);
    }
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_true(WIFSIGNALED(status) && WTERMSIG(status) == SIGABRT);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_identical_items_may_tie),
        cmocka_unit_test(nan_has_no_place),
        cmocka_unit_test(an_order_must_be_transitive),
        cmocka_unit_test(a_plain_qsort_is_checked),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
