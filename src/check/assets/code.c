#include "check/assets/code.h"

#include "check/expr/convert.h"
#include "check/expr/expr.h"
#include "scene/code/cache.h"
#include "scene/code/theme.h"

static const char *language_list(Checker *checker) {
    buffer_clear(&checker->text);
    for (size_t i = 0; language_name(i).data; i++) {
        buffer_format(&checker->text, "%s%.*s",
                      i == 0                      ? ""
                      : language_name(i + 1).data ? ", "
                                                  : " and ",
                      STR_ARGS(language_name(i)));
    }
    return checker_text(checker, "%s", buffer_text(&checker->text));
}

static Term convert_one_language(Checker *checker, Term term, const void *unused) {
    (void)unused;
    term = term_convert_kind(checker, term, TYPE_STRING, "language");
    if (term.expr || term_failed(term) || language_find(term.value.string)) {
        return term;
    }
    Diagnostic *error = checker_error(checker, term.span, "there is no built-in language \"%.*s\"",
                                      STR_ARGS(term.value.string));
    Suggestion suggestion = {.typed = term.value.string};
    language_suggest(&suggestion);
    hint_suggestion(error, &suggestion);
    if (!suggestion.best.data) {
        diagnostic_hint(error, "the languages are %s", language_list(checker));
    }
    diagnostic_hint(error, "for any other, save a highlighter's terminal output, and write `content: "
                           "ansi(read(\"file.ansi\"))`");
    return TERM_ERROR;
}

Term convert_language(Checker *checker, Term term) {
    return term_map_choices(checker, term, convert_one_language, NULL);
}

static Term convert_theme_name(Checker *checker, Term name) {
    if (name.expr) {
        const Items *sample = code_theme_find(str_from("dark"), checker->scene_arena);
        return term_call(checker, code_theme_from_name, NULL, type_of_value(checker, value_record(sample)),
                         &name, 1, name.span);
    }
    const Items *theme = code_theme_find(name.value.string, checker->scene_arena);
    if (!theme) {
        diagnostic_hint(
            checker_error(checker, name.span, "there is no theme \"%.*s\"", STR_ARGS(name.value.string)),
            "use \"dark\", \"light\", or a record of colours such as `{ plain: white, keyword: gold }`");
        return TERM_ERROR;
    }
    return term_constant(value_record(theme), name.span);
}

static void report_unknown_class(Checker *checker, Str key, Span span) {
    Diagnostic *error = checker_error(checker, span, "a theme has no class `%.*s`", STR_ARGS(key));
    Suggestion suggestion = {.typed = key};
    buffer_clear(&checker->text);
    for (size_t i = 0; i < CLASS_COUNT; i++) {
        suggestion_offer(&suggestion, token_class_names[i]);
        buffer_format(&checker->text, "%s`%s`",
                      i == 0                ? ""
                      : i + 1 < CLASS_COUNT ? ", "
                                            : " and ",
                      token_class_names[i].data);
    }
    hint_suggestion(error, &suggestion);
    diagnostic_hint(error, "the classes are %s", buffer_text(&checker->text));
}

static Term convert_theme_record(Checker *checker, Term record) {
    Term colors[CLASS_COUNT] = {{0}};
    const Str *keys = term_keys(checker, record);
    record = term_share(checker, record);
    for (int64_t i = 0, count = term_length(checker, record); i < count; i++) {
        size_t work = 0, place = key_position(token_class_names, CLASS_COUNT, keys[i], &work);
        if (place == CLASS_COUNT) {
            report_unknown_class(checker, keys[i], record.span);
            return TERM_ERROR;
        }
        colors[place] = term_convert_kind(checker, term_item(checker, record, (size_t)i), TYPE_COLOR,
                                          checker_text(checker, "a theme's `%.*s`", STR_ARGS(keys[i])));
        if (term_failed(colors[place])) {
            return TERM_ERROR;
        }
    }
    Pixel ink = checker->scene->info.on_grid ? PIXEL_WHITE : PIXEL_BLACK;
    Term plain = term_failed(colors[CLASS_PLAIN])
                     ? term_constant(value_color(color_from_pixel(ink)), record.span)
                     : term_share(checker, colors[CLASS_PLAIN]);
    size_t base = term_stack_height(checker);
    for (size_t i = 0; i < CLASS_COUNT; i++) {
        term_push(checker, i == CLASS_PLAIN || term_failed(colors[i]) ? plain : colors[i]);
    }
    return term_collect(checker, base, token_class_names, record.span);
}

static Term convert_one_theme(Checker *checker, Term term, const void *unused) {
    (void)unused;
    if (term_kind(term) == TYPE_STRING) {
        return convert_theme_name(checker, term);
    }
    if (term_kind(term) == TYPE_RECORD) {
        return convert_theme_record(checker, term);
    }
    checker_error(checker, term.span,
                  "`theme` must be \"dark\", \"light\" or a record of colours, but this is %s",
                  term_describe(checker, term));
    return TERM_ERROR;
}

Term convert_theme(Checker *checker, Term term) {
    return term_map_choices(checker, term, convert_one_theme, NULL);
}

Term form_code_cache(Checker *checker, const Node *node, Term term) {
    (void)term;
    CodeCache *cache = code_cache_of(checker->scene);
    if (!cache) {
        checker_abandon(checker, node->span, "out of memory");
    }
    return term_constant(value_internal(cache), node->span);
}
