/* What the language's own syntax and stored values compile to. Unlike the built-in functions, these have no
 * names. */
#ifndef ANIM_SCENE_PRIMITIVES_H
#define ANIM_SCENE_PRIMITIVES_H

#include "scene/builtin.h"

CallFunction primitive_vector, primitive_x, primitive_y, primitive_not;
CallFunction primitive_equal, primitive_not_equal, primitive_less, primitive_less_equal, primitive_greater,
    primitive_greater_equal;
CallFunction primitive_join_lists;
/* `data` is a FormatSpec for each argument. */
CallFunction primitive_template;

/* These read the engine's state, so they are never folded. */
CallFunction read_duration;
/* `data` is the reader's Node, to which the scene stands still until its start. */
CallFunction read_frame, read_scene_time;
/* `data` is the Node. */
CallFunction read_exists, read_body_x, read_body_y, read_body_velocity, read_body_touching;
/* `data` is the Remembered. */
CallFunction read_once, read_since;

#endif
