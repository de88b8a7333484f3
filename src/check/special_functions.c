#include "check/special_functions.h"

#include "check/convert.h"
#include "check/loading.h"
#include "scene/primitives.h"

static Term check_data(Checker *checker, AstExpr *const *args, Span span) {
    (void)span;
    return load_file(checker, check_expr(checker, args[0], NULL), load_json);
}

/* What is remembered is computed whether or not anything reads it then. */
static Term check_remembered(Checker *checker, const AstExpr *ast) {
    bool guarded = checker->context.guarded;
    checker->context.guarded = false;
    Term term = term_share(checker, check_expr(checker, ast, NULL));
    checker->context.guarded = guarded;
    return term;
}

static const Memory *memory_create(Checker *checker, Term term, size_t index) {
    return arena_copy(checker->lasting,
                      &(Memory){term_expr(checker, term), checker->context.clock, (uint32_t)index},
                      sizeof(Memory));
}

Term term_once(Checker *checker, Term term, Span span) {
    if (!term.expr) {
        return term;
    }
    const Memory *memory = memory_create(checker, term, checker->scene->onces.count);
    ARENA_PUSH(checker->lasting, checker->scene->onces, memory);
    Expr *expr = expr_create(checker, EXPR_CALL, term.expr->type, NULL, 0, span);
    expr->function = read_once;
    expr->data = memory;
    return term_of(expr);
}

static Term check_once(Checker *checker, AstExpr *const *args, Span span) {
    return term_once(checker, check_remembered(checker, args[0]), span);
}

static Term check_since(Checker *checker, AstExpr *const *args, Span span) {
    Term condition =
        term_convert_kind(checker, check_remembered(checker, args[0]), TYPE_BOOL, "the argument of `since`");
    if (term_failed(condition)) {
        return condition;
    }
    const Memory *memory = memory_create(checker, condition, checker->scene->sinces.count);
    ARENA_PUSH(checker->lasting, checker->scene->sinces, memory);
    return term_reader(checker, read_since, memory, TYPE_NUMBER, span);
}

const SpecialFunction special_functions[] = {
    {"random", 2, check_random, "Chance", "random(lo, hi)",
     "A constant from `lo` up to, but not including, `hi`: numbers, angles or vectors. It follows the "
     "scene's `seed`."},
    {"noise", 1, check_noise, "Chance", "noise(x)",
     "Wanders smoothly between -1 and 1, turning about once per unit of `x`. It follows the scene's `seed`."},
    {"along", 2, check_along, "Places", "along(node, u)",
     "The point at fraction `u` of a node's outline, in the reader's parent's space. It goes round a closed "
     "outline, and stops at the ends of an open one."},
    {"heading", 2, check_heading, "Places", "heading(node, u)",
     "The outline's direction at that point, as an angle."},
    {"point", 2, check_point, "Places", "point(node, anchor)",
     "An anchor point of a node's box, such as `right`, in the reader's parent's space."},
    {"once", 1, check_once, "Memory", "once(x)", "The value of `x` when the node starts."},
    {"since", 1, check_since, "Memory", "since(condition)",
     "Seconds since the last frame in which the condition was true; 1e9 if there was none."},
    {"data", 1, check_data, "Data", "data(\"file.json\")", "A JSON file as lists, records and values."},
    {0},
};
