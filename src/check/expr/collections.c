/* Lists and records: making them, and reading from them and from vectors and nodes. */
#include "check/expand/loops.h"
#include "check/expr/convert.h"
#include "check/expr/expr.h"
#include "check/expr/nulls.h"
#include "check/motion/motion.h"
#include "check/properties.h"
#include "scene/primitives.h"

#define MOST_FIELDS_LISTED 12

Term check_list(Checker *checker, const AstExpr *ast, const Property *want) {
    Property room;
    const Property *item = want_item(want, &room);
    size_t base = term_stack_height(checker);
    for (size_t i = 0; i < ast->list.count; i++) {
        term_push(checker, check_expr(checker, ast->list.items[i], item));
    }
    return term_collect(checker, base, NULL, ast->span);
}

typedef struct {
    const AstExpr *item;
    const Property *want;
    const AstClause *clause;
} Comprehension;

static void add_comprehended(Checker *checker, const AstBlock *unused, void *data);

/* Pushes the items that the clause and those after it give. */
static void run_clause(Checker *checker, Comprehension list) {
    checker_descend(checker, list.clause->head.source->span);
    if (!loop_run(checker, &list.clause->head, true, add_comprehended, NULL, &list)) {
        term_push(checker, TERM_ERROR);
    }
    checker_ascend(checker);
}

static void add_comprehended(Checker *checker, const AstBlock *unused, void *data) {
    (void)unused;
    const Comprehension *list = data;
    const AstExpr *filter = list->clause->filter;
    Term kept = filter
                    ? check_constant(checker, filter, TYPE_BOOL, "a filter, which decides a list's length,")
                    : term_constant(value_bool(true), list->item->span);
    if (term_failed(kept)) {
        term_push(checker, kept);
    } else if (kept.value.boolean && list->clause->next) {
        run_clause(checker, (Comprehension){list->item, list->want, list->clause->next});
    } else if (kept.value.boolean) {
        term_push(checker, check_expr(checker, list->item, list->want));
    }
}

Term check_comprehension(Checker *checker, const AstExpr *ast, const Property *want) {
    Property room;
    size_t base = term_stack_height(checker);
    run_clause(checker,
               (Comprehension){ast->comprehension.item, want_item(want, &room), ast->comprehension.clauses});
    return term_collect(checker, base, NULL, ast->span);
}

Term check_record(Checker *checker, const AstExpr *ast) {
    Str *keys = arena_array(checker->scene_arena, ast->record.count, sizeof *keys);
    Scope *seen = scope_create(checker, SCOPE_BLOCK, NULL, (AstName){0});
    size_t base = term_stack_height(checker);
    for (size_t i = 0; i < ast->record.count; i++) {
        const AstField *field = &ast->record.fields[i];
        keys[i] = field->key.symbol->text;
        scope_declare(checker, seen, field->key, BINDING_TERM); /* reports a repeated key */
        term_push(checker, check_expr(checker, field->value, NULL));
    }
    scope_release(checker, seen);
    return term_collect(checker, base, keys, ast->span);
}

int64_t term_length(Checker *checker, Term whole) {
    int64_t length = whole.expr ? whole.expr->type->length : (int64_t)whole.value.items->count;
    if (length == LENGTH_VARIES) {
        checker_error(
            checker, whole.span,
            "a list's length must be constant, but this chooses between lists of different lengths");
    }
    return length;
}

const Str *term_keys(Checker *checker, Term record) {
    return term_kind(record) != TYPE_RECORD ? NULL
           : record.expr                    ? term_type(checker, record)->keys
                                            : record.value.items->keys;
}

static Term index_at_run_time(Checker *checker, Term whole, Term index, const Type *type, Span span) {
    return term_of(expr_create(checker, EXPR_INDEX, type, (Term[]){whole, index}, 2, span));
}

Term term_item(Checker *checker, Term whole, size_t position) {
    const Expr *expr = term_structure(whole);
    Term item;
    checker_charge(checker, 1, whole.span);
    if (!expr) {
        item = term_constant(whole.value.items->values[position], whole.span);
    } else if (expr->op == EXPR_LIST) {
        item = term_of(expr->args[position]);
    } else if (expr->kind == TYPE_LIST) {
        item = index_at_run_time(checker, whole, term_constant(value_number((double)position), whole.span),
                                 expr->type->item, whole.span);
    } else {
        item = index_at_run_time(checker, whole,
                                 term_constant(value_string(expr->type->keys[position]), whole.span),
                                 expr->type->fields[position], whole.span);
    }
    item.span = whole.span;
    return item;
}

