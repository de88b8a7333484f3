#include "platform/path.h"

#include "platform/memory.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#define LINK_LIMIT 40

typedef struct {
    char *done; /* resolved so far, with no slash at the end: the top folder is "" */
    size_t length;
    char pending[PATH_MAX];
    char *rest; /* within `pending` */
    int links;
} Walk;

static void step_up(Walk *walk) {
    const char *slash = memory_find_last(walk->done, '/', walk->length);
    walk->length = slash ? (size_t)(slash - walk->done) : 0;
}

/* Steps into a name, or if that is a link, puts its target in front of what is left. */
static int step_into(Walk *walk, const char *name, size_t length) {
    size_t parent_length = walk->length;
    if (parent_length + 1 + length >= PATH_MAX) {
        return ENAMETOOLONG;
    }
    walk->done[walk->length++] = '/';
    memcpy(walk->done + walk->length, name, length);
    walk->length += length;
    walk->done[walk->length] = '\0';

    char target[PATH_MAX];
    ssize_t target_length = readlink(walk->done, target, sizeof target);
    if (target_length <= 0) {
        return 0;
    }
    size_t rest_size = strlen(walk->rest) + 1;
    if (++walk->links > LINK_LIMIT) {
        return ELOOP;
    }
    if ((size_t)target_length + rest_size > PATH_MAX) {
        return ENAMETOOLONG;
    }
    memmove(walk->pending + target_length, walk->rest, rest_size);
    walk->rest = memcpy(walk->pending, target, (size_t)target_length);
    walk->length = target[0] == '/' ? 0 : parent_length;
    return 0;
}

int path_resolve(const char *path, char resolved[PATH_MAX]) {
    Walk walk = {.done = resolved};
    size_t size = strlen(path) + 1;
    resolved[0] = '\0';
    if (size > PATH_MAX) {
        return ENAMETOOLONG;
    }
    if (path[0] != '/') {
        if (!getcwd(resolved, PATH_MAX)) {
            resolved[0] = '\0';
            return errno;
        }
        walk.length = resolved[1] ? strlen(resolved) : 0;
    }
    walk.rest = memcpy(walk.pending, path, size);
    while (*walk.rest) {
        walk.rest += strspn(walk.rest, "/");
        const char *name = walk.rest;
        size_t length = strcspn(name, "/");
        walk.rest += length;
        if (length == 2 && strncmp(name, "..", 2) == 0) {
            step_up(&walk);
        } else if (length > 1 || (length == 1 && name[0] != '.')) {
            int error = step_into(&walk, name, length);
            if (error) {
                resolved[walk.length] = '\0';
                return error;
            }
        }
    }
    resolved[0] = '/';
    resolved[walk.length ? walk.length : 1] = '\0';
    return 0;
}

bool path_is_within(const char *path, const char *folder) {
    size_t length = strlen(folder);
    return strncmp(path, folder, length) == 0 && (length == 1 || path[length] == '/' || path[length] == '\0');
}

size_t path_folder_length(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? (size_t)(slash - path) + 1 : 0;
}

size_t path_existing_folders_length(const char *path) {
    char folders[PATH_MAX];
    size_t length = 0;
    for (size_t i = 0; path[i] && i + 1 < sizeof folders; i++) {
        folders[i] = path[i];
        folders[i + 1] = '\0';
        if (path[i] == '/' && access(folders, F_OK) != 0) {
            break;
        }
        length = path[i] == '/' ? i + 1 : length;
    }
    return length;
}
