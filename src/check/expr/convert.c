/* Converts a term to the type that its place needs, or says why it does not fit. */
#include "check/expr/convert.h"

#include "base/number.h"
#include "check/assets/code.h"
#include "check/expr/expr.h"
#include "check/expr/nulls.h"
#include "check/motion/motion.h"
#include "scene/primitives.h"

const char *want_subject(Checker *checker, const Property *want) {
    const char *name = want->name + (want->name[0] == ' ');
    return strchr(name, ' ') ? name : checker_text(checker, "`%s`", name);
}

const Property *want_item(const Property *want, Property *room) {
    if (!want || !want->item || want->type == TYPE_RECORD) {
        return NULL;
    }
    *room = (Property){want->name, want->item, .is_time = want->is_time};
    return room;
}

typedef struct {
    Term index;
    TermMap *map;
    const void *data;
} MapAfterIndex;

static Term map_after_index(Checker *checker, Term whole, const void *data) {
    const MapAfterIndex *then = data;
    const Expr *structure = term_structure(whole);
    if (structure && structure->op != EXPR_LIST) {
        return then->map(checker, term_index(checker, whole, then->index, then->index.span), then->data);
    }
    if (!then->index.expr) {
        return term_map_choices(checker, term_index(checker, whole, then->index, then->index.span), then->map,
                                then->data);
    }
    size_t base = term_stack_height(checker);
    for (int64_t i = 0, count = term_length(checker, whole); i < count; i++) {
        term_push(checker,
                  term_map_choices(checker, term_item(checker, whole, (size_t)i), then->map, then->data));
    }
    Term mapped = term_collect(checker, base, term_keys(checker, whole), whole.span);
    return term_index(checker, mapped, then->index, then->index.span);
}

static Term map_keys(Checker *checker, const Expr *keys, Span span, TermMap *map, const void *data) {
    size_t base = term_stack_height(checker);
    const Type *type = NULL;
    bool failed = false;
    for (uint32_t i = 0; i < keys->count; i++) {
        Term value = term_of(keys->args[i]);
        value.span = span;
        value = term_map_choices(checker, value, map, data);
        failed |= term_failed(value);
        type = type_unify(checker, type, term_type(checker, value));
        term_push(checker, value);
    }
    Expr *mapped = failed || !type ? NULL
                                   : expr_create(checker, EXPR_KEYS, type, term_stack_from(checker, base),
                                                 keys->count, keys->span);
    term_stack_cut(checker, base);
    if (!mapped) {
        return TERM_ERROR;
    }
    notes_convert_keys(checker, keys->span, type);
    mapped->keys = keys->keys;
    mapped->changes = true;
    return term_of(mapped);
}

static Term argument_at(const Expr *expr, int position, Span span) {
    Term term = term_of(expr->args[position]);
    term.span = span;
    return term;
}

Term term_map_choices(Checker *checker, Term term, TermMap *map, const void *data) {
    const Expr *expr = term_structure(term);
    Span span = term.span;
    if (term_failed(term)) {
        return term;
    }
    checker_charge(checker, 1, span);
    checker_descend(checker, span);
    if (expr && expr->op == EXPR_CHOICE) {
        Term then = term_map_choices(checker, argument_at(expr, 1, span), map, data);
        Term otherwise = term_map_choices(checker, argument_at(expr, 2, span), map, data);
        term = term_choice(checker, term_of(expr->args[0]), then, otherwise, span);
    } else if (expr && expr->op == EXPR_INDEX) {
        MapAfterIndex then = {term_share(checker, argument_at(expr, 1, expr->span)), map, data};
        term = term_map_choices(checker, argument_at(expr, 0, span), map_after_index, &then);
    } else if (expr && expr->op == EXPR_KEYS) {
        term = map_keys(checker, expr, span, map, data);
    } else {
        term = map(checker, term, data);
    }
    checker_ascend(checker);
    term.span = span;
    return term;
}

static const char *word_choices(Checker *checker, WordSet words) {
    buffer_clear(&checker->text);
    for (int word = 0; word < WORD_COUNT; word++) {
        if (words & WORD_MASK(word)) {
            words &= ~WORD_MASK(word);
            buffer_format(&checker->text, "%s`%s`",
                          checker->text.length == 0 ? ""
                          : words                   ? ", "
                                                    : " or ",
                          word_name(word));
        }
    }
    return checker_text(checker, "%s", buffer_text(&checker->text));
}

