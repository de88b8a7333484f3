/* Cuts an outline short, for a stroke whose dashes leave no room for a trim. */
#ifndef ANIM_CODEC_SVG_WRITER_STRETCH_H
#define ANIM_CODEC_SVG_WRITER_STRETCH_H

#include "draw/path.h"

/* The open path between two fractions of the length of a path that has one subpath. The arena must have
 * `on_failure`. */
const Path *path_stretch(const Path *path, double from, double to, Arena *arena);

#endif
