/* Another program, run beside this one. Functions that return an int give 0 or an errno value, and report
 * nothing. One thread at a time may use a process. */
#ifndef ANIM_PLATFORM_PROCESS_H
#define ANIM_PLATFORM_PROCESS_H

#include "platform/cancel.h"

#include <stddef.h>

/* The name under which the program finds the request's `file`. */
#define PROCESS_FILE_PATH "/dev/fd/3"

typedef struct {
    /* Ends in NULL. The first is looked up in PATH; no shell sees any of them. */
    const char *const *arguments;
    /* We write its standard input, rather than read its standard output. The other is /dev/null. */
    bool is_fed;
    int file; /* an open regular file; borrowed */
    /* Gets its standard error in pieces, during the calls below, so that it never stalls on that. */
    void (*log)(void *context, const char *data, size_t size);
    void *log_context;
} ProcessRequest;

/* Zeroed, nothing runs. */
typedef struct {
    long id;
    int data, errors; /* our ends; -1 once closed */
    int lifeline; /* closing it kills the program's group, however we end; -1 where the system cannot do that
                   */
    void (*log)(void *context, const char *data, size_t size);
    void *log_context;
} Process;

/* Both are 0 after success. */
typedef struct {
    int status; /* -1 if the host ignores SIGCHLD, which loses it */
    int signal;
} ProcessEnd;

/* It gets a process group of its own, so Ctrl-C reaches only the host, which decides what stops. Its own
 * children are killed when it ends. */
int process_start(Process *process, const ProcessRequest *request);
/* Fewer than `size` means the end or a failure. What it logged before writing them has been passed on. */
int process_read(Process *process, void *out, size_t size, size_t *count, Cancel cancel);
/* Writes everything. A program that has stopped reading gives EPIPE, never a signal. */
int process_write(Process *process, const void *data, size_t size, Cancel cancel);
/* Closes our end, and waits for it to exit. Whatever the result, nothing runs afterwards. */
int process_finish(Process *process, ProcessEnd *end, Cancel cancel);
/* Kills it and its own children, if it runs. */
void process_stop(Process *process);

/* Runs a program with /dev/null for its standard streams, and waits for it. It has a process group of its
 * own, so it and its children outlive a Ctrl-C. */
int process_run(const char *const *arguments, ProcessEnd *end);

static inline bool process_is_running(const Process *process) {
    return process->id != 0;
}

#endif