const char *want_describe(Checker *checker, const Property *want) {
    if (want->type == TYPE_WORD) {
        return word_choices(checker, want->words);
    }
    if (want->type == TYPE_PAINT) {
        return "a colour or a gradient";
    }
    if (want->type == TYPE_RECORD && want->item) {
        return checker_text(checker, "a record of %ss", type_kind_name(want->item));
    }
    const char *base = want->type == TYPE_LIST && want->item
                           ? checker_text(checker, "a list of %ss", type_kind_name(want->item))
                       : want->is_time ? "a time"
                                       : type_describe(checker, type_simple(want->type));
    if (want->item && want->type != TYPE_LIST) {
        return checker_text(checker, want->or_bool ? "%s, a list, `true` or `false`" : "%s or a list", base);
    }
    if (want->words) {
        return checker_text(checker, "%s, or %s", base, word_choices(checker, want->words));
    }
    return want->or_vector ? "a number or a vector" : base;
}

static void hint_at_conversion(Diagnostic *error, Term term, const Property *want) {
    char text[NUMBER_TEXT_SIZE];
    TypeKind kind = term_kind(term);
    const char *number = !term.expr && kind == TYPE_NUMBER ? number_text(term.value.number, text) : NULL;
    int word = !term.expr && kind == TYPE_STRING ? word_find(term.value.string) : -1;
    int spelt = want->words && term.span.source ? word_find(span_text(term.span)) : -1;
    if (spelt >= 0 && (want->words & WORD_MASK(spelt))) {
        diagnostic_hint(error, "your own `%s` hides the word here; give yours another name",
                        word_name(spelt));
    } else if (want->type == TYPE_ANGLE && number) {
        diagnostic_hint(error, "give it a unit, as in `%sdeg`; `turn` and `rad` work too", number);
    } else if (want->type == TYPE_ANGLE && kind == TYPE_NUMBER) {
        diagnostic_hint(error, "give one factor a unit, as in `90deg * t`");
    } else if (want->type == TYPE_NUMBER && kind == TYPE_ANGLE) {
        diagnostic_hint(error, "divide by `1deg` to get its degrees");
    } else if (want->type == TYPE_VECTOR && kind == TYPE_NUMBER) {
        bool starts_at_zero = want->name && (!strcmp(want->name, "gravity") || !strcmp(want->name, "trim"));
        diagnostic_hint(error, "a vector has two parts, as in `(%s, %s)`",
                        starts_at_zero ? "0"
                        : number       ? number
                                       : "x",
                        number ? number : "y");
    } else if (want->type == TYPE_VECTOR && (kind == TYPE_LIST || kind == TYPE_RECORD)) {
        diagnostic_hint(error, "a vector has round brackets: `(x, y)`");
    } else if (want->type == TYPE_NUMBER && kind == TYPE_VECTOR) {
        diagnostic_hint(error, "take one part with `.x` or `.y`");
    } else if (want->type == TYPE_BOOL && kind == TYPE_NUMBER) {
        diagnostic_hint(error, "write `true` or `false`, or compare it, as in `n != 0`");
    } else if (word >= 0 && (want->words & WORD_MASK(word))) {
        diagnostic_hint(error, "write `%s` without quotes", word_name(word));
    } else if (kind == TYPE_NODE) {
        diagnostic_hint(error, "read one of its properties, such as `.position`");
    } else if (want->type == TYPE_EASING && !term.expr && kind == TYPE_WORD &&
               term.value.word == WORD_BOUNCE) {
        diagnostic_hint(error, "did you mean `ease_out_bounce`?");
    } else if (want->type == TYPE_STRING && kind == TYPE_LIST) {
        diagnostic_hint(error, "for several lines, part them with `\\n`, or write them between `\"\"\"`");
    } else if (want->type == TYPE_STRING) {
        diagnostic_hint(error, "put it in a string: \"{…}\"");
    }
}

static Term report_mismatch(Checker *checker, Term term, const Property *want) {
    Diagnostic *error =
        checker_error(checker, term.span, "%s must be %s, but this is %s", want_subject(checker, want),
                      want_describe(checker, want), term_describe(checker, term));
    if (!hint_at_null(checker, error, term)) {
        hint_at_conversion(error, term, want);
    }
    return TERM_ERROR;
}

static Term color_from_string(Checker *checker, Term term) {
    Pixel pixel = 0;
    if (term.expr) {
        Diagnostic *error = checker_error(checker, term.span, "only a constant string converts to a colour");
        diagnostic_hint(error, "compute colours with `rgb`, `hsl` or `lerp`");
        return TERM_ERROR;
    }
    if (!color_parse(term.value.string, &pixel)) {
        Suggestion suggestion = {.typed = term.value.string};
        color_suggest_name(&suggestion);
        hint_suggestion(
            checker_error(checker, term.span, "\"%.*s\" is not a colour", STR_ARGS(term.value.string)),
            &suggestion);
        return TERM_ERROR;
    }
    return term_constant(value_color(color_from_pixel(pixel)), term.span);
}

