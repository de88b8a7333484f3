/* Names, and the places that they are visible in. */
#ifndef ANIM_CHECK_SCOPE_H
#define ANIM_CHECK_SCOPE_H

#include "check/expr/term.h"
#include "syntax/ast.h"

typedef struct Thunk Thunk;
typedef struct Binding Binding;
typedef struct Scope Scope;
typedef struct IdentityStep IdentityStep;

/* Of a place, for `random`. Within an emitter, the rest of it depends on the copy, and is kept as steps. */
typedef struct {
    uint64_t hash;
    const IdentityStep *last; /* or NULL */
} Identity;

typedef enum {
    BINDING_TERM,  /* a loop variable, an argument of a `fn`, a node */
    BINDING_THUNK, /* a `let`, a `param`, an argument of a component */
    BINDING_MARK,
    BINDING_GATHERED, /* outside a loop, all that its passes gave this name */
    BINDING_FUNCTION,
    BINDING_COMPONENT,
} BindingKind;

struct Binding {
    AstName name;
    BindingKind kind;
    Binding *next;
    union {
        Term term;
        Thunk *thunk;
        struct {
            const AstItem *item;
            Scope *scope;
        } definition;
        struct {
            ARENA_LIST(const Binding *) members;
            const Items *nodes; /* once it has been read; it may not grow after that */
        } gathered;
    };
};

/* A component has one scope for its parameters, and within that one for its body. */
typedef enum {
    SCOPE_BLOCK,
    SCOPE_FILE,
    SCOPE_COMPONENT,
    SCOPE_BODY,
    SCOPE_PASS,
    SCOPE_CALL
} ScopeKind;

struct Scope {
    ScopeKind kind;
    uint32_t count;
    Scope *parent;     /* where names are looked up next */
    const Scope *from; /* where it was entered from: an error's trail */
    AstName site;      /* the call, instance, loop variable or import that entered it */
    union {
        const AstItem *definition; /* of a call or a component */
        size_t pass;
    };
    Binding *bindings;
    Binding **table; /* only for large scopes */
};

/* Its `from` is the present scope. */
Scope *scope_create(Checker *checker, ScopeKind kind, Scope *parent, AstName site);
/* For reuse; nothing may still point to it. */
void scope_release(Checker *checker, Scope *scope);

/* If the name is taken, this reports it and returns a binding that no scope holds. */
Binding *scope_declare(Checker *checker, Scope *scope, AstName name, BindingKind kind);
void scope_bind(Checker *checker, Scope *scope, AstName name, Term term);
/* A node or a mark: visible throughout its file, component or loop pass, and gathered into a list outside
 * each loop. */
Binding *scope_declare_member(Checker *checker, AstName name, BindingKind kind);
/* Makes sure that the names in a loop's body are lists outside it, even if no pass made one. */
void scope_declare_gathered(Checker *checker, const AstBlock *body);

Binding *scope_find_own(const Scope *scope, const Symbol *name);
/* From the present scope outwards. A `let` doesn't see itself, so it can build on a name that it hides. */
Binding *scope_lookup(Checker *checker, const Symbol *name);
/* Reports it if entering `definition` from the present scope would recurse or nest too deeply. */
bool scope_may_enter(Checker *checker, const AstItem *definition, AstName site);

#endif
