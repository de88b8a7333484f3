/* Builds terms, folding those whose arguments are constant. */
#include "base/limits.h"
#include "check/expand/emitters.h"
#include "scene/primitives.h"

#define FEW_ARGUMENTS 16 /* enough for any derived property, which would else cost memory for each node */

Term term_of(const Expr *expr) {
    return expr->op == EXPR_CONSTANT ? term_constant(expr->value, expr->span)
                                     : (Term){.expr = expr, .span = expr->span};
}

const Type *term_type(Checker *checker, Term term) {
    return term.expr ? term.expr->type : type_of_value(checker, term.value);
}

const char *term_describe(Checker *checker, Term term) {
    return type_describe(checker, term_type(checker, term));
}

static bool same_number(double a, double b) {
    return a == b && signbit(a) == signbit(b);
}

/* Only the commonest literals are worth comparing. */
static bool is_same_constant(const Expr *known, Term term) {
    Value a = known->value;
    Value b = term.value;
    if (a.kind != b.kind || known->span.source != term.span.source || known->span.start != term.span.start ||
        known->span.end != term.span.end) {
        return false;
    }
    if (a.kind == TYPE_COLOR) {
        return a.color.r == b.color.r && a.color.g == b.color.g && a.color.b == b.color.b &&
               a.color.a == b.color.a;
    }
    if (a.kind == TYPE_VECTOR) {
        return same_number(a.vector.x, b.vector.x) && same_number(a.vector.y, b.vector.y);
    }
    return (a.kind == TYPE_NUMBER || a.kind == TYPE_ANGLE) && same_number(a.number, b.number);
}

const Expr *term_expr(Checker *checker, Term term) {
    if (term.expr) {
        return term.expr;
    }
    const Expr **recent =
        &checker
             ->recent_constants[(term.span.start * 7 + term.span.end) % COUNT_OF(checker->recent_constants)];
    if (!*recent || !is_same_constant(*recent, term)) {
        Expr constant = {EXPR_CONSTANT, term.value.kind, .span = term.span, .value = term.value};
        *recent = arena_copy(checker->scene_arena, &constant, sizeof constant);
    }
    return *recent;
}

Expr *expr_create(Checker *checker, ExprOp op, const Type *type, const Term *args, size_t count, Span span) {
    Expr *expr = arena_alloc(checker->scene_arena, sizeof *expr + count * sizeof expr->args[0]);
    *expr = (Expr){op, type->kind, .count = (uint32_t)count, .type = type, .span = span};
    for (size_t i = 0; i < count; i++) {
        bool too_deep = args[i].expr && args[i].expr->depth >= EXPR_MAX_DEPTH;
        const Expr *arg = term_expr(checker, too_deep ? term_share(checker, args[i]) : args[i]);
        expr->args[i] = arg;
        expr->changes |= arg->changes;
        expr->depth = arg->depth >= expr->depth ? arg->depth + 1 : expr->depth;
    }
    return expr;
}

Slot *slot_create(Checker *checker, Term term) {
    Slot slot = {
        .expr = term_expr(checker, term), .index = (uint32_t)checker->scene->slot_count++, .track = -1};
    Emitter *emitter = emitter_in_context(checker);
    if (emitter) {
        ARENA_PUSH(checker->scene_arena, emitter->slots, slot.index);
    }
    return arena_copy(checker->scene_arena, &slot, sizeof slot);
}

Term term_slot(Checker *checker, const Slot *slot) {
    Expr *expr =
        expr_create(checker, EXPR_SLOT, term_type(checker, term_of(slot->expr)), NULL, 0, slot->expr->span);
    expr->slot = slot;
    expr->changes = slot->expr->changes || slot->track >= 0;
    return term_of(expr);
}

Term term_share(Checker *checker, Term term) {
    if (!term.expr || term.expr->op == EXPR_SLOT || term.expr->op == EXPR_TIME) {
        return term;
    }
    Term shared = term_slot(checker, slot_create(checker, term));
    shared.span = term.span;
    return shared;
}

