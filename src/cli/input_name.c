#include "cli/input_name.h"

#include "platform/file.h"
#include "platform/path.h"

#include <stdio.h>

static char *last_part(char *path) {
    size_t length = strlen(path);
    while (length > 0 && path[length - 1] == '/') {
        path[--length] = '\0';
    }
    char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

/* `.` and `..` go by their real names, and the root has none. */
static const char *folder_name(char *path, char resolved[PATH_MAX]) {
    const char *name = last_part(path);
    if (strcmp(name, ".") == 0 || strcmp(name, "..") == 0) {
        name = path_resolve(path, resolved) == 0 ? last_part(resolved) : "";
    }
    return *name ? name : "reel";
}

static void cut_trailing(char *name, const char *characters) {
    size_t length = strlen(name);
    while (length > 0 && strchr(characters, name[length - 1])) {
        name[--length] = '\0';
    }
}

/* `walk_%03d` and `walk_001` give `walk`. */
static void cut_numbering(char *name, bool is_pattern) {
    if (is_pattern) {
        name[strcspn(name, "%")] = '\0';
    } else {
        cut_trailing(name, "0123456789");
    }
    cut_trailing(name, "_-. ");
}

/* Changes `path`. Frames that are only numbered go by their folder's name. */
static const char *path_name(char *path, bool is_one_of_several, char resolved[PATH_MAX]) {
    bool exists = file_exists(path);
    if (file_is(path, FILE_FOLDER)) {
        return folder_name(path, resolved);
    }
    char *name = last_part(path);
    char *dot = strrchr(name, '.');
    if (dot && dot != name) {
        *dot = '\0';
    }
    if (!exists || is_one_of_several) {
        cut_numbering(name, !exists);
    }
    if (*name) {
        return name;
    }
    if (name == path) {
        memcpy(path, ".", 2);
    }
    return folder_name(path, resolved);
}

void input_name(const StringList *inputs, char name[PATH_MAX]) {
    char path[PATH_MAX];
    char resolved[PATH_MAX];
    snprintf(path, sizeof path, "%s", inputs->items[0]);
    snprintf(name, PATH_MAX, "%s", path_name(path, inputs->count > 1, resolved));
}
