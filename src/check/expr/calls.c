/* Calls: of the author's functions, which are inlined, of built-in ones, and of easings. */
#include "check/expr/convert.h"
#include "check/expr/nulls.h"
#include "check/expr/special_functions.h"
#include "check/motion/motion.h"

#define FEW_ARGUMENTS 4

typedef enum {
    FIT_NONE,
    FIT_CONVERTED,
    FIT_EXACT
} Fit;

const Builtin *builtin_find(Str name) {
    for (const BuiltinGroup *group = builtin_groups; group->title; group++) {
        for (const Builtin *form = group->forms; form->name; form++) {
            if (form->name[0] == name.data[0] && str_is(name, form->name)) {
                return form;
            }
        }
    }
    return NULL;
}

static Property letter_meaning(char letter) {
    static const char letters[] = "navcbsepl";
    static const TypeKind kinds[] = {TYPE_NUMBER, TYPE_ANGLE,  TYPE_VECTOR, TYPE_COLOR, TYPE_BOOL,
                                     TYPE_STRING, TYPE_EASING, TYPE_PAINT,  TYPE_LIST};
    bool is_list = letter >= 'A' && letter <= 'Z';
    const char *found = strchr(letters, is_list ? letter - 'A' + 'a' : letter);
    TypeKind kind = found ? kinds[found - letters] : TYPE_MIXED;
    return (Property){"this argument", is_list ? TYPE_LIST : kind, .item = is_list ? kind : TYPE_ERROR};
}

static size_t parameter_count(const Builtin *form) {
    return strcspn(form->signature, "*>");
}

static Property parameter_at(const Builtin *form, size_t position) {
    size_t count = parameter_count(form);
    return letter_meaning(form->signature[position < count ? position : count - 1]);
}

static bool takes(const Builtin *form, size_t count) {
    size_t wanted = parameter_count(form);
    return count == wanted || (count > wanted && form->signature[wanted] == '*');
}

static Fit kind_fit(TypeKind kind, TypeKind wanted) {
    bool wants_color = wanted == TYPE_COLOR || wanted == TYPE_PAINT;
    if (kind == wanted || wanted == TYPE_MIXED || (wants_color && kind == TYPE_COLOR)) {
        return FIT_EXACT;
    }
    return wants_color && (kind == TYPE_STRING || kind == TYPE_MIXED) ? FIT_CONVERTED : FIT_NONE;
}

static Fit argument_fit(Checker *checker, Term term, const Property *want) {
    if (term_kind(term) == TYPE_LIST && want->item) {
        const Type *item = term_type(checker, term)->item;
        return item ? kind_fit(item->kind, want->item) : FIT_EXACT;
    }
    return term.bare_zero && want->type == TYPE_ANGLE ? FIT_CONVERTED : kind_fit(term_kind(term), want->type);
}

static bool is_form_of(const Builtin *form, const Builtin *first) {
    return form->name && (form->name == first->name || strcmp(form->name, first->name) == 0);
}

static const Builtin *choose_form(Checker *checker, const Builtin *forms, const Term *args, size_t count) {
    const Builtin *best = NULL;
    for (const Builtin *form = forms; is_form_of(form, forms); form++) {
        Fit fit = takes(form, count) ? FIT_EXACT : FIT_NONE;
        for (size_t i = 0; fit != FIT_NONE && i < count; i++) {
            Property want = parameter_at(form, i);
            Fit own = argument_fit(checker, args[i], &want);
            fit = own < fit ? own : fit;
        }
        if (fit == FIT_EXACT) {
            return form;
        }
        best = !best && fit == FIT_CONVERTED ? form : best;
    }
    return best;
}

/* A function that picks from a changing list by constant positions is run on the positions instead. */
static Term pick_items(Checker *checker, const Builtin *form, Term *args, size_t count, Span span) {
    Term list = term_share(checker, args[0]);
    size_t base = term_stack_height(checker);
    int64_t length = term_length(checker, list);
    for (int64_t i = 0; i < length; i++) {
        term_push(checker, term_constant(value_number((double)i), span));
    }
    checker_charge(checker, term_stack_height(checker) - base, span);
    args[0] = term_collect(checker, base, NULL, span);
    Term positions =
        length == LENGTH_VARIES ? TERM_ERROR : term_fold_list(checker, form->function, args, count, span);
    if (positions.value.kind != TYPE_LIST) {
        return positions;
    }
    for (size_t i = 0; i < positions.value.items->count; i++) {
        term_push(checker, term_item(checker, list, (size_t)positions.value.items->values[i].number));
    }
    return term_collect(checker, base, NULL, span);
}

