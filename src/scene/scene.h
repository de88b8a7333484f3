/* A checked scene: a tree of nodes whose properties are expressions. Immutable, apart from the caches in
 * `fonts` and `assets`. */
#ifndef ANIM_SCENE_SCENE_H
#define ANIM_SCENE_SCENE_H

#include "base/number.h"
#include "scene/asset.h"
#include "scene/expr.h"
#include "scene/scene_info.h"
#include "text/font.h"

typedef struct Kind Kind;
typedef struct Sampled Sampled;
typedef struct Emitter Emitter;

/* A node's own time is (the scene's time - origin) * rate. */
typedef struct {
    double origin, rate;
} Clock;

enum {
    BODY_X,
    BODY_Y,
    BODY_VELOCITY_X,
    BODY_VELOCITY_Y,
    BODY_PARTS
};

/* A node that physics moves, or that others collide with. */
typedef struct {
    const Node *node;
    uint32_t index, member;     /* its places among the scene's bodies, and in a copy, among its emitter's */
    bool fixed;                 /* only collided with */
    bool has_tiles;             /* its solid tiles collide, in place of its box */
    bool has_bounds;            /* else they are the canvas */
    int32_t tracks[BODY_PARTS]; /* -1 where no step targets the part */
} Body;

struct Node {
    const Kind *kind;
    Node *parent, *first_child, *next_sibling;
    Node *mask;
    const Expr **values; /* by property; NULL for those that nothing needs */
    Str formulas;        /* the memory where most of those lie, for prefetching */
    const char *name;    /* NULL if unnamed */
    Span span;
    uint32_t index;
    bool anchored;       /* its drawing is shifted by an anchor */
    bool has_effects;    /* it may have a blur, a shadow or a blend mode */
    bool sorts_children; /* some child has a `z` */
    /* A sprite, or else its states, whose children are drawn shifted and flipped as the sprite's box is. */
    bool holds_pictures;
    Clock clock;
    double begin, finish; /* in the scene's time, within its parent's */
    Emitter *copied_by;   /* the nearest around it. If there is one, its times count from a copy's birth */
    Body *body;
    const Node *destroyable; /* the nearest of itself and its ancestors that an edge may destroy */
};

/* The argument of a `once` or a `since`, whose past the engine remembers. */
typedef struct {
    const Expr *expr;
    const Node *node;
    uint32_t index;
} Remembered;

/* Times are on the clock of its timeline's node. */
typedef struct {
    double start, duration;
    size_t order; /* in the file */
    const Easing *easing;
    const Expr *from, *to;
    bool switches;      /* as its target's row; `from` then gives a snapshot of the Transition so far */
    const Node *target; /* whose property it sets; NULL for a `let` */
    const Node *sprite; /* if set, the step only requests the state `to` of it */
    int32_t tracks[2];  /* a vector has one for each part; else the second is -1 */
    Span span;
} Step;

typedef struct {
    const Node *node;
    const Step *steps; /* at least one, in event_order */
    size_t count;
    double period; /* 0 unless it loops */
} Timeline;

#define EVERY_FRAME (-1)

typedef struct {
    const Node *node;
    const Expr *condition;
    const Expr *left, *right;   /* if it is a comparison */
    const Expr *message, *time; /* if given */
    const char *pass;           /* " in pass 2 of…" within a loop; else empty */
    int64_t frame;
    size_t order;
    Span span;
} Assertion;

/* An expression of `animc trace`, and the nodes that must exist for it to have a value. */
typedef struct {
    const char *text;
    const Expr *expr;
    ARENA_LIST(const Node *) nodes;
} TracedExpr;

/* What the engine steps together: all that no emitter holds, or all that one copy has. The lists are parts of
 * the scene's. */
typedef struct {
    ARENA_LIST(const Slot *) last_values;
    ARENA_LIST(const Body *) bodies;
    ARENA_LIST(const Remembered *) onces;
    ARENA_LIST(const Remembered *) sinces;
    ARENA_LIST(const Sampled *) sampled;
    ARENA_LIST(const Node *) sprites;
    ARENA_LIST(Timeline) timelines;
    ARENA_LIST(const Emitter *) emitters;
} Members;

struct Scene {
    Arena arena; /* holds everything here but `fonts` and `assets` */
    Fonts *fonts;
    Asset *assets; /* a list */
    SceneInfo info;
    Node *root; /* its properties are the scene's */
    bool snap;
    Cell blank;
    size_t slot_count, track_count;
    ARENA_LIST(const Slot *) last_values; /* the slots that can be read after their node has gone */
    ARENA_LIST(const Body *) bodies;      /* in file order */
    ARENA_LIST(const Body *) obstacles;   /* those of them that bodies can't push */
    ARENA_LIST(const Remembered *) onces;
    ARENA_LIST(const Remembered *) sinces;
    ARENA_LIST(const Sampled *) sampled;
    ARENA_LIST(const Node *) sprites; /* those whose states depend on the past */
    ARENA_LIST(Timeline) timelines;
    ARENA_LIST(const Emitter *) emitters;
    Members members;                  /* those of the above that no emitter holds */
    ARENA_LIST(Assertion) assertions; /* by frame; an emitter has those of its copies */
    ARENA_LIST(TracedExpr) traced;
};

/* By time and then by order, for sorting. Times are rounded, since "nearly equal" would be no ordering. */
static inline int event_order(double time_a, size_t order_a, double time_b, size_t order_b) {
    double a = floor(time_a / NUMBER_TOLERANCE + 0.5);
    double b = floor(time_b / NUMBER_TOLERANCE + 0.5);
    return a != b ? (a < b ? -1 : 1) : (order_a < order_b ? -1 : order_a > order_b);
}

static inline double clock_to_scene(Clock clock, double own_time) {
    return clock.origin + own_time / clock.rate;
}

static inline double clock_from_scene(Clock clock, double scene_time) {
    return (scene_time - clock.origin) * clock.rate;
}

#endif
