/* Which files a job may replace or remove. */
#include "output/destination.h"

#include "base/limits.h"

#include <dirent.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define FILES_BETWEEN_ASKING 1024

/* The digits that stand between `prefix` and `suffix` in `name`; empty if it is not of that shape. */
static Str digits_between(const char *name, const char *prefix, const char *suffix) {
    size_t length = strlen(name), before = strlen(prefix), after = strlen(suffix);
    if (length <= before + after || strncmp(name, prefix, before) != 0 ||
        strcmp(name + length - after, suffix) != 0 ||
        strspn(name + before, "0123456789") < length - before - after) {
        return str_from("");
    }
    return (Str){name + before, length - before - after};
}

static bool sequence_has_number(const Destination *destination, Str digits) {
    char text[24], padded[24];
    if (digits.length == 0 || digits.length >= sizeof text) {
        return false;
    }
    snprintf(text, sizeof text, "%.*s", STR_ARGS(digits));
    int64_t number = strtoll(text, NULL, 10);
    snprintf(padded, sizeof padded, "%0*" PRId64, destination->digits, number);
    return strcmp(text, padded) == 0 && number >= destination->first_number &&
           number - destination->first_number < destination->file_count;
}

/* Whether the destination writes this file, or needs a folder of its name. */
static bool destination_claims(const Destination *destination, const char *canonical) {
    size_t length = strlen(canonical);
    if (strncmp(destination->canonical, canonical, length) == 0 && destination->canonical[length] == '/') {
        return true;
    }
    if (destination->is_sequence) {
        return sequence_has_number(destination,
                                   digits_between(canonical, destination->canonical, destination->suffix));
    }
    return strcmp(destination->canonical, canonical) == 0;
}

static const Destination *other_claimant(const Destinations *all, const Destination *own,
                                         const char *canonical) {
    for (size_t i = 0; i < all->count; i++) {
        if (&all->items[i] != own && destination_claims(&all->items[i], canonical)) {
            return &all->items[i];
        }
    }
    return NULL;
}

/* A terminal or a socket can be both read and written, and nothing is lost. */
static bool is_input(const Destinations *all, const char *path) {
    struct stat status;
    return all->inputs && stat(path, &status) == 0 && S_ISREG(status.st_mode) &&
           files_contains(all->inputs, path);
}

static bool file_check(const Destinations *all, const Destination *own, const char *name,
                       const char *canonical) {
    if (is_input(all, canonical)) {
        diagnostic_hint(
            report_file(all->diagnostics, SEVERITY_ERROR, name, "this output would overwrite an input"),
            "write to another name or folder");
        return false;
    }
    const Destination *other = other_claimant(all, own, canonical);
    if (other) {
        report_file(all->diagnostics, SEVERITY_ERROR, name, "the outputs `%s` and `%s` name the same file",
                    own->given, other->given);
    }
    return !other;
}

static int sequence_canonical(const Destination *destination, int64_t number, char out[PATH_MAX]) {
    int length = snprintf(out, PATH_MAX, "%s%0*" PRId64 "%s", destination->canonical, destination->digits,
                          number, destination->suffix);
    return length < PATH_MAX ? 0 : ENAMETOOLONG;
}

static bool sequence_file_check(const Destinations *all, const Destination *own, int64_t number) {
    char name[PATH_MAX], direct[PATH_MAX], linked[PATH_MAX];
    Target target;
    int error = destination_file(own, number, name);
    error = error ? error : sequence_canonical(own, number, direct);
    error = error ? error : target_find(&target, direct);
    bool is_link = !error && strcmp(target.path, direct) != 0;
    error = is_link ? path_canonical(target.path, linked) : error;
    if (error) {
        return report_write_failure(all->diagnostics, name, error);
    }
    if (target.kind != TARGET_NEW && target.kind != TARGET_FILE) {
        report_file(all->diagnostics, SEVERITY_ERROR, name,
                    "cannot write: a numbered frame must be a regular file");
        return false;
    }
    if (is_link && destination_claims(own, linked)) {
        report_file(all->diagnostics, SEVERITY_ERROR, name,
                    "cannot write: this is a link to another of the frames");
        return false;
    }
    return file_check(all, own, name, is_link ? linked : direct);
}

