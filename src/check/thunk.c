/* Checks each definition when it is first needed, and reports cycles. */
#include "check/thunk.h"
#include "check/expr/convert.h"

#include "check/expand/emitters.h"
#include "check/expand/library.h"
#include "check/expr/expr.h"
#include "check/identity.h"
#include "check/layout.h"
#include "check/motion/motion.h"

/* A long chain of definitions must not fill the C stack. This many levels down, the thunk that is needed is
 * left on `forcing` and the stack unwinds; the thunks are then finished from the innermost out, each starting
 * afresh. */
#define UNWIND_DEPTH 100
#define MOST_LISTED 12

Thunk *thunk_create(Checker *checker, ThunkFunction *compute, AstName name, const AstExpr *ast) {
    const Context *context = &checker->context;
    Thunk thunk = {compute,
                   .name = name,
                   .ast = ast,
                   .scope = context->scope,
                   .node = context->self,
                   .identity =
                       identity_enter(checker, context->identity, name.symbol ? name.symbol->hash : 0)};
    checker->captures++;
    return arena_copy(&checker->work, &thunk, sizeof thunk);
}

static Term compute_let(Checker *checker, Thunk *thunk) {
    return check_expr(checker, thunk->ast, NULL);
}

Thunk *thunk_create_let(Checker *checker, AstName name, const AstExpr *ast) {
    Thunk *thunk = thunk_create(checker, compute_let, name, ast);
    ARENA_PUSH(&checker->work, checker->lets, thunk);
    return thunk;
}

bool thunk_is_among_children(const Thunk *thunk) {
    const Kind *kind = thunk->node->kind;
    return kind->view &&
           (thunk->property ? kind_property(kind, thunk->property)->among_children : thunk->is_let);
}

/* NULL for the engine's own properties, which mean nothing to authors. */
static const char *thunk_label(Checker *checker, const Thunk *thunk) {
    if (!thunk->property) {
        return thunk->name.symbol && !thunk->is_whole ? thunk->name.symbol->text.data : NULL;
    }
    const Node *node = thunk->node;
    const Property *property = kind_property(node->kind, thunk->property);
    if (property_is_hidden(property)) {
        return NULL;
    }
    return checker_text(checker, "%s.%s", node->name ? node->name : checker_info(checker, node)->kind_name,
                        property->name);
}

static void report_cycle(Checker *checker, const Thunk *thunk, Span read_at) {
    size_t first = checker->forcing.count - 1;
    while (checker->forcing.items[first] != thunk) {
        first--;
    }
    checker_charge(checker, (checker->forcing.count - first) / 8, read_at);
    const char *head = NULL;
    size_t listed = 0;
    buffer_clear(&checker->text);
    for (size_t i = first; i < checker->forcing.count && listed <= MOST_LISTED; i++) {
        const Thunk *member = checker->forcing.items[i];
        const char *label = thunk_label(checker, member);
        read_at = read_at.source ? read_at : member->name.span;
        if (label) {
            head = head ? head : label;
            buffer_format(&checker->text, "%s -> ", listed++ < MOST_LISTED ? label : "…");
        }
    }
    head = head ? head : "this";
    for (const Node *node = thunk->node; node->parent && library_holds(checker, read_at);
         node = node->parent) {
        read_at = node->span;
    }
    Diagnostic *error =
        checker_error(checker, read_at.source ? read_at : thunk->node->span,
                      "`%s` depends on itself, in a cycle: %s%s", head, buffer_text(&checker->text), head);
    hint_at_placement_cycle(checker, error, checker->forcing.items + first, checker->forcing.count - first);
    hint_at_cycle_in_loop(checker, error, read_at);
}

static Term with_track(Checker *checker, Term term, int32_t *track) {
    Slot *slot = slot_create(checker, term);
    slot->track = *track = (int32_t)checker->scene->track_count++;
    Emitter *emitter = checker->context.self->copied_by;
    if (emitter) {
        ARENA_PUSH(checker->scene_arena, emitter->tracks, *track);
    }
    return term_slot(checker, slot);
}

