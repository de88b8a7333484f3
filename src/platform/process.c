#include "platform/process.h"

#include "platform/file.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#define POLL_MILLISECONDS 100 /* between chances to cancel */
#define EXIT_MILLISECONDS 1   /* between looks at a program that has closed its standard error */
#define CHILD_DESCRIPTORS 5   /* the standard three, the file and the lifeline */
#define CHILD_LIFELINE 4
#define PIPE_BYTES (1 << 20) /* so that a whole picture crosses in a few switches */
#define LOG_PIECE 4096
#define LOG_PIECES 32 /* in one go: more than a pipe holds, yet an endless talker can be cancelled */

extern char **environ; /* NOLINT(readability-redundant-declaration): POSIX puts it in no header */

/* Input goes through a socket, because `send` can be told to raise no SIGPIPE. */
static int channel_create(bool is_input, int *ours, int *theirs) {
    int ends[2];
#if ANIM_HAVE_PIPE2
    if (is_input ? socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) : pipe2(ends, O_CLOEXEC)) {
        return errno;
    }
#else
    if (is_input ? socketpair(AF_UNIX, SOCK_STREAM, 0, ends) : pipe(ends)) {
        return errno;
    }
    fcntl(ends[0], F_SETFD, FD_CLOEXEC);
    fcntl(ends[1], F_SETFD, FD_CLOEXEC);
#endif
    *ours = ends[0];
    *theirs = ends[1];
    return fcntl(*ours, F_SETFL, O_NONBLOCK) == 0 ? 0 : errno;
}

/* `given` holds what each of the child's descriptors is to be, or -1 for /dev/null. They are first copied to
 * higher numbers, since in a host with closed standard streams one could be overwritten before its turn. */
static int plan_descriptors(posix_spawn_file_actions_t *actions, const int *given, int *copies) {
    int error = 0;
    for (int i = 0; !error && i < CHILD_DESCRIPTORS; i++) {
        if (given[i] < 0) {
            error = posix_spawn_file_actions_addopen(actions, i, "/dev/null", O_RDWR, 0);
        } else {
            copies[i] = fcntl(given[i], F_DUPFD_CLOEXEC, CHILD_DESCRIPTORS);
            error = copies[i] < 0 ? errno : posix_spawn_file_actions_adddup2(actions, copies[i], i);
        }
    }
    return error;
}

/* Our threads block every signal, which the child must not inherit. */
static int spawn_with(const posix_spawn_file_actions_t *actions, const char *const *arguments, pid_t *id) {
    posix_spawnattr_t attributes;
    int error = posix_spawnattr_init(&attributes);
    if (error) {
        return error;
    }
    sigset_t none;
    sigemptyset(&none);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETPGROUP);
    error = posix_spawnp(id, arguments[0], actions, &attributes, (char *const *)arguments, environ);
    posix_spawnattr_destroy(&attributes);
    return error;
}

static int spawn(const char *const *arguments, const int *given, pid_t *id) {
    posix_spawn_file_actions_t actions;
    int error = posix_spawn_file_actions_init(&actions);
    if (error) {
        return error;
    }
    int copies[CHILD_DESCRIPTORS] = {-1, -1, -1, -1, -1};
    error = plan_descriptors(&actions, given, copies);
    error = error ? error : spawn_with(&actions, arguments, id);
    for (int i = 0; i < CHILD_DESCRIPTORS; i++) {
        descriptor_close(copies[i]);
    }
    posix_spawn_file_actions_destroy(&actions);
    return error;
}

/* The lifeline is a pipe that nothing is written to. The program holds its reading end, which is set to send
 * SIGKILL to the program's group when the writing end closes. So a host that dies takes the program along,
 * even if no code of ours runs then. */
#if ANIM_HAVE_F_SETSIG && ANIM_HAVE_PIPE2
static int lifeline_create(int *ours, int *theirs) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) {
        return errno;
    }
    *theirs = ends[0];
    *ours = ends[1];
    return 0;
}

static void lifeline_arm(int theirs, pid_t group) {
    if (fcntl(theirs, F_SETSIG, SIGKILL) == 0 && fcntl(theirs, F_SETOWN, -group) == 0) {
        fcntl(theirs, F_SETFL, O_ASYNC);
    }
}
#else
static int lifeline_create(int *ours, int *theirs) {
    *ours = *theirs = -1;
    return 0;
}

static void lifeline_arm(int theirs, pid_t group) {
    (void)theirs, (void)group;
}
#endif

/* Signals wait, so that none ends the host before the lifeline is armed. */
static int spawn_on_lifeline(const char *const *arguments, const int *given, pid_t *id) {
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    int error = spawn(arguments, given, id);
    if (!error) {
        lifeline_arm(given[CHILD_LIFELINE], *id);
    }
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return error;
}

static void forget(Process *process) {
    descriptor_close(process->lifeline);
    descriptor_close(process->data);
    descriptor_close(process->errors);
    *process = (Process){0};
}

