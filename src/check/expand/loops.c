/* Unrolls `for`, and chooses the side of an `if`. */
#include "check/expand/loops.h"

#include "base/number.h"
#include "check/expr/convert.h"
#include "check/expr/expr.h"
#include "check/identity.h"
#include "scene/builtin.h"

/* What a loop walks: a list, a record, or a `range` that is never built. */
typedef struct {
    Term whole;
    const Str *keys;
    double count, first, step;
    Value range_args[3];
    size_t range_arg_count;
} LoopItems;

static void count_range(Eval *eval, void *data) {
    LoopItems *sequence = data;
    Call call = {eval, eval->arena, sequence->range_args, sequence->range_arg_count, sequence->whole.span,
                 NULL};
    sequence->count = range_count(&call, &sequence->first, &sequence->step);
}

static bool is_range_call(Checker *checker, const AstExpr *ast) {
    return ast->kind == AST_CALL && ast->call.count >= 1 && ast->call.count <= 3 &&
           ast->call.callee->kind == AST_NAME && str_is(ast->call.callee->name->text, "range") &&
           !scope_lookup(checker, ast->call.callee->name);
}

static bool open_range(Checker *checker, const AstExpr *ast, LoopItems *sequence) {
    sequence->whole.span = ast->span;
    sequence->range_arg_count = ast->call.count;
    for (size_t i = 0; i < ast->call.count; i++) {
        sequence->range_args[i] =
            check_constant(checker, ast->call.arguments[i], TYPE_NUMBER, "each argument of `range`").value;
        if (sequence->range_args[i].kind == TYPE_ERROR) {
            return false;
        }
    }
    return fold(checker, count_range, sequence);
}

static bool open_items(Checker *checker, const AstForHead *head, bool items_may_change, LoopItems *sequence) {
    Term whole = check_expr(checker, head->source, NULL);
    whole = items_may_change ? term_share(checker, whole)
                             : term_require_constant(checker, whole, "the head of a `for`");
    TypeKind kind = term_kind(whole);
    if (kind != TYPE_LIST && kind != TYPE_RECORD) {
        if (kind != TYPE_ERROR) {
            Diagnostic *error =
                checker_error(checker, whole.span, "`for` walks a list or a record, but this is %s",
                              term_describe(checker, whole));
            diagnostic_hint(error, kind == TYPE_STRING ? "`split(text, \"\")` lists its characters"
                                                       : "count with `range(n)`");
        }
        return false;
    }
    if (kind == TYPE_RECORD && !head->key.symbol) {
        diagnostic_hint(checker_error(checker, head->item.span, "walking a record takes two names"),
                        "write `for key, value in …`");
        return false;
    }
    *sequence = (LoopItems){whole, term_keys(checker, whole), .count = (double)term_length(checker, whole)};
    return sequence->count >= 0;
}

/* Sets the fields in place: building whole terms to copy them made up most of a short pass. */
static void bind_number(Checker *checker, Scope *scope, const AstName *name, double number) {
    Value *value = &scope_declare(checker, scope, *name, BINDING_TERM)->term.value;
    value->kind = TYPE_NUMBER;
    value->number = number;
}

static void bind_pass(Checker *checker, Scope *scope, const AstForHead *head, const LoopItems *sequence) {
    size_t i = scope->pass;
    if (sequence->keys) {
        scope_bind(checker, scope, head->key, term_constant(value_string(sequence->keys[i]), head->key.span));
    } else if (head->key.symbol) {
        bind_number(checker, scope, &head->key, (double)i);
    }
    if (sequence->range_arg_count) {
        bind_number(checker, scope, &head->item, sequence->first + (double)i * sequence->step);
    } else {
        scope_bind(checker, scope, head->item, term_item(checker, sequence->whole, i));
    }
}

bool loop_run(Checker *checker, const AstForHead *head, bool items_may_change, BlockFunction *pass,
              const AstBlock *body, void *data) {
    const Context outer = checker->context;
    LoopItems sequence = {0};
    checker->context.guarded = false;
    bool opened = is_range_call(checker, head->source)
                      ? open_range(checker, head->source, &sequence)
                      : open_items(checker, head, items_may_change, &sequence);
    checker->context = outer;
    if (!opened) {
        return false;
    }
    size_t count = (size_t)fmin(sequence.count, 1e15);
    checker_charge(checker, count, head->source->span);
    for (size_t i = 0; i < count; i++) {
        size_t captures = checker->captures;
        Scope *scope = scope_create(checker, SCOPE_PASS, outer.scope, head->item);
        scope->pass = i;
        bind_pass(checker, scope, head, &sequence);
        checker->context.scope = scope;
        checker->context.identity = identity_enter(checker, outer.identity, i);
        checker->context.in_loop = true;
        pass(checker, body, data);
        checker->context.scope = outer.scope;
        if (checker->captures == captures) {
            scope_release(checker, scope);
        }
    }
    checker->context = outer;
    return true;
}

/* The names that a broken `for` or `if` would have made stand for its mistake, so that using them adds no
 * more errors. */
static void declare_as_failed(Checker *checker, const AstBlock *block) {
    for (size_t i = 0; block && i < block->count; i++) {
        const AstItem *item = block->items[i];
        AstName name = item->kind == ITEM_NODE                             ? item->node.name
                       : item->kind == ITEM_LET || item->kind == ITEM_MARK ? item->binding.name
                                                                           : (AstName){0};
        checker_charge(checker, 1, item->span);
        if (name.symbol && !scope_lookup(checker, name.symbol)) {
            scope_bind(checker, checker->context.scope, name, TERM_ERROR);
        }
        declare_as_failed(checker, item->kind == ITEM_NODE  ? item->node.body
                                   : item->kind == ITEM_FOR ? item->loop.body
                                   : item->kind == ITEM_IF  ? item->branch.then
                                                            : NULL);
    }
}

bool splice_item(Checker *checker, const AstItem *item, BlockFunction *expand, void *data) {
    const AstBlock *block = item->kind == ITEM_FOR ? item->loop.body : item->branch.then;
    bool ran = true;
    checker_descend(checker, item->span);
    if (item->kind == ITEM_FOR) {
        ran = loop_run(checker, &item->loop.head, false, expand, block, data);
        if (ran) {
            scope_declare_gathered(checker, block);
        }
    } else {
        Term condition = check_constant(checker, item->branch.condition, TYPE_BOOL, "the head of an `if`");
        ran = !term_failed(condition);
        const AstBlock *chosen = condition.value.boolean ? block : item->branch.otherwise;
        if (ran && chosen) {
            expand(checker, chosen, data);
        }
    }
    if (!ran) {
        declare_as_failed(checker, block);
        checker_info(checker, checker->context.self)->misspelt = true;
    }
    checker_ascend(checker);
    return ran;
}