bool destinations_check(const Destinations *all) {
    for (size_t i = 0; i < all->count; i++) {
        const Destination *own = &all->items[i];
        for (int64_t file = 0; file < own->file_count; file++) {
            if (file % FILES_BETWEEN_ASKING == FILES_BETWEEN_ASKING - 1 && cancel_requested(all->cancel)) {
                return false;
            }
            if (own->is_sequence ? !sequence_file_check(all, own, own->first_number + file)
                                 : !file_check(all, own, own->given, own->canonical)) {
                return false;
            }
        }
    }
    return true;
}

/* Files past a gap or with other padding may be the user's own, so they stay. A reel would pick them up. */
static void strays_report(const Destination *destination, const Destinations *all) {
    char path[PATH_MAX], first[PATH_MAX] = "";
    int length = (int)path_folder_length(destination->canonical);
    snprintf(path, sizeof path, "%.*s", length, destination->canonical);
    DIR *folder = opendir(path);
    if (!folder) {
        return;
    }
    size_t count = 0;
    for (const struct dirent *entry; (entry = readdir(folder));) {
        Str digits = digits_between(entry->d_name, destination->canonical + length, destination->suffix);
        if (digits.length > 0 && !sequence_has_number(destination, digits) &&
            snprintf(path, sizeof path, "%.*s%s", length, destination->canonical, entry->d_name) < PATH_MAX &&
            !other_claimant(all, destination, path)) {
            count++;
            if (count == 1 || strcmp(entry->d_name, first) < 0) {
                snprintf(first, sizeof first, "%s", entry->d_name);
            }
        }
    }
    closedir(folder);
    if (count > 1) {
        report_file(
            all->diagnostics, SEVERITY_NOTE, destination->given,
            "`%s` and %zu more are named like frames but are not from this render; they were left in place",
            first, count - 1);
    } else if (count == 1) {
        report_file(all->diagnostics, SEVERITY_NOTE, destination->given,
                    "`%s` is named like a frame but is not from this render; it was left in place", first);
    }
}

/* A walk through the stale frames of one width after another. */
typedef struct {
    const Destination *destination;
    Destination earlier; /* the same, but for its digits */
    int64_t number;      /* of the next file to look at */
    char path[PATH_MAX]; /* of the latest one found */
} StaleWalk;

static bool walk_looks_at(StaleWalk *walk, int64_t number, struct stat *status) {
    return sequence_canonical(&walk->earlier, number, walk->path) == 0 && lstat(walk->path, status) == 0;
}

/* Only a render that reached frame 1000 has four digits, so other files of that shape are the user's own. */
static bool walk_widen(StaleWalk *walk) {
    int digits = 1;
    for (int64_t first_wide = 10; walk->earlier.is_folder && first_wide <= LIMIT_FRAMES; first_wide *= 10) {
        struct stat status;
        if (++digits > walk->earlier.digits) {
            walk->earlier.digits = digits;
            walk->number = 0;
            while (walk->number <= first_wide && walk_looks_at(walk, walk->number, &status)) {
                walk->number++;
            }
            if (walk->number > first_wide) {
                walk->number = 0;
                return true;
            }
        }
    }
    return false;
}

static bool walk_next(StaleWalk *walk, const Destinations *all) {
    do {
        struct stat status;
        while (walk_looks_at(walk, walk->number++, &status)) {
            bool is_frame = S_ISREG(status.st_mode) || S_ISLNK(status.st_mode);
            if (is_frame && !is_input(all, walk->path) &&
                !other_claimant(all, walk->destination, walk->path)) {
                return true;
            }
        }
    } while (walk_widen(walk));
    return false;
}

int64_t destination_find_stale(const Destination *destination, const Destinations *all, char name[PATH_MAX]) {
    StaleWalk walk = {destination, *destination, destination->file_count, ""};
    if (!destination->is_sequence || !destination->is_whole || !walk_next(&walk, all)) {
        return -1;
    }
    destination_file(&walk.earlier, walk.number - 1, name);
    return walk.number - 1;
}

void destination_remove_stale(const Destination *destination, const Destinations *all) {
    if (!destination->is_sequence || !destination->is_whole) {
        return;
    }
    StaleWalk walk = {destination, *destination, destination->file_count, ""};
    while (walk_next(&walk, all)) {
        if (unlink(walk.path) != 0 && errno != ENOENT) {
            char cause[128];
            report_file(all->diagnostics, SEVERITY_WARNING, walk.path,
                        "cannot remove this frame of an earlier render: %s",
                        strerror_r(errno, cause, sizeof cause));
            return;
        }
    }
    strays_report(destination, all);
}
