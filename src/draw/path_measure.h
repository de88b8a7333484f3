/* path.h declares path_length and path_place. */
#ifndef ANIM_DRAW_PATH_MEASURE_H
#define ANIM_DRAW_PATH_MEASURE_H

#include "draw/path.h"

#endif