Term term_from_word(Checker *checker, Term word, const Property *want) {
    if (want->baseline_from && (term_type(checker, word)->words & ~ANCHOR_WORDS)) {
        return convert_baseline(checker, word, want);
    }
    return want->from_word
               ? term_call(checker, want->from_word, NULL, type_simple(want->type), &word, 1, word.span)
               : word;
}

static Term convert_word(Checker *checker, Term term, const Property *want) {
    WordSet strays = term_type(checker, term)->words & ~want->words;
    if (strays) {
        checker_error(checker, term.span, "%s must be %s, not %s", want_subject(checker, want),
                      want_describe(checker, want), word_choices(checker, strays));
        return TERM_ERROR;
    }
    return term_from_word(checker, term, want);
}

static bool kind_fits(TypeKind kind, TypeKind wanted) {
    return kind == wanted || (kind == TYPE_COLOR && wanted == TYPE_PAINT);
}

static bool fields_fit(const Type *record, TypeKind wanted) {
    for (int64_t i = 0; wanted && i < record->length; i++) {
        if (!kind_fits(record->fields[i]->kind, wanted)) {
            return false;
        }
    }
    return true;
}

static bool fits(Checker *checker, Term term, const Property *want) {
    TypeKind kind = term_kind(term);
    if (want->type == TYPE_RECORD) {
        checker_charge(checker, kind == TYPE_RECORD ? (size_t)term_type(checker, term)->length / 8 : 0,
                       term.span);
        return kind == TYPE_RECORD && fields_fit(term_type(checker, term), want->item);
    }
    if (kind == TYPE_LIST && want->item) {
        const Type *item = term_type(checker, term)->item;
        return !item || kind_fits(item->kind, want->item);
    }
    return kind != TYPE_WORD && (kind_fits(kind, want->type) || (kind == TYPE_VECTOR && want->or_vector) ||
                                 (kind == TYPE_BOOL && want->or_bool));
}

static Term convert_items(Checker *checker, Term list, const Property *want) {
    Property item = {checker_text(checker, "each item of %s", want_subject(checker, want)),
                     .type = want->item};
    size_t base = term_stack_height(checker);
    int64_t count = term_length(checker, list);
    for (int64_t i = 0; i < count; i++) {
        term_push(checker, term_convert(checker, term_item(checker, list, (size_t)i), &item));
    }
    Term converted = term_collect(checker, base, NULL, list.span);
    return count < 0 ? TERM_ERROR : converted;
}

static Term convert_fields(Checker *checker, Term record, const Property *want) {
    const Str *keys = term_keys(checker, record);
    size_t base = term_stack_height(checker);
    for (int64_t i = 0, count = term_length(checker, record); i < count; i++) {
        const char *what =
            checker_text(checker, "\"%.*s\" in %s", STR_ARGS(keys[i]), want_subject(checker, want));
        term_push(checker,
                  term_convert_kind(checker, term_item(checker, record, (size_t)i), want->item, what));
    }
    return term_collect(checker, base, keys, record.span);
}

static Term convert_choice(Checker *checker, Term term, const void *data) {
    const Property *want = data;
    TypeKind kind = term_kind(term);
    if (kind == TYPE_ERROR || fits(checker, term, want)) {
        return term;
    }
    if (kind == TYPE_STRING && kind_fits(TYPE_COLOR, want->type)) {
        return color_from_string(checker, term);
    }
    if (kind == TYPE_WORD && want->words) {
        return convert_word(checker, term, want);
    }
    if (term.bare_zero && want->type == TYPE_ANGLE) {
        return term_constant(value_angle(0), term.span);
    }
    if (want->type == TYPE_RECORD) {
        return kind == TYPE_RECORD ? convert_fields(checker, term, want)
                                   : report_mismatch(checker, term, want);
    }
    return kind == TYPE_LIST && want->item ? convert_items(checker, term, want)
                                           : report_mismatch(checker, term, want);
}

Term term_convert(Checker *checker, Term term, const Property *want) {
    if (term_failed(term)) {
        return term;
    }
    if (term_kind(term) == TYPE_MIXED) {
        term = term_present_as(checker, term, want->type);
    }
    if (want->form == FORM_CONTENT) {
        return convert_content(checker, term);
    }
    if (want->form == FORM_LANGUAGE || want->form == FORM_THEME) {
        return (want->form == FORM_THEME ? convert_theme : convert_language)(checker, term);
    }
    if (term_kind(term) == TYPE_WORD || !term.expr) {
        term = convert_choice(checker, term, want);
    } else if (!fits(checker, term, want)) {
        term = term_map_choices(checker, term, convert_choice, want);
    }
    if (term.expr || term_failed(term)) {
        return term;
    }
    if (want->rounds_up) {
        term.value.number = number_ceil(term.value.number);
    }
    if (want->validate) {
        checker_charge(checker, value_walk_work(term.value), term.span);
    }
    const char *problem = want->validate ? want->validate(term.value) : NULL;
    if (problem) {
        checker_error(checker, term.span, "%s %s", want_subject(checker, want), problem);
        return TERM_ERROR;
    }
    return term;
}

