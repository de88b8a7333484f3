/* Emitters. What an emitter holds is checked once, as the children of one hidden node, and the engine runs
 * those nodes for each copy in turn. */
#ifndef ANIM_SCENE_KINDS_EMITTER_H
#define ANIM_SCENE_KINDS_EMITTER_H

#include "scene/kind.h"

enum {
    EMITTER_WHEN = NODE_OWN,
    EMITTER_COUNT,
    EMITTER_RATE,
    EMITTER_LIFE,
    EMITTER_ALIVE,
    EMITTER_COPIES /* its Emitter */
};

enum {
    COPY_LIFE = NODE_OWN
};

struct Emitter {
    const Node *node;
    Node *copy; /* a group that stands where the copy was born. Its parent doesn't list it as a child */
    uint32_t index;
    bool life_differs; /* from copy to copy, even at one moment */
    /* What each copy has its own of, not counting the copies of emitters within it. */
    Members members;
    ARENA_LIST(uint32_t) slots;
    ARENA_LIST(int32_t) tracks;
    ARENA_LIST(Assertion) assertions;
};

struct EmitterState {
    uint32_t first, last; /* its oldest and newest copies, as the engine numbers its records; 0 for none */
    uint32_t alive;
    uint64_t born;
    bool is_on;  /* `when`, as last read */
    double rate; /* copies in a second of the scene; 0 while it is off */
    double owed; /* at the time `since`. It grows by `rate`, and a copy is due when it reaches 0 */
    double since;
};

extern const Kind emitter_kind, copy_kind;

static inline Emitter *node_emitter(const Node *node) {
    return (Emitter *)node->values[EMITTER_COPIES]->value.internal;
}

#endif
