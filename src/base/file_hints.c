#include "base/file_hints.h"

#include "base/suggest.h"
#include "base/utf8.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>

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

/* Opens the deepest folder of `path` that exists, and gives the part of `path` that is missing from it. */
static DIR *open_last_folder(const char *path, Str *missing) {
    for (size_t end = strlen(path);;) {
        const char *slash = memrchr(path, '/', end);
        size_t start = slash ? (size_t)(slash + 1 - path) : 0;
        char folder[PATH_MAX];
        snprintf(folder, sizeof folder, "%.*s.", (int)start, path);
        *missing = (Str){path + start, end - start};
        DIR *listing = opendir(folder);
        if (listing || errno != ENOENT || !slash) {
            return listing;
        }
        end = start - 1;
    }
}

/* 0 for a name that looks the same, and SIZE_MAX for one that is not near. */
static size_t name_distance(Str typed, Str name) {
    if (str_equal(typed, name)) {
        return SIZE_MAX; /* a link that leads nowhere */
    }
    if (utf8_equivalent(typed, name)) {
        return 0;
    }
    const char *dot = memrchr(name.data, '.', name.length);
    if (dot && str_equal(typed, (Str){name.data, (size_t)(dot - name.data)})) {
        return str_is((Str){dot, name.length - typed.length}, ".anim")
                   ? 1
                   : 2; /* only the extension was left off */
    }
    Suggestion near = {.typed = typed};
    suggestion_offer(&near, name);
    return near.best.data ? near.distance + 1 : SIZE_MAX;
}

static void hint_near_name(Diagnostic *diagnostic, const char *resolved) {
    Str missing;
    DIR *listing = open_last_folder(resolved, &missing);
    if (!listing) {
        return;
    }
    char best[NAME_MAX + 1] = "";
    size_t best_distance = SIZE_MAX;
    for (const struct dirent *entry = readdir(listing); entry; entry = readdir(listing)) {
        size_t distance = name_distance(missing, str_from(entry->d_name));
        /* Ties go by name, because the order of a listing differs between machines. */
        if (distance < best_distance || (distance == best_distance && strcmp(entry->d_name, best) < 0)) {
            best_distance = distance;
            snprintf(best, sizeof best, "%s", entry->d_name);
        }
    }
    closedir(listing);
    if (best_distance == 0) {
        diagnostic_hint(diagnostic,
                        "`%s` is there, but its name stores the accents another way (NFC or NFD); "
                        "rename it, or copy its name from here",
                        best);
    } else if (best[0]) {
        diagnostic_hint(diagnostic, "did you mean `%s`?", best);
    }
}

void hint_missing_file(Diagnostic *diagnostic, const char *path, const char *resolved) {
    const char *hint = hint_for_spelling(path);
    if (hint) {
        diagnostic_hint(diagnostic, "%s", hint);
    } else {
        hint_near_name(diagnostic, resolved);
    }
}
