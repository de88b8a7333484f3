#include "watch.h"

#include "signals.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* In seconds. */
#define LOOK_INTERVAL 0.1
#define SETTLE_TIME 0.04
#define HOLLOW_SETTLE_TIME 0.4 /* a file that is gone or empty is most likely halfway through a save */
#define LONGEST_SETTLING 1.0

#define REST_FACTOR 20 /* looking at a long reel takes at most one part in this many of the time */
#define MAX_OPENS 3
#define DIGEST_START 0xcbf29ce484222325u
#define STAMP_UNKNOWN 0

typedef struct {
    uint64_t digest;
    bool is_folder, is_hollow;
} Stamp;

struct WatchedFile {
    char *path;
    Stamp stamp; /* from before the file was read, so that no change can slip in between */
};

static uint64_t digest_add(uint64_t digest, uint64_t value) {
    digest = (digest ^ value) * 0x9e3779b97f4a7c15u;
    return digest ^ digest >> 32;
}

/* By name and through links, so that a file renamed into place counts. */
static Stamp stamp_take(const char *path) {
    struct stat status;
    if (stat(path, &status) != 0) {
        return (Stamp){.digest = DIGEST_START, .is_hollow = true};
    }
    const uint64_t parts[] = {status.st_dev,         status.st_ino,          status.st_size,
                              status.st_mtim.tv_sec, status.st_mtim.tv_nsec, status.st_ctim.tv_sec,
                              status.st_ctim.tv_nsec};
    uint64_t digest = DIGEST_START;
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        digest = digest_add(digest, parts[i]);
    }
    return (Stamp){digest, S_ISDIR(status.st_mode), S_ISREG(status.st_mode) && status.st_size == 0};
}

bool watch_accepts(const Words *inputs, AnimContext *context) {
    for (size_t i = 0; i < inputs->count; i++) {
        const char *path = inputs->items[i];
        struct stat status;
        if (strcmp(path, "-") == 0) {
            command_error(context, "name a file instead", "`--watch` cannot follow standard input");
            return false;
        }
        if (stat(path, &status) == 0 && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode)) {
            command_error(context, "name a file instead",
                          "`--watch` cannot follow `%s`, which is neither a file nor a folder", path);
            return false;
        }
    }
    return true;
}

static int compare_paths(const void *left, const void *right) {
    return strcmp(((const WatchedFile *)left)->path, ((const WatchedFile *)right)->path);
}

