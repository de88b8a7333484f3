#include "platform/file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <glob.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#if ANIM_HAVE_GETRANDOM
#include <sys/random.h>
#endif

#define POLL_MILLISECONDS 100 /* between chances to cancel */

static int error_if(bool failed) {
    return failed ? errno : 0;
}

static uint64_t nanoseconds(struct timespec time) {
    return (uint64_t)time.tv_sec * 1000000000U + (uint64_t)time.tv_nsec;
}

/* `result` is that of the call that filled `found`. */
static int status_from(int result, const struct stat *found, FileStatus *status) {
    *status = (FileStatus){0};
    if (result != 0) {
        return errno;
    }
    status->kind = S_ISREG(found->st_mode)   ? FILE_REGULAR
                   : S_ISDIR(found->st_mode) ? FILE_FOLDER
                   : S_ISLNK(found->st_mode) ? FILE_LINK
                                             : FILE_SPECIAL;
    status->identity = (FileIdentity){found->st_dev, found->st_ino};
    status->size = (uint64_t)found->st_size;
    status->modified = nanoseconds(found->st_mtim);
    status->changed = nanoseconds(found->st_ctim);
    return 0;
}

int file_status(const char *path, FileStatus *status) {
    struct stat found;
    return status_from(stat(path, &found), &found, status);
}

int link_status(const char *path, FileStatus *status) {
    struct stat found;
    return status_from(lstat(path, &found), &found, status);
}

int descriptor_status(int descriptor, FileStatus *status) {
    struct stat found;
    return status_from(fstat(descriptor, &found), &found, status);
}

bool file_exists(const char *path) {
    return access(path, F_OK) == 0;
}

bool file_is(const char *path, FileKind kind) {
    FileStatus status;
    return file_status(path, &status) == 0 && status.kind == kind;
}

bool file_is_pipe(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISFIFO(status.st_mode);
}

int file_open(const char *path, unsigned flags, int *descriptor) {
    *descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY | (flags & OPEN_NO_WAIT ? O_NONBLOCK : 0) |
                                 (flags & OPEN_NO_LINK ? O_NOFOLLOW : 0));
    return error_if(*descriptor < 0);
}

int file_create(const char *path, const void *data, size_t size) {
    int descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (descriptor < 0) {
        return errno;
    }
    int write_error = descriptor_write(descriptor, data, size, (Cancel){0});
    int close_error = descriptor_close(descriptor);
    if (write_error || close_error) {
        file_remove(path);
    }
    return write_error ? write_error : close_error;
}

const char *scratch_folder(void) {
    const char *folder = getenv("TMPDIR");
    return folder && *folder ? folder : "/tmp";
}

static int create_unique(char *pattern) {
#if ANIM_HAVE_MKOSTEMP
    return mkostemp(pattern, O_CLOEXEC);
#else
    int descriptor = mkstemp(pattern);
    if (descriptor >= 0) {
        fcntl(descriptor, F_SETFD, FD_CLOEXEC);
    }
    return descriptor;
#endif
}

int scratch_create(int *descriptor) {
    char path[PATH_MAX];
    *descriptor = -1;
    if (snprintf(path, sizeof path, "%s/animc-XXXXXX", scratch_folder()) >= PATH_MAX) {
        return ENAMETOOLONG;
    }
    int created = create_unique(path);
    int error = created < 0 ? errno : file_remove(path);
    if (error) {
        descriptor_close(created);
    } else {
        *descriptor = created;
    }
    return error;
}

int random_read(void *out, size_t size) {
#if ANIM_HAVE_GETRANDOM
    if (getrandom(out, size, 0) == (ssize_t)size) {
        return 0;
    }
#endif
    size_t count = 0;
    int descriptor;
    int error = file_open("/dev/urandom", 0, &descriptor);
    error = error ? error : descriptor_read(descriptor, out, size, &count, (Cancel){0});
    descriptor_close(descriptor);
    return !error && count < size ? EIO : error;
}

int file_remove(const char *path) {
    return error_if(unlink(path) != 0);
}

int file_rename(const char *from, const char *to) {
    return error_if(rename(from, to) != 0);
}

/* It polls first because a pipe that was opened without waiting reads as ended until a writer comes. */
int descriptor_read(int descriptor, void *out, size_t size, size_t *count, Cancel cancel) {
    *count = 0;
    while (!cancel_requested(cancel)) {
        int ready = poll(&(struct pollfd){.fd = descriptor, .events = POLLIN}, 1, POLL_MILLISECONDS);
        ssize_t got = ready > 0 ? read(descriptor, out, size) : -1;
        if (got >= 0) {
            *count = (size_t)got;
            return 0;
        }
        if (ready != 0 && errno != EINTR && errno != EAGAIN) {
            return errno;
        }
    }
    return ECANCELED;
}

int descriptor_read_at(int descriptor, uint64_t offset, void *out, size_t size, size_t *count) {
    for (*count = 0; *count < size;) {
        ssize_t got = pread(descriptor, (char *)out + *count, size - *count, (off_t)(offset + *count));
        if (got > 0) {
            *count += (size_t)got;
        } else if (got == 0 || errno != EINTR) {
            return error_if(got < 0);
        }
    }
    return 0;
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

int descriptor_seek(int descriptor, uint64_t offset) {
    return error_if(lseek(descriptor, (off_t)offset, SEEK_SET) < 0);
}

int descriptor_close(int descriptor) {
    return error_if(descriptor >= 0 && close(descriptor) != 0);
}

static FileKind entry_kind(const struct dirent *entry) {
#if ANIM_HAVE_D_TYPE
    switch (entry->d_type) {
    case DT_UNKNOWN:
        return FILE_UNKNOWN;
    case DT_REG:
        return FILE_REGULAR;
    case DT_DIR:
        return FILE_FOLDER;
    case DT_LNK:
        return FILE_LINK;
    default:
        return FILE_SPECIAL;
    }
#else
    (void)entry;
    return FILE_UNKNOWN;
#endif
}

static int visit_entries(DIR *folder, FolderVisitor *visit, void *context) {
    for (;;) {
        errno = 0;
        const struct dirent *entry = readdir(folder);
        if (!entry) {
            return errno;
        }
        bool is_dots = strcmp(entry->d_name, ".") == 0 || strcmp(entry->d_name, "..") == 0;
        if (!is_dots && !visit(context, entry->d_name, entry_kind(entry))) {
            return 0;
        }
    }
}

int folder_list(const char *path, FolderVisitor *visit, void *context) {
    DIR *folder = opendir(*path ? path : ".");
    if (!folder) {
        return errno;
    }
    int error = visit_entries(folder, visit, context);
    closedir(folder);
    return error;
}

bool wildcard_matches_others(const char *name) {
    if (!strpbrk(name, "[*?") || fnmatch(name, name, 0) == 0) {
        return false;
    }
    glob_t found;
    bool matches = glob(name, GLOB_NOSORT, NULL, &found) == 0;
    globfree(&found);
    return matches;
}

ErrorText error_text(int error) {
    ErrorText result;
#if ANIM_HAVE_GNU_STRERROR_R
    char room[sizeof result.text];
    snprintf(result.text, sizeof result.text, "%s", strerror_r(error, room, sizeof room));
#else
    if (strerror_r(error, result.text, sizeof result.text) != 0) {
        snprintf(result.text, sizeof result.text, "error %d", error);
    }
#endif
    return result;
}