static void hint_at_fields(Checker *checker, Diagnostic *error, const Str *keys, size_t count) {
    const char *names = "";
    for (size_t i = 0; i < count && i < MOST_FIELDS_LISTED; i++) {
        names = checker_text(checker, "%s%s\"%.*s\"", names, i ? ", " : "", STR_ARGS(keys[i]));
    }
    diagnostic_hint(error, "it has %s%s", names, count > MOST_FIELDS_LISTED ? " and more" : "");
}

static Term read_field(Checker *checker, Term record, Str key, Span span) {
    const Str *keys = term_keys(checker, record);
    size_t count = (size_t)term_length(checker, record);
    size_t work = 0, position = key_position(keys, count, key, &work);
    checker_charge(checker, work, span);
    if (position < count) {
        return term_item(checker, record, position);
    }
    Diagnostic *error = checker_error(checker, span,
                                      record.expr && term_structure(record)->op != EXPR_LIST
                                          ? "not every record that this could be has a field `%.*s`"
                                          : "the record has no field `%.*s`",
                                      STR_ARGS(key));
    Suggestion suggestion = {.typed = key};
    for (size_t i = 0; error && i < count; i++) {
        checker_offer(checker, &suggestion, keys[i]);
    }
    if (suggestion.best.data && memchr(suggestion.best.data, ' ', suggestion.best.length)) {
        diagnostic_hint(error, "did you mean `[\"%.*s\"]`?", STR_ARGS(suggestion.best));
    } else if (suggestion.best.data) {
        hint_suggestion(error, &suggestion);
    } else if (error && count > 0) {
        hint_at_fields(checker, error, keys, count);
    }
    return TERM_ERROR;
}

typedef struct {
    size_t count, position;
    Value index;
    Span span;
} Lookup;

static void find_position(Eval *eval, void *data) {
    Lookup *lookup = data;
    lookup->position = eval_item_position(eval, lookup->count, NULL, lookup->index, lookup->span);
}

static Term index_list(Checker *checker, Term list, Term index, Span span) {
    int64_t length = list.expr ? list.expr->type->length : (int64_t)list.value.items->count;
    if (!index.expr && length != LENGTH_VARIES) {
        Lookup lookup = {(size_t)length, 0, index.value, span};
        if (fold(checker, find_position, &lookup)) {
            return term_item(checker, list, lookup.position);
        }
        if (!checker->context.guarded) {
            return TERM_ERROR;
        }
    }
    const Type *item = term_type(checker, list)->item;
    if (!item) {
        checker_error(checker, span, "this list is empty, so it has no item to give");
        return TERM_ERROR;
    }
    return index_at_run_time(checker, list, index, item, span);
}

static Term index_record(Checker *checker, Term record, Term key, Span span) {
    if (!key.expr) {
        return read_field(checker, record, key.value.string, span);
    }
    const Type *type = term_type(checker, record);
    const Type *field = NULL;
    checker_charge(checker, (size_t)type->length, span);
    for (int64_t i = 0; i < type->length; i++) {
        field = type_unify(checker, field, type->fields[i]);
    }
    const Expr *structure = term_structure(record);
    if (!field) {
        checker_error(checker, span, "this record is empty, so it has no field to give");
        return TERM_ERROR;
    }
    if (!structure || structure->op == EXPR_LIST) {
        return index_at_run_time(checker, record, key, field, span);
    }
    /* It may hold more fields than its type lists, so pick those out first. */
    size_t base = term_stack_height(checker);
    record = term_share(checker, record);
    for (int64_t i = 0; i < type->length; i++) {
        term_push(checker, term_item(checker, record, (size_t)i));
    }
    return index_at_run_time(checker, term_collect(checker, base, type->keys, span), key, field, span);
}

