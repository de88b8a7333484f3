/* Checked expressions: typed, with names resolved, functions inlined and constants folded. */
#ifndef ANIM_SCENE_EXPR_H
#define ANIM_SCENE_EXPR_H

#include "scene/builtin.h"

/* Deeper expressions are cut into slots, which the evaluator can work through without deep recursion. */
#define EXPR_MAX_DEPTH 24

typedef struct Expr Expr;

/* A value that several expressions share. It is computed at most once per moment, and only if it is needed.
 */
typedef struct {
    const Expr *expr;
    uint32_t index;
    int32_t track;       /* through which timeline steps override `expr`, or -1 */
    const Node *owner;   /* set if the last value must outlive this node */
    uint32_t last_value; /* its index in Eval.last_values */
} Slot;

typedef enum {
    KEYS_HOLD_ENDS,
    KEYS_REPEAT,
    KEYS_MIRROR
} KeysRepeat;

/* The values are the expression's arguments. */
typedef struct {
    const Node *clock;
    KeysRepeat repeat;
    const double *times;          /* rising */
    const Easing *const *easings; /* of the leg that arrives at each key */
} Keys;

typedef enum {
    EXPR_CONSTANT,
    EXPR_SLOT,
    EXPR_TIME, /* of `node`'s clock */
    /* On numbers and angles only. */
    EXPR_NEGATE,
    EXPR_ADD,
    EXPR_SUBTRACT,
    EXPR_MULTIPLY,
    EXPR_DIVIDE,
    EXPR_MODULO,
    EXPR_POWER,
    EXPR_CHOICE, /* condition, then, otherwise */
    EXPR_LIST,   /* a record, if it has `field_names` */
    EXPR_INDEX,  /* a list and a number, or a record and a string */
    EXPR_KEYS,
    EXPR_CALL, /* one with no arguments reads the engine's state */
} ExprOp;

struct Expr {
    uint8_t op;   /* an ExprOp */
    uint8_t kind; /* the TypeKind of `type` */
    uint8_t depth;
    bool changes; /* false if it is fixed once its node has started, though not known before */
    uint32_t count;
    Span span;
    union {
        Value value; /* of a constant, which has no `type` */
        struct {
            const Type *type;
            union {
                const Slot *slot;
                const Node *node;
                const Str *field_names;
                const Keys *keys;
                struct {
                    CallFunction *function;
                    const void *data;
                };
            };
        };
    };
    const Expr *args[];
};

#endif
