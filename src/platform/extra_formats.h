/* Calls that only reels need. */
#ifndef ANIM_PLATFORM_EXTRA_FORMATS_H
#define ANIM_PLATFORM_EXTRA_FORMATS_H

#include <stdbool.h>

/* Follows links. False for sockets and devices. */
bool file_is_pipe(const char *path);

#endif
