/* Files that the command keeps for other programs to open, and can always make again. */
#ifndef ANIM_PLATFORM_CACHE_H
#define ANIM_PLATFORM_CACHE_H

#include <limits.h>
#include <stddef.h>

/* Both return 0 or an errno value. This gives the resolved path of `animc` in $XDG_CACHE_HOME, or else in
 * ~/.cache. It need not exist. */
int cache_folder(char path[PATH_MAX]);
/* Makes `name` there, read-only and with its folders, unless it exists. So the name must change with the
 * data. */
int cache_store(const char *name, const void *data, size_t size, char path[PATH_MAX]);

#endif
