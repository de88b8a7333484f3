/* Finds the numbered files of a folder or a pattern. */
#ifndef ANIM_REEL_LISTING_H
#define ANIM_REEL_LISTING_H

#include "base/arena.h"
#include "reel/reel.h"

/* Both put the paths, in order, in `arena`, and report a failure. */
bool reel_list_folder(const ReelRequest *request, const char *folder, Arena *arena, ReelFiles *files);
bool reel_list_pattern(const ReelRequest *request, const char *pattern, Arena *arena, ReelFiles *files);
/* Whether `path` holds a `%d` or the like. */
bool reel_is_pattern(const char *path);
/* The folder that its numbered names are in, with its slash; "" for the current one. NULL without memory. */
const char *reel_pattern_folder(Arena *arena, const char *pattern);

#endif