int process_start(Process *process, const ProcessRequest *request) {
    *process = (Process){0, -1, -1, -1, request->log, request->log_context};
    int given[CHILD_DESCRIPTORS] = {-1, -1, -1, request->file, -1};
    int *data = &given[request->is_fed ? STANDARD_INPUT : STANDARD_OUTPUT];
    pid_t id = 0;
    /* On some systems, opening /dev/fd/N shares the position. */
    int error = descriptor_seek(request->file, 0);
    error = error ? error : channel_create(request->is_fed, &process->data, data);
    error = error ? error : channel_create(false, &process->errors, &given[STANDARD_ERROR]);
    error = error ? error : lifeline_create(&process->lifeline, &given[CHILD_LIFELINE]);
#if ANIM_HAVE_F_SETPIPE_SZ
    if (!error && !request->is_fed) {
        fcntl(process->data, F_SETPIPE_SZ, PIPE_BYTES);
    }
#endif
    error = error ? error : spawn_on_lifeline(request->arguments, given, &id);
    descriptor_close(given[CHILD_LIFELINE]);
    descriptor_close(*data);
    descriptor_close(given[STANDARD_ERROR]);
    process->id = id;
    if (error) {
        forget(process);
    }
    return error;
}

static int pass_on_log(Process *process) {
    for (int i = 0; i < LOG_PIECES && process->errors >= 0; i++) {
        char piece[LOG_PIECE];
        ssize_t got = read(process->errors, piece, sizeof piece);
        if (got > 0) {
            process->log(process->log_context, piece, (size_t)got);
        } else if (got == 0) {
            descriptor_close(process->errors);
            process->errors = -1;
        } else if (errno != EINTR) {
            return errno == EAGAIN ? 0 : errno;
        }
    }
    return 0;
}

/* Whether the program has ended. If so, it kills what is left of its group, which could hold the pipes open
 * for ever. The program is not reaped, so that the group's number stays its own. */
static bool sweep_if_ended(const Process *process) {
    pid_t id = (pid_t)process->id;
    siginfo_t info = {0};
    if (waitid(P_PID, (id_t)id, &info, WEXITED | WNOHANG | WNOWAIT) != 0) {
        return true; /* the host has reaped it */
    }
    if (info.si_pid != 0) {
        kill(-id, SIGKILL);
    }
    return info.si_pid != 0;
}

/* May return before the data is ready for `events`. */
static int await(Process *process, short events, int milliseconds, Cancel cancel) {
    if (cancel_requested(cancel)) {
        return ECANCELED;
    }
    struct pollfd watched[] = {{.fd = process->data, .events = events},
                               {.fd = process->errors, .events = POLLIN}};
    if (poll(watched, 2, milliseconds) < 0 && errno != EINTR) {
        return errno;
    }
    if (events && !watched[0].revents) {
        sweep_if_ended(process);
    }
    return watched[1].revents ? pass_on_log(process) : 0;
}

int process_read(Process *process, void *out, size_t size, size_t *count, Cancel cancel) {
    for (*count = 0; *count < size;) {
        int error = await(process, POLLIN, POLL_MILLISECONDS, cancel);
        if (error) {
            return error;
        }
        ssize_t got = read(process->data, (char *)out + *count, size - *count);
        if (got > 0) {
            *count += (size_t)got;
        } else if (got == 0) {
            break;
        } else if (errno != EAGAIN && errno != EINTR) {
            return errno;
        }
    }
    return pass_on_log(process);
}

int process_write(Process *process, const void *data, size_t size, Cancel cancel) {
    for (size_t done = 0; done < size;) {
        int error = await(process, POLLOUT, POLL_MILLISECONDS, cancel);
        if (error) {
            return error;
        }
        ssize_t sent = send(process->data, (const char *)data + done, size - done, MSG_NOSIGNAL);
        if (sent >= 0) {
            done += (size_t)sent;
        } else if (errno != EAGAIN && errno != EINTR) {
            return errno == ECONNRESET ? EPIPE : errno;
        }
    }
    return 0;
}

int process_finish(Process *process, ProcessEnd *end, Cancel cancel) {
    descriptor_close(process->data);
    process->data = -1;
    while (!sweep_if_ended(process)) {
        int error = await(process, 0, process->errors >= 0 ? POLL_MILLISECONDS : EXIT_MILLISECONDS, cancel);
        if (error) {
            process_stop(process);
            return error;
        }
    }
    int status = 0;
    pid_t ended = waitpid((pid_t)process->id, &status, WNOHANG);
    *end = ended <= 0            ? (ProcessEnd){.status = -1}
           : WIFSIGNALED(status) ? (ProcessEnd){.signal = WTERMSIG(status)}
                                 : (ProcessEnd){.status = WEXITSTATUS(status)};
    int error = pass_on_log(process);
    forget(process);
    return error;
}

void process_stop(Process *process) {
    if (!process_is_running(process)) {
        return;
    }
    /* If the host has reaped it, the number may be another's by now. */
    pid_t id = (pid_t)process->id;
    siginfo_t info;
    if (waitid(P_PID, (id_t)id, &info, WEXITED | WNOHANG | WNOWAIT) == 0) {
        kill(-id, SIGKILL);
        while (waitpid(id, NULL, 0) < 0 && errno == EINTR) {
        }
    }
    forget(process);
}

int process_run(const char *const *arguments, ProcessEnd *end) {
    pid_t id = 0;
    int error = spawn(arguments, (const int[CHILD_DESCRIPTORS]){-1, -1, -1, -1, -1}, &id);
    int status = 0;
    while (!error && waitpid(id, &status, 0) < 0) {
        error = errno == EINTR ? 0 : errno;
    }
    *end =
        (ProcessEnd){WIFEXITED(status) ? WEXITSTATUS(status) : 0, WIFSIGNALED(status) ? WTERMSIG(status) : 0};
    return error;
}
