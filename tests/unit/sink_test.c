#include "codec/sink.h"

#include "support/test_folder.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <unistd.h>

static char large[1 << 20];
static volatile sig_atomic_t alarms;

static bool put(const char *path, Str bytes, Cancel cancel, Diagnostics *diagnostics) {
    Sink *sink = sink_open_cancellable(path, cancel, diagnostics);
    if (!sink) {
        return false;
    }
    sink_write(sink, bytes.data, bytes.length);
    bool ok = sink_finish(sink) && sink_commit(sink);
    sink_free(sink);
    return ok;
}

static bool put_text(const char *path, const char *text, Diagnostics *diagnostics) {
    return put(path, str_from(text), (Cancel){0}, diagnostics);
}

static int mode_of(const char *path) {
    struct stat status;
    assert_int_equal(stat(path, &status), 0);
    return (int)(status.st_mode & 0777);
}

static void nothing_changes_before_the_commit(void **state) {
    test_file_write("old", "before");
    const char *paths[] = {"old", "a/b/c/new"};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        Sink *sink = sink_open(paths[i], *state);
        assert_true(sink_write(sink, "after", 5) && sink_write(sink, large, sizeof large) &&
                    sink_finish(sink));
        assert_int_equal(sink_size(sink), 5 + sizeof large);
        sink_free(sink);
    }
    assert_file_holds("old", "before");
    assert_folder_holds(".", "old");
}

static void modes_follow_the_old_file_or_the_umask(void **state) {
    mode_t before = umask(027);
    assert_true(put_text("a/b/file", "one", *state));
    assert_int_equal(mode_of("a/b/file"), 0640);
    chmod("a/b/file", 0606);
    assert_true(put_text("a/b/file", "two", *state));
    assert_int_equal(mode_of("a/b/file"), 0606);
    assert_file_holds("a/b/file", "two");
    assert_folder_holds("a/b", "file");
    umask(before);
}

static void links_are_written_through(void **state) {
    assert_int_equal(mkdir("a", 0777) | symlink("real", "a/inner") | symlink("a/inner", "link"), 0);
    assert_true(put_text("link", "dangling", *state));
    assert_file_holds("a/real", "dangling");
    assert_true(put_text("link", "again", *state));
    assert_file_holds("a/real", "again");
    assert_int_equal(symlink("loop", "loop"), 0);
    assert_false(put_text("loop", "", *state));
    assert_reported_once(*state, "symbolic links");
}

static void a_descriptor_keeps_its_append_mode(void **state) {
    test_file_write("log", "one ");
    int descriptor = open("log", O_WRONLY | O_APPEND);
    char path[32];
    snprintf(path, sizeof path, "/dev/fd/%d", descriptor);
    assert_true(put_text(path, "two", *state));
    assert_int_equal(close(descriptor), 0);
    assert_file_holds("log", "one two");
    assert_false(put_text(path, "three", *state));
    assert_reported_once(*state, "Bad file descriptor");
}

static void failures_name_their_cause(void **state) {
    test_file_write("file", "old");
    assert_false(put_text("file/x", "", *state));
    assert_reported_once(*state, "file/x: error: cannot write: Not a directory");
    assert_false(put_text(".", "", *state));
    assert_reported_once(*state, "Is a directory");
    assert_false(put_text("/dev/full", "x", *state));
    assert_reported_once(*state, "No space left");

    int ends[2];
    char path[32];
    assert_int_equal(pipe(ends), 0);
    close(ends[0]);
    snprintf(path, sizeof path, "/dev/fd/%d", ends[1]);
    assert_false(put_text(path, "x", *state));
    assert_reported_once(*state, "Broken pipe");
    close(ends[1]);

    struct rlimit before;
    getrlimit(RLIMIT_FSIZE, &before);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){1000, before.rlim_max});
    bool ok = put("file", (Str){large, sizeof large}, (Cancel){0}, *state);
    setrlimit(RLIMIT_FSIZE, &before);
    assert_false(ok);
    assert_reported_once(*state, "File too large");
    assert_file_holds("file", "old");
    assert_folder_holds(".", "file");
}

static void on_alarm(int number) {
    (void)number;
    alarms++;
}

static bool until_third_alarm(void *context) {
    (void)context;
    return alarms < 3;
}

static void a_signal_can_end_the_wait_for_a_pipe(void **state) {
    assert_int_equal(mkfifo("pipe", 0666), 0);
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = on_alarm}, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 2000}, {0, 2000}}, NULL);
    Cancel cancel = {until_third_alarm, NULL};
    assert_null(sink_open_cancellable("pipe", cancel, *state));
    assert_true(alarms >= 3);
    int reader = open("pipe", O_RDONLY | O_NONBLOCK);
    alarms = 0;
    assert_false(put("pipe", (Str){large, sizeof large}, cancel, *state) &&
                 put("pipe", (Str){large, sizeof large}, cancel, *state));
    assert_true(alarms >= 3);
    setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL);
    close(reader);
    assert_int_equal(diagnostics_count(*state), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        FOLDER_TEST(nothing_changes_before_the_commit), FOLDER_TEST(modes_follow_the_old_file_or_the_umask),
        FOLDER_TEST(links_are_written_through),         FOLDER_TEST(a_descriptor_keeps_its_append_mode),
        FOLDER_TEST(failures_name_their_cause),         FOLDER_TEST(a_signal_can_end_the_wait_for_a_pipe),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
