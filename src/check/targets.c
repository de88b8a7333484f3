/* What the left side of a timeline step names. */
#include "base/limits.h"
#include "check/convert.h"
#include "check/expr.h"
#include "check/properties.h"
#include "check/timeline.h"

/* The expression that this one takes its nodes from, if it holds nodes at all. */
static const AstExpr *inner_source(const AstExpr *ast) {
    switch (ast->kind) {
    case AST_BRACKETS:
        return ast->operand;
    case AST_INDEX:
        return ast->index.object;
    case AST_CONDITIONAL:
        return ast->conditional.then;
    case AST_LIST:
        return ast->list.count > 0 ? ast->list.items[0] : NULL;
    default:
        return NULL;
    }
}

/* Whether `name.x` means a node's `x` or a part of a vector. Forcing the thunk would tell, but would fold it
 * too soon. */
static bool holds_node(Checker *checker, Thunk *thunk) {
    Context outer = checker->context;
    Term term = TERM_ERROR;
    bool found = false;
    for (int steps = 0; thunk && thunk->state != THUNK_DONE && steps < LIMIT_NESTING; steps++) {
        const AstExpr *ast = thunk->ast;
        while (inner_source(ast)) {
            ast = inner_source(ast);
        }
        checker->context.scope = thunk->scope;
        checker->context.thunk = thunk;
        const Binding *binding = ast->kind == AST_NAME ? scope_lookup(checker, ast->name) : NULL;
        found = ast->kind == AST_SELF || (binding && binding->kind == BINDING_GATHERED);
        term = binding && binding->kind == BINDING_TERM ? binding->term : TERM_ERROR;
        thunk = binding && binding->kind == BINDING_THUNK ? binding->thunk : NULL;
    }
    checker->context = outer;
    const Type *type = term_type(checker, thunk ? thunk_term(thunk) : term);
    while (type->item) {
        type = type->item;
    }
    return found || type->kind == TYPE_NODE;
}

static bool may_change(Checker *checker, const Node *node, int number, Span span) {
    const Property *property = kind_property(node->kind, number);
    bool needs_motion = number == NODE_VELOCITY || number == NODE_GRAVITY ||
                        (property->physical && number != NODE_RESTITUTION);
    bool needs_body = needs_motion || property->physical || number == NODE_COLLIDE;
    bool constant = property->constant ||
                    (property->written_to && kind_property(node->kind, property->written_to)->constant);
    if (property_is_readonly(property) || constant) {
        checker_error(checker, span, "a step can't change `%s`, which is %s", property->name,
                      constant ? "constant" : "read-only");
        return false;
    }
    if (needs_body && (!node->body || (needs_motion && node->body->fixed))) {
        Diagnostic *error = checker_error(checker, span, "a step can't change `%s`, as %s is not a body",
                                          property->name, checker_node_label(checker, node));
        diagnostic_hint(error, "give it `velocity: (0, 0)` to make it one");
        return false;
    }
    return true;
}

static bool target_member(Checker *checker, Term object, AstName name, Target *target) {
    int number = 0;
    if (object.value.kind != TYPE_NODE) {
        if (!term_failed(object)) {
            Diagnostic *error = checker_error(
                checker, object.span, "a step's target must belong to one fixed node, but this is %s",
                object.expr ? "a choice that changes" : term_describe(checker, object));
            diagnostic_hint(error, term_kind(object) == TYPE_LIST
                                       ? "pick one with `[i]`, or write a step for each with `for`"
                                       : "a step targets a `let`, a property, or one part of a vector");
        }
        return false;
    }
    Node *node = (Node *)object.value.node;
    if (!member_find(checker, node, name, &target->thunks[0], &number)) {
        return false;
    }
    target->node = node;
    if (!number) {
        return true;
    }
    if (!may_change(checker, node, number, name.span)) {
        return false;
    }
    target->property = kind_property(node->kind, number);
    const int *parts = target->property->parts;
    target->thunks[0] = property_thunk(checker, node, parts[0] ? parts[0] : number);
    target->thunks[1] = parts[0] ? property_thunk(checker, node, parts[1]) : NULL;
    if (node->parent) {
        node->anchored |= number == NODE_ANCHOR;
        if (number == NODE_BOUNDS) {
            node->body->has_bounds = true;
        }
        node->parent->sorts_children |= number == NODE_Z;
    }
    return true;
}

static bool is_param(const Checker *checker, const Thunk *thunk) {
    for (size_t i = 0; i < checker->params.count; i++) {
        if (checker->params.items[i] == thunk) {
            return true;
        }
    }
    return false;
}