/* Steps may give it a form that it wasn't written in. */
static Term widen(Checker *checker, const Thunk *thunk, Term term) {
    if ((thunk->as_vector || thunk->as_corners) && term_kind(term) == TYPE_NUMBER) {
        return term_repeated(checker, term, thunk->as_vector ? TYPE_VECTOR : TYPE_LIST);
    }
    const Property *property = kind_property(thunk->node->kind, thunk->property);
    if (term_kind(term) == TYPE_LIST && property && (property->form == FORM_CONTENT || property->switches)) {
        const Type *item =
            property->item ? type_simple(property->item)
                           : arena_copy(checker->scene_arena, &(Type){TYPE_MIXED, .depth = 1}, sizeof *item);
        term = term_slot(checker, slot_create(checker, term));
        ((Expr *)term.expr)->type = type_list(checker, item, LENGTH_VARIES);
    }
    return term;
}

static Term settle(Checker *checker, Thunk *thunk, Term term) {
    if (term_failed(term)) {
        return term;
    }
    term.bare_zero &= !thunk->is_let && !thunk->property; /* an argument is still the literal */
    term = thunk->targeted ? widen(checker, thunk, term) : term;
    if (thunk->targeted && term_kind(term) == TYPE_VECTOR) {
        term = term_share(checker, term);
        Term x = with_track(checker, term_part(checker, term, 0, term.span), &thunk->tracks[0]);
        Term y = with_track(checker, term_part(checker, term, 1, term.span), &thunk->tracks[1]);
        term = term_vector(checker, x, y, term.span);
    } else if (thunk->targeted) {
        term = with_track(checker, term, &thunk->tracks[0]);
    }
    bool needs_own_slot = term.expr && thunk->property && checker_info(checker, thunk->node)->may_end;
    term = needs_own_slot ? term_slot(checker, slot_create(checker, term)) : term_share(checker, term);
    return term;
}

static void store(Checker *checker, Thunk *thunk, Term term) {
    thunk->result = thunk->result && !term.expr ? thunk->result : term_expr(checker, term);
    thunk->bare_zero = term.bare_zero;
    if (thunk->property && !term_failed(term)) {
        thunk->node->values[thunk->property] = thunk->result;
    }
}

static void finish_innermost(Checker *checker) {
    Thunk *thunk = checker->forcing.items[checker->forcing.count - 1];
    Node *node = thunk->node;
    Context outer = checker->context;
    uint32_t random_calls = checker->random_calls;
    bool on_parents_clock = node->parent && (thunk->property == NODE_START || thunk->property == NODE_END);
    checker->context = (Context){thunk->scope,
                                 node,
                                 on_parents_clock ? node->parent : node,
                                 node->parent && !thunk_is_among_children(thunk) ? node->parent : node,
                                 thunk,
                                 thunk->identity,
                                 .role = ROLE_NODE};
    checker->random_calls = 0;
    checker_descend(checker, thunk->name.span);
    store(checker, thunk, settle(checker, thunk, thunk->compute(checker, thunk)));
    checker_ascend(checker);
    thunk->state = THUNK_DONE;
    checker->forcing.count--;
    checker->context = outer;
    checker->random_calls = random_calls;
}

static void finish_all(Checker *checker) {
    const Context outer = checker->context;
    const uint32_t random_calls = checker->random_calls;
    const size_t height = term_stack_height(checker);
    jmp_buf resume;
    checker->resume = &resume;
    checker->resume_depth = checker->depth;
    if (setjmp(resume)) {
        checker->context = outer;
        checker->random_calls = random_calls;
        checker->depth = checker->resume_depth;
        term_stack_cut(checker, height);
    }
    while (checker->forcing.count > 0) {
        finish_innermost(checker);
    }
    checker->resume = NULL;
}

Term thunk_force(Checker *checker, Thunk *thunk, Span read_at) {
    if (thunk->state == THUNK_BUSY) {
        report_cycle(checker, thunk, read_at);
        return TERM_ERROR;
    }
    if (thunk->state == THUNK_WAITING) {
        thunk->state = THUNK_BUSY;
        ARENA_PUSH(&checker->work, checker->forcing, thunk);
        if (!checker->resume) {
            finish_all(checker);
        } else if (checker->depth - checker->resume_depth > UNWIND_DEPTH) {
            longjmp(*checker->resume, 1);
        } else {
            finish_innermost(checker);
        }
    }
    return thunk_term(thunk);
}
