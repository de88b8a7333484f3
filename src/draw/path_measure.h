/* Distances along a path, through its subpaths in order. */
#ifndef ANIM_DRAW_PATH_MEASURE_H
#define ANIM_DRAW_PATH_MEASURE_H

#include "draw/path.h"

typedef struct {
    Vec2 point;
    Vec2 direction; /* of length 1; to the right on a path with no length */
} PathPlace;

double path_length(const Path *path);
/* `fraction` of the length is clamped to 0…1. At a corner, the direction is the one that leaves it. */
PathPlace path_place(const Path *path, double fraction);

#endif