static Term apply_form(Checker *checker, const Builtin *form, Term *args, size_t count, Span span) {
    bool constant = true;
    for (size_t i = 0; i < count; i++) {
        Property want = parameter_at(form, i);
        args[i] = want.type == TYPE_MIXED ? args[i] : term_convert(checker, args[i], &want);
        if (i < 32 && (form->constant_arguments >> i & 1)) {
            args[i] =
                term_require_constant(checker, args[i], "this argument, which decides a list's length,");
        }
        if (term_failed(args[i])) {
            return TERM_ERROR;
        }
        constant &= !args[i].expr;
    }
    char letter = strchr(form->signature, '>')[1];
    Property result = letter_meaning(letter);
    if (letter != '1' && result.type != TYPE_LIST) {
        return term_call(checker, form->function, NULL, type_simple(result.type), args, count, span);
    }
    if (constant) {
        return term_fold_list(checker, form->function, args, count, span);
    }
    if (form->constant_arguments) {
        return pick_items(checker, form, args, count, span);
    }
    return term_call(checker, form->function, NULL, term_type(checker, args[0]), args, count, span);
}

bool builtin_apply(Checker *checker, const Builtin *forms, Term *args, size_t count, Span span,
                   Term *result) {
    const Builtin *form = choose_form(checker, forms, args, count);
    *result = form ? apply_form(checker, form, args, count, span) : TERM_ERROR;
    return form != NULL;
}

static void report_arguments(Checker *checker, const Builtin *forms, const Term *args, size_t count,
                             Span span) {
    const char *given = count == 0 ? "no arguments" : "";
    for (size_t i = 0; i < count && i < 8; i++) {
        given = checker_text(checker, "%s%s%s", given,
                             i == 0           ? ""
                             : i + 1 == count ? " and "
                                              : ", ",
                             term_describe(checker, args[i]));
    }
    Diagnostic *error = checker_error(checker, span, "`%s` can't take %s", forms->name, given);
    diagnostic_hint(error, "`%s`: %s", forms->usage, forms->doc);
    for (size_t i = 0; i < count; i++) {
        if (hint_at_null(checker, error, args[i])) {
            break;
        }
    }
}

static Term call_builtin(Checker *checker, const AstExpr *ast, const Builtin *forms, const Property *want) {
    Term few[FEW_ARGUMENTS];
    size_t count = ast->call.count;
    Term *args = count <= FEW_ARGUMENTS ? few : arena_array(&checker->work, count, sizeof *args);
    bool failed = false;
    for (size_t i = 0; i < count; i++) {
        args[i] = term_present(checker, check_expr(checker, ast->call.arguments[i], NULL));
        failed |= term_failed(args[i]);
    }
    const Expr *list = count == 1 && term_kind(args[0]) == TYPE_LIST ? args[0].expr : NULL;
    if (list && list->type->length != LENGTH_VARIES && strcmp(forms->name, "len") == 0) {
        return term_constant(value_number((double)list->type->length),
                             ast->span); /* constant, though the items are not */
    }
    Term result = TERM_ERROR;
    if (failed || builtin_apply(checker, forms, args, count, ast->span, &result)) {
        return result;
    }
    if (count == 3 && strcmp(forms->name, "lerp") == 0) {
        return term_lerp(checker, args, want, ast->span); /* no signature can say "two lists of one shape" */
    }
    report_arguments(checker, forms, args, count, ast->span);
    return TERM_ERROR;
}

static bool check_count(Checker *checker, const AstExpr *ast, const char *name, size_t least, size_t most,
                        Diagnostic **error) {
    size_t count = ast->call.count;
    if (count < least || count > most) {
        size_t wanted = count < least ? least : most;
        *error = checker_error(checker, ast->span, "`%s` takes %s%zu argument%s, but is given %zu", name,
                               least == most   ? ""
                               : count < least ? "at least "
                                               : "at most ",
                               wanted, wanted == 1 ? "" : "s", count);
    }
    return count >= least && count <= most;
}

