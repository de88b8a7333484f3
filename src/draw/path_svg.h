/* SVG path data: the text of a `d` attribute. */
#ifndef ANIM_DRAW_PATH_SVG_H
#define ANIM_DRAW_PATH_SVG_H

#include "draw/path.h"

#define PATH_PROBLEM_SIZE 256

/* Builds in the arena. Returns NULL with what is wrong and where in `problem`, which stays empty if it was
 * the arena that failed. Blank data is an empty path. */
const Path *path_from_svg(Arena *arena, Str data, char problem[PATH_PROBLEM_SIZE]);
/* The same, but as in an SVG file, the segments before a mistake are kept, unless its numbers overflow. */
const Path *path_from_svg_until_mistake(Arena *arena, Str data, char problem[PATH_PROBLEM_SIZE]);

#endif
