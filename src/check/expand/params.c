/* `param`, and the `-D` values that replace its default. Those are read as data of the default's type, never
 * as source. */
#include "base/number.h"
#include "base/utf8.h"
#include "check/assets/assets.h"
#include "check/expand/expand.h"
#include "check/expr/convert.h"
#include "check/expr/expr.h"
#include "check/properties.h"
#include "scene/json_value.h"

static Str trimmed(Str text, const char *before, const char *after) {
    while (text.length > 0 && strchr(before, text.data[0])) {
        text = (Str){text.data + 1, text.length - 1};
    }
    while (text.length > 0 && strchr(after, text.data[text.length - 1])) {
        text.length--;
    }
    return text;
}

static Value read_scalar(Checker *checker, Str text, TypeKind kind) {
    static const struct {
        const char *name;
        TypeKind kind;
        double times, over;
    } units[] = {{"", TYPE_NUMBER, 1, 1},
                 {"px", TYPE_NUMBER, 1, 1},
                 {"s", TYPE_NUMBER, 1, 1},
                 {"ms", TYPE_NUMBER, 1, 1000},
                 {"deg", TYPE_ANGLE, 1, 1},
                 {"turn", TYPE_ANGLE, 360, 1},
                 {"rad", TYPE_ANGLE, 180 / NUMBER_PI, 1}};
    double number = 0;
    text = trimmed(text, " ", " ");
    size_t used = number_scan(text, &number);
    Str unit = {text.data + used, text.length - used};
    Value value = {0};
    if (str_is(unit, "f") && kind == TYPE_NUMBER) {
        Term fps = property_read(checker, checker->scene->root, SCENE_FPS, checker->at);
        value = value_number(term_failed(fps) ? 0 : number / fps.value.number);
    }
    for (size_t i = 0; i < COUNT_OF(units); i++) {
        if (str_is(unit, units[i].name) && (units[i].kind == kind || number == 0)) {
            value = (Value){kind, .number = number * units[i].times / units[i].over};
        }
    }
    return used > 0 && isfinite(value.number) ? value : (Value){0};
}

static Value read_vector(Checker *checker, Str text) {
    text = trimmed(text, " (", " )");
    const char *comma = memchr(text.data, ',', text.length);
    const char *middle = comma ? comma : memchr(text.data, 'x', text.length);
    if (!middle) {
        return (Value){0};
    }
    size_t length = (size_t)(middle - text.data);
    Value x = read_scalar(checker, (Str){text.data, length}, TYPE_NUMBER);
    Value y = read_scalar(checker, (Str){middle + 1, text.length - length - 1}, TYPE_NUMBER);
    return x.kind && y.kind ? value_vector(x.number, y.number) : (Value){0};
}

static bool has_mix(const Type *type, const Type *original) {
    if (!type || !original || original->kind == TYPE_MIXED) {
        return false;
    }
    bool mixed = type->kind == TYPE_MIXED ||
                 (type->kind == TYPE_RECORD && type->length != original->length) ||
                 has_mix(type->item, original->item);
    for (int64_t i = 0; !mixed && type->kind == TYPE_RECORD && i < type->length; i++) {
        mixed = has_mix(type->fields[i], original->fields[i]);
    }
    return mixed;
}

static Value read_json(Checker *checker, const Define *define, Term fallback) {
    Value value = {0};
    const Source *source = source_decode(&checker->work, checker_text(checker, "-D %s", define->name),
                                         str_from(define->value), checker->diagnostics);
    if (!source || !value_from_json(source, checker->scene_arena, &value, checker->diagnostics) ||
        value.kind != fallback.value.kind) {
        return (Value){0};
    }
    const Type *type = term_type(checker, fallback);
    if (type->item && type->item->kind == TYPE_COLOR) {
        return term_convert(checker, term_constant(value, fallback.span),
                            &(Property){define->name, TYPE_LIST, .item = TYPE_COLOR})
            .value;
    }
    return has_mix(type_unify(checker, type, type_of_value(checker, value)), type) ? (Value){0} : value;
}

static Value read_define(Checker *checker, const Define *define, Term fallback) {
    Str text = arena_str(checker->scene_arena, str_from(define->value));
    Pixel pixel = 0;
    TypeKind kind = fallback.value.kind;
    if (utf8_valid_prefix(text) < text.length) {
        return (Value){0};
    }
    switch (kind) {
    case TYPE_STRING:
        return value_string(text);
    case TYPE_NUMBER:
    case TYPE_ANGLE:
        return read_scalar(checker, text, kind);
    case TYPE_VECTOR:
        return read_vector(checker, text);
    case TYPE_COLOR:
        return color_parse(text, &pixel) ? value_color(color_from_pixel(pixel)) : (Value){0};
    case TYPE_BOOL:
        return str_is(text, "true") || str_is(text, "false") ? value_bool(str_is(text, "true")) : (Value){0};
    case TYPE_LIST:
    case TYPE_RECORD:
        return read_json(checker, define, fallback);
    default:
        break;
    }
    Value named = global_find(checker, symbol_intern(&checker->symbols, text))->value;
    return named.kind == kind ? named : (Value){0};
}

