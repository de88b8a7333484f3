/* `morph`: its shapes, the plan that matches them, and the path data that it gives. */
#include "base/number.h"
#include "check/expr/convert.h"
#include "check/expr/expr.h"
#include "check/motion/motion.h"
#include "check/properties.h"
#include "draw/morph.h"
#include "draw/path_svg.h"

/* Further from the origin, the squares of distances would overflow. */
#define FURTHEST 1e100
#define NUMBER_WORK 16 /* operations to write one */

typedef struct {
    const Path *path;
    Str data; /* as the author gave it; none for a node */
} Shape;

static void charge_call(const void *call, size_t operations) {
    call_charge(call, operations);
}

static Morpher morpher_of(const Call *call) {
    return (Morpher){call->arena, charge_call, call};
}

static void require_near(const Call *call, const Path *path) {
    for (size_t i = 0; i < path->point_count; i++) {
        if (!(fabs(path->points[i].x) <= FURTHEST && fabs(path->points[i].y) <= FURTHEST)) {
            call_fail(call, "the coordinates are too large to morph");
        }
    }
}

static Value shape_value(const Call *call, Shape shape) {
    require_near(call, shape.path);
    return value_internal(arena_copy(call->arena, &shape, sizeof shape));
}

Value outline_from_data(const Call *call) {
    Str data = call->args[0].string;
    call_charge(call, data.length);
    char problem[PATH_PROBLEM_SIZE];
    const Path *path = path_from_svg(call->arena, data, problem);
    if (!path) {
        call_fail(call, "bad path data: %s", problem);
    }
    call_charge(call, path->point_count);
    return value_internal(path);
}

static Value shape_from_data(const Call *call) {
    return shape_value(call, (Shape){outline_from_data(call).internal, call->args[0].string});
}

/* outline, shift */
static Value shape_from_outline(const Call *call) {
    const Path *outline = call->args[0].internal;
    Vec2 shift = call->args[1].vector;
    call_charge(call, outline->point_count);
    Vec2 *points = arena_array(call->arena, outline->point_count, sizeof *points);
    for (size_t i = 0; i < outline->point_count; i++) {
        points[i] = (Vec2){outline->points[i].x + shift.x, outline->points[i].y + shift.y};
    }
    return shape_value(call, (Shape){.path = path_adopt(call->arena, outline->verbs, outline->verb_count,
                                                        points, outline->point_count)});
}

static Value path_data(const Call *call, const Path *path) {
    static const struct {
        char letter;
        int points;
    } commands[] = {
        [PATH_MOVE] = {'M', 1}, [PATH_LINE] = {'L', 1}, [PATH_CUBIC] = {'C', 3}, [PATH_CLOSE] = {'Z', 0}};
    call_charge(call, path->point_count * 2 * NUMBER_WORK);
    require_near(call, path);
    char *text = arena_alloc(call->arena, path->verb_count + path->point_count * 2 * NUMBER_TEXT_SIZE + 1);
    size_t length = 0;
    const Vec2 *point = path->points;
    for (size_t i = 0; i < path->verb_count; i++) {
        text[length++] = commands[path->verbs[i]].letter;
        for (int j = 0; j < commands[path->verbs[i]].points; j++, point++) {
            if (j > 0) {
                text[length++] = ' ';
            }
            length += strlen(number_text(number_equal(point->x, 0) ? 0 : point->x, text + length));
            text[length++] = ' ';
            length += strlen(number_text(number_equal(point->y, 0) ? 0 : point->y, text + length));
        }
    }
    return value_string((Str){memcpy(call_new_string(call, length), text, length), length});
}

static const Path *shape_path(Value shape) {
    return ((const Shape *)shape.internal)->path;
}

/* Two shapes. With a Sampled, it goes on from the plan of the frame before. A plan is kept as a string, so
 * that the engine can copy it; authors never see it. */
static Value plan_morph(const Call *call) {
    Value earlier = call->data ? history_latest(call->eval, call->data) : (Value){0};
    Morpher morpher = morpher_of(call);
    return value_string(morph_plan(&morpher, shape_path(call->args[0]), shape_path(call->args[1]),
                                   earlier.kind == TYPE_STRING ? earlier.string : (Str){0}));
}

