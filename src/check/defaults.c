/* Properties' defaults, which their rows give as source text. */
#include "check/expr.h"
#include "check/properties.h"
#include "syntax/parser.h"

struct KindDefaults {
    const Kind *kind;
    KindDefaults *next;
    bool complete;
    const Expr *values[];
};

static KindDefaults *defaults_of(Checker *checker, const Kind *kind) {
    KindDefaults *defaults = checker->defaults;
    while (defaults && defaults->kind != kind) {
        defaults = defaults->next;
    }
    if (!defaults) {
        defaults = arena_alloc(&checker->work, sizeof *defaults + (size_t)kind_property_limit(kind) *
                                                                      sizeof defaults->values[0]);
        defaults->kind = kind;
        defaults->next = checker->defaults;
        checker->defaults = defaults;
    }
    return defaults;
}

const Expr *property_default(Checker *checker, const Kind *kind, int number) {
    const Property *property = kind_property(kind, number);
    KindDefaults *defaults = defaults_of(checker, kind);
    if (defaults->values[number] || !property->fallback) {
        return defaults->values[number];
    }
    const char *text = checker->scene->info.on_grid && property->grid_fallback ? property->grid_fallback
                                                                               : property->fallback;
    const Source *source = arena_copy(checker->lasting, &(Source){"default", str_from(text)}, sizeof *source);
    Context outer = checker->context;
    Span at = checker->at;
    checker->context = (Context){.self = checker->scene->root,
                                 .clock = checker->scene->root}; /* no name of the author's is in sight */
    Term term =
        check_as(checker, parse_lone_expression(source, &checker->symbols, checker->diagnostics), property);
    checker->context = outer;
    checker->at = at;
    term.span = (Span){0};
    return defaults->values[number] = term_expr(checker, term);
}

const Expr *const *kind_defaults(Checker *checker, const Kind *kind) {
    KindDefaults *defaults = defaults_of(checker, kind);
    for (int number = 1; !defaults->complete && number < kind_property_limit(kind); number++) {
        if (kind_property(kind, number)) {
            property_default(checker, kind, number);
        }
    }
    defaults->complete = true;
    return defaults->values;
}
