/* The recent past of an expression, for `glide`, `ago` and `morph`. The engine records it; these read it. */
#ifndef ANIM_SCENE_HISTORY_H
#define ANIM_SCENE_HISTORY_H

#include "scene/eval.h"

/* An expression whose value the engine takes in each frame, until its node has gone. */
struct Sampled {
    const Expr *expr;
    const Node *node;
    double window;        /* how far back it is read, on the node's clock */
    const Easing *easing; /* of a `glide` */
    bool before_start;    /* it is also taken before its node starts */
    uint32_t index;
    Span span;
};

/* A value, which holds from its frame until the next sample's. */
typedef struct {
    int64_t frame;
    KeptValue kept;
} Sample;

/* The changes within the window, and the last one before it. Zeroed, it is empty. A copy needs only a new
 * `ring`, and value_keep for each of its `count` samples. */
struct History {
    Sample *ring; /* on the heap */
    uint32_t capacity, first, count;
    int64_t latest; /* the frame in which it was last taken */
};

/* 0 is the oldest. */
static inline Sample *history_sample(const History *history, size_t position) {
    return &history->ring[(history->first + position) % history->capacity];
}

/* In the scene's time. */
static inline double sampled_window(const Sampled *sampled) {
    return sampled->window / sampled->node->clock.rate;
}

/* Their `data` is a Sampled, and their argument is its present value. */
CallFunction read_glide, read_ago;
/* The value in the latest frame, or one of kind TYPE_ERROR. */
Value history_latest(const Eval *eval, const Sampled *sampled);

#endif
