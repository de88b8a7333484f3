/* From a sprite's settings, states and children to its flipbooks. */
#ifndef ANIM_CHECK_SPRITES_H
#define ANIM_CHECK_SPRITES_H

#include "check/forms.h"
#include "scene/sprite.h"

/* The pictures that a flipbook picks from: a sheet's frames, a plain image's cells, or nodes. */
typedef struct {
    const Sheet *sheet;
    int columns; /* of cells; 0 if the sheet is not cut */
    Vec2 cell;
    const Node *const *nodes;
    size_t count;
} PictureSet;

/* `state` and `tag` may each be NULL. False after a report. */
bool flipbook_build(Checker *checker, const Node *sprite, const Node *state, const SheetTag *tag,
                    const PictureSet *pictures, Flipbook *book);
/* A constant setting: TERM_ERROR, with `*failed` left alone, if the node (which may be NULL) doesn't set it.
 */
Term setting_of(Checker *checker, const Node *node, int number, bool *failed);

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