static Term call_function(Checker *checker, const AstExpr *ast, const Binding *function,
                          const Property *want) {
    const AstItem *item = function->definition.item;
    const AstFormal *formals = item->definition.formals;
    AstName site = {function->name.symbol, ast->call.callee->span};
    size_t least = item->definition.count;
    while (least > 0 && formals[least - 1].fallback) {
        least--;
    }
    Diagnostic *error = NULL;
    if (!check_count(checker, ast, site.symbol->text.data, least, item->definition.count, &error) ||
        !scope_may_enter(checker, item, site)) {
        diagnostic_trail(error, item->definition.name.span, "defined here");
        return TERM_ERROR;
    }
    Scope *outer = checker->context.scope;
    Scope *scope = scope_create(checker, SCOPE_CALL, function->definition.scope, site);
    scope->definition = item;
    for (size_t i = 0; i < item->definition.count; i++) {
        bool given = i < ast->call.count;
        checker->context.scope = given ? outer : scope;
        scope_bind(checker, scope, formals[i].name,
                   check_expr(checker, given ? ast->call.arguments[i] : formals[i].fallback, NULL));
    }
    /* The function's own literals are not "where a time belongs", but its words are still words. */
    Property relaxed = want ? *want : (Property){0};
    relaxed.is_time = false;
    checker->context.scope = scope;
    Term result = check_expr(checker, item->definition.value, want ? &relaxed : NULL);
    checker->context.scope = outer;
    scope_release(checker, scope);
    return result;
}

static Value apply_easing(const Call *call) {
    return value_number(easing_apply(call->args[0].easing, call->args[1].number));
}

static Term call_value(Checker *checker, const AstExpr *ast) {
    Term args[2] = {check_expr(checker, ast->call.callee, NULL)};
    Diagnostic *error = NULL;
    if (term_kind(args[0]) != TYPE_EASING) {
        if (!term_failed(args[0])) {
            checker_error(checker, args[0].span, "this is %s, not a function",
                          term_describe(checker, args[0]));
        }
        return TERM_ERROR;
    }
    if (!check_count(checker, ast, checker_text(checker, "%.*s", STR_ARGS(span_text(args[0].span))), 1, 1,
                     &error)) {
        return TERM_ERROR;
    }
    args[1] = term_convert_kind(checker, check_expr(checker, ast->call.arguments[0], NULL), TYPE_NUMBER,
                                "an easing's argument");
    return term_call(checker, apply_easing, NULL, type_simple(TYPE_NUMBER), args, 2, ast->span);
}

/* A last argument that its usage puts in square brackets may be left out, and is then NULL. */
static Term call_special(Checker *checker, const AstExpr *ast, const SpecialFunction *special,
                         const Property *want) {
    size_t most = special->argument_count, least = most - (strstr(special->usage, "[, ") != NULL);
    Diagnostic *error = NULL;
    if (!check_count(checker, ast, special->name, least, most, &error)) {
        diagnostic_hint(error, "`%s`: %s", special->usage, special->doc);
        return TERM_ERROR;
    }
    AstExpr **args = ast->call.arguments;
    if (ast->call.count < most) {
        args = memcpy(arena_array(&checker->work, most, sizeof(AstExpr *)), args, least * sizeof(AstExpr *));
    }
    checker->wanted = want;
    return special->check(checker, args, ast->span);
}

Term check_call(Checker *checker, const AstExpr *ast, const Property *want) {
    const AstExpr *callee = ast->call.callee;
    if (callee->kind != AST_NAME) {
        return call_value(checker, ast);
    }
    const Binding *binding = scope_lookup(checker, callee->name);
    if (binding) {
        return binding->kind == BINDING_FUNCTION ? call_function(checker, ast, binding, want)
                                                 : call_value(checker, ast);
    }
    const Global *global = global_find(checker, callee->name);
    if (global->special) {
        return call_special(checker, ast, global->special, want);
    }
    if (global->forms) {
        return call_builtin(checker, ast, global->forms, want);
    }
    if (global->value.kind == TYPE_ERROR && !global->is_time && !global->is_frame) {
        report_unknown_name(checker, (AstName){callee->name, callee->span}, NULL, true);
        return TERM_ERROR;
    }
    return call_value(checker, ast);
}
