/* What `for` needs to walk a range without building it. */
#ifndef ANIM_SCENE_BUILTINS_LISTS_H
#define ANIM_SCENE_BUILTINS_LISTS_H

#include "scene/builtin.h"

/* How many items a call of `range` gives, which may be past every limit, or infinite. Item i is
 * `*first + i * *step`. A step of zero fails the call. */
double range_count(const Call *call, double *first, double *step);

#endif
