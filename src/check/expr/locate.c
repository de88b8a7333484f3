#include "check/expr/locate.h"

#include "check/expr/convert.h"
#include "check/expr/places.h"
#include "check/properties.h"
#include "scene/code/passage.h"
#include "scene/placement.h"

static const Str fields[] = {{"position", sizeof "position" - 1}, {"size", sizeof "size" - 1}};

static Term locate_in(Checker *checker, Term subject, const void *data) {
    const Term *wanted = data;
    const Node *node = subject.value.kind == TYPE_NODE ? subject.value.node : NULL;
    if (!node) {
        checker_error(checker, subject.span, "which node this is can't be told before the scene runs");
        return TERM_ERROR;
    }
    if (checker_info(checker, node)->unknown || !may_read_nodes(checker, subject.span)) {
        return TERM_ERROR;
    }
    if (!node->kind->passages) {
        Diagnostic *error =
            checker_error(checker, subject.span, "`locate` looks in a `text` or a `code`, not in a `%s`",
                          checker_info(checker, node)->kind_name);
        diagnostic_hint(error, "for a place on any other node, use `point(node, anchor)`");
        return TERM_ERROR;
    }
    Term args[] = {matrix_to_reader(checker, node, subject.span),
                   property_read(checker, node, node->kind->passages, subject.span), *wanted};
    bool guarded = checker->context.guarded;
    checker->context.guarded = true; /* finding nothing is an error only if the scene comes to read it */
    Term box = term_share(checker, term_call(checker, place_locate, node, type_simple(TYPE_INTERNAL), args,
                                             COUNT_OF(args), wanted->span));
    checker->context.guarded = guarded;
    size_t base = term_stack_height(checker);
    term_push(checker,
              term_call(checker, derive_box_corner, NULL, type_simple(TYPE_VECTOR), &box, 1, subject.span));
    term_push(checker,
              term_call(checker, derive_box_size, NULL, type_simple(TYPE_VECTOR), &box, 1, subject.span));
    return term_collect(checker, base, fields, subject.span);
}

Term check_locate(Checker *checker, AstExpr *const *args, Span span) {
    (void)span;
    Term subject =
        term_convert_kind(checker, check_expr(checker, args[0], NULL), TYPE_NODE, "the first argument");
    Term wanted = term_share(checker, check_expr(checker, args[1], NULL));
    if (!term_failed(wanted) && term_kind(wanted) != TYPE_STRING && term_kind(wanted) != TYPE_NUMBER) {
        checker_error(checker, wanted.span, "`locate` looks for a string or a line's number, but this is %s",
                      term_describe(checker, wanted));
        return TERM_ERROR;
    }
    return term_map_choices(checker, subject, locate_in, &wanted);
}
