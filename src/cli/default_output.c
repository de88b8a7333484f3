#include "default_output.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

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
        name = realpath(path, resolved) ? last_part(resolved) : "";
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
static const char *input_name(char *path, bool is_one_of_several, char resolved[PATH_MAX]) {
    struct stat status;
    bool exists = stat(path, &status) == 0;
    if (exists && S_ISDIR(status.st_mode)) {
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

char *output_escape(const char *name) {
    char *escaped = malloc(2 * strlen(name) + 1), *out = escaped;
    if (!escaped) {
        return NULL;
    }
    for (; *name; name++) {
        if (*name == '%' && (name[1] == '%' || name[1 + strspn(name + 1, "0123456789")] == 'd')) {
            *out++ = '%';
        }
        *out++ = *name;
    }
    *out = '\0';
    return escaped;
}

char *default_output(const Words *inputs, const char *format) {
    char path[PATH_MAX];
    char resolved[PATH_MAX];
    snprintf(path, sizeof path, "%s", inputs->items[0]);
    const char *name = input_name(path, inputs->count > 1, resolved);
    const char *extension = format ? format : "gif";
    size_t size = strlen(name) + strlen(extension) + 2;
    char *output = malloc(size);
    if (output) {
        snprintf(output, size, "%s.%s", name, extension);
    }
    return output;
}
