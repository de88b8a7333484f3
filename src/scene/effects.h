/* The properties that blur a node, give it a shadow and blend it. */
#ifndef ANIM_SCENE_EFFECTS_H
#define ANIM_SCENE_EFFECTS_H

#include "scene/kind.h"

#define BLEND_WORDS (WORD_MASK(WORD_ADD + 1) - WORD_MASK(WORD_NORMAL))

/* Whether setting it can give a node an effect. */
static inline bool property_is_effect(int number) {
    return number == NODE_BLUR || number == NODE_SHADOW || number == NODE_BLEND;
}

/* The node's effect at this moment, in the list's arena. NULL if it would change nothing. */
const Effect *effect_read(const NodeDrawing *drawing);
/* How many pixels off the canvas something of the node can lie, and still show through its effect. */
double effect_margin(const NodeDrawing *drawing, const Effect *effect);
/* Gives the effect and the opacity to the items from `first` on. */
void effect_apply(const NodeDrawing *drawing, size_t first, const Effect *effect, double opacity);

#endif
