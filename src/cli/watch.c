#include "cli/watch.h"

#include "platform/file.h"
#include "platform/signals.h"

#include <stdlib.h>
#include <string.h>

/* In seconds. */
#define POLL_INTERVAL 0.1
#define SETTLE_TIME 0.04
#define EAGER_TIME 0.01       /* in place of both */
#define EMPTY_SETTLE_TIME 0.4 /* a file that is gone or empty is most likely halfway through a save */
#define LONGEST_SETTLING 1.0

#define REST_FACTOR 20 /* polling a long reel takes at most one part in this many of the time */
#define MAX_OPENS 3
#define HASH_START 0xcbf29ce484222325u
#define STAMP_UNKNOWN 0

/* What shows that a file has changed. */
typedef struct {
    uint64_t hash; /* of its identity, size and times */
    bool is_folder;
    bool is_empty; /* or missing */
} Stamp;

struct WatchedFile {
    char *path;
    size_t order;
    Stamp stamp; /* from before the file was read, so that no change can slip in between */
};

static uint64_t hash_add(uint64_t hash, uint64_t value) {
    hash = (hash ^ value) * 0x9e3779b97f4a7c15u;
    return hash ^ hash >> 32;
}

/* By name and through links, so that a file renamed into place counts. */
static Stamp stamp_take(const char *path) {
    FileStatus status;
    if (file_status(path, &status) != 0) {
        return (Stamp){.hash = HASH_START, .is_empty = true};
    }
    const uint64_t parts[] = {status.identity.device, status.identity.inode, status.size, status.modified,
                              status.changed};
    uint64_t hash = HASH_START;
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        hash = hash_add(hash, parts[i]);
    }
    return (Stamp){hash, status.kind == FILE_FOLDER, status.kind == FILE_REGULAR && status.size == 0};
}

bool watch_accepts(const StringList *inputs, const char *asker, AnimContext *context) {
    for (size_t i = 0; i < inputs->count; i++) {
        const char *path = inputs->items[i];
        if (strcmp(path, "-") == 0) {
            command_error(context, "name a file instead", "`%s` cannot follow standard input", asker);
            return false;
        }
        if (file_is(path, FILE_SPECIAL)) {
            command_error(context, "name a file instead",
                          "`%s` cannot follow `%s`, which is neither a file nor a folder", asker, path);
            return false;
        }
    }
    return true;
}

static int compare_paths(const void *left, const void *right) {
    return strcmp(((const WatchedFile *)left)->path, ((const WatchedFile *)right)->path);
}

/* The input itself; or for a pattern, the folder where a further frame would appear. On the heap. */
static char *input_watched_path(const char *path) {
    size_t length = strcspn(path, "%");
    if (!path[length] || file_exists(path)) {
        return strdup(path);
    }
    while (length > 0 && path[length - 1] != '/') {
        length--;
    }
    return length > 0 ? strndup(path, length) : strdup(".");
}

static void files_free(WatchedFile *files, size_t count) {
    for (size_t i = 0; files && i < count; i++) {
        free(files[i].path);
    }
    free(files);
}

/* An input is listed twice, as given and as read. */
static int compare_files(const void *left, const void *right) {
    const WatchedFile *a = left, *b = right;
    int order = compare_paths(a, b);
    return order ? order : (a->order > b->order) - (a->order < b->order);
}

/* Follows the inputs and what the latest open read. True if each of those had a stamp already. */
static bool watch_update_files(Watch *watch) {
    AnimContext *context = watch->reporter->context;
    size_t given = watch->inputs->count, count = given + anim_file_count(context);
    WatchedFile *files = calloc(count, sizeof *files);
    bool all_stamped = true;
    watch->failed = !files;
    for (size_t i = 0; i < count && !watch->failed; i++) {
        WatchedFile *file = &files[i];
        file->path = i < given ? input_watched_path(watch->inputs->items[i])
                               : strdup(anim_file_path(context, i - given));
        file->order = i;
        watch->failed = !file->path;
        const WatchedFile *known = file->path && watch->files ? bsearch(file, watch->files, watch->count,
                                                                        sizeof *file, compare_paths)
                                                              : NULL;
        file->stamp = known ? known->stamp : (Stamp){.hash = STAMP_UNKNOWN};
        all_stamped = all_stamped && known;
    }
    if (watch->failed) {
        files_free(files, count);
        command_error(context, NULL, "out of memory");
        return false;
    }
    qsort(files, count, sizeof *files, compare_files);
    files_free(watch->files, watch->count);
    watch->files = files;
    watch->count = count;
    return all_stamped;
}

/* A folder matters only through the files that were read from it. */
static uint64_t watch_hash(const Watch *watch, AnimStatus status) {
    uint64_t hash = hash_add(HASH_START, status);
    for (const WatchedFile *file = watch->files; file < watch->files + watch->count; file++) {
        for (const char *at = file->path; *at; at++) {
            hash = hash_add(hash, (uint8_t)*at);
        }
        if (!file->stamp.is_folder) {
            hash = hash_add(hash, file->stamp.hash);
        }
    }
    return hash;
}

/* Only opening tells which files it reads, and each needs a stamp from before then; so an open that meets new
 * files is done again. Any that are still new after that look changed to watch_poll. */
AnimStatus watch_open(Watch *watch, AnimInput **input, bool *is_new) {
    AnimStatus status = ANIM_FAILED;
    *input = NULL;
    if (!watch->files) {
        watch_update_files(watch);
    }
    for (int opens = 0; opens < MAX_OPENS && !watch->failed && status != ANIM_CANCELLED; opens++) {
        for (size_t i = 0; i < watch->count; i++) {
            watch->files[i].stamp = stamp_take(watch->files[i].path);
        }
        anim_input_free(*input);
        reporter_drop_diagnostics(watch->reporter);
        status = anim_open_files(watch->reporter->context, watch->inputs->items, watch->inputs->count, input);
        if (watch_update_files(watch)) {
            break;
        }
    }
    *is_new = true;
    if (watch->failed) {
        anim_input_free(*input);
        *input = NULL;
        return ANIM_FAILED;
    }
    uint64_t hash = watch_hash(watch, status);
    *is_new = hash != watch->opened;
    watch->opened = hash;
    watch->is_settling = false;
    return status;
}

bool watch_poll(Watch *watch) {
    double start = seconds_now();
    if (start < watch->next_poll) {
        return false;
    }
    uint64_t hash = HASH_START;
    bool changed = false, any_empty = false;
    for (const WatchedFile *file = watch->files; file < watch->files + watch->count; file++) {
        Stamp stamp = stamp_take(file->path);
        hash = hash_add(hash, stamp.hash);
        if (stamp.hash != file->stamp.hash) {
            changed = true;
            any_empty = any_empty || stamp.is_empty;
        }
    }
    double now = seconds_now();
    if (!watch->is_settling) {
        watch->first_seen = now;
    }
    if (!watch->is_settling || hash != watch->seen) {
        watch->last_seen = now;
    }
    watch->is_settling = changed;
    watch->seen = hash;
    double rest = (now - start) * REST_FACTOR;
    double interval = watch->is_eager ? EAGER_TIME : POLL_INTERVAL;
    double settle = watch->is_eager ? EAGER_TIME : SETTLE_TIME;
    watch->next_poll = now + (changed ? settle : rest > interval ? rest : interval);
    return changed && (now - watch->last_seen >= (any_empty ? EMPTY_SETTLE_TIME : settle) ||
                       now - watch->first_seen >= LONGEST_SETTLING);
}

void watch_free(Watch *watch) {
    files_free(watch->files, watch->count);
}