/* The input itself; or for a pattern, the folder where a further frame would appear. On the heap. */
static char *input_place(const char *path) {
    struct stat status;
    size_t length = strcspn(path, "%");
    if (!path[length] || stat(path, &status) == 0) {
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

/* Follows the inputs and what the latest open read. True if each of those had a stamp already. */
static bool watch_relist(Watch *watch) {
    AnimContext *context = watch->terminal->context;
    size_t given = watch->inputs->count, count = given + anim_file_count(context);
    WatchedFile *files = calloc(count, sizeof *files);
    bool all_stamped = true;
    watch->failed = !files;
    for (size_t i = 0; i < count && !watch->failed; i++) {
        WatchedFile *file = &files[i];
        file->path =
            i < given ? input_place(watch->inputs->items[i]) : strdup(anim_file_path(context, i - given));
        watch->failed = !file->path;
        const WatchedFile *known = file->path && watch->files ? bsearch(file, watch->files, watch->count,
                                                                        sizeof *file, compare_paths)
                                                              : NULL;
        file->stamp = known ? known->stamp : (Stamp){.digest = STAMP_UNKNOWN};
        all_stamped = all_stamped && known;
    }
    if (watch->failed) {
        files_free(files, count);
        command_error(context, NULL, "out of memory");
        return false;
    }
    qsort(files, count, sizeof *files, compare_paths);
    files_free(watch->files, watch->count);
    watch->files = files;
    watch->count = count;
    return all_stamped;
}

/* A folder matters only through the files that were read from it. */
static uint64_t watch_digest(const Watch *watch, AnimStatus status) {
    uint64_t digest = digest_add(DIGEST_START, status);
    for (const WatchedFile *file = watch->files; file < watch->files + watch->count; file++) {
        for (const char *at = file->path; *at; at++) {
            digest = digest_add(digest, (uint8_t)*at);
        }
        if (!file->stamp.is_folder) {
            digest = digest_add(digest, file->stamp.digest);
        }
    }
    return digest;
}

/* Only opening tells which files it reads, and each needs a stamp from before then; so an open that meets new
 * files is done again. Any that are still new after that look changed to watch_look. */
AnimStatus watch_open(Watch *watch, AnimInput **input, bool *is_new) {
    AnimStatus status = ANIM_FAILED;
    *input = NULL;
    if (!watch->files) {
        watch_relist(watch);
    }
    for (int opens = 0; opens < MAX_OPENS && !watch->failed && status != ANIM_CANCELLED; opens++) {
        for (size_t i = 0; i < watch->count; i++) {
            watch->files[i].stamp = stamp_take(watch->files[i].path);
        }
        anim_input_free(*input);
        terminal_drop_diagnostics(watch->terminal);
        status = anim_open_files(watch->terminal->context, watch->inputs->items, watch->inputs->count, input);
        if (watch_relist(watch)) {
            break;
        }
    }
    *is_new = true;
    if (watch->failed) {
        anim_input_free(*input);
        *input = NULL;
        return ANIM_FAILED;
    }
    uint64_t digest = watch_digest(watch, status);
    *is_new = digest != watch->opened;
    watch->opened = digest;
    watch->is_settling = false;
    return status;
}

bool watch_look(Watch *watch) {
    double start = seconds_now();
    if (start < watch->next_look) {
        return false;
    }
    uint64_t digest = DIGEST_START;
    bool changed = false, hollow = false;
    for (const WatchedFile *file = watch->files; file < watch->files + watch->count; file++) {
        Stamp stamp = stamp_take(file->path);
        digest = digest_add(digest, stamp.digest);
        if (stamp.digest != file->stamp.digest) {
            changed = true;
            hollow = hollow || stamp.is_hollow;
        }
    }
    double now = seconds_now();
    if (!watch->is_settling) {
        watch->first_seen = now;
    }
    if (!watch->is_settling || digest != watch->seen) {
        watch->last_seen = now;
    }
    watch->is_settling = changed;
    watch->seen = digest;
    double rest = (now - start) * REST_FACTOR;
    watch->next_look = now + (changed ? SETTLE_TIME : rest > LOOK_INTERVAL ? rest : LOOK_INTERVAL);
    return changed && (now - watch->last_seen >= (hollow ? HOLLOW_SETTLE_TIME : SETTLE_TIME) ||
                       now - watch->first_seen >= LONGEST_SETTLING);
}

void watch_free(Watch *watch) {
    files_free(watch->files, watch->count);
}

static AnimStatus watch_act(Watch *watch, const Command *command, WatchAction *action, bool *is_new) {
    AnimInput *input;
    AnimStatus status = watch_open(watch, &input, is_new);
    if (*is_new) {
        terminal_print_diagnostics(watch->terminal);
    }
    if (*is_new && status == ANIM_OK) {
        status = action(input, command, watch->terminal);
        terminal_print_diagnostics(watch->terminal);
    }
    anim_input_free(input);
    return status;
}

AnimStatus watch_run(const Command *command, Terminal *terminal, WatchAction *action) {
    if (!watch_accepts(&command->operands, terminal->context)) {
        return ANIM_BAD_ARGUMENT;
    }
    Watch watch = {.inputs = &command->operands, .terminal = terminal};
    bool is_new;
    /* Later on, a flag that no longer suits the input is for the next edit to put right. */
    bool is_wrong = watch_act(&watch, command, action, &is_new) == ANIM_BAD_ARGUMENT;
    while (!is_wrong && !watch.failed) {
        terminal_drop_diagnostics(terminal);
        if (is_new) {
            anim_report(terminal->context, ANIM_NOTE, "watching for changes; Ctrl-C stops", NULL);
        }
        terminal_flush_diagnostics(terminal);
        while (!watch_look(&watch)) {
            signals_wait(-1, watch.next_look);
        }
        terminal_delay_bar(terminal);
        watch_act(&watch, command, action, &is_new);
    }
    watch_free(&watch);
    return is_wrong ? ANIM_BAD_ARGUMENT : ANIM_FAILED;
}
