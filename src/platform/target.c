#include "platform/target.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#if ANIM_HAVE_GETRANDOM
#include <sys/random.h>
#endif

#define MAX_LINKS 40
#define DESCRIPTOR_LINKS "/proc/self/fd/"

/* Replaces all from `offset` on. */
static int path_put(char path[PATH_MAX], size_t offset, const char *text, size_t length) {
    if (offset + length >= PATH_MAX) {
        return ENAMETOOLONG;
    }
    memcpy(path + offset, text, length);
    path[offset + length] = '\0';
    return 0;
}

/* Opening these anew would lose the position and append mode of a redirection. -1 for other names. */
static int descriptor_named(const char *path) {
    if (strcmp(path, "/dev/stdout") == 0) {
        return STDOUT_FILENO;
    }
    const char *const folders[] = {"/dev/fd/", DESCRIPTOR_LINKS};
    for (size_t i = 0; i < sizeof folders / sizeof *folders; i++) {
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
    return path_put(path, link[0] == '/' ? 0 : path_folder_length(path), link, (size_t)length);
}

int target_find(Target *target, const char *path) {
    target->kind = TARGET_NEW;
    path = strcmp(path, "-") == 0 ? "/dev/stdout" : path;
    int error = path_put(target->path, 0, path, strlen(path));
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
#if ANIM_HAVE_GETRANDOM
    uint64_t token;
    if (getrandom(&token, sizeof token, GRND_NONBLOCK) == sizeof token) {
        return token;
    }
#endif
    /* The address tells this process's threads apart. */
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)getpid() << 40 ^ (uint64_t)now.tv_sec << 30 ^ (uint64_t)now.tv_nsec ^ (uintptr_t)&now;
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
#if ANIM_HAVE_O_TMPFILE
    if (access(DESCRIPTOR_LINKS, X_OK) != 0) {
        return errno;
    }
    char folder[PATH_MAX] = ".";
    size_t length = path_folder_length(target->path);
    int error = length > 0 ? path_put(folder, 0, target->path, length) : 0;
    return error ? error : target_create(target, folder, O_TMPFILE, descriptor);
#else
    (void)target;
    *descriptor = -1;
    return ENOTSUP;
#endif
}

int descriptor_link(int descriptor, const char *path) {
    char link[32];
    snprintf(link, sizeof link, DESCRIPTOR_LINKS "%d", descriptor);
    return linkat(AT_FDCWD, link, AT_FDCWD, path, AT_SYMLINK_FOLLOW) == 0 ? 0 : errno;
}

/* These errors can all mean that the system or the file system has no such call. */
static bool means_unsupported(int error) {
    return error == EINVAL || error == ENOSYS || error == EOPNOTSUPP || error == EPERM || error == ENOENT ||
           error == EMLINK || error == ENAMETOOLONG;
}

/* Exchanges two files, so that `path` names a whole one at every moment. On failure nothing has changed. */
static int exchange(const char *temporary, const char *path) {
#if ANIM_HAVE_RENAMEAT2
    return renameat2(AT_FDCWD, temporary, AT_FDCWD, path, RENAME_EXCHANGE) == 0 ? 0 : errno;
#else
    /* A second name keeps the old file while the new one takes its place. Another user's file gets none,
     * since in a sticky folder we could not remove it again. */
    struct stat status;
    if (lstat(path, &status) != 0 || (geteuid() != 0 && status.st_uid != geteuid())) {
        return EPERM;
    }
    char kept[PATH_MAX];
    if (snprintf(kept, sizeof kept, "%s~", temporary) >= PATH_MAX) {
        return ENAMETOOLONG;
    }
    if (linkat(AT_FDCWD, path, AT_FDCWD, kept, 0) != 0) {
        return errno;
    }
    int error = file_rename(temporary, path);
    if (error) {
        unlink(kept);
    } else if ((error = file_rename(kept, temporary)) != 0) {
        rename(kept, path);
    }
    return error;
#endif
}

int target_swap(const Target *target, const char *temporary, bool *is_final) {
    FileStatus status;
    bool replaces = link_status(target->path, &status) == 0;
    /* Unlike a rename, an exchange would move a folder out of the way. */
    if (replaces && status.kind != FILE_FOLDER) {
        int error = exchange(temporary, target->path);
        if (!means_unsupported(error)) {
            return error;
        }
    }
    int error = file_rename(temporary, target->path);
    *is_final = *is_final || (replaces && !error);
    return error;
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

static int folder_make(MadeFolders *made, const char *folder) {
    struct stat status;
    if (stat(folder, &status) == 0) {
        return S_ISDIR(status.st_mode) ? 0 : ENOTDIR;
    }
    size_t size = strlen(folder) + 1;
    char *paths = realloc(made->paths, made->size + size);
    if (!paths) {
        return ENOMEM;
    }
    made->paths = paths;
    if (mkdir(folder, 0777) != 0) {
        return errno == EEXIST ? 0 : errno; /* another job may have just made it */
    }
    memcpy(paths + made->size, folder, size);
    made->size += size;
    return 0;
}

int folders_make(MadeFolders *made, const char *path) {
    char folder[PATH_MAX];
    int error = 0;
    for (size_t i = 0; path[i] && !error; i++) {
        if (i > 0 && path[i] == '/') {
            error = path_put(folder, 0, path, i);
            error = error ? error : folder_make(made, folder);
        }
    }
    return error;
}

void folders_release(MadeFolders *made, bool remove) {
    for (size_t i = made->size; remove && i-- > 0;) {
        if (i == 0 || made->paths[i - 1] == '\0') {
            rmdir(made->paths + i);
        }
    }
    free(made->paths);
    *made = (MadeFolders){0};
}

int target_canonical(const char *path, char out[PATH_MAX]) {
    Target target;
    int error = target_find(&target, path);
    if (error || target.kind != TARGET_DESCRIPTOR) {
        return error ? error : path_resolve(target.path, out);
    }
    snprintf(target.path, sizeof target.path, "/dev/fd/%d", target.descriptor);
    if (path_resolve(target.path, out) != 0 || !file_exists(out)) {
        memcpy(out, target.path, strlen(target.path) + 1); /* a pipe has no other name */
    }
    return 0;
}
