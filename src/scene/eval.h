/* The one evaluator, and the changing state that it reads. The engine owns and steps that state. */
#ifndef ANIM_SCENE_EVAL_H
#define ANIM_SCENE_EVAL_H

#include "base/diagnostics.h"
#include "scene/scene.h"
#include "scene/value.h"

#include <setjmp.h>

/* How many slots may be in progress on the C stack. */
#define EVAL_MAX_ACTIVE 48

typedef struct {
    Value value;
    uint64_t moment;
} SlotCache;

/* The timeline step that last took over a slot. Times are the scene's. */
typedef struct {
    bool active;
    bool switches; /* as its Step */
    double start, duration;
    const Easing *easing;
    KeptValue from, to;
} Track;

typedef struct {
    double parts[BODY_PARTS];
    bool touching, destroyed;
} Pose;

#define REMEMBERED_CONTACTS 8

typedef struct {
    uint32_t key;   /* names the other side */
    float speed[2]; /* that its impulse gave the body, along the normal and the tangent */
} ContactMemory;

/* What engine/physics keeps of a body from one step to the next. It holds no pointers, and starts zeroed. */
typedef struct {
    ContactMemory contacts[REMEMBERED_CONTACTS];
    uint8_t contact_count;
    uint8_t blows;      /* a bit for each contact that is an impact in progress */
    uint8_t crowded;    /* the ticks for which it stays in the crowd */
    uint8_t still;      /* the ticks for which it has hardly moved */
    int8_t supports[2]; /* by axis, the way that a flat obstacle held it up; else 0 */
    bool overlapped;    /* after the pass of `stepped` physics */
    double velocity[2]; /* with which the step left it */
    double creep[2];    /* the velocity that it gave up to sleep */
} BodyMemory;

typedef struct {
    bool started;
    Pose before, now;   /* around its latest step */
    double before_time; /* the scene's time of `before` */
    bool wrapped;       /* in that step, so there is no line between the two */
    bool leaves;        /* it is gone after that step, so `now` does not include the step */
    Pose exit_pose;     /* where it would have been; pictures between the frames head for this */
    Vec2 asked;         /* the `velocity` expression when it was last read */
    Vec2 pull;          /* `gravity`, as its latest step read it */
    BodyMemory memory;
} BodyState;

/* One copy of what an emitter holds. */
typedef struct {
    double birth, death; /* in the scene's time */
    double life;         /* on its own clock */
    Vec2 place;          /* in the space of the emitter's parent */
    uint64_t number;     /* how many its emitter made before it */
} Copy;

typedef struct EmitterState EmitterState;
typedef struct Playback Playback;
typedef struct History History;

struct Eval {
    const Scene *scene;
    Arena *arena;             /* for values; its `on_failure` must be set */
    Diagnostics *diagnostics; /* for warnings */

    /* A failure fills these in and jumps to `failure`. */
    jmp_buf *failure;
    Span problem_span;
    char problem[512];

    size_t operations, operation_limit;
    const char *over_limit; /* the message for passing it */

    double time;   /* the scene's */
    int64_t frame; /* the latest at or before `time` */
    double
        step_time; /* the time that bodies have been stepped to; after `time` when that is between frames */
    bool between_frames; /* so a picture doesn't yet show what the coming step finds */
    uint64_t moment;     /* raise it whenever anything changes */

    SlotCache *slots;
    Track *tracks;
    BodyState *bodies;
    Playback *playbacks;
    KeptValue *last_values, *onces; /* of kind TYPE_ERROR until taken */
    double *sinces;                 /* the scene's time, or NAN for never */
    History *histories;             /* one for each of Scene.sampled */
    EmitterState *emitters;
    Copy *copies; /* the present one of each emitter, whose state the arrays above hold */

    const Slot *active[EVAL_MAX_ACTIVE];
    int active_count;
    struct SlotBacklog *backlog;
};

_Noreturn void eval_fail(Eval *eval, Span span, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
void eval_charge(Eval *eval, size_t operations, Span span);

Value eval_changing(Eval *eval, const Expr *expr);
double eval_changing_number(Eval *eval, const Expr *expr);

static inline Value eval_value(Eval *eval, const Expr *expr) {
    return expr->op == EXPR_CONSTANT ? expr->value : eval_changing(eval, expr);
}

static inline double eval_number(Eval *eval, const Expr *expr) {
    return expr->op == EXPR_CONSTANT ? expr->value.number : eval_changing_number(eval, expr);
}

/* The steps that constant folding shares with evaluation. */
double eval_arithmetic(Eval *eval, ExprOp op, double a, double b, Span span);
Value eval_call(Eval *eval, CallFunction *function, const void *data, const Value *args, size_t count,
                Span span);
size_t eval_item_position(Eval *eval, size_t count, const Str *keys, Value index, Span span);

/* Whether this slot's own computation is what is asking. */
bool eval_is_computing(const Eval *eval, const Expr *expr);
Value track_value(Eval *eval, const Track *track, Span span);
/* The present copy of a node that an emitter holds. */
const Copy *node_copy(const Eval *eval, const Node *node);

/* These three give a node's times in the scene's, whether or not it is in a copy. */
static inline Clock node_clock_now(const Eval *eval, const Node *node) {
    return node->copied_by ? (Clock){node_copy(eval, node)->birth + node->clock.origin, node->clock.rate}
                           : node->clock;
}

static inline double node_begin(const Eval *eval, const Node *node) {
    return node->copied_by ? node_copy(eval, node)->birth + node->begin : node->begin;
}

static inline double node_finish(const Eval *eval, const Node *node) {
    const Copy *copy = node->copied_by ? node_copy(eval, node) : NULL;
    return copy ? fmin(copy->birth + node->finish, copy->death) : node->finish;
}

/* Its own time: 0 before it starts. */
double node_time(const Eval *eval, const Node *node);
bool node_is_gone(Eval *eval, const Node *node);
bool node_exists(Eval *eval, const Node *node);

#endif