static const char *example_of(TypeKind kind) {
    switch (kind) {
    case TYPE_NUMBER:
        return "write it like `2.5` or `250ms`";
    case TYPE_ANGLE:
        return "write it like `90deg`";
    case TYPE_VECTOR:
        return "write it like `640x360` or `10,-20`";
    case TYPE_COLOR:
        return "write it like `tomato` or `'#ff6347'`";
    case TYPE_BOOL:
        return "write `true` or `false`";
    case TYPE_STRING:
        return "it must be UTF-8";
    case TYPE_LIST:
    case TYPE_RECORD:
        return "write it as JSON, in the same shape as the default";
    default:
        return "write one of the built-in names";
    }
}

/* The last of several wins. */
static const Define *find_define(Checker *checker, const Symbol *name) {
    const Define *found = NULL;
    for (size_t i = 0; i < checker->request->define_count; i++) {
        const Define *define = &checker->request->defines[i];
        found = utf8_equivalent(name->text, str_from(define->name)) ? define : found;
    }
    return found;
}

static Term compute_param(Checker *checker, Thunk *thunk) {
    Term fallback =
        term_require_constant(checker, check_expr(checker, thunk->ast, NULL), "the default of a `param`");
    const Define *define = find_define(checker, thunk->name.symbol);
    fallback.bare_zero = false;
    if (!define || term_failed(fallback)) {
        return fallback;
    }
    size_t errors = diagnostics_total(checker->diagnostics, SEVERITY_ERROR);
    Value value = read_define(checker, define, fallback);
    if (value.kind == TYPE_ERROR) {
        if (errors == diagnostics_total(checker->diagnostics, SEVERITY_ERROR)) {
            Diagnostic *error = checker_error(checker, thunk->name.span, "`%s` is %s, but -D gives it \"%s\"",
                                              define->name, term_describe(checker, fallback), define->value);
            diagnostic_hint(error, "%s", example_of(fallback.value.kind));
        }
        checker->request->bad_define = true;
    }
    origin_spread(&value, origin_add(checker, NULL, NULL));
    return term_constant(value, fallback.span);
}

void declare_param(Checker *checker, const AstItem *item) {
    Thunk *thunk = thunk_create(checker, compute_param, item->binding.name, item->binding.value);
    scope_declare(checker, checker->context.scope, item->binding.name, BINDING_THUNK)->thunk = thunk;
    ARENA_PUSH(&checker->work, checker->params, thunk);
}

static void check_define_name(Checker *checker, const char *name) {
    Suggestion suggestion = {.typed = str_from(name)};
    const char *names = "";
    for (size_t i = 0; i < checker->params.count; i++) {
        Str param = checker->params.items[i]->name.symbol->text;
        if (utf8_equivalent(param, str_from(name))) {
            return;
        }
        suggestion_offer(&suggestion, param);
        names = i < 20 ? checker_text(checker, "%s%s`%s`", names, i ? ", " : "", param.data) : names;
    }
    Diagnostic *error = report_file(checker->diagnostics, SEVERITY_ERROR, checker->request->name,
                                    "-D sets `%s`, but the scene has no such `param`", name);
    hint_suggestion(error, &suggestion);
    if (checker->params.count > 0) {
        diagnostic_hint(error, "its parameters are %s", names);
    } else {
        diagnostic_hint(error, "declare it with `param %s = …`", name);
    }
    checker->request->bad_define = true;
}

void finish_params(Checker *checker) {
    for (size_t i = 0; !checker->request->shares_defines && i < checker->request->define_count; i++) {
        check_define_name(checker, checker->request->defines[i].name);
    }
    SceneParam *params = arena_array(checker->scene_arena, checker->params.count, sizeof *params);
    for (size_t i = 0; i < checker->params.count; i++) {
        Thunk *thunk = checker->params.items[i];
        Term term = thunk_force(checker, thunk, thunk->name.span);
        buffer_clear(&checker->text);
        if (term.value.kind == TYPE_STRING) {
            buffer_append(&checker->text, term.value.string.data, term.value.string.length);
        } else if (term.value.kind != TYPE_ERROR) {
            value_describe(term.value, &checker->text);
        }
        if (checker->text.failed) {
            checker_abandon(checker, thunk->name.span, "out of memory");
        }
        params[i] = (SceneParam){thunk->name.symbol->text.data, type_kind_name(term_kind(term)),
                                 arena_str(checker->scene_arena, buffer_str(&checker->text)).data};
    }
    checker->scene->info.params = params;
    checker->scene->info.param_count = checker->params.count;
}
