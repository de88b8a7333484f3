/* What the checker's files share.
 *
 * Checking has two phases. Expansion walks the blocks, making nodes and recording each `let` and property as
 * a thunk. Then the thunks are forced, each on first need, which is why order in the file doesn't matter.
 * Running out of memory or passing a limit leaves by longjmp, so all heap memory hangs off the Checker. */
#ifndef ANIM_CHECK_CHECKER_H
#define ANIM_CHECK_CHECKER_H

#include "base/limits.h"
#include "check/check.h"
#include "check/scope.h"

/* For the scene and the checker's own work together. It leaves room for 1 million moving nodes. */
#define CHECKER_MEMORY (LIMIT_LIVE_BYTES / 8 * 11)

typedef enum {
    ROLE_FILE,
    ROLE_IMPORT,
    ROLE_SCENE,
    ROLE_NODE,
    ROLE_INSTANCE,  /* the caller's block */
    ROLE_COMPONENT, /* the component's body, whose settings yield to the caller's */
} BlockRole;

/* Where the checker stands. Whoever changes it puts it back. */
typedef struct {
    Scope *scope;
    Node *self;
    const Node *clock; /* whose time `t` is */
    const Node *space; /* whose children's space `along` and `point` answer in */
    Thunk *thunk;      /* being forced */
    Identity identity;
    BlockRole role;
    bool in_loop;
    bool guarded;       /* a condition that changes may skip this */
    TracedExpr *traced; /* the expression of `animc trace` that is being checked, if any */
} Context;

typedef struct Ordinal Ordinal;

typedef struct {
    Node *node;
    Node *last_child;
    Thunk *thunks;       /* of its properties */
    uint64_t settled;    /* a bit for each property that is in `values` and has no thunk left */
    Scope *scope;        /* where it is written */
    Scope *parameters;   /* of a component's instance */
    const AstItem *item; /* its statement, if it is an instance */
    const char *kind_name;
    double plays_for; /* on its own clock, for a video that doesn't loop; else 0 */

    uint32_t place; /* among the children of a layout, from 0 */

    bool unknown;  /* of no known kind: nothing more is said about it */
    bool misspelt; /* so a missing property may be the same mistake */
    bool is_still; /* in the copy of a first slide: its motion and assertions count for nothing */
    bool may_end;  /* it or an ancestor may end or be destroyed */
} NodeInfo;

/* Motion that bears on the default duration. Times are on the node's clock. */
typedef struct {
    const Node *clock;
    double time; /* when it ends, or its period */
    bool loops;
} Motion;

/* A place that paths are relative to. A string's `origin` is its index plus 1. */
typedef struct {
    const Source *source;
    const char *path; /* NULL for the current folder */
} Origin;

/* A statement that waits for a later phase. */
typedef struct {
    const AstItem *item;
    Context context;
} Deferred;

typedef struct Plan Plan;
typedef struct NodeNaming NodeNaming;
typedef struct SourceFile SourceFile;
typedef struct LoadedFile LoadedFile;
typedef struct KindDefaults KindDefaults;
typedef struct Global Global;
typedef struct IdleEasing IdleEasing;

struct Checker {
    CheckRequest *request;
    Diagnostics *diagnostics;
    size_t errors_before;
    size_t suggestion_work;
    Scene *scene;
    Arena *scene_arena;
    Arena work; /* freed when checking ends */
    Symbols symbols;
    jmp_buf abandon;
    Span at;        /* for errors that have no better place */
    Span explained; /* one error has said all that is wrong in here */

    Context context;
    uint32_t random_calls;  /* so far in the present thunk */
    int depth;              /* of the checker's own recursion */
    const Property *wanted; /* on entering a special function: what belongs at its call, or NULL */
    bool expanding;
    bool targeting; /* finding what a step changes */
    Eval constants; /* folds constant expressions */
    Buffer term_stack, file_bytes, text;

    ARENA_LIST(Thunk *) forcing; /* in progress, outermost first */
    jmp_buf *resume;
    int resume_depth;

    ARENA_LIST(NodeInfo *) nodes; /* by index */
    ARENA_LIST(Thunk *) lets;
    ARENA_LIST(Thunk *) params;
    ARENA_LIST(Deferred) timelines;
    ARENA_LIST(Deferred) assertions;
    ARENA_LIST(Deferred) eaches;
    Plan *plans;
    size_t step_count;
    ARENA_LIST(Motion) motions;
    IdleEasing *idle_easings;
    ARENA_LIST(Origin) origins;
    ARENA_LIST(NodeNaming *) namings; /* by symbol */
    ARENA_LIST(const AstFile *) trees;
    bool moves; /* something changes for which no end or period is known */
    Span first_motion;
    SourceFile *files;
    LoadedFile *loaded;
    size_t asset_bytes;
    KindDefaults *defaults;
    ARENA_LIST(Global *) globals; /* by symbol */

    size_t captures;   /* counts what has kept a pointer to a scope */
    Ordinal *ordinals; /* a hash table */
    size_t ordinal_count, ordinal_capacity;
    const Expr *recent_constants[256]; /* by where they are written, for the passes of a loop to share */
    Thunk *spare_thunks;
    Scope *spare_scopes;
    Binding *spare_bindings;
};

static inline NodeInfo *checker_info(const Checker *checker, const Node *node) {
    return checker->nodes.items[node->index];
}

/* Both add the trail of loops, components, calls and imports that led here. */
Diagnostic *checker_error(Checker *checker, Span span, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
Diagnostic *checker_warning(Checker *checker, Span span, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
/* Reports, and gives up on the whole scene. */
_Noreturn void checker_abandon(Checker *checker, Span span, const char *message);
_Noreturn void checker_refuse_memory(Checker *checker);
bool checker_has_failed(const Checker *checker);
/* Counts work before it is done, and checks the memory in use. */
void checker_charge(Checker *checker, size_t operations, Span span);
/* Bracket each level of recursion. */
void checker_descend(Checker *checker, Span span);
void checker_ascend(Checker *checker);
/* Notes motion that doesn't say how long it lasts. */
void checker_note_motion(Checker *checker, Span span);

/* For the author's own names, which may be countless: past a budget, no more are suggested. */
bool checker_offer(Checker *checker, Suggestion *suggestion, Str candidate);
void hint_suggestion(Diagnostic *diagnostic, const Suggestion *suggestion);
/* Text for a message, valid while checking lasts. */
const char *checker_text(Checker *checker, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* "`ball`", or for one without a name, "this `circle`". */
const char *checker_node_label(Checker *checker, const Node *node);

#endif
