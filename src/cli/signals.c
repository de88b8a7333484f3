#include "signals.h"

#include "command.h"

#include <signal.h>
#include <stdatomic.h>

static const int stop_signals[] = {SIGINT, SIGTERM, SIGHUP};
static atomic_int pending;

/* Without SA_RESTART, so that a blocked call returns. */
static void signal_set(int number, void (*handler)(int)) {
    struct sigaction action = {.sa_handler = handler};
    sigemptyset(&action.sa_mask);
    sigaction(number, &action, NULL);
}

static void note_signal(int number) {
    pending = number;
}

/* One that was ignored from the start, as under nohup, stays so. */
static void stop_signals_set(void (*handler)(int)) {
    for (size_t i = 0; i < COUNT_OF(stop_signals); i++) {
        struct sigaction old;
        if (sigaction(stop_signals[i], NULL, &old) == 0 && old.sa_handler != SIG_IGN) {
            signal_set(stop_signals[i], handler);
        }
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
