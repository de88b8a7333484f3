/* The walk from the node tree to a draw list. */
#ifndef ANIM_ENGINE_DRAW_H
#define ANIM_ENGINE_DRAW_H

#include "engine/state.h"

/* From the space that `node`'s children are placed in to the scene's units. */
Matrix children_to_scene(Eval *eval, const Node *node);

#endif
