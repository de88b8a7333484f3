/* Calls on files that only the command needs. */
#ifndef ANIM_PLATFORM_EXTRA_COMMAND_H
#define ANIM_PLATFORM_EXTRA_COMMAND_H

#include <stddef.h>

/* Writes a new file, and leaves none on failure. Returns 0 or an errno value: EEXIST if anything has that
 * name, even a link to nothing. */
int file_create(const char *path, const void *data, size_t size);

#endif
