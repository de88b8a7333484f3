#include "faults.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <unistd.h>

static FaultKind armed;
static atomic_long calls_left;
static const char *_Atomic struck;

void fault_arm(FaultKind kind, long turn) {
    armed = kind;
    calls_left = turn;
    struck = NULL;
}

const char *fault_disarm(void) {
    armed = FAULT_NONE;
    return struck;
}

static bool strikes(const char *name, int error) {
    bool for_memory = armed == FAULT_ALLOCATION || armed == FAULT_ALL_MEMORY;
    if (armed == FAULT_NONE || for_memory != (error == ENOMEM) ||
        (armed == FAULT_CANCEL) != (error == ECANCELED)) {
        return false;
    }
    long left = --calls_left;
    if (left == 0) {
        struck = name;
    } else if (left > 0 || armed != FAULT_ALL_MEMORY) {
        return false;
    }
    errno = error;
    return true;
}

bool fault_progress(void *user, const char *stage, int64_t done, int64_t total) {
    (void)user;
    (void)done;
    (void)total;
    return !strikes(stage, ECANCELED);
}

bool fault_allows_write(void) {
    return !strikes("the host's function", ENOSPC);
}

/* NOLINTBEGIN(bugprone-reserved-identifier,bugprone-macro-parentheses,cert-dcl*): the linker names these */
#define DECLARE(type, name, parameters)                                                                      \
    type __real_##name parameters;                                                                           \
    type __wrap_##name parameters
#define WRAP(type, name, parameters, arguments, error, failure)                                              \
    DECLARE(type, name, parameters);                                                                         \
    type __wrap_##name parameters {                                                                          \
        return strikes(#name, error) ? failure : __real_##name arguments;                                    \
    }

/* clang-format off */
WRAP(void *, malloc, (size_t size), (size), ENOMEM, NULL)
WRAP(void *, calloc, (size_t count, size_t size), (count, size), ENOMEM, NULL)
WRAP(void *, realloc, (void *block, size_t size), (block, size), ENOMEM, NULL)
WRAP(char *, strdup, (const char *text), (text), ENOMEM, NULL)
WRAP(char *, strndup, (const char *text, size_t size), (text, size), ENOMEM, NULL)
WRAP(int, pthread_create, (pthread_t *thread, const pthread_attr_t *how, void *(*work)(void *), void *argument),
     (thread, how, work, argument), ENOMEM, EAGAIN)
WRAP(DIR *, opendir, (const char *path), (path), EMFILE, NULL)
WRAP(int, mkstemp, (char *path), (path), ENOSPC, -1)
WRAP(int, mkostemp, (char *path, int flags), (path, flags), ENOSPC, -1)
WRAP(int, mkdir, (const char *path, mode_t mode), (path, mode), ENOSPC, -1)
WRAP(ssize_t, read, (int file, void *data, size_t size), (file, data, size), EIO, -1)
WRAP(ssize_t, pread, (int file, void *data, size_t size, off_t at), (file, data, size, at), EIO, -1)
WRAP(ssize_t, write, (int file, const void *data, size_t size), (file, data, size), ENOSPC, -1)
WRAP(ssize_t, pwrite, (int file, const void *data, size_t size, off_t at), (file, data, size, at), ENOSPC, -1)
WRAP(int, rename, (const char *from, const char *to), (from, to), ENOSPC, -1)
WRAP(int, renameat2, (int here, const char *from, int there, const char *to, unsigned flags),
     (here, from, there, to, flags), ENOSPC, -1)
WRAP(int, linkat, (int here, const char *from, int there, const char *to, int flags),
     (here, from, there, to, flags), ENOSPC, -1)
/* clang-format on */

DECLARE(int, close, (int file));
DECLARE(int, open, (const char *path, int flags, ...));

/* As in Linux, the descriptor is gone even so. */
int __wrap_close(int file) {
    int result = __real_close(file);
    return strikes("close", EIO) ? -1 : result;
}

int __wrap_open(const char *path, int flags, ...) {
    bool is_unnamed = (flags & O_TMPFILE) == O_TMPFILE;
    va_list rest;
    va_start(rest, flags);
    mode_t mode = is_unnamed || (flags & O_CREAT) ? va_arg(rest, mode_t) : 0;
    va_end(rest);
    if (is_unnamed && armed == FAULT_PLAIN_FILE_CALL) {
        errno = EOPNOTSUPP;
        return -1;
    }
    return strikes("open", EMFILE) ? -1 : __real_open(path, flags, mode);
}
/* NOLINTEND(bugprone-reserved-identifier,bugprone-macro-parentheses,cert-dcl*) */