const Expr *term_structure(Term term) {
    const Expr *expr = term.expr;
    while (expr && expr->op == EXPR_SLOT && expr->slot->track < 0 && !expr->slot->owner) {
        expr = expr->slot->expr;
    }
    return expr;
}

bool fold(Checker *checker, void (*step)(Eval *eval, void *data), void *data) {
    jmp_buf failure;
    Eval *eval = &checker->constants;
    eval->failure = &failure;
    if (!setjmp(failure)) {
        step(eval, data);
        return true;
    }
    checker_charge(checker, 0, eval->problem_span);
    if (!checker->context.guarded) {
        checker_error(checker, eval->problem_span, "%s", eval->problem);
    }
    return false;
}

typedef struct {
    CallFunction *function; /* NULL for arithmetic */
    const void *data;
    ExprOp op;
    const Value *args;
    size_t count;
    Span span;
    Value result;
} Folding;

static void fold_step(Eval *eval, void *data) {
    Folding *f = data;
    f->result =
        f->function
            ? eval_call(eval, f->function, f->data, f->args, f->count, f->span)
            : value_number(eval_arithmetic(eval, f->op, f->args[0].number, f->args[1].number, f->span));
}

Term term_call(Checker *checker, CallFunction *function, const void *data, const Type *type, const Term *args,
               size_t count, Span span) {
    bool constant = true;
    for (size_t i = 0; i < count; i++) {
        if (term_failed(args[i])) {
            return TERM_ERROR;
        }
        constant &= !args[i].expr;
    }
    if (constant) {
        Value few[FEW_ARGUMENTS];
        Value *values = count <= FEW_ARGUMENTS ? few : arena_array(&checker->work, count, sizeof *values);
        for (size_t i = 0; i < count; i++) {
            values[i] = args[i].value;
        }
        Folding folding = {function, data, .args = values, .count = count, .span = span};
        if (fold(checker, fold_step, &folding)) {
            return term_constant(folding.result, span);
        }
        if (!checker->context.guarded) {
            return TERM_ERROR;
        }
    }
    Expr *expr = expr_create(checker, EXPR_CALL, type, args, count, span);
    expr->function = function;
    expr->data = data;
    return term_of(expr);
}

Term term_fold_list(Checker *checker, CallFunction *function, const Term *args, size_t count, Span span) {
    bool guarded = checker->context.guarded;
    checker->context.guarded = false;
    Term list = term_call(checker, function, NULL, type_simple(TYPE_LIST), args, count, span);
    checker->context.guarded = guarded;
    return list;
}

Term term_arithmetic(Checker *checker, ExprOp op, TypeKind kind, Term a, Term b, Span span) {
    if (!a.expr && !b.expr) {
        Folding folding = {.op = op, .args = (Value[]){a.value, b.value}, .span = span};
        if (fold(checker, fold_step, &folding)) {
            return term_constant((Value){kind, .number = folding.result.number}, span);
        }
        if (!checker->context.guarded) {
            return TERM_ERROR;
        }
    }
    return term_of(
        expr_create(checker, op, type_simple(kind), (Term[]){a, b}, op == EXPR_NEGATE ? 1 : 2, span));
}

Term term_choice(Checker *checker, Term condition, Term then, Term otherwise, Span span) {
    if (term_failed(condition) || term_failed(then) || term_failed(otherwise)) {
        return TERM_ERROR;
    }
    if (!condition.expr) {
        return condition.value.boolean ? then : otherwise;
    }
    const Type *type = type_unify(checker, term_type(checker, then), term_type(checker, otherwise));
    return term_of(expr_create(checker, EXPR_CHOICE, type, (Term[]){condition, then, otherwise}, 3, span));
}

Term term_vector(Checker *checker, Term x, Term y, Span span) {
    return term_call(checker, primitive_vector, NULL, type_simple(TYPE_VECTOR), (Term[]){x, y}, 2, span);
}

Term term_part(Checker *checker, Term vector, int axis, Span span) {
    const Expr *structure = term_structure(vector);
    if (structure && structure->op == EXPR_CALL && structure->function == primitive_vector &&
        structure->args[axis]->depth == 0) {
        return term_of(structure->args[axis]); /* so that a constant part stays constant */
    }
    return term_call(checker, axis == 0 ? primitive_x : primitive_y, NULL, type_simple(TYPE_NUMBER), &vector,
                     1, span);
}

