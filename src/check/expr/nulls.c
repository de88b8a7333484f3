#include "check/expr/nulls.h"

#include "check/expr/convert.h"
#include "codec/csv/numbers.h"

/* The call's data is the type that is needed. A step may have put any value in a list with nulls. */
static Value require_present(const Call *call) {
    const char *needed = type_kind_name(((const Type *)call->data)->kind);
    Value value = call->args[0];
    if (value.kind == TYPE_NULL) {
        call_fail(call,
                  "this is null where a value is needed; test for that first, as in `v != null ? v : …`");
    }
    if (value.kind != ((const Type *)call->data)->kind) {
        call_fail(call, "this is no %s any more, since a step has changed it", needed);
    }
    return value;
}

Term term_present(Checker *checker, Term term) {
    const Type *type = term.expr ? type_besides_null(term.expr->type) : NULL;
    return type ? term_call(checker, require_present, type, type, &term, 1, term.span) : term;
}

Term term_present_as(Checker *checker, Term term, TypeKind kind) {
    const Type *type = term.expr ? type_besides_null(term.expr->type) : NULL;
    bool suits = type && (type->kind == kind || (type->kind == TYPE_COLOR && kind == TYPE_PAINT));
    return suits ? term_present(checker, term) : term;
}

bool hint_at_null(Checker *checker, Diagnostic *error, Term term) {
    const Type *item = term_kind(term) == TYPE_LIST ? term_type(checker, term)->item : NULL;
    if (term_kind(term) == TYPE_NULL) {
        diagnostic_hint(error,
                        "`null` is a missing value, such as an empty cell. Give it a default with "
                        "`v != null ? v : 0`, or leave it out with `[r for r in rows if r.v != null]`");
        return true;
    }
    if (item && (item->kind == TYPE_NULL || type_besides_null(item))) {
        diagnostic_hint(error, "`null` is a missing value, such as an empty cell. Leave those out with "
                               "`[v for v in list if v != null]`");
        return true;
    }
    return false;
}

static Value has_key(const Call *call) {
    const Items *record = call->args[0].items;
    size_t work = 0, position = key_position(record->keys, record->count, call->args[1].string, &work);
    call_charge(call, work);
    return value_bool(position < record->count);
}

Term check_has(Checker *checker, AstExpr *const *args, Span span) {
    Term terms[2];
    terms[0] = term_convert_kind(checker, check_expr(checker, args[0], NULL), TYPE_RECORD,
                                 "the first argument of `has`");
    terms[1] = term_convert_kind(checker, check_expr(checker, args[1], NULL), TYPE_STRING, "a record's key");
    const Expr *written = term_structure(terms[0]);
    if (written && written->op == EXPR_LIST) { /* its keys are constant, though its values are not */
        Items *keys = items_create(checker->scene_arena, written->count);
        keys->keys = written->field_names;
        for (size_t i = 0; i < keys->count; i++) {
            keys->values[i].kind = TYPE_NULL;
        }
        terms[0] = term_constant(value_record(keys), terms[0].span);
    }
    return term_call(checker, has_key, NULL, type_simple(TYPE_BOOL), terms, COUNT_OF(terms), span);
}

static Value read_number(const Call *call) {
    Value value = call->args[0];
    double number;
    if (value.kind != TYPE_STRING) {
        return value.kind == TYPE_NUMBER ? value : (Value){.kind = TYPE_NULL};
    }
    call_charge(call, value.string.length / 4);
    return csv_number(value.string, '.', &number) ? value_number(number) : (Value){.kind = TYPE_NULL};
}

/* It takes any cell of a table, so that a scene keeps working when a column changes from text to numbers. */
Term check_number_call(Checker *checker, AstExpr *const *args, Span span) {
    Term term = check_expr(checker, args[0], NULL);
    TypeKind kind = term_kind(term);
    if (kind != TYPE_NUMBER && kind != TYPE_NULL && kind != TYPE_MIXED) {
        term = term_convert_kind(checker, term, TYPE_STRING, "the argument of `number`");
    }
    const Type *type = type_unify(checker, type_simple(TYPE_NUMBER), type_simple(TYPE_NULL));
    return term_call(checker, read_number, NULL, type, &term, 1, span);
}
