/* The `content` and `font` of text, which take more than one type. */
#include "check/assets/assets.h"
#include "check/expr/convert.h"
#include "check/expr/expr.h"

static const Property span_fields[] = {
    {"text", .type = TYPE_STRING},
    {"fill", .type = TYPE_COLOR},
    {"background", .type = TYPE_COLOR},
    {"bold", .type = TYPE_BOOL},
};

static Term convert_span_field(Checker *checker, Term value, Str key) {
    Suggestion suggestion = {.typed = key};
    for (size_t i = 0; i < COUNT_OF(span_fields); i++) {
        if (str_is(key, span_fields[i].name)) {
            return term_convert(checker, value, &span_fields[i]);
        }
        suggestion_offer(&suggestion, str_from(span_fields[i].name));
    }
    Diagnostic *error = checker_error(checker, value.span, "a span has no field `%.*s`", STR_ARGS(key));
    hint_suggestion(error, &suggestion);
    diagnostic_hint(error, "its fields are `text`, `fill`, `background` and `bold`");
    return TERM_ERROR;
}

static Term convert_span(Checker *checker, Term span, const void *unused) {
    (void)unused;
    if (term_kind(span) != TYPE_RECORD) {
        return term_convert_kind(checker, span, TYPE_STRING, "`content`, or an item of it that is no span,");
    }
    const Type *type = term_type(checker, span);
    size_t base = term_stack_height(checker);
    for (int64_t i = 0; i < type->length; i++) {
        term_push(checker, convert_span_field(checker, term_item(checker, span, (size_t)i), type->keys[i]));
    }
    Term converted = term_collect(checker, base, type->keys, span.span);
    if (!term_failed(converted) && !type_field(type, str_from("text"))) {
        checker_error(checker, span.span, "a span needs a `text` field");
        return TERM_ERROR;
    }
    return converted;
}

static Term convert_content_choice(Checker *checker, Term term, const void *unused) {
    size_t base = term_stack_height(checker);
    if (term_kind(term) == TYPE_RECORD) {
        term_push(checker, convert_span(checker, term, unused));
        return term_collect(checker, base, NULL, term.span);
    }
    if (term_kind(term) != TYPE_LIST) {
        return term_convert_kind(checker, term, TYPE_STRING, "content");
    }
    int64_t count = term_length(checker, term);
    for (int64_t i = 0; i < count; i++) {
        term_push(checker,
                  term_map_choices(checker, term_item(checker, term, (size_t)i), convert_span, NULL));
    }
    Term spans = term_collect(checker, base, NULL, term.span);
    return count < 0 ? TERM_ERROR : spans;
}

Term convert_content(Checker *checker, Term term) {
    return term_kind(term) == TYPE_STRING ? term
                                          : term_map_choices(checker, term, convert_content_choice, NULL);
}

static Value load_font(Checker *checker, const char *path, Span named_at) {
    const char *problem = NULL;
    const Font *font =
        fonts_load(checker->scene->fonts, str_from(path), buffer_str(&checker->file_bytes), &problem);
    if (!font) {
        checker_error(checker, named_at, "cannot use \"%s\" as a font: %s", path, problem);
        return (Value){0};
    }
    return value_internal(font);
}

static Term convert_one_font(Checker *checker, Term term) {

    if (term_failed(term)) {
        return term;
    }
    Str name = term.value.string;
    if (str_is(name, "sans") || str_is(name, "mono")) {
        return term_constant(value_internal(fonts_builtin(checker->scene->fonts,
                                                          str_is(name, "sans") ? FONT_SANS : FONT_MONO)),
                             term.span);
    }
    if (name.length == 0 || (!memchr(name.data, '.', name.length) && !memchr(name.data, '/', name.length))) {
        Diagnostic *error =
            checker_error(checker, term.span, "there is no built-in font \"%.*s\"", STR_ARGS(name));
        diagnostic_hint(
            error, "use \"sans\", \"mono\" or the path of a font file; installed fonts are never searched");
        return TERM_ERROR;
    }
    return load_file(checker, term, load_font);
}

Term form_fonts(Checker *checker, const Node *node, Term term) {
    (void)node;
    bool is_list = term_kind(term) == TYPE_LIST;
    if (is_list && term.value.items->count == 0) {
        checker_error(checker, term.span, "`font` needs at least one font");
        return TERM_ERROR;
    }
    size_t base = term_stack_height(checker);
    for (size_t i = 0; i < (is_list ? term.value.items->count : 1); i++) {
        term_push(checker, convert_one_font(checker, is_list ? term_item(checker, term, i) : term));
    }
    return term_collect(checker, base, NULL, term.span);
}
