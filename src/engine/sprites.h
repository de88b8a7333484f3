/* Requests for sprites' states. */
#ifndef ANIM_ENGINE_SPRITES_H
#define ANIM_ENGINE_SPRITES_H

#include "engine/state.h"

/* At the present moment. A sprite that is gone ignores it. */
void sprite_request(Eval *eval, const Node *node, const Expr *name);
void sprite_start(Eval *eval, const Node *node);
/* Reads every `state` expression, and then requests those that have changed. */
void sprites_settle(Engine *engine);
/* In the scene's time; -INFINITY if none is playing. */
double sprites_one_shots_end(Eval *eval);

#endif
