/* The `content`, `font` and `anchor` of text, which need the checker's own code. */
#include "scene/kinds/text.h"
#include "base/limits.h"
#include "check/assets/assets.h"
#include "check/expr/convert.h"
#include "check/expr/expr.h"
#include "check/properties.h"

/* Fonts */

static Value font_value(Checker *checker, const char *name, Str bytes, unsigned number, Span named_at) {
    const char *problem = NULL;
    const Font *font = fonts_load_face(checker->scene->fonts, str_from(name), bytes, number, &problem);
    if (!font) {
        checker_error(checker, named_at, "cannot use \"%s\" as a font: %s", name, problem);
        return (Value){0};
    }
    size_t size = font_bytes(font).length, growth = size > bytes.length ? size - bytes.length : 0;
    checker_charge(checker, size / 64 + growth / 8, named_at); /* a WOFF grows as it is unpacked */
    return value_internal(font);
}

static Value load_font(Checker *checker, const char *path, Span named_at) {
    return font_value(checker, path, buffer_str(&checker->file_bytes), 0, named_at);
}

typedef struct LoadedFace {
    unsigned number;
    Value font;
    struct LoadedFace *next;
} LoadedFace;

/* A file whose faces are named by number. */
typedef struct {
    Str bytes;
    LoadedFace *faces;
} Collection;

static Value load_collection(Checker *checker, const char *path, Span named_at) {
    (void)path;
    (void)named_at;
    Collection collection = {.bytes = arena_str(&checker->work, buffer_str(&checker->file_bytes))};
    return value_internal(arena_copy(&checker->work, &collection, sizeof collection));
}

/* `name` is the whole path, with its number. */
static Value load_face(Checker *checker, const char *name, Str file, unsigned number, Span named_at) {
    Value loaded =
        load_path(checker, arena_str(&checker->work, file).data, LIMIT_FILE_BYTES, named_at, load_collection);
    if (loaded.kind == TYPE_ERROR) {
        return loaded;
    }
    Collection *collection = (Collection *)loaded.internal;
    for (const LoadedFace *face = collection->faces; face; face = face->next) {
        if (face->number == number) {
            return face->font;
        }
        checker_charge(checker, 1, named_at);
    }
    LoadedFace face = {number, font_value(checker, name, collection->bytes, number, named_at),
                       collection->faces};
    collection->faces = arena_copy(&checker->work, &face, sizeof face);
    return face.font;
}

static Term convert_one_font(Checker *checker, Term term) {
    if (term_failed(term)) {
        return term;
    }
    Str name = term.value.string, file;
    const Font *builtin = fonts_builtin_named(checker->scene->fonts, name);
    if (builtin) {
        return term_constant(value_internal(builtin), term.span);
    }
    if (name.length == 0 || (!memchr(name.data, '.', name.length) && !memchr(name.data, '/', name.length))) {
        Diagnostic *error =
            checker_error(checker, term.span, "there is no built-in font \"%.*s\"", STR_ARGS(name));
        diagnostic_hint(error,
                        "use \"sans\", \"mono\", \"inter\" or the path of a font file; installed fonts are "
                        "never searched");
        return TERM_ERROR;
    }
    const char *path = named_path(checker, term);
    unsigned number = 0;
    if (!path) {
        return TERM_ERROR;
    }
    bool is_face =
        font_name_split(str_from(path), &file, &number) && !files_has_named(checker->request->files, path);
    return term_constant(is_face ? load_face(checker, path, file, number, term.span)
                                 : load_path(checker, path, LIMIT_FILE_BYTES, term.span, load_font),
                         term.span);
}

/* Gives a list of what `convert` makes of each name. */
static Term convert_fonts(Checker *checker, Term term, Term (*convert)(Checker *, Term)) {
    bool is_list = term_kind(term) == TYPE_LIST;
    if (is_list && term.value.items->count == 0) {
        checker_error(checker, term.span, "`font` needs at least one font");
        return TERM_ERROR;
    }
    size_t base = term_stack_height(checker);
    for (size_t i = 0; i < (is_list ? term.value.items->count : 1); i++) {
        term_push(checker, convert(checker, is_list ? term_item(checker, term, i) : term));
    }
    return term_collect(checker, base, NULL, term.span);
}

Term form_fonts(Checker *checker, const Node *node, Term term) {
    (void)node;
    return convert_fonts(checker, term, convert_one_font);
}

