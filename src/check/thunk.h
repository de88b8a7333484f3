/* Definitions that are checked on first need, once. */
#ifndef ANIM_CHECK_THUNK_H
#define ANIM_CHECK_THUNK_H

#include "check/checker.h"

typedef enum {
    THUNK_WAITING,
    THUNK_BUSY,
    THUNK_DONE
} ThunkState;

/* Runs in the thunk's own context. It may be abandoned and run again, so it must be safe to repeat. */
typedef Term ThunkFunction(Checker *checker, Thunk *thunk);

struct Thunk {
    ThunkFunction *compute;
    uint8_t state;       /* a ThunkState */
    uint8_t property;    /* its number, or 0 for a `let` and the like */
    uint8_t axis;        /* which part of `other` it is */
    bool targeted : 1;   /* by a timeline step */
    bool requested : 1;  /* a sprite's `state`, by a step */
    bool as_vector : 1;  /* a `scale` that steps treat as two numbers */
    bool as_corners : 1; /* a `corner_radius` that they treat as four */
    bool is_let : 1;     /* rather than an argument */
    bool is_whole : 1;   /* a vector that is only there to be taken apart */
    bool yields : 1;     /* set by a component's body */
    bool bare_zero : 1;  /* as in its Term */
    int32_t tracks[2];   /* once a targeted one is done: one for each part of a vector, else one */
    AstName name;
    const AstExpr *ast;
    Thunk *other; /* the whole that it is a part of, or the time that it follows */
    Scope *scope;
    Node *node;
    Identity identity;
    const Expr *result; /* see thunk_term; `compute` may set it to a constant that exists already */
    Thunk *next;        /* among its node's; for the later of two times, the second */
};

/* TERM_ERROR until it is done. */
static inline Term thunk_term(const Thunk *thunk) {
    Term term = thunk->result ? term_of(thunk->result) : TERM_ERROR;
    term.bare_zero = thunk->bare_zero;
    return term;
}

/* Whether `point` answers it in its node's children's space, as for a camera's `focus` and `let`s. */
bool thunk_is_among_children(const Thunk *thunk);

/* In the present context. */
Thunk *thunk_create(Checker *checker, ThunkFunction *compute, AstName name, const AstExpr *ast);
/* A `let`, or an argument of a component. It is checked even if nothing reads it. */
Thunk *thunk_create_let(Checker *checker, AstName name, const AstExpr *ast);
/* `read_at` is where a cycle is reported. */
Term thunk_force(Checker *checker, Thunk *thunk, Span read_at);

#endif
