#include "check/expand/backdrop.h"

#include "check/expand/library.h"
#include "check/expr/convert.h"
#include "check/expr/expr.h"
#include "check/properties.h"

/* Below this luminance, white text has more contrast than black. */
#define DARK_BELOW 0.18

/* A gradient counts as the mean of its colours. */
static Value covers(const Call *call) {
    if (call->args[0].kind == TYPE_COLOR) {
        return value_bool(call->args[0].color.a >= 0.5);
    }
    const Gradient *gradient = call->args[0].gradient;
    double total = 0;
    call_charge(call, gradient->count);
    for (size_t i = 0; i < gradient->count; i++) {
        total += gradient->stops[i].color.a;
    }
    return value_bool(total >= 0.5 * (double)gradient->count);
}

static Term is_dark(Checker *checker, Term paint, Span span) {
    Term luminance;
    if (term_failed(paint) ||
        !builtin_apply(checker, builtin_find(str_from("luminance")), &paint, 1, span, &luminance)) {
        return TERM_ERROR;
    }
    return term_compare(checker, OP_LESS, luminance, term_constant(value_number(DARK_BELOW), span), span);
}

static bool is_surface(Checker *checker, const Node *node) {
    return node->kind->is_layout ? property_is_set(checker, node, STYLE_FILL)
                                 : library_argument(checker, node, "fill") != NULL;
}

/* The scene's background decides even if it is transparent, and then counts as light. */
static Term surface_is_dark(Checker *checker, const Node *node, Span span) {
    while (node->parent && !is_surface(checker, node)) {
        checker_charge(checker, 1, span);
        node = node->parent;
    }
    if (!node->parent) {
        return is_dark(checker, property_read(checker, node, SCENE_BACKGROUND, span), span);
    }
    Term fill = node->kind->is_layout ? property_read(checker, node, STYLE_FILL, span)
                                      : thunk_force(checker, library_argument(checker, node, "fill"), span);
    Term opaque = term_call(checker, covers, NULL, type_simple(TYPE_BOOL), &fill, 1, span);
    if (term_failed(opaque) || (!opaque.expr && opaque.value.boolean)) {
        return is_dark(checker, fill, span);
    }
    checker_descend(checker, span);
    Term beyond = surface_is_dark(checker, node->parent, span);
    checker_ascend(checker);
    return opaque.expr ? term_choice(checker, opaque, is_dark(checker, fill, span), beyond, span) : beyond;
}

Term backdrop_is_dark(Checker *checker, const Node *node, Span span) {
    if (!may_read_nodes(checker, span)) {
        return TERM_ERROR;
    }
    return surface_is_dark(checker, node->parent ? node->parent : node, span);
}

bool backdrop_is_named(const Checker *checker, AstName name) {
    return str_is(name.symbol->text, "_on_dark") && library_holds(checker, name.span);
}
