#include "base/files.h"

#include "base/suggest.h"
#include "base/symbol.h"
#include "base/utf8.h"
#include "platform/path.h"
#include "platform/thread.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#define READ_STEP ((size_t)64 << 10)
#define NOT_REGULAR (-1) /* beside the errno values */

typedef ARENA_LIST(const char *) PathList;

typedef struct {
    HostAnswer answer;
    Str bytes;
    size_t number; /* from 1; 0 if memory ran out */
} HostFile;

struct Files {
    Mutex lock; /* frames of a reel are read on several threads */
    Arena arena;
    PathList roots, paths;
    Symbols names, identities;
    HostFunction *ask;
    void *host;
    Symbols asked; /* resolved paths, whose ids are places in `answers` */
    ARENA_LIST(HostFile) answers;
    bool has_lost_answer;
};

Files *files_create(void) {
    Files *files = calloc(1, sizeof *files);
    if (!files) {
        return NULL;
    }
    mutex_init(&files->lock);
    files->names.arena = files->identities.arena = files->asked.arena = &files->arena;
    return files;
}

void files_free(Files *files) {
    if (files) {
        mutex_destroy(&files->lock);
        arena_free(&files->arena);
        free(files);
    }
}

static void lock(const Files *files) {
    mutex_lock((Mutex *)&files->lock);
}

static void unlock(const Files *files) {
    mutex_unlock((Mutex *)&files->lock);
}

static bool make_room(Files *files, PathList *list) {
    const char **items = arena_grow(&files->arena, list->items, list->count, &list->capacity, sizeof *items);
    if (items) {
        list->items = items;
    }
    return items != NULL;
}

bool file_identity(const char *path, FileIdentity *identity) {
    FileStatus status;
    char resolved[PATH_MAX];
    /* `nowhere/../a.png` is read as `a.png`, so it is a name of that file. */
    if (file_status(path, &status) != 0 &&
        (path_resolve(path, resolved) != 0 || file_status(resolved, &status) != 0)) {
        return false;
    }
    *identity = status.identity;
    return true;
}

bool files_set_host(Files *files, HostFunction *function, const void *host, size_t size) {
    files->ask = function;
    files->host = arena_copy(&files->arena, host, size);
    return files->host != NULL;
}

static HostFile ask_anew(Files *files, const char *resolved) {
    HostFile file = {.number = files->answers.count + 1};
    file.answer = files->ask(files->host, resolved, &file.bytes);
    file.bytes = arena_str(&files->arena, file.answer == HOST_GIVEN ? file.bytes : str_from(""));
    HostFile *items = arena_grow(&files->arena, files->answers.items, files->answers.count,
                                 &files->answers.capacity, sizeof *items);
    files->answers.items = items ? items : files->answers.items;
    if (!items || !file.bytes.data || !symbol_intern(&files->asked, str_from(resolved))) {
        files->has_lost_answer = true;
        return (HostFile){.answer = HOST_MISSING};
    }
    return items[files->answers.count++] = file;
}

/* Answers are kept, so that a file is the same each time that it is read. */
static HostFile host_file(const Files *files, const char *path) {
    char resolved[PATH_MAX];
    if (!files->ask) {
        return (HostFile){.answer = HOST_ON_DISK};
    }
    if (path_resolve(path, resolved) != 0) {
        return (HostFile){.answer = HOST_MISSING, .number = SIZE_MAX};
    }
    lock(files);
    const Symbol *known = symbol_find(&files->asked, str_from(resolved));
    HostFile file = known ? files->answers.items[known->id] : ask_anew((Files *)files, resolved);
    unlock(files);
    return file;
}

HostAnswer files_ask_host(const Files *files, const char *path, Str *bytes) {
    HostFile file = host_file(files, path);
    *bytes = file.bytes;
    return file.answer;
}

bool files_ran_out(const Files *files) {
    lock(files);
    bool ran_out = files->has_lost_answer;
    unlock(files);
    return ran_out;
}