Term term_convert_kind(Checker *checker, Term term, TypeKind kind, const char *what) {
    return term_kind(term) == kind ? term : term_convert(checker, term, &(Property){what, .type = kind});
}

/* Follows changing arguments down to what they come from. */
static const Expr *cause_of_change(const Expr *expr) {
    for (;;) {
        const Expr *inner = expr->op == EXPR_SLOT && expr->slot->track < 0 ? expr->slot->expr : NULL;
        for (uint32_t i = 0; !inner && expr->op != EXPR_KEYS && i < expr->count; i++) {
            inner = expr->args[i]->op == EXPR_CONSTANT ? NULL : expr->args[i];
        }
        if (!inner) {
            return expr;
        }
        expr = inner;
    }
}

Term term_require_constant(Checker *checker, Term term, const char *what) {
    if (!term.expr) {
        return term;
    }

    Diagnostic *error =
        checker_error(checker, term.span, "%s must be constant, but this changes with time", what);
    if (!error) {
        return TERM_ERROR;
    }
    const Expr *cause = cause_of_change(term.expr);
    if (checker->expanding) {
        diagnostic_hint(
            error,
            "`for` and `if` are settled before the scene runs; use `visible` or `?:` for what changes");
    }
    if (cause->op == EXPR_SLOT) {
        diagnostic_trail(error, cause->span, "a timeline step changes this");
    } else if (cause->op == EXPR_CALL && cause->function == read_duration) {
        diagnostic_hint(error, "`scene.duration` is constant only when the scene sets it");
    } else if (cause->span.source &&
               (cause->span.source != term.span.source || cause->span.start < term.span.start ||
                cause->span.end > term.span.end)) {
        diagnostic_trail(error, cause->span, "because of this");
    }
    return TERM_ERROR;
}

/* The kind that the others may convert to. */
static TypeKind leading_kind(const Term *terms, size_t count, const Property *want) {
    for (size_t i = 0; i < count; i++) {
        TypeKind kind = term_kind(terms[i]);
        if (kind == TYPE_ANGLE || kind == TYPE_COLOR || kind == TYPE_PAINT ||
            (kind == TYPE_VECTOR && want && want->or_vector) ||
            (kind == TYPE_LIST && want && want->or_corners)) {
            return kind;
        }
    }
    return TYPE_MIXED;
}

Term term_repeated(Checker *checker, Term number, TypeKind kind) {
    number = term_share(checker, number);
    if (kind == TYPE_VECTOR) {
        return term_vector(checker, number, number, number.span);
    }
    /* Callers hold pointers into the term stack, which a push may move. */
    Term corners[] = {number, number, number, number};
    return term_from_items(checker, corners, COUNT_OF(corners), NULL, number.span);
}

static Term follow_lead(Checker *checker, Term term, TypeKind lead) {
    TypeKind kind = term_kind(term);
    if ((lead == TYPE_VECTOR || lead == TYPE_LIST) && kind == TYPE_NUMBER) {
        return term_repeated(checker, term, lead);
    }
    bool converts = lead == TYPE_ANGLE
                        ? term.bare_zero
                        : (lead == TYPE_COLOR || lead == TYPE_PAINT) && kind == TYPE_STRING && !term.expr;
    return converts ? term_convert_kind(checker, term, lead, "this value") : term;
}

const Type *terms_unify(Checker *checker, Term *terms, size_t count, const Property *want, const char *what) {
    TypeKind lead = leading_kind(terms, count, want);
    const Type *type = NULL;
    for (size_t i = 0; i < count; i++) {
        terms[i] = follow_lead(checker, term_present(checker, terms[i]), lead);
        if (term_failed(terms[i])) {
            return NULL;
        }
        type = type_unify(checker, type, term_type(checker, terms[i]));
        if (type->kind == TYPE_MIXED && !(want && want->form == FORM_CONTENT)) {
            Diagnostic *error = checker_error(
                checker, terms[i].span, "%s must have one type, but this is %s and the first is %s", what,
                term_describe(checker, terms[i]), term_describe(checker, terms[0]));
            hint_at_conversion(error,
                               term_kind(terms[0]) == TYPE_NUMBER && lead == TYPE_ANGLE ? terms[0] : terms[i],
                               &(Property){.type = lead == TYPE_ANGLE ? lead : term_kind(terms[0])});
            return NULL;
        }
    }
    return type;
}