static bool is_end(double u) {
    return number_equal(u, 0) || number_equal(u, 1);
}

static Value is_under_way(const Call *call) {
    return value_bool(!is_end(call->args[0].number));
}

/* from, to, plan, u */
static Value blend_shapes(const Call *call) {
    const Value *args = call->args;
    double u = args[3].number;
    if (is_end(u)) {
        const Shape *shape = args[u > 0.5].internal;
        return shape->data.data ? value_string(shape->data) : path_data(call, shape->path);
    }
    Morpher morpher = morpher_of(call);
    return path_data(call,
                     morph_blend(&morpher, shape_path(args[0]), shape_path(args[1]), args[2].string, u));
}

static Term node_shape(Checker *checker, const Node *node, Span span) {
    if (!node || !node->parent) {
        checker_error(checker, span,
                      node ? "`scene` has no outline to morph"
                           : "which node this is can't be told before the scene runs");
        return TERM_ERROR;
    }
    if (!may_read_nodes(checker, span)) {
        return TERM_ERROR;
    }
    int shapes = kind_find_property(node->kind, str_from(" shapes")); /* an `svg` has these within its box */
    Term args[2];
    args[0] = property_read(checker, node, shapes ? shapes : NODE_OUTLINE, span);
    args[1] = property_read(checker, node, NODE_SHIFT, span);
    return term_call(checker, shape_from_outline, NULL, type_simple(TYPE_INTERNAL), args, 2, span);
}

static Term shape_of(Checker *checker, Term term, const void *data) {
    (void)data;
    if (term_kind(term) == TYPE_NODE) {
        return node_shape(checker, term.expr ? NULL : term.value.node, term.span);
    }
    if (term_kind(term) == TYPE_STRING) {
        return term_call(checker, shape_from_data, NULL, type_simple(TYPE_INTERNAL), &term, 1, term.span);
    }
    if (!term_failed(term)) {
        diagnostic_hint(checker_error(checker, term.span, "`morph` takes path data or a node, but this is %s",
                                      term_describe(checker, term)),
                        "path data is a string, such as \"M0 0 L40 20\"; `lerp` blends other values");
    }
    return TERM_ERROR;
}

/* A string that changes is read when it is chosen: a list to choose from may hold other text too. */
static Term check_shape(Checker *checker, const AstExpr *ast) {
    Term term = check_expr(checker, ast, NULL);
    return term_share(checker, term_kind(term) == TYPE_STRING
                                   ? shape_of(checker, term, NULL)
                                   : term_map_choices(checker, term, shape_of, NULL));
}

/* The engine keeps the plan while the morph is under way. At either end it is dropped, which shows nothing,
 * so each morph starts with the best matching for the shapes as they are then. */
static Term changing_plan(Checker *checker, const Term shapes[2], Term u, Span span) {
    Term under_way = term_call(checker, is_under_way, NULL, type_simple(TYPE_BOOL), &u, 1, span);
    Sampled *sampled = sampled_create(checker, span);
    Term plan = term_call(checker, plan_morph, sampled, type_simple(TYPE_STRING), shapes, 2, span);
    plan = term_share(checker, term_choice(checker, under_way, plan,
                                           term_constant(value_string(str_from("")), span), span));
    if (plan.expr) {
        sampled_add(checker, sampled, plan);
    }
    return plan;
}

Term check_morph(Checker *checker, AstExpr *const *args, Span span) {
    Term terms[4];
    terms[0] = check_shape(checker, args[0]);
    terms[1] = check_shape(checker, args[1]);
    terms[3] = term_share(checker, term_convert_kind(checker, check_expr(checker, args[2], NULL), TYPE_NUMBER,
                                                     "the fraction of `morph`"));
    terms[2] = terms[0].expr || terms[1].expr
                   ? changing_plan(checker, terms, terms[3], span)
                   : term_call(checker, plan_morph, NULL, type_simple(TYPE_STRING), terms, 2, span);
    return term_call(checker, blend_shapes, NULL, type_simple(TYPE_STRING), terms, COUNT_OF(terms), span);
}
