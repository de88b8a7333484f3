/* The tables that make up `builtin_groups`. Each ends with a NULL name. */
#ifndef ANIM_SCENE_BUILTINS_GROUPS_H
#define ANIM_SCENE_BUILTINS_GROUPS_H

#include "scene/builtin.h"

extern const Builtin operator_builtins[];
extern const Builtin maths_builtins[];
extern const Builtin vector_builtins[];
extern const Builtin color_builtins[];
extern const Builtin list_builtins[];
extern const Builtin string_builtins[];
extern const Builtin easing_builtins[];

#endif
