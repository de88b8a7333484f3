/* Where a path leads. */
#ifndef ANIM_PLATFORM_PATH_H
#define ANIM_PLATFORM_PATH_H

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>

/* As realpath, but parts that do not exist are taken as written, so that the answer never tells whether they
 * do. Returns 0 or an errno value; `resolved` is then as far as it came, which may be nothing. */
int path_resolve(const char *path, char resolved[PATH_MAX]);
/* Both are resolved. A folder lies within itself. */
bool path_is_within(const char *path, const char *folder);
/* The length up to and including the last slash. */
size_t path_folder_length(const char *path);
/* The length of the leading folders that exist, with their last slash. */
size_t path_existing_folders_length(const char *path);

#endif
