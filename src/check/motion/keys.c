/* `keys { … }`. */
#include "base/number.h"
#include "check/expand/loops.h"
#include "check/expr/convert.h"
#include "check/expr/expr.h"
#include "check/motion/motion.h"

typedef struct {
    const Property *want;
    const AstExpr *ast;
    const Easing *easing;
    ARENA_LIST(double) times;
    ARENA_LIST(const Easing *) easings;
    Span last;       /* the latest key's time */
    Span eased;      /* the first easing that is written for a move, and is not `hold` */
    bool is_literal; /* some value is a string or a bool as written */
    bool failed;
} KeyList;

const Easing *check_easing(Checker *checker, const AstExpr *ast, const Easing *fallback) {
    if (!ast) {
        return fallback;
    }
    Term term = check_constant(checker, ast, TYPE_EASING, "what follows `with`");
    return term_failed(term) ? NULL : term.value.easing;
}

static void find_written_easing(const AstItem *key, const Easing *easing, KeyList *list) {
    const AstExpr *written = key->key.easing ? key->key.easing : list->ast->keys.easing;
    AstExprKind form = key->key.value->kind;
    list->is_literal |= form == AST_STRING || form == AST_TEMPLATE || form == AST_BOOL;
    if (written && easing && list->times.count > 0 && !list->eased.source) {
        Easing hold = easing_steps(1);
        list->eased = easing_equal(easing, &hold) ? list->eased : written->span;
    }
}

static void add_key(Checker *checker, const AstItem *item, KeyList *list) {
    bool guarded = checker->context.guarded;
    checker->context.guarded = false;
    Term time = check_time(checker, item->key.time, "a key's time");
    checker->context.guarded = guarded;
    const Easing *easing = check_easing(checker, item->key.easing, list->easing);
    find_written_easing(item, easing, list);
    term_push(checker, check_expr(checker, item->key.value, list->want));
    if (!term_failed(time) && list->times.count > 0 &&
        !number_less(list->times.items[list->times.count - 1], time.value.number)) {
        char now[NUMBER_TEXT_SIZE];
        char before[NUMBER_TEXT_SIZE];
        Diagnostic *error =
            checker_error(checker, time.span, "the times of keys must rise, but %ss follows %ss",
                          number_text(time.value.number, now),
                          number_text(list->times.items[list->times.count - 1], before));
        diagnostic_hint(error, "for a jump, give the later key `with hold`");
        list->failed = true;
    }
    list->failed |= term_failed(time) || !easing;
    list->last = time.span;
    if (!term_failed(time)) {
        ARENA_PUSH(checker->scene_arena, list->times, time.value.number);
        ARENA_PUSH(checker->scene_arena, list->easings, easing);
    }
}

static void add_keys(Checker *checker, const AstBlock *block, void *data) {
    for (size_t i = 0; i < block->count; i++) {
        const AstItem *item = block->items[i];
        if (item->kind == ITEM_KEY) {
            add_key(checker, item, data);
        } else if (item->kind == ITEM_LET) {
            scope_bind(checker, checker->context.scope, item->binding.name,
                       check_expr(checker, item->binding.value, NULL));
        } else {
            ((KeyList *)data)->failed |= !splice_item(checker, item, add_keys, data);
        }
    }
}

/* Whether the last value is one that switches rather than blends, and is neither the first nor the one before
 * it. */
static bool is_never_shown(const Term *values, size_t count) {
    Value last = values[count - 1].value;
    const Value others[] = {values[0].value, values[count - 2].value};
    bool shown = last.kind != TYPE_STRING && last.kind != TYPE_BOOL && last.kind != TYPE_WORD;
    for (size_t i = 0; i < COUNT_OF(others) && !shown; i++) {
        shown = others[i].kind == last.kind &&
                (last.kind == TYPE_STRING ? str_equal(others[i].string, last.string)
                 : last.kind == TYPE_BOOL ? others[i].boolean == last.boolean
                                          : others[i].word == last.word);
    }
    return !shown;
}

static bool check_period(Checker *checker, const AstExpr *ast, const KeyList *list, const Term *values) {
    size_t count = list->times.count;
    double last = list->times.items[count - 1];
    if (ast->keys.mode != KEYS_ONCE && !number_less(0, last)) {
        checker_error(checker, list->last,
                      "a loop's period runs from 0 to its last key, so that must come after 0s");
        return false;
    }
    Value final = values[count - 1].value;
    checker_charge(checker, final.kind == TYPE_STRING ? final.string.length / 16 : 0, ast->span);
    if (ast->keys.mode == KEYS_LOOP && count > 1 && is_never_shown(values, count)) {
        Diagnostic *warning = checker_warning(
            checker, list->last, "this key's value never shows, because the loop starts again at its time");
        diagnostic_hint(warning, "add a later key with the first value, to say how long this one lasts");
    }
    Motion motion = {checker->context.clock, ast->keys.mode == KEYS_PINGPONG ? 2 * last : last,
                     ast->keys.mode != KEYS_ONCE};
    ARENA_PUSH(&checker->work, checker->motions, motion);
    return true;
}

static Term build_keys(Checker *checker, const AstExpr *ast, const KeyList *list, Term *values) {
    size_t count = list->times.count;
    if (count == 0) {
        diagnostic_hint(checker_error(checker, ast->span, "`keys` needs at least one key"),
                        "a key is a time and a value, as in `1s: 100`");
        return TERM_ERROR;
    }
    const Type *type = terms_unify(checker, values, count, list->want, "the values of keys");
    if (type && type->kind == TYPE_LIST && type->length == LENGTH_VARIES &&
        !(list->want && list->want->form == FORM_CONTENT)) {
        checker_error(checker, ast->span, "lists in `keys` must be equally long, so that they can blend");
        return TERM_ERROR;
    }
    if (!type || !check_period(checker, ast, list, values)) {
        return TERM_ERROR;
    }
    if (list->eased.source) {
        notes_add_eased_keys(checker, ast->span, list->eased, type, list->is_literal);
    }
    KeysRepeat repeat = ast->keys.mode == KEYS_LOOP       ? KEYS_REPEAT
                        : ast->keys.mode == KEYS_PINGPONG ? KEYS_MIRROR
                                                          : KEYS_HOLD_ENDS;
    Expr *expr = expr_create(checker, EXPR_KEYS, type, values, count, ast->span);
    expr->keys = arena_copy(checker->scene_arena,
                            &(Keys){checker->context.clock, repeat, list->times.items, list->easings.items},
                            sizeof(Keys));
    expr->changes = true;
    return term_of(expr);
}

Term check_keys(Checker *checker, const AstExpr *ast, const Property *want) {
    KeyList list = {want, ast, .easing = check_easing(checker, ast->keys.easing, easing_default())};
    size_t base = term_stack_height(checker);
    Scope *outer = checker->context.scope;
    Scope *scope = checker->context.scope = scope_create(checker, SCOPE_BLOCK, outer, (AstName){0});
    add_keys(checker, ast->keys.block, &list);
    checker->context.scope = outer;
    scope_release(checker, scope);
    Term keys = list.failed ? TERM_ERROR : build_keys(checker, ast, &list, term_stack_from(checker, base));
    term_stack_cut(checker, base);
    return keys;
}