Term term_index(Checker *checker, Term whole, Term index, Span span) {
    TypeKind kind = term_kind(whole);
    if (kind == TYPE_LIST || kind == TYPE_RECORD) {
        index = term_convert_kind(checker, index, kind == TYPE_LIST ? TYPE_NUMBER : TYPE_STRING,
                                  kind == TYPE_LIST ? "a list's index" : "a record's key");
        return term_failed(index)
                   ? index
                   : (kind == TYPE_LIST ? index_list : index_record)(checker, whole, index, span);
    }
    if (kind != TYPE_ERROR) {
        Diagnostic *error = checker_error(checker, span, "only lists and records have items, but this is %s",
                                          term_describe(checker, whole));
        if (kind == TYPE_STRING || kind == TYPE_VECTOR) {
            diagnostic_hint(error, kind == TYPE_STRING ? "take characters with `slice(text, from, to)`"
                                                       : "its parts are `.x` and `.y`");
        } else if (kind == TYPE_NODE) {
            diagnostic_hint(
                error, "inside its loop, a name means that pass's node; it is the list of them only outside");
            hint_at_indexed_node(checker, error, whole.span);
        }
    }
    return TERM_ERROR;
}

Term check_index(Checker *checker, const AstExpr *ast) {
    Term whole = check_expr(checker, ast->index.object, NULL);
    return term_index(checker, whole, check_expr(checker, ast->index.index, NULL), ast->span);
}

static Term read_from_node(Checker *checker, Term node, const void *name) {
    if (node.value.kind != TYPE_NODE) {
        checker_error(checker, node.span, "which node this is can't be told before the scene runs");
        return TERM_ERROR;
    }
    return member_read(checker, node.value.node, *(const AstName *)name);
}

Term check_member(Checker *checker, const AstExpr *ast) {
    const AstExpr *inner = ast->member.object;
    Term object = term_present_as(checker, check_expr(checker, inner, NULL), TYPE_VECTOR);
    Str name = ast->member.name.symbol->text;
    TypeKind kind = term_kind(object);
    bool is_axis = str_is(name, "x") || str_is(name, "y");
    if (kind == TYPE_NODE) {
        return term_map_choices(checker, object, read_from_node, &ast->member.name);
    }
    if (kind == TYPE_RECORD) {
        return read_field(checker, object, name, ast->member.name.span);
    }
    if (kind == TYPE_VECTOR && is_axis) {
        return term_part(checker, object, name.data[0] == 'y', ast->span);
    }
    if (kind == TYPE_ERROR || (kind == TYPE_NUMBER && is_axis && inner->kind == AST_MEMBER &&
                               str_is(inner->member.name.symbol->text, "scale"))) {
        return object; /* a plain `scale` is the same on both axes */
    }
    Diagnostic *error = checker_error(checker, ast->member.name.span, "%s has no `%s`",
                                      term_describe(checker, object), name.data);
    if (kind == TYPE_VECTOR) {
        diagnostic_hint(error, "its parts are `.x` and `.y`");
    } else if ((kind == TYPE_LIST || kind == TYPE_STRING) &&
               (str_is(name, "length") || str_is(name, "len") || str_is(name, "count"))) {
        diagnostic_hint(error, "its length is `len(…)`");
    } else if (kind == TYPE_LIST) {
        diagnostic_hint(error,
                        "pick an item first, as in `[0].%s`; a name made in a loop is a list outside it",
                        name.data);
    } else {
        hint_at_null(checker, error, object);
    }
    return TERM_ERROR;
}

Term term_join(Checker *checker, Term first, Term second, Span span) {
    if (!first.expr && !second.expr) {
        return term_fold_list(checker, primitive_join_lists, (Term[]){first, second}, 2, span);
    }
    Term lists[] = {term_share(checker, first), term_share(checker, second)};
    size_t base = term_stack_height(checker);
    for (size_t side = 0; side < COUNT_OF(lists); side++) {
        int64_t length = term_length(checker, lists[side]);
        for (int64_t i = 0; i < length; i++) {
            term_push(checker, term_item(checker, lists[side], (size_t)i));
        }
        if (length == LENGTH_VARIES) {
            term_push(checker, TERM_ERROR);
        }
    }
    return term_collect(checker, base, NULL, span);
}