Term term_reader(Checker *checker, CallFunction *function, const void *data, TypeKind kind, Span span) {
    Expr *expr = expr_create(checker, EXPR_CALL, type_simple(kind), NULL, 0, span);
    expr->function = function;
    expr->data = data;
    expr->changes = true;
    return term_of(expr);
}

Term term_time(Checker *checker, const Node *clock, Span span) {
    Expr *expr = expr_create(checker, EXPR_TIME, type_simple(TYPE_NUMBER), NULL, 0, span);
    expr->node = clock;
    expr->changes = true;
    checker_note_motion(checker, span);
    return term_of(expr);
}

size_t term_stack_height(const Checker *checker) {
    return checker->term_stack.length / sizeof(Term);
}

void term_push(Checker *checker, Term term) {
    if (term_stack_height(checker) > 2 * (size_t)LIMIT_LIST_ITEMS) {
        checker_abandon(checker, term.span, "this list would pass the limit of 10 million items");
    }
    buffer_append(&checker->term_stack, &term, sizeof term);
    if (checker->term_stack.failed) {
        checker_abandon(checker, term.span, "out of memory");
    }
}

Term *term_stack_from(const Checker *checker, size_t base) {
    return checker->term_stack.data ? (Term *)checker->term_stack.data + base : NULL;
}

void term_stack_cut(Checker *checker, size_t base) {
    checker->term_stack.length = base * sizeof(Term);
}

static Term collect_constant(Checker *checker, const Term *terms, size_t count, const Str *keys, Span span) {
    Items *items = items_create(checker->scene_arena, count);
    items->keys = keys;
    for (size_t i = 0; i < count; i++) {
        items->values[i] = terms[i].value;
    }
    return term_constant(keys ? value_record(items) : value_list(items), span);
}

static Term collect_changing(Checker *checker, Term *terms, size_t count, const Str *keys, Span span) {
    const Type **fields = arena_array(checker->scene_arena, keys ? count : 0, sizeof *fields);
    const Type *item = NULL;
    for (size_t i = 0; i < count; i++) {
        terms[i] = term_share(checker, terms[i]); /* a constant index takes it out again */
        if (keys) {
            fields[i] = term_type(checker, terms[i]);
        } else {
            item = type_unify(checker, item, term_type(checker, terms[i]));
        }
    }
    const Type *type =
        keys ? type_record(checker, keys, fields, count) : type_list(checker, item, (int64_t)count);
    Expr *expr = expr_create(checker, EXPR_LIST, type, terms, count, span);
    expr->field_names = keys;
    return term_of(expr);
}

Term term_collect(Checker *checker, size_t base, const Str *keys, Span span) {
    size_t count = term_stack_height(checker) - base;
    Term *terms = term_stack_from(checker, base);
    term_stack_cut(checker, base);
    return term_from_items(checker, terms, count, keys, span);
}

Term term_from_items(Checker *checker, Term *terms, size_t count, const Str *keys, Span span) {
    if (count > LIMIT_LIST_ITEMS) {
        checker_abandon(checker, span, "this list would pass the limit of 10 million items");
    }
    bool constant = true;
    bool nested = false;
    for (size_t i = 0; i < count; i++) {
        if (term_failed(terms[i])) {
            return TERM_ERROR;
        }
        constant &= !terms[i].expr;
        nested |= term_kind(terms[i]) == TYPE_LIST || term_kind(terms[i]) == TYPE_RECORD;
    }
    Term whole = constant ? collect_constant(checker, terms, count, keys, span)
                          : collect_changing(checker, terms, count, keys, span);
    if (nested && term_type(checker, whole)->depth > LIMIT_NESTING) {
        checker_error(checker, span,
                      "lists and records within each other pass the limit of %d levels of nesting",
                      LIMIT_NESTING);
        return TERM_ERROR;
    }
    return whole;
}
