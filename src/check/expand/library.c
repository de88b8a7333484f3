#include "check/expand/library.h"

#include "check/assets/assets.h"
#include "check/expr/convert.h"
#include "check/expr/expr.h"
#include "scene/style.h"

#define PREFIX "@std/"

static bool has_prefix(Str name) {
    return name.length >= strlen(PREFIX) && memcmp(name.data, PREFIX, strlen(PREFIX)) == 0;
}

static _Noreturn void refuse_name(Checker *checker, Str name, Span span) {
    Diagnostic *error = checker_error(checker, span, "the standard library has no \"%.*s\"", STR_ARGS(name));
    const char *names = "";
    for (const LibraryFile *file = library_files; file->name; file++) {
        const char *joint = file == library_files ? "" : file[1].name ? ", " : " and ";
        names = checker_text(checker, "%s%s\"%s\"", names, joint, file->name);
    }
    diagnostic_hint(error, "it has %s", names);
    longjmp(checker->abandon, 1);
}

const LibraryFile *library_find(Checker *checker, Str name, const char *path, Span span) {
    if (!has_prefix(name) ||
        (!library_holds(checker, span) && files_has_named(checker->request->files, path))) {
        return NULL;
    }
    for (const LibraryFile *file = library_files; file->name; file++) {
        if (str_is(name, file->name)) {
            return file;
        }
    }
    refuse_name(checker, name, span);
}

const LibraryFile *library_defining(Checker *checker, Str component) {
    Str heading = str_from(checker_text(checker, "\ncomponent %.*s(", STR_ARGS(component)));
    for (const LibraryFile *file = library_files; file->name && component.data[0] != '_'; file++) {
        if (str_find((Str){file->text, *file->size}, heading)) {
            return file;
        }
    }
    return NULL;
}

/* An author's file may have such a name too, but it has a path. The first origin is the scene itself. */
bool library_holds(const Checker *checker, Span span) {
    if (!span.source || !span.source->name || !has_prefix(str_from(span.source->name))) {
        return false;
    }
    uint32_t origin = origin_of(checker, span.source);
    return origin > 1 && !checker->origins.items[origin - 1].path;
}

bool library_made(const Checker *checker, const Node *node) {
    const Scope *parameters = checker_info(checker, node)->parameters;
    return parameters && library_holds(checker, parameters->definition->span);
}

Thunk *library_argument(Checker *checker, const Node *node, const char *name) {
    const Binding *binding = library_made(checker, node)
                                 ? scope_find_own(checker_info(checker, node)->parameters,
                                                  symbol_intern(&checker->symbols, str_from(name)))
                                 : NULL;
    return binding && binding->kind == BINDING_THUNK ? binding->thunk : NULL;
}

/* The language has no way to declare a parameter's type, so the library's are listed here. */
typedef struct {
    Property want;
    const char *component; /* NULL for all that have such a parameter */
    bool may_be_null;
    /* For a node: a parameter that marks the components which will do, and their names. */
    const char *marked_by, *described;
} Parameter;

#define SIDES (WORD_MASK(WORD_LEFT) | WORD_MASK(WORD_RIGHT) | WORD_MASK(WORD_TOP) | WORD_MASK(WORD_BOTTOM))

static const Parameter parameters[] = {
    {.want = {"after", .type = TYPE_NODE},
     .may_be_null = true,
     .marked_by = "_push",
     .described = "a `slide`"},
    {.want = {"clicks", .type = TYPE_LIST, .item = TYPE_NUMBER}},
    {.want = {"color", .type = TYPE_COLOR}, .component = "box"},
    {.want = {"color", .type = TYPE_COLOR}, .component = "pointer"},
    {.want = {PAINT_PROPERTY("color")}},
    {.want = {"colors", .type = TYPE_LIST}, .may_be_null = true},
    {.want = {"dark", .type = TYPE_BOOL}},
    {.want = {"duration", .type = TYPE_NUMBER, .is_time = true}},
    {.want = {PAINT_PROPERTY("fill")}},
    {.want = {"font_size", .type = TYPE_NUMBER}},
    {.want = {"from", .type = TYPE_NODE}, .component = "connector"},
    {.want = {"from", .type = TYPE_WORD, .words = SIDES}, .component = "slide"},
    {.want = {"gap", .type = TYPE_NUMBER}},
    {.want = {"hole", .type = TYPE_NUMBER}},
    {.want = {"horizontal", .type = TYPE_BOOL}},
    {.want = {"label", .type = TYPE_STRING}, .may_be_null = true, .component = "area_chart"},
    {.want = {"label", .type = TYPE_STRING}, .may_be_null = true, .component = "bar_chart"},
    {.want = {"label", .type = TYPE_STRING}, .may_be_null = true, .component = "line_chart"},
    {.want = {"label", .type = TYPE_STRING}, .may_be_null = true, .component = "pie_chart"},
    {.want = {"label", .type = TYPE_STRING}},
    {.want = {"loop_to", .type = TYPE_NODE},
     .may_be_null = true,
     .marked_by = "_push",
     .described = "a `slide`"},
    {.want = {"note", .type = TYPE_STRING}},
    {.want = {"on", .type = TYPE_NODE},
     .marked_by = "_layout",
     .described = "`axes`, or a line, area or bar chart"},
    {.want = {"origin", .type = TYPE_VECTOR}},
    {.want = {"other", .type = TYPE_STRING}},
    {.want = {"packet", .type = TYPE_NUMBER}},
    {.want = {"prefix", .type = TYPE_STRING}},
    {.want = {"progress", .type = TYPE_NUMBER}},
    {.want = {"route", .type = TYPE_STRING}},
    {.want = {"show_legend", .type = TYPE_BOOL}},
    {.want = {"show_values", .type = TYPE_BOOL}},
    {.want = {"size", .type = TYPE_VECTOR}},
    {.want = {"stroke_width", .type = TYPE_NUMBER}},
    {.want = {"suffix", .type = TYPE_STRING}},
    {.want = {"title", .type = TYPE_STRING}},
    {.want = {"to", .type = TYPE_NODE}},
    {.want = {"transition", .type = TYPE_STRING}},
    {.want = {"transition_time", .type = TYPE_NUMBER, .is_time = true}},
    {.want = {"url", .type = TYPE_STRING}},
    {.want = {"width", .type = TYPE_NUMBER}},
};

static const Parameter *find_parameter(const char *component, Str name) {
    for (size_t i = 0; i < COUNT_OF(parameters); i++) {
        if (str_is(name, parameters[i].want.name) &&
            (!parameters[i].component || strcmp(component, parameters[i].component) == 0)) {
            return &parameters[i];
        }
    }
    return NULL;
}

Term library_check_argument(Checker *checker, Thunk *thunk) {
    const Parameter *parameter =
        find_parameter(checker_info(checker, thunk->node)->kind_name, thunk->name.symbol->text);
    Term term = check_expr(checker, thunk->ast, parameter ? &parameter->want : NULL);
    if (!parameter || (parameter->may_be_null && term_kind(term) == TYPE_NULL)) {
        return term;
    }
    term = term_convert(checker, term, &parameter->want);
    if (parameter->marked_by && term.value.kind == TYPE_NODE &&
        !library_argument(checker, term.value.node, parameter->marked_by)) {
        checker_error(checker, term.span, "`%s` must be %s, but this is a `%s`", parameter->want.name,
                      parameter->described, checker_info(checker, term.value.node)->kind_name);
        return TERM_ERROR;
    }
    return term;
}
