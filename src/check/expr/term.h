/* A checked expression in the making. Constants are passed by value, so folding them allocates nothing. */
#ifndef ANIM_CHECK_EXPR_TERM_H
#define ANIM_CHECK_EXPR_TERM_H

#include "check/expr/type.h"
#include "scene/kind.h"

/* Zeroed, it stands for a mistake that has been reported; whatever is made from one is one too. */
typedef struct {
    const Expr *expr; /* NULL for a constant */
    Value value;
    Span span;
    bool bare_zero; /* the literal 0, which may stand for an angle */
} Term;

#define TERM_ERROR ((Term){0})

static inline Term term_constant(Value value, Span span) {
    return (Term){.value = value, .span = span};
}

static inline TypeKind term_kind(Term term) {
    return term.expr ? (TypeKind)term.expr->kind : term.value.kind;
}

static inline bool term_failed(Term term) {
    return term_kind(term) == TYPE_ERROR;
}

Term term_of(const Expr *expr);
const Type *term_type(Checker *checker, Term term);
const char *term_describe(Checker *checker, Term term);
const Expr *term_expr(Checker *checker, Term term);

/* The caller fills in what `op` needs besides its arguments. */
Expr *expr_create(Checker *checker, ExprOp op, const Type *type, const Term *args, size_t count, Span span);
/* Always a new slot. */
Slot *slot_create(Checker *checker, Term term);
Term term_slot(Checker *checker, const Slot *slot);
/* Makes a term that is used more than once cost no more than one use. */
Term term_share(Checker *checker, Term term);
/* The expression behind plain slots; NULL for a constant. */
const Expr *term_structure(Term term);

/* These fold when their arguments are constant. */
Term term_call(Checker *checker, CallFunction *function, const void *data, const Type *type, const Term *args,
               size_t count, Span span);
Term term_arithmetic(Checker *checker, ExprOp op, TypeKind kind, Term a, Term b, Span span);
Term term_choice(Checker *checker, Term condition, Term then, Term otherwise, Span span);
Term term_vector(Checker *checker, Term x, Term y, Span span);
Term term_part(Checker *checker, Term vector, int axis, Span span);
/* A call on constants that makes a list. It can't be left to fail later, as its length must be known. */
Term term_fold_list(Checker *checker, CallFunction *function, const Term *args, size_t count, Span span);
/* Never folded: it reads the engine's state. */
Term term_reader(Checker *checker, CallFunction *function, const void *data, TypeKind kind, Span span);
Term term_time(Checker *checker, const Node *clock, Span span);

/* Runs `step` with the folding evaluator. False if it failed: the failure has been reported, unless a
 * condition that changes may skip this expression, in which case it is left to fail if it ever runs. */
bool fold(Checker *checker, void (*step)(Eval *eval, void *data), void *data);

/* Lists and records are built on a stack: note its height, push the items, and collect them. */
size_t term_stack_height(const Checker *checker);
void term_push(Checker *checker, Term term);
/* Valid until the next push. */
Term *term_stack_from(const Checker *checker, size_t base);
void term_stack_cut(Checker *checker, size_t base);
/* Pops them into a list, or with `keys` (in the scene's arena), a record. */
Term term_collect(Checker *checker, size_t base, const Str *keys, Span span);
/* The same, from terms that are not on the stack. */
Term term_from_items(Checker *checker, Term *terms, size_t count, const Str *keys, Span span);

#endif
