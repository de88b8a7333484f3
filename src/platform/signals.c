#include "platform/signals.h"

#include <math.h>
#include <poll.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/select.h>
#include <time.h>
#include <unistd.h>

#define LONGEST_WAIT 86400.0 /* seconds */

static const int stop_signals[] = {SIGINT, SIGQUIT, SIGTERM, SIGHUP};
static atomic_int pending;
static atomic_uint events;

/* Without SA_RESTART, so that a blocked call returns. */
static void signal_set(int number, void (*handler)(int)) {
    struct sigaction action = {.sa_handler = handler};
    sigemptyset(&action.sa_mask);
    sigaction(number, &action, NULL);
}

/* A signal that comes just before a call blocks would not end it, so alarms keep coming after it. */
static void keep_interrupting(int number) {
    (void)number;
    signal_set(SIGALRM, keep_interrupting);
    alarm(1);
}

static void note_signal(int number) {
    pending = number;
    keep_interrupting(number);
}

/* One that was ignored from the start, as under nohup, stays so. */
static void signal_set_unless_ignored(int number, void (*handler)(int)) {
    struct sigaction old;
    if (sigaction(number, NULL, &old) == 0 && old.sa_handler != SIG_IGN) {
        signal_set(number, handler);
    }
}

static void stop_signals_set(void (*handler)(int)) {
    for (size_t i = 0; i < sizeof stop_signals / sizeof *stop_signals; i++) {
        signal_set_unless_ignored(stop_signals[i], handler);
    }
}

void signals_ignore_write_faults(void) {
    signal_set(SIGPIPE, SIG_IGN);
    signal_set(SIGXFSZ, SIG_IGN);
}

void signals_defer(void) {
    stop_signals_set(note_signal);
}

bool signals_pending(void) {
    return pending != 0;
}

void signals_resume(void) {
    stop_signals_set(SIG_DFL);
    if (pending) {
        raise(pending);
    }
}

static void note_event(int number) {
    events |= number == SIGWINCH ? SIGNAL_RESIZE : number == SIGTSTP ? SIGNAL_SUSPEND : SIGNAL_CONTINUE;
}

void signals_follow_window(bool on) {
    signal_set(SIGWINCH, on ? note_event : SIG_DFL);
    signal_set(SIGCONT, on ? note_event : SIG_DFL);
    signal_set_unless_ignored(SIGTSTP, on ? note_event : SIG_DFL);
}

unsigned signals_take_events(void) {
    return atomic_exchange(&events, 0);
}

void signals_suspend(void) {
    signal_set(SIGTSTP, SIG_DFL);
    raise(SIGTSTP);
    signal_set(SIGTSTP, note_event);
}

double seconds_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

/* Each sleeps with the signals of `mask` blocked, and is true if `descriptor` can be read. */
#if ANIM_HAVE_PPOLL
bool signals_can_wait_for(int descriptor) {
    (void)descriptor;
    return true;
}

static bool wait_readable(int descriptor, const struct timespec *timeout, const sigset_t *mask) {
    return ppoll(&(struct pollfd){.fd = descriptor, .events = POLLIN}, 1, timeout, mask) > 0;
}
#else
bool signals_can_wait_for(int descriptor) {
    return descriptor < FD_SETSIZE;
}

static bool wait_readable(int descriptor, const struct timespec *timeout, const sigset_t *mask) {
    fd_set readable;
    FD_ZERO(&readable);
    if (descriptor >= 0) {
        FD_SET(descriptor, &readable);
    }
    return pselect(descriptor + 1, &readable, NULL, NULL, timeout, mask) > 0;
}
#endif

/* Signals are blocked from the test of `pending` until the sleep begins, so that none is slept through. */
bool signals_wait(int descriptor, double until) {
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    double seconds = pending || events ? 0 : fmin(fmax(until - seconds_now(), 0), LONGEST_WAIT);
    struct timespec timeout = {(time_t)seconds, (long)((seconds - floor(seconds)) * 1e9)};
    bool is_readable = wait_readable(descriptor, &timeout, &before);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return is_readable;
}
