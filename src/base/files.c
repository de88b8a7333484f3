#include "base/files.h"

#include "base/file_hints.h"
#include "base/symbol.h"
#include "platform/path.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define READ_STEP ((size_t)64 << 10)
#define NOT_REGULAR (-1) /* beside the errno values */

typedef ARENA_LIST(const char *) PathList;

struct Files {
    pthread_mutex_t lock; /* frames of a reel are read on several threads */
    Arena arena;
    PathList roots, paths;
    Symbols names, identities;
};

Files *files_create(void) {
    Files *files = calloc(1, sizeof *files);
    if (!files || pthread_mutex_init(&files->lock, NULL) != 0) {
        free(files);
        return NULL;
    }
    files->names.arena = files->identities.arena = &files->arena;
    return files;
}

void files_free(Files *files) {
    if (files) {
        pthread_mutex_destroy(&files->lock);
        arena_free(&files->arena);
        free(files);
    }
}

static void lock(const Files *files) {
    pthread_mutex_lock((pthread_mutex_t *)&files->lock);
}

static void unlock(const Files *files) {
    pthread_mutex_unlock((pthread_mutex_t *)&files->lock);
}

static bool make_room(Files *files, PathList *list) {
    const char **items = arena_grow(&files->arena, list->items, list->count, &list->capacity, sizeof *items);
    if (items) {
        list->items = items;
    }
    return items != NULL;
}

bool file_identity(const char *path, FileIdentity *identity) {
    struct stat status;
    char resolved[PATH_MAX];
    /* `nowhere/../a.png` is read as `a.png`, so it is a name of that file. */
    if (stat(path, &status) != 0 && (path_resolve(path, resolved) != 0 || stat(resolved, &status) != 0)) {
        return false;
    }
    *identity = (FileIdentity){status.st_dev, status.st_ino};
    return true;
}

static Str identity_key(const FileIdentity *identity) {
    return (Str){(const char *)identity, sizeof *identity};
}

bool files_record(Files *files, const char *path) {
    FileIdentity identity;
    bool exists = file_identity(path, &identity);
    lock(files);
    const Symbol *name =
        make_room(files, &files->paths) ? symbol_intern(&files->names, str_from(path)) : NULL;
    if (name && name->id == files->paths.count) {
        files->paths.items[files->paths.count++] = name->text.data;
    }
    bool recorded = name && (!exists || symbol_intern(&files->identities, identity_key(&identity)));
    unlock(files);
    return recorded;
}

size_t files_count(const Files *files) {
    lock(files);
    size_t count = files->paths.count;
    unlock(files);
    return count;
}

const char *files_path(const Files *files, size_t index) {
    lock(files);
    const char *path = index < files->paths.count ? files->paths.items[index] : NULL;
    unlock(files);
    return path;
}

bool files_contains(const Files *files, const char *path) {
    FileIdentity identity;
    bool exists = file_identity(path, &identity);
    lock(files);
    bool found = symbol_find(&files->names, str_from(path)) ||
                 (exists && symbol_find(&files->identities, identity_key(&identity)));
    unlock(files);
    return found;
}

const char *path_beside(Arena *arena, const char *base, Str path) {
    bool absolute = path.length > 0 && path.data[0] == '/';
    const char *slash = base && !absolute ? strrchr(base, '/') : NULL;
    if (!slash) {
        return arena_str(arena, path).data;
    }
    return arena_format(arena, "%.*s%.*s", (int)(slash + 1 - base), base, STR_ARGS(path)).data;
}

/* The common causes are in our own words, which no locale changes. */
static const char *describe(int error) {
    switch (error) {
    case ENOENT:
        return "no such file or folder";
    case EACCES:
        return "permission denied";
    case EISDIR:
        return "it is a folder";
    case ENOTDIR:
        return "part of the path is a file, not a folder";
    case ELOOP:
        return "its links go round in a circle";
    case ENAMETOOLONG:
        return "the name is too long";
    case NOT_REGULAR:
        return "it is a pipe or a device, not a regular file";
    default:
        return strerror(error);
    }
}

bool files_allow_root(Files *files, const char *folder, Diagnostics *diagnostics) {
    char resolved[PATH_MAX];
    struct stat status;
    int error = stat(folder, &status) != 0 ? errno
                : S_ISDIR(status.st_mode)  ? path_resolve(folder, resolved)
                                           : ENOTDIR;
    if (error) {
        report_file(diagnostics, SEVERITY_ERROR, NULL, "cannot use `%s` as a root: %s", folder,
                    error == ENOTDIR ? "it is not a folder" : describe(error));
        return false;
    }
    lock(files);
    const char *root =
        make_room(files, &files->roots) ? arena_str(&files->arena, str_from(resolved)).data : NULL;
    if (root) {
        files->roots.items[files->roots.count++] = root;
    }
    unlock(files);
    return root || report_no_memory(diagnostics);
}