bool files_identity(const Files *files, const char *path, FileIdentity *identity) {
    HostFile file = host_file(files, path);
    if (file.answer == HOST_GIVEN) {
        *identity = (FileIdentity){UINT64_MAX, file.number};
    }
    return file.answer == HOST_ON_DISK ? file_identity(path, identity) : file.answer == HOST_GIVEN;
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

ErrorText read_error_text(int error) {
    switch (error) {
    case ENOENT:
        return (ErrorText){"no such file or folder"};
    case EACCES:
        return (ErrorText){"permission denied"};
    case EISDIR:
        return (ErrorText){"it is a folder"};
    case ENOTDIR:
        return (ErrorText){"part of the path is a file, not a folder"};
    case ELOOP:
        return (ErrorText){"its links go round in a circle"};
    case ENAMETOOLONG:
        return (ErrorText){"the name is too long"};
    case NOT_REGULAR:
        return (ErrorText){"it is a pipe or a device, not a regular file"};
    default:
        return error_text(error);
    }
}

bool report_scratch_failure(Diagnostics *diagnostics, const char *name, int error) {
    if (error == ENOMEM) {
        return report_no_memory(diagnostics);
    }
    diagnostic_hint(report_file(diagnostics, SEVERITY_ERROR, name, "cannot keep a temporary copy in `%s`: %s",
                                scratch_folder(),
                                error == ENOSPC ? "the disk is full" : read_error_text(error).text),
                    "set TMPDIR to a folder with enough room");
    return false;
}

bool files_allow_root(Files *files, const char *folder, Diagnostics *diagnostics) {
    char resolved[PATH_MAX];
    FileStatus status;
    int error = file_status(folder, &status);
    if (!error) {
        error = status.kind == FILE_FOLDER ? path_resolve(folder, resolved) : ENOTDIR;
    } else if (error == ENOENT && files->ask) { /* the host's files need no real folder */
        error = path_resolve(folder, resolved);
    }
    if (error) {
        report_file(diagnostics, SEVERITY_ERROR, NULL, "cannot use `%s` as a root: %s", folder,
                    error == ENOTDIR ? "it is not a folder" : read_error_text(error).text);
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

void files_forget_roots(Files *files) {
    lock(files);
    files->roots.count = 0;
    unlock(files);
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
    FileStatus status;
    size_t expected =
        descriptor_status(descriptor, &status) == 0 && status.kind == FILE_REGULAR ? (size_t)status.size : 0;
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
        size_t count;
        int error = descriptor_read(descriptor, room, step, &count, (Cancel){0});
        if (count == 0) {
            return error;
        }
        out->length += count;
        if (out->length > limit) {
            return EFBIG;
        }
    }
}

static int read_path(const char *path, unsigned flags, size_t limit, Buffer *out) {
    int descriptor;
    int error = file_open(path, flags, &descriptor);
    if (!error) {
        error = read_all(descriptor, limit, out);
        descriptor_close(descriptor);
    }
    return error;
}

/* Looks before opening, since opening a device can itself block or act. */
static int read_regular(const char *resolved, size_t limit, Buffer *out) {
    FileStatus status;
    int error = link_status(resolved, &status);
    if (error) {
        return error;
    }
    if (status.kind != FILE_REGULAR) {
        return status.kind == FILE_FOLDER ? EISDIR : NOT_REGULAR;
    }
    return read_path(resolved, OPEN_NO_LINK | OPEN_NO_WAIT, limit, out);
}

/* The scene's folder may stand in front of what its author wrote, so any part of the path may be the start.
 */
static const char *hint_for_spelling(const char *path) {
    const char *drive = strstr(path, ":/");
    if (strstr(path, "://")) {
        return "nothing is downloaded; save the file beside the scene, and give its name";
    }
    if (strchr(path, '\\')) {
        return "separate folders with `/`, not with a backslash";
    }
    if (strpbrk(path, "\n\t")) {
        return "separate folders with `/`: in a string, `\\n` is a line break and `\\t` a tab";
    }
    if (drive && (drive == path + 1 || (drive > path + 1 && drive[-2] == '/'))) {
        return "there are no drive letters here; give the path from the scene's folder";
    }
    if (strncmp(path, "~/", 2) == 0 || strstr(path, "/~/")) {
        return "only a shell knows `~`; give the path from the scene's folder, or in full";
    }
    if (strchr(path, '*')) {
        return "only a shell knows `*`; for a reel, give the folder, or a pattern such as `frame_%d.png`";
    }
    return NULL;
}

/* 0 for a name that looks the same, and SIZE_MAX for one that is not near. */
static size_t name_distance(Str typed, Str name) {
    if (str_equal(typed, name)) {
        return SIZE_MAX; /* a link that leads nowhere */
    }
    if (utf8_equivalent(typed, name)) {
        return 0;
    }
    const char *dot = str_find_last(name, '.');
    if (dot && str_equal(typed, (Str){name.data, (size_t)(dot - name.data)})) {
        /* Only the extension was left off. */
        return str_is((Str){dot, name.length - typed.length}, ".anim") ? 1 : 2;
    }
    Suggestion near = {.typed = typed};
    suggestion_offer(&near, name);
    return near.best.data ? near.distance + 1 : SIZE_MAX;
}

typedef struct {
    Str missing;
    char best[NAME_MAX + 1];
    size_t distance;
} NearName;

static bool near_name_offer(void *context, const char *name, FileKind kind) {
    (void)kind;
    NearName *near = context;
    size_t distance = name_distance(near->missing, str_from(name));
    /* Ties go by name, because the order of a listing differs between machines. */
    if (distance < near->distance || (distance == near->distance && strcmp(name, near->best) < 0)) {
        near->distance = distance;
        snprintf(near->best, sizeof near->best, "%s", name);
    }
    return true;
}

/* Looks in the deepest folder of `path` that exists, for the part that is missing from it. */
static void hint_near_name(Diagnostic *diagnostic, const char *path) {
    NearName near = {.distance = SIZE_MAX};
    for (size_t end = strlen(path);;) {
        const char *slash = str_find_last((Str){path, end}, '/');
        size_t start = slash ? (size_t)(slash + 1 - path) : 0;
        char folder[PATH_MAX];
        snprintf(folder, sizeof folder, "%.*s", (int)start, path);
        near.missing = (Str){path + start, end - start};
        if (folder_list(folder, near_name_offer, &near) != ENOENT || !slash) {
            break;
        }
        end = start - 1;
    }
    if (near.distance == 0) {
        diagnostic_hint(diagnostic,
                        "`%s` is there, but its name stores the accents another way (NFC or NFD); "
                        "rename it, or copy its name from here",
                        near.best);
    } else if (near.best[0]) {
        diagnostic_hint(diagnostic, "did you mean `%s`?", near.best);
    }
}

/* `resolved` is where `path` leads. */
static void hint_missing_file(Diagnostic *diagnostic, const char *path, const char *resolved) {
    const char *hint = hint_for_spelling(path);
    if (hint) {
        diagnostic_hint(diagnostic, "%s", hint);
    } else {
        hint_near_name(diagnostic, resolved);
    }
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
        report(diagnostics, SEVERITY_ERROR, span, "cannot read `%s`: %s", path, read_error_text(error).text);
    if (error == ENOENT && diagnostic && resolved) {
        hint_missing_file(diagnostic, path, resolved);
    }
    return false;
}

bool files_has_named(const Files *files, const char *path) {
    char resolved[PATH_MAX];
    if (path_resolve(path, resolved) != 0 || !is_below_root(files, resolved)) {
        return false;
    }
    HostAnswer answer = host_file(files, resolved).answer;
    return answer == HOST_ON_DISK ? file_exists(resolved) : answer == HOST_GIVEN;
}

/* Returns 0 or the cause of failure. */
static int read_from_host(HostFile file, size_t limit, Buffer *out) {
    if (file.answer == HOST_MISSING) {
        return file.number ? ENOENT : ENOMEM;
    }
    if (file.bytes.length > limit) {
        return EFBIG;
    }
    /* As after a read from the disk, even an empty file has memory behind it. */
    buffer_reserve(out, file.bytes.length + 1);
    buffer_append(out, file.bytes.data, file.bytes.length);
    return out->failed ? ENOMEM : 0;
}

static bool resolve_named(const Files *files, const char *path, char resolved[PATH_MAX], Span named_at,
                          Diagnostics *diagnostics) {
    int error = path_resolve(path, resolved);
    if (error && (!resolved[0] || is_below_root(files, resolved))) {
        return report_unreadable(diagnostics, named_at, path, NULL, error, 0);
    }
    /* A fault among links outside is no more to be told than anything else there. */
    if (error || !is_below_root(files, resolved)) {
        diagnostic_hint(report(diagnostics, SEVERITY_ERROR, named_at,
                               "`%s` is outside the folders that the scene may read", path),
                        "allow its folder with `--root DIR`");
        return false;
    }
    return true;
}

bool files_check_named(const Files *files, const char *path, Span named_at, Diagnostics *diagnostics) {
    char resolved[PATH_MAX];
    return resolve_named(files, path, resolved, named_at, diagnostics) &&
           (host_file(files, resolved).answer != HOST_MISSING ||
            report_unreadable(diagnostics, named_at, path, NULL, ENOENT, 0));
}

bool files_read_named(Files *files, const char *path, size_t limit, Span named_at, Buffer *out,
                      Diagnostics *diagnostics) {
    char resolved[PATH_MAX];
    buffer_clear(out);
    if (!resolve_named(files, path, resolved, named_at, diagnostics)) {
        return false;
    }
    HostFile file = host_file(files, resolved);
    bool on_disk = file.answer == HOST_ON_DISK;
    int error = !files_record(files, path) ? ENOMEM
                : on_disk                  ? read_regular(resolved, limit, out)
                                           : read_from_host(file, limit, out);
    return !error || report_unreadable(diagnostics, named_at, path, on_disk ? resolved : NULL, error, limit);
}

bool files_read_input(Files *files, const char *path, size_t limit, Buffer *out, Diagnostics *diagnostics) {
    buffer_clear(out);
    if (strcmp(path, "-") == 0) {
        int error = read_all(STANDARD_INPUT, limit, out);
        return !error || report_unreadable(diagnostics, (Span){0}, "<stdin>", NULL, error, limit);
    }
    HostFile file = host_file(files, path);
    bool on_disk = file.answer == HOST_ON_DISK;
    int error = !files_record(files, path) ? ENOMEM
                : on_disk                  ? read_path(path, 0, limit, out)
                                           : read_from_host(file, limit, out);
    return !error || report_unreadable(diagnostics, (Span){0}, path, on_disk ? path : NULL, error, limit);
}