static bool target_name(Checker *checker, const AstExpr *ast, Target *target) {
    const Binding *binding = ast->kind == AST_NAME ? scope_lookup(checker, ast->name) : NULL;
    if (binding && binding->kind == BINDING_THUNK && !is_param(checker, binding->thunk)) {
        target->thunks[0] = binding->thunk;
        return true;
    }
    if (ast->kind == AST_NAME && !binding) {
        report_unknown_name(checker, (AstName){ast->name, ast->span}, NULL, false);
    } else if (ast->kind != AST_ERROR &&
               !(binding && binding->kind == BINDING_TERM && term_failed(binding->term))) {
        Diagnostic *error =
            checker_error(checker, ast->span, "a step targets a `let`, a property, or one part of a vector");
        diagnostic_hint(error, binding && binding->kind == BINDING_THUNK
                                   ? "a `param` is constant; copy it into a `let`"
                                   : "name a property, as in `ball.x`");
    }
    return false;
}

/* Whether `ast`, the object of a `.x` or `.y`, is itself a target rather than a node. */
static bool is_whole_target(Checker *checker, const AstExpr *ast) {
    if (ast->kind == AST_NAME) {
        const Binding *binding = scope_lookup(checker, ast->name);
        return binding && binding->kind == BINDING_THUNK && !holds_node(checker, binding->thunk);
    }
    Term owner = ast->kind == AST_MEMBER ? check_expr(checker, ast->member.object, NULL) : TERM_ERROR;
    return owner.value.kind == TYPE_NODE;
}

static bool target_whole(Checker *checker, const AstExpr *ast, Target *target) {
    if (ast->kind != AST_MEMBER) {
        return target_name(checker, ast, target);
    }
    return target_member(checker, check_expr(checker, ast->member.object, NULL), ast->member.name, target);
}

static bool find_target(Checker *checker, const AstExpr *ast, Target *target) {
    Str name = ast->kind == AST_MEMBER ? ast->member.name.symbol->text : str_from("");
    if (!(str_is(name, "x") || str_is(name, "y")) || !is_whole_target(checker, ast->member.object)) {
        return target_whole(checker, ast, target);
    }
    if (!target_whole(checker, ast->member.object, target)) {
        return false;
    }
    int axis = name.data[0] == 'y';
    if (target->thunks[1]) {
        target->property = kind_property(target->node->kind, target->property->parts[axis]);
        target->thunks[0] = target->thunks[axis];
        target->thunks[1] = NULL;
    } else {
        target->axis = axis;
    }
    return true;
}

/* Some defaults stand for "not given", and a step can't work from those. */
static bool has_first_value(Checker *checker, const AstItem *step, const Target *target) {
    const Property *property = target->property;
    const Node *node = target->node;
    int number = target->thunks[0]->property;
    if (!property || !node->parent || property_is_set(checker, node, number)) {
        return true;
    }
    bool is_hidden = node->kind == &line_kind && number == STYLE_FILL; /* under the default stroke */
    if (is_hidden || (property->stands_in && step->step.duration)) {
        Diagnostic *error =
            checker_error(checker, step->step.target->span, "%s has no `%s` for this step to start from",
                          checker_node_label(checker, node), property->name);
        diagnostic_hint(error, "set `%s` on the node first", property->name);
        return false;
    }
    return true;
}

bool target_resolve(Checker *checker, const AstItem *step, Target *target) {
    *target = (Target){.axis = -1};
    checker->targeting = true;
    bool found = find_target(checker, step->step.target, target);
    checker->targeting = false;
    if (!found || !target->thunks[0] || !has_first_value(checker, step, target)) {
        return false;
    }
    if (target->property &&
        target->property->written_to) { /* a request, after which the expression stays in charge */
        target->thunks[0]->requested = true;
        return true;
    }
    for (int i = 0; i < 2 && target->thunks[i]; i++) {
        if (target->thunks[i]->state == THUNK_DONE && !term_failed(thunk_term(target->thunks[i]))) {
            Diagnostic *error = checker_error(checker, step->step.target->span,
                                              "a `for`, an `if` or a target's index reads this, so it must "
                                              "be constant, but this step changes it");
            diagnostic_hint(error, "use one `let` for the constant, and another for what changes");
            return false;
        }
        target->thunks[i]->targeted = true;
    }
    AstExprKind value = step->step.value->kind;
    if (target->property && target->property->or_vector &&
        (target->axis >= 0 || value == AST_VECTOR || value == AST_SIZE)) {
        target->thunks[0]->as_vector = true;
    }
    return true;
}
