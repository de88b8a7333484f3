/* From a sprite's settings, states and children to its flipbooks. */
#ifndef ANIM_CHECK_ASSETS_SPRITES_H
#define ANIM_CHECK_ASSETS_SPRITES_H

#include "check/assets/assets.h"
#include "scene/sprite.h"

/* Reports the literals in `name` that are no state of the sprite. */
void sprite_check_state_name(Checker *checker, const Node *node, Term name);
/* The same, if `side` of a comparison reads a sprite's state. */
void sprite_check_comparison(Checker *checker, Term side, Term other);
/* Notes how long a state that is requested at `time`, on the sprite's clock, keeps the scene going. */
void sprite_note_request(Checker *checker, const Node *node, Term name, double time);
/* Once its block is expanded: notes which nodes hold its pictures. */
void sprite_close(Checker *checker, Node *node);
/* Takes its pictures out of the tree, and lists it in the scene if it needs a Playback. */
void sprite_complete(Checker *checker, Node *node);

#endif
