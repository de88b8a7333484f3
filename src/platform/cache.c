#include "platform/cache.h"

#include "platform/file.h"
#include "platform/path.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

int cache_folder(char path[PATH_MAX]) {
    const char *cache = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
    bool has_cache = cache && cache[0] == '/';
    char written[PATH_MAX];
    if (!has_cache && !(home && home[0] == '/')) {
        return ENOENT;
    }
    int length = snprintf(written, sizeof written, has_cache ? "%s/animc" : "%s/.cache/animc",
                          has_cache ? cache : home);
    return length < PATH_MAX ? path_resolve(written, path) : ENAMETOOLONG;
}

/* A failure shows when the file is made. */
static void make_folders_of(char *path) {
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path, 0700);
        *slash = '/';
    }
}

int cache_store(const char *name, const void *data, size_t size, char path[PATH_MAX]) {
    char folder[PATH_MAX], partial[PATH_MAX];
    int error = cache_folder(folder);
    if (error) {
        return error;
    }
    if (snprintf(path, PATH_MAX, "%s/%s", folder, name) >= PATH_MAX ||
        snprintf(partial, PATH_MAX, "%s.%ld", path, (long)getpid()) >= PATH_MAX) {
        return ENAMETOOLONG;
    }
    if (file_exists(path)) {
        return 0;
    }
    make_folders_of(path);
    error = file_create(partial, data, size);
    if (!error) {
        chmod(partial, 0444);
        error = file_rename(partial, path);
    }
    return error;
}
