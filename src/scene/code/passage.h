/* Text with the places of its characters, which `locate` and `each` read. */
#ifndef ANIM_SCENE_CODE_PASSAGE_H
#define ANIM_SCENE_CODE_PASSAGE_H

#include "scene/code/transition.h"

typedef struct {
    Str text;                 /* all its spans */
    const TextLayout *layout; /* indexed */
    double indent;            /* of the layout, in its node's drawing */
} Passage;

/* What a node shows: one passage, or during an edit those of a Transition. */
typedef struct {
    size_t count;
    const Passage *items[TRANSITION_MOST_VALUES];
    double progress[TRANSITION_MOST_VALUES];
} Passages;

/* The text of a `content`, which is a string or a list of spans. */
Str content_text(const Call *call, Value content);
/* The Passages of a `text`, from TEXT_LAYOUT_READS. */
CallFunction derive_text_passages;
/* A Matrix, Passages, and a string or a line's number; gives a Box. The call's data is the node. */
CallFunction place_locate;

#endif