static bool is_below_root(const Files *files, const char *resolved) {
    bool below = false;
    lock(files);
    for (size_t i = 0; i < files->roots.count && !below; i++) {
        below = path_is_within(resolved, files->roots.items[i]);
    }
    unlock(files);
    return below;
}

/* These return 0 or the cause of failure; EFBIG means over the limit. */
static int read_all(int descriptor, size_t limit, Buffer *out) {
    struct stat status;
    size_t expected = fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode) ? (size_t)status.st_size : 0;
    if (expected > limit) {
        return EFBIG;
    }
    for (;;) {
        /* One byte past the expected size is enough to see the end. */
        size_t step = expected && out->length <= expected ? expected - out->length + 1 : READ_STEP;
        void *room = buffer_reserve(out, step);
        if (!room) {
            return ENOMEM;
        }
        ssize_t got = read(descriptor, room, step);
        if (got == 0 || (got < 0 && errno != EINTR)) {
            return got == 0 ? 0 : errno;
        }
        out->length += got > 0 ? (size_t)got : 0;
        if (out->length > limit) {
            return EFBIG;
        }
    }
}

static int read_path(const char *path, int flags, size_t limit, Buffer *out) {
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY | flags);
    if (descriptor < 0) {
        return errno;
    }
    int error = read_all(descriptor, limit, out);
    close(descriptor);
    return error;
}

/* Looks before opening, since opening a device can itself block or act. */
static int read_regular(const char *resolved, size_t limit, Buffer *out) {
    struct stat status;
    if (lstat(resolved, &status) != 0) {
        return errno;
    }
    if (!S_ISREG(status.st_mode)) {
        return S_ISDIR(status.st_mode) ? EISDIR : NOT_REGULAR;
    }
    return read_path(resolved, O_NOFOLLOW | O_NONBLOCK, limit, out);
}

/* Always false. `resolved` may be NULL. */
static bool report_unreadable(Diagnostics *diagnostics, Span span, const char *path, const char *resolved,
                              int error, size_t limit) {
    if (error == ENOMEM) {
        return report_no_memory(diagnostics);
    }
    if (error == EFBIG) {
        bool in_mebibytes = limit > 0 && limit % ((size_t)1 << 20) == 0;
        report(diagnostics, SEVERITY_ERROR, span, "cannot read `%s`: it is larger than the limit of %zu %s",
               path, in_mebibytes ? limit >> 20 : limit, in_mebibytes ? "MiB" : "bytes");
        return false;
    }
    Diagnostic *diagnostic =
        report(diagnostics, SEVERITY_ERROR, span, "cannot read `%s`: %s", path, describe(error));
    if (error == ENOENT && diagnostic && resolved) {
        hint_missing_file(diagnostic, path, resolved);
    }
    return false;
}

bool files_has_named(const Files *files, const char *path) {
    char resolved[PATH_MAX];
    return path_resolve(path, resolved) == 0 && is_below_root(files, resolved) && access(resolved, F_OK) == 0;
}

bool files_read_named(Files *files, const char *path, size_t limit, Span named_at, Buffer *out,
                      Diagnostics *diagnostics) {
    char resolved[PATH_MAX];
    buffer_clear(out);
    int error = path_resolve(path, resolved);
    if (error && (!resolved[0] || is_below_root(files, resolved))) {
        return report_unreadable(diagnostics, named_at, path, NULL, error, limit);
    }
    /* A fault among links outside is no more to be told than anything else there. */
    if (error || !is_below_root(files, resolved)) {
        diagnostic_hint(report(diagnostics, SEVERITY_ERROR, named_at,
                               "`%s` is outside the folders that the scene may read", path),
                        "allow its folder with `--root DIR`");
        return false;
    }
    error = files_record(files, path) ? read_regular(resolved, limit, out) : ENOMEM;
    return !error || report_unreadable(diagnostics, named_at, path, resolved, error, limit);
}

bool files_read_input(Files *files, const char *path, size_t limit, Buffer *out, Diagnostics *diagnostics) {
    buffer_clear(out);
    if (strcmp(path, "-") == 0) {
        int error = read_all(STDIN_FILENO, limit, out);
        return !error || report_unreadable(diagnostics, (Span){0}, "<stdin>", NULL, error, limit);
    }
    int error = files_record(files, path) ? read_path(path, 0, limit, out) : ENOMEM;
    return !error || report_unreadable(diagnostics, (Span){0}, path, path, error, limit);
}