/* The name stays a string, since `content` can be read. */
static Term remember_font(Checker *checker, Term name) {
    Term font = convert_one_font(checker, name);
    if (term_failed(font)) {
        return font;
    }
    name.value.origin = name.value.origin ? name.value.origin : origin_of(checker, name.span.source);
    if (!fonts_remember(checker->scene->fonts, name.value.string, name.value.origin, font.value.internal)) {
        checker_error(checker, name.span, "out of memory");
        return TERM_ERROR;
    }
    return name;
}

/* Spans */

static const Property span_fields[] = {
    {"text", .type = TYPE_STRING},
    {"fill", .type = TYPE_COLOR},
    {"background", .type = TYPE_COLOR},
    {"bold", .type = TYPE_BOOL},
    {"font", TYPE_STRING, TYPE_STRING, .form = FORM_FONTS, .pixels_only = true},
    {"font_size", TYPE_NUMBER, .pixels_only = true, .validate = validate_not_negative},
    {"font_weight", TYPE_NUMBER, .pixels_only = true, .validate = validate_font_weight},
    {"italic", .type = TYPE_BOOL},
    {"underline", .type = TYPE_BOOL},
};

static Term convert_known_field(Checker *checker, Term value, const Property *field) {
    if (field->pixels_only && checker->scene->info.on_grid && !term_failed(value)) {
        checker_error(checker, value.span, "a grid of characters can't show a span's `%s`", field->name);
        return TERM_ERROR;
    }
    value = term_convert(checker, value, field);
    if (field->form != FORM_FONTS) {
        return value;
    }
    value = term_require_constant(checker, value, "a span's `font`");
    return term_kind(value) == TYPE_LIST ? convert_fonts(checker, value, remember_font)
                                         : remember_font(checker, value);
}

static Term convert_span_field(Checker *checker, Term value, Str key) {
    for (size_t i = 0; i < COUNT_OF(span_fields); i++) {
        if (str_is(key, span_fields[i].name)) {
            return convert_known_field(checker, value, &span_fields[i]);
        }
    }
    Suggestion suggestion = {.typed = key};
    for (size_t i = 0; i < COUNT_OF(span_fields); i++) {
        suggestion_offer(&suggestion, str_from(span_fields[i].name));
    }
    Diagnostic *error = checker_error(checker, value.span, "a span has no field `%.*s`", STR_ARGS(key));
    hint_suggestion(error, &suggestion);
    diagnostic_hint(error, "its fields are `text`, `fill`, `background`, `bold`, `font`, `font_size`, "
                           "`font_weight`, `italic` and `underline`");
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
/* Baseline anchors */

static Term baseline_of(Checker *checker, Term owner, const void *data) {
    Term word = *(const Term *)data;
    const Node *node = owner.value.kind == TYPE_NODE ? owner.value.node : NULL;
    const Property *row = node && node->parent ? kind_property(node->kind, NODE_ANCHOR) : NULL;
    if (node && checker_info(checker, node)->unknown) {
        return TERM_ERROR;
    }
    if (!row || !row->baseline_from) {
        diagnostic_hint(checker_error(checker, word.span, "%s has no baseline",
                                      node ? checker_node_label(checker, node) : "this"),
                        "only a `text` has one; try `bottom_left`, `bottom` or `bottom_right`");
        return TERM_ERROR;
    }
    if (!may_read_nodes(checker, word.span)) {
        return TERM_ERROR;
    }
    Term args[] = {word, property_read(checker, node, row->baseline_from, word.span)};
    return term_call(checker, row->from_word, NULL, type_simple(TYPE_VECTOR), args, COUNT_OF(args),
                     word.span);
}

Term convert_baseline(Checker *checker, Term word, const Property *want) {
    if (checker->scene->info.on_grid) {
        diagnostic_hint(checker_error(checker, word.span, "a grid of characters has no baselines"),
                        "use `top_left`, `top` or `top_right` for the first row");
        return TERM_ERROR;
    }
    const Node *self = checker->context.thunk ? checker->context.thunk->node : checker->context.self;
    Term owner =
        want->owner ? *(const Term *)want->owner : term_constant((Value){TYPE_NODE, .node = self}, word.span);
    word = term_share(checker, word);
    return term_map_choices(checker, owner, baseline_of, &word);
}
