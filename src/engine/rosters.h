/* Lists of what exists at present, so that a frame spends nothing on nodes that are unborn or gone. They only
 * save work: a roster may hold more than exists, and starts again when the engine does. */
#ifndef ANIM_ENGINE_ROSTERS_H
#define ANIM_ENGINE_ROSTERS_H

#include "engine/engine.h"
#include "scene/scene.h"

typedef struct Roster Roster;

/* Zeroed, none is made yet. They are in the engine's `state` arena. */
typedef struct {
    Roster *of_members;
    Members members;                          /* the scene's, less those that need no stepping */
    ARENA_LIST(const Assertion *) assertions; /* likewise, of those for every frame */
    size_t general_assertions;                /* how many of those the scene has */
    Roster **of_children;                     /* by the parent's index */
    size_t parent_count;
} Rosters;

/* Brings `Engine.rosters.members` up to the frame that is being stepped to. */
void rosters_admit_members(Engine *engine, double time);
/* Once a frame, before that and before the step: drops those that have been gone for a whole step. */
void rosters_dismiss_members(Engine *engine);

typedef struct {
    const Node *const *items; /* in file order. NULL if it is as quick to try them all */
    size_t count;
} NodeList;

/* Valid until the next call for that parent. */
NodeList rosters_children(Engine *engine, const Node *parent);

#endif
