#include "platform/target.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define MAX_LINKS 40
#define POLL_MILLISECONDS 100
#define DESCRIPTOR_LINKS "/proc/self/fd/"

size_t path_folder_length(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? (size_t)(slash - path) + 1 : 0;
}

/* Replaces all from `offset` on. */
static int path_put(char path[PATH_MAX], size_t offset, Str text) {
    if (offset + text.length >= PATH_MAX) {
        return ENAMETOOLONG;
    }
    memcpy(path + offset, text.data, text.length);
    path[offset + text.length] = '\0';
    return 0;
}

/* Opening these anew would lose the position and append mode of a redirection. -1 for other names. */
static int descriptor_named(const char *path) {
    if (strcmp(path, "/dev/stdout") == 0) {
        return STDOUT_FILENO;
    }
    const char *const folders[] = {"/dev/fd/", DESCRIPTOR_LINKS};
    for (size_t i = 0; i < COUNT_OF(folders); i++) {
        if (strncmp(path, folders[i], strlen(folders[i])) == 0) {
            const char *number = path + strlen(folders[i]);
            size_t digits = strspn(number, "0123456789");
            return digits > 0 && digits < 9 && !number[digits] ? (int)strtol(number, NULL, 10) : -1;
        }
    }
    return -1;
}

static int link_follow(char path[PATH_MAX]) {
    char link[PATH_MAX];
    ssize_t length = readlink(path, link, sizeof link);
    if (length <= 0) {
        return length < 0 ? errno : ENOENT;
    }
    return path_put(path, link[0] == '/' ? 0 : path_folder_length(path), (Str){link, (size_t)length});
}

int target_find(Target *target, const char *path) {
    target->kind = TARGET_NEW;
    int error = path_put(target->path, 0, str_from(strcmp(path, "-") == 0 ? "/dev/stdout" : path));
    for (int links = 0; !error; links++) {
        target->descriptor = descriptor_named(target->path);
        if (target->descriptor >= 0) {
            target->kind = TARGET_DESCRIPTOR;
            return fcntl(target->descriptor, F_GETFD) < 0 ? errno : 0;
        }
        struct stat status;
        if (lstat(target->path, &status) != 0) {
            return errno == ENOENT ? 0 : errno;
        }
        if (!S_ISLNK(status.st_mode)) {
            target->kind = S_ISREG(status.st_mode) ? TARGET_FILE : TARGET_SPECIAL;
            target->mode = status.st_mode & 0777;
            return S_ISDIR(status.st_mode) ? EISDIR : 0;
        }
        error = links == MAX_LINKS ? ELOOP : link_follow(target->path);
    }
    return error;
}

uint64_t temporary_token(void) {
    uint64_t token;
    if (getrandom(&token, sizeof token, GRND_NONBLOCK) == sizeof token) {
        return token;
    }
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)getpid() << 40 ^ (uint64_t)now.tv_sec << 30 ^ (uint64_t)now.tv_nsec;
}

int target_temporary_path(const Target *target, uint64_t token, int64_t number, char out[PATH_MAX]) {
    int length = snprintf(out, PATH_MAX, "%.*s.animc-%016" PRIx64 "-%" PRId64 ".tmp",
                          (int)path_folder_length(target->path), target->path, token, number);
    return length < PATH_MAX ? 0 : ENAMETOOLONG;
}

static int target_create(const Target *target, const char *path, int flags, int *descriptor) {
    bool replaces = target->kind == TARGET_FILE;
    if (replaces && faccessat(AT_FDCWD, target->path, W_OK, AT_EACCESS) != 0) {
        return errno;
    }
    *descriptor = open(path, O_WRONLY | O_CLOEXEC | flags, replaces ? target->mode : 0666);
    if (*descriptor < 0) {
        return errno;
    }
    if (replaces) {
        fchmod(*descriptor, target->mode); /* undoes the umask; file systems without modes may refuse */
    }
    return 0;
}

int target_create_temporary(const Target *target, const char *temporary, int *descriptor) {
    return target_create(target, temporary, O_CREAT | O_EXCL, descriptor);
}

int target_create_unnamed(const Target *target, int *descriptor) {
    if (access(DESCRIPTOR_LINKS, X_OK) != 0) {
        return errno;
    }
    char folder[PATH_MAX];
    size_t length = path_folder_length(target->path);
    int error = path_put(folder, 0, length > 0 ? (Str){target->path, length} : str_from("."));
    return error ? error : target_create(target, folder, O_TMPFILE, descriptor);
}

int descriptor_link(int descriptor, const char *path) {
    char link[32];
    snprintf(link, sizeof link, DESCRIPTOR_LINKS "%d", descriptor);
    return linkat(AT_FDCWD, link, AT_FDCWD, path, AT_SYMLINK_FOLLOW) == 0 ? 0 : errno;
}

