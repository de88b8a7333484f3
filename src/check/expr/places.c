/* `along`, `heading` and `point`: places on one node, as seen from another's parent. */
#include "check/expr/places.h"

#include "check/expr/convert.h"
#include "check/properties.h"
#include "scene/kinds/emitter.h"
#include "scene/placement.h"
#include "scene/sprite.h"

static size_t depth_of(Checker *checker, const Node *node) {
    size_t depth = 0;
    for (; node->parent; node = node->parent) {
        depth++;
    }
    checker_charge(checker, depth / 8, checker->at);
    return depth;
}

static const Node *common_ancestor(Checker *checker, const Node *a, const Node *b) {
    size_t depth_a = depth_of(checker, a);
    size_t depth_b = depth_of(checker, b);
    for (; depth_a > depth_b; depth_a--) {
        a = a->parent;
    }
    for (; depth_b > depth_a; depth_b--) {
        b = b->parent;
    }
    while (a != b) {
        a = a->parent;
        b = b->parent;
    }
    return a;
}

/* The Matrix that applies those pushed since `base`, and then leads from `node`'s children up to
 * `ancestor`'s. */
static Term climb(Checker *checker, size_t base, const Node *node, const Node *ancestor, Span span) {
    for (; node != ancestor; node = node->parent) {
        if (node->holds_pictures) {
            term_push(checker, property_read(checker, pictures_owner(node), SPRITE_MIRROR, span));
            term_push(checker, property_read(checker, pictures_owner(node), NODE_SHIFT, span));
        }
        if (node->kind->view) {
            term_push(checker, property_read(checker, node, node->kind->view, span));
        }
        term_push(checker,
                  property_read(checker, node, node->kind->is_group ? NODE_PLACEMENT : NODE_SPACE, span));
    }
    size_t count = term_stack_height(checker) - base;
    checker_charge(checker, count, span);
    Term matrix = term_call(checker, place_chain, NULL, type_simple(TYPE_INTERNAL),
                            term_stack_from(checker, base), count, span);
    term_stack_cut(checker, base);
    return matrix;
}

/* Only the transforms between the two are read, which avoids needless cycles. */
Term matrix_to_reader(Checker *checker, const Node *node, Span span) {
    const Node *space = checker->context.space;
    const Node *ancestor = common_ancestor(checker, node, space);
    size_t base = term_stack_height(checker);
    if (ancestor != node || node->kind == &emitter_kind) {
        term_push(checker, property_read(checker, node, NODE_PLACEMENT, span));
    } else if (!node->kind->is_group) {
        term_push(checker,
                  property_read(checker, node, node->holds_pictures ? SPRITE_MIRROR : NODE_SHIFT, span));
    }
    Term up = climb(checker, base, ancestor == node ? node : node->parent, ancestor, span);
    Term down = climb(checker, base, space, ancestor, span);
    if (ancestor == node && node->kind->view) { /* its window lies on the near side of its view */
        Term steps[] = {down, property_read(checker, node, node->kind->view, span)};
        down =
            term_call(checker, place_chain, NULL, type_simple(TYPE_INTERNAL), steps, COUNT_OF(steps), span);
    }
    return term_call(checker, place_relative, NULL, type_simple(TYPE_INTERNAL), (Term[]){up, down}, 2, span);
}

typedef struct {
    CallFunction *function;
    TypeKind result;
    int reads[2];
    Term where;
} Query;

static Term ask_node(Checker *checker, Term subject, const void *data) {
    const Query *query = data;
    const Node *node = subject.value.kind == TYPE_NODE ? subject.value.node : NULL;
    if (!node || !node->parent) {
        checker_error(checker, subject.span,
                      node ? "`scene` has no outline; read `scene.center` or `scene.size`"
                           : "which node this is can't be told before the scene runs");
        return TERM_ERROR;
    }
    if (!may_read_nodes(checker, subject.span)) {
        return TERM_ERROR;
    }
    Term args[4] = {matrix_to_reader(checker, node, subject.span), query->where};
    size_t count = 2;
    for (size_t i = 0; i < COUNT_OF(query->reads) && query->reads[i]; i++) {
        args[count++] = property_read(checker, node, query->reads[i], subject.span);
    }
    return term_call(checker, query->function, NULL, type_simple(query->result), args, count, subject.span);
}

static Term ask(Checker *checker, AstExpr *const *args, const Property *where, Query query) {
    Term subject =
        term_convert_kind(checker, check_expr(checker, args[0], NULL), TYPE_NODE, "the first argument");
    Property want = *where;
    want.owner = &subject;
    query.where = term_share(checker, check_as(checker, args[1], &want));
    return term_map_choices(checker, subject, ask_node, &query);
}

static const Property fraction = {"the fraction of the outline", .type = TYPE_NUMBER};

Term check_along(Checker *checker, AstExpr *const *args, Span span) {
    (void)span;
    return ask(checker, args, &fraction, (Query){place_along, TYPE_VECTOR, .reads = {NODE_OUTLINE}});
}

Term check_heading(Checker *checker, AstExpr *const *args, Span span) {
    (void)span;
    return ask(checker, args, &fraction, (Query){place_heading, TYPE_ANGLE, .reads = {NODE_OUTLINE}});
}

Term check_point(Checker *checker, AstExpr *const *args, Span span) {
    (void)span;
    return ask(checker, args, kind_property(&text_kind, NODE_ANCHOR) /* it takes every anchor */,
               (Query){place_point, TYPE_VECTOR, .reads = {NODE_CORNER, NODE_SIZE}});
}
