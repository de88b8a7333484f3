/* The colours of code. A theme is a record with a colour for each TokenClass, in that order. */
#ifndef ANIM_SCENE_CODE_THEME_H
#define ANIM_SCENE_CODE_THEME_H

#include "scene/builtin.h"
#include "text/code/highlight.h"

extern const Str token_class_names[CLASS_COUNT];

/* NULL if there is none of that name. */
const Items *code_theme_find(Str name, Arena *arena);
/* The same for a name that is known only as the scene runs. */
CallFunction code_theme_from_name;

#endif
