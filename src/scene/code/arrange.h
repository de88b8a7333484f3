/* Where the parts of some code are and how strongly they show, under its focus and during an edit. */
#ifndef ANIM_SCENE_CODE_ARRANGE_H
#define ANIM_SCENE_CODE_ARRANGE_H

#include "scene/code/listing.h"

typedef struct {
    const TextLayout *layout;
    Vec2 offset;
    double opacity; /* above 0 */
} CodePart;

typedef ARENA_LIST(CodePart) CodeParts;

/* Back to front, in the call's arena. Each value of `focus` is a list of lines. */
CodeParts code_arrange(const Call *call, const Passages *listings, const Transition *focus);

#endif