int target_swap(const Target *target, const char *temporary, bool *is_final) {
    struct stat status;
    bool replaces = lstat(target->path, &status) == 0;
    /* Unlike a rename, an exchange would move a folder out of the way. */
    if (replaces && !S_ISDIR(status.st_mode)) {
        if (renameat2(AT_FDCWD, temporary, AT_FDCWD, target->path, RENAME_EXCHANGE) == 0) {
            return 0;
        }
        /* These can all mean that there is no such call here. */
        if (errno != EINVAL && errno != ENOSYS && errno != EOPNOTSUPP && errno != EPERM && errno != ENOENT) {
            return errno;
        }
    }
    if (rename(temporary, target->path) != 0) {
        return errno;
    }
    *is_final = *is_final || replaces;
    return 0;
}

void target_swap_back(const Target *target, const char *temporary, bool is_final) {
    if (rename(temporary, target->path) != 0 && errno == ENOENT && !is_final) {
        unlink(target->path);
    }
}

int target_open_direct(const Target *target, Cancel cancel, int *descriptor) {
    do {
        *descriptor = target->kind == TARGET_DESCRIPTOR ? fcntl(target->descriptor, F_DUPFD_CLOEXEC, 3)
                                                        : open(target->path, O_WRONLY | O_CLOEXEC | O_NOCTTY);
        if (*descriptor >= 0 || errno != EINTR) {
            return *descriptor >= 0 ? 0 : errno;
        }
    } while (!cancel_requested(cancel));
    return ECANCELED;
}

/* A signal during a write that has made progress gives a short count, not EINTR, so both ask. */
static int write_all(int descriptor, const char *data, size_t size, Cancel cancel) {
    while (size > 0) {
        if (cancel_requested(cancel)) {
            return ECANCELED;
        }
        ssize_t written = write(descriptor, data, size);
        if (written > 0) {
            data += written;
            size -= (size_t)written;
        } else if (written == 0) {
            return EIO;
        } else if (errno == EAGAIN) {
            poll(&(struct pollfd){.fd = descriptor, .events = POLLOUT}, 1, POLL_MILLISECONDS);
        } else if (errno != EINTR) {
            return errno;
        }
    }
    return 0;
}

int descriptor_write(int descriptor, const void *data, size_t size, Cancel cancel) {
    sigset_t fatal, before;
    sigemptyset(&fatal);
    sigaddset(&fatal, SIGPIPE);
    sigaddset(&fatal, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &fatal, &before);
    int error = write_all(descriptor, data, size, cancel);
    if (error) {
        sigtimedwait(&fatal, NULL, &(struct timespec){0});
    }
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return error;
}

static int folder_make(MadeFolders *made, const char *folder) {
    struct stat status;
    if (stat(folder, &status) == 0) {
        return S_ISDIR(status.st_mode) ? 0 : ENOTDIR;
    }
    size_t size = strlen(folder) + 1;
    if (!buffer_reserve(&made->paths, size)) {
        return ENOMEM;
    }
    if (mkdir(folder, 0777) != 0) {
        return errno == EEXIST ? 0 : errno; /* another job may have just made it */
    }
    buffer_append(&made->paths, folder, size);
    return 0;
}

int folders_make(MadeFolders *made, const char *path) {
    char folder[PATH_MAX];
    int error = 0;
    for (size_t i = 0; path[i] && !error; i++) {
        if (i > 0 && path[i] == '/') {
            error = path_put(folder, 0, (Str){path, i});
            error = error ? error : folder_make(made, folder);
        }
    }
    return error;
}

void folders_release(MadeFolders *made, bool remove) {
    for (size_t i = made->paths.length; remove && i-- > 0;) {
        if (i == 0 || made->paths.data[i - 1] == '\0') {
            rmdir(made->paths.data + i);
        }
    }
    buffer_free(&made->paths);
}

int path_canonical(const char *path, char out[PATH_MAX]) {
    if (!realpath(path[0] == '/' ? "/" : ".", out)) {
        return errno;
    }
    for (path += strspn(path, "/"); *path; path += strspn(path, "/")) {
        Str part = {path, strcspn(path, "/")};
        path += part.length;
        if (str_is(part, "..")) {
            size_t folder = path_folder_length(out);
            out[folder > 1 ? folder - 1 : 1] = '\0';
        } else if (!str_is(part, ".")) {
            size_t length = out[1] ? strlen(out) : 0;
            if (path_put(out, length + 1, part) != 0) {
                return ENAMETOOLONG;
            }
            out[length] = '/';
            char real[PATH_MAX];
            if (realpath(out, real)) {
                memcpy(out, real, strlen(real) + 1);
            }
        }
    }
    return 0;
}

int target_canonical(const char *path, char out[PATH_MAX]) {
    Target target;
    int error = target_find(&target, path);
    if (!error && target.kind == TARGET_DESCRIPTOR) {
        snprintf(target.path, sizeof target.path, "/dev/fd/%d", target.descriptor);
    }
    return error ? error : path_canonical(target.path, out);
}

bool report_write_failure(Diagnostics *diagnostics, const char *path, int error) {
    if (error == ENOMEM) {
        return report_no_memory(diagnostics);
    }
    if (error != ECANCELED) {
        char cause[128];
        report_file(diagnostics, SEVERITY_ERROR, strcmp(path, "-") == 0 ? "standard output" : path,
                    "cannot write: %s", strerror_r(error, cause, sizeof cause));
    }
    return false;
}
