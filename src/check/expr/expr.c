/* Checks literals and operators, and hands every other form of expression to its own file. */
#include "check/expr/expr.h"

#include "base/number.h"
#include "check/assets/assets.h"
#include "check/assets/sprites.h"
#include "check/expand/library.h"
#include "check/expr/convert.h"
#include "check/expr/nulls.h"
#include "check/motion/motion.h"
#include "check/properties.h"
#include "scene/kinds/emitter.h"
#include "scene/primitives.h"

/* Operators and `?:`. */

static const struct {
    const char *sign;
    CallFunction *compare;
    ExprOp arithmetic;
} operators[] = {
    [OP_OR] = {"or", .compare = NULL},
    [OP_AND] = {"and", .compare = NULL},
    [OP_EQUAL] = {"==", .compare = primitive_equal},
    [OP_NOT_EQUAL] = {"!=", .compare = primitive_not_equal},
    [OP_LESS] = {"<", .compare = primitive_less},
    [OP_LESS_EQUAL] = {"<=", .compare = primitive_less_equal},
    [OP_GREATER] = {">", .compare = primitive_greater},
    [OP_GREATER_EQUAL] = {">=", .compare = primitive_greater_equal},
    [OP_ADD] = {"+", .arithmetic = EXPR_ADD},
    [OP_SUBTRACT] = {"-", .arithmetic = EXPR_SUBTRACT},
    [OP_MULTIPLY] = {"*", .arithmetic = EXPR_MULTIPLY},
    [OP_DIVIDE] = {"/", .arithmetic = EXPR_DIVIDE},
    [OP_MODULO] = {"%", .arithmetic = EXPR_MODULO},
    [OP_POWER] = {"^", .arithmetic = EXPR_POWER},
};

static bool is_scalar(Term term) {
    return term_kind(term) == TYPE_NUMBER || term_kind(term) == TYPE_ANGLE;
}

/* As "12", "12%" and "$12" do. */
static bool is_number_in_text(Term term) {
    Str text = term.value.kind == TYPE_STRING ? term.value.string : str_from("");
    size_t digits = 0;
    for (size_t i = 0; i < text.length && i < 32; i++) {
        digits += text.data[i] >= '0' && text.data[i] <= '9';
    }
    return digits > 0 && digits * 2 >= text.length;
}

static Term report_operands(Checker *checker, AstOperator op, Term left, Term right, Span span) {
    Diagnostic *error = checker_error(checker, span, "`%s` can't be used on %s and %s", operators[op].sign,
                                      term_describe(checker, left), term_describe(checker, right));
    if (hint_at_null(checker, error, left) || hint_at_null(checker, error, right)) {
        return TERM_ERROR;
    }
    if (is_number_in_text(left) || is_number_in_text(right)) {
        diagnostic_hint(
            error, "read a number from a string with `number(…)`, after taking off any unit with `replace`");
    }
    if (is_scalar(left) && is_scalar(right) && term_kind(left) != term_kind(right)) {
        diagnostic_hint(error, "give the number a unit, as in `90deg`, or divide the angle by `1deg`");
    } else if (op == OP_MULTIPLY && (term_kind(left) == TYPE_STRING || term_kind(right) == TYPE_STRING)) {
        diagnostic_hint(error, "repeat text with `repeat(text, count)`");
    } else if (op == OP_ADD && (term_kind(left) == TYPE_STRING || term_kind(right) == TYPE_STRING)) {
        diagnostic_hint(error, "put values into a string with braces: \"score: {n}\"");
    } else if (!operators[op].compare && (term_kind(left) == TYPE_COLOR || term_kind(right) == TYPE_COLOR)) {
        diagnostic_hint(error, "mix colours with `lerp`, and fade them with `alpha`");
    } else if (term_kind(left) == TYPE_NODE || term_kind(right) == TYPE_NODE) {
        diagnostic_hint(error, "read one of the node's properties, such as `.position`");
    }
    return TERM_ERROR;
}

/* The kind of the result, or TYPE_ERROR if these units don't combine. */
static TypeKind scalar_result(AstOperator op, Term left, Term right) {
    bool left_angle = term_kind(left) == TYPE_ANGLE;
    bool right_angle = term_kind(right) == TYPE_ANGLE;
    if (!left_angle && !right_angle) {
        return TYPE_NUMBER;
    }
    switch (op) {
    case OP_MULTIPLY:
        return left_angle != right_angle ? TYPE_ANGLE : TYPE_ERROR;
    case OP_DIVIDE:
        return !left_angle ? TYPE_ERROR : right_angle ? TYPE_NUMBER : TYPE_ANGLE;
    case OP_POWER:
        return TYPE_ERROR;
    default:
        return (left_angle || left.bare_zero) && (right_angle || right.bare_zero) ? TYPE_ANGLE : TYPE_ERROR;
    }
}

static Term apply_arithmetic(Checker *checker, AstOperator op, Term left, Term right, Span span) {
    if (term_failed(left) || term_failed(right)) {
        return TERM_ERROR;
    }
    if (term_kind(left) == TYPE_MIXED || term_kind(right) == TYPE_MIXED) {
        left = term_present(checker, left);
        right = term_present(checker, right);
    }
    TypeKind kind = is_scalar(left) && is_scalar(right) ? scalar_result(op, left, right) : TYPE_ERROR;
    if (kind != TYPE_ERROR) {
        return term_arithmetic(checker, operators[op].arithmetic, kind, left, right, span);
    }
    if (op == OP_ADD && term_kind(left) == TYPE_LIST && term_kind(right) == TYPE_LIST) {
        return term_join(checker, left, right, span);
    }
    Term result;
    const Builtin *forms = builtin_find(str_from(operators[op].sign));
    if (!forms || !builtin_apply(checker, forms, (Term[]){left, right}, 2, span, &result)) {
        return report_operands(checker, op, left, right, span);
    }
    if (result.value.kind == TYPE_STRING) {
        result.value.origin = left.value.string.length > 0 ? left.value.origin : right.value.origin;
    }
    return result;
}

const Property *want_opposite(Term left, Property *room) {
    *room = (Property){"this side", TYPE_WORD, .words = WORD_MASK(WORD_COUNT) - 1};
    return term_kind(left) == TYPE_WORD ? room : NULL;
}

static Term match_kind(Checker *checker, Term term, Term other) {
    TypeKind kind = term_kind(other);
    bool converts = (kind == TYPE_ANGLE && term.bare_zero) ||
                    (kind == TYPE_COLOR && term_kind(term) == TYPE_STRING && !term.expr);
    return converts ? term_convert_kind(checker, term, kind, "this side") : term;
}

/* A value may change and yet never be null, so `if x != null` can ask whether an argument was given. */
static bool is_null_and_never_null(Term a, Term b) {
    return !a.expr && term_kind(a) == TYPE_NULL && term_kind(b) != TYPE_NULL && term_kind(b) != TYPE_MIXED;
}

Term term_compare(Checker *checker, AstOperator op, Term left, Term right, Span span) {
    bool asks_order = op != OP_EQUAL && op != OP_NOT_EQUAL;
    if (asks_order) {
        left = term_present(checker, left);
        right = term_present(checker, right);
    }
    left = match_kind(checker, left, right);
    right = match_kind(checker, right, left);
    if (term_failed(left) || term_failed(right)) {
        return TERM_ERROR;
    }
    sprite_check_comparison(checker, left, right);
    sprite_check_comparison(checker, right, left);
    const Type *type = type_unify(checker, term_type(checker, left), term_type(checker, right));
    bool ordered = type->kind == TYPE_NUMBER || type->kind == TYPE_ANGLE || type->kind == TYPE_STRING;
    bool alike = type->kind != TYPE_MIXED || type_besides_null(type) || term_kind(left) == TYPE_NULL ||
                 term_kind(right) == TYPE_NULL;
    if (asks_order ? !ordered : !alike) {
        return report_operands(checker, op, left, right, span);
    }
    if (is_null_and_never_null(left, right) || is_null_and_never_null(right, left)) {
        return term_constant(value_bool(op == OP_NOT_EQUAL), span);
    }
    return term_call(checker, operators[op].compare, NULL, type_simple(TYPE_BOOL), (Term[]){left, right}, 2,
                     span);
}

static Term check_guarded(Checker *checker, const AstExpr *ast, const Property *want, bool guarded) {
    bool outer = checker->context.guarded;
    checker->context.guarded |= guarded;
    Term term = check_expr(checker, ast, want);
    checker->context.guarded = outer;
    return term;
}

static Term apply_logic(Checker *checker, Term left, const AstLink *link, Span span) {
    const char *what = link->op == OP_OR ? "each side of `or`" : "each side of `and`";
    Term settled = term_constant(value_bool(link->op == OP_OR), span);
    left = term_convert_kind(checker, left, TYPE_BOOL, what);
    if (left.value.kind == TYPE_BOOL && left.value.boolean == settled.value.boolean) {
        return settled;
    }
    Term right = term_convert_kind(
        checker, check_guarded(checker, link->operand, NULL, left.value.kind != TYPE_BOOL), TYPE_BOOL, what);
    return link->op == OP_OR ? term_choice(checker, left, settled, right, span)
                             : term_choice(checker, left, right, settled, span);
}

/* CSS spells its easings with hyphens. */
static bool report_hyphenated(Checker *checker, const AstExpr *ast) {
    Str text = span_text(ast->span);
    if (ast->chain.first->kind != AST_NAME || ast->chain.links[0].op != OP_SUBTRACT ||
        ast->chain.links[0].operand->kind != AST_NAME || text.length > 32 ||
        memchr(text.data, ' ', text.length) || scope_lookup(checker, ast->chain.first->name)) {
        return false;
    }
    char joined[33] = {0};
    for (size_t i = 0; i < text.length; i++) {
        joined[i] = text.data[i] == '-' ? '_' : text.data[i];
    }
    const Symbol *name = symbol_intern(&checker->symbols, str_from(joined));
    if (global_find(checker, name)->value.kind == TYPE_ERROR) {
        return false;
    }
    diagnostic_hint(checker_error(checker, ast->span, "names have no hyphens"), "write `%s`", joined);
    return true;
}

static Term check_chain(Checker *checker, const AstExpr *ast) {
    if (report_hyphenated(checker, ast)) {
        return TERM_ERROR;
    }
    Term left = check_expr(checker, ast->chain.first, NULL);
    for (size_t i = 0; i < ast->chain.count; i++) {
        const AstLink *link = &ast->chain.links[i];
        Span span = span_join(ast->chain.first->span, link->operand->span);
        Property room;
        if (link->op == OP_OR || link->op == OP_AND) {
            left = apply_logic(checker, left, link, span);
        } else if (operators[link->op].compare) {
            left = term_compare(checker, link->op, left,
                                check_expr(checker, link->operand, want_opposite(left, &room)), span);
        } else {
            left = apply_arithmetic(checker, link->op, left, check_expr(checker, link->operand, NULL), span);
        }
        left.span = span;
    }
    return left;
}

static Term check_negate(Checker *checker, const AstExpr *ast, const Property *want) {
    Term operand = term_present(checker, check_expr(checker, ast->operand, want));
    Term result = TERM_ERROR;
    if (is_scalar(operand)) {
        return term_arithmetic(checker, EXPR_NEGATE, term_kind(operand), operand, operand, ast->span);
    }
    if (!term_failed(operand) &&
        !builtin_apply(checker, builtin_find(str_from("-")), &operand, 1, ast->span, &result)) {
        checker_error(checker, ast->span, "`-` can't be used on %s", term_describe(checker, operand));
    }
    return result;
}

static bool is_one_type_or_null(Checker *checker, const Term sides[2]) {
    bool may_be_null = false;
    for (int i = 0; i < 2; i++) {
        may_be_null |= term_kind(sides[i]) == TYPE_NULL || term_kind(sides[i]) == TYPE_MIXED;
    }
    return may_be_null &&
           type_besides_null(type_unify(checker, term_type(checker, sides[0]), term_type(checker, sides[1])));
}

static Term check_conditional(Checker *checker, const AstExpr *ast, const Property *want) {
    Term condition = term_convert_kind(checker, check_expr(checker, ast->conditional.condition, NULL),
                                       TYPE_BOOL, "the condition before `?`");
    if (condition.value.kind == TYPE_BOOL) {
        return check_expr(checker,
                          condition.value.boolean ? ast->conditional.then : ast->conditional.otherwise, want);
    }
    Term sides[2];
    sides[0] = check_guarded(checker, ast->conditional.then, want, true);
    sides[1] = check_guarded(checker, ast->conditional.otherwise, want, true);
    if (!is_one_type_or_null(checker, sides) && !terms_unify(checker, sides, 2, want, "both sides of `:`")) {
        return TERM_ERROR;
    }
    return term_choice(checker, condition, sides[0], sides[1], ast->span);
}

/* Literals, and the dispatch on an expression's form. */

static Term check_frames(Checker *checker, double frames, Span span) {
    Term fps = property_read(checker, checker->scene->root, SCENE_FPS, span);
    return term_failed(fps) ? fps
                            : term_arithmetic(checker, EXPR_DIVIDE, TYPE_NUMBER,
                                              term_constant(value_number(frames), span), fps, span);
}

static Term check_angle(Checker *checker, double amount, double degrees_each, Span span) {
    return term_arithmetic(checker, EXPR_MULTIPLY, TYPE_ANGLE, term_constant(value_number(amount), span),
                           term_constant(value_number(degrees_each), span), span);
}

static Term check_number(Checker *checker, const AstExpr *ast, const Property *want) {
    double value = ast->number.value;
    switch (ast->number.unit) {
    case UNIT_S:
        return term_constant(value_number(value), ast->span);
    case UNIT_MS:
        return term_constant(value_number(value / 1000), ast->span);
    case UNIT_FRAMES:
        return check_frames(checker, value, ast->span);
    case UNIT_DEG:
        return term_constant(value_angle(value), ast->span);
    case UNIT_TURN:
        return check_angle(checker, value, 360, ast->span);
    case UNIT_RAD:
        return check_angle(checker, value, 180 / NUMBER_PI, ast->span);
    default:
        break;
    }
    if (value != 0 && want && want->is_time) {
        char text[NUMBER_TEXT_SIZE];
        number_text(value, text);
        Diagnostic *error = checker_error(checker, ast->span, "%s is a time, so it needs a unit",
                                          want_subject(checker, want));
        diagnostic_hint(error, "write `%ss` for seconds, `%sms` for milliseconds or `%sf` for frames", text,
                        text, text);
        return TERM_ERROR;
    }
    if (value == 0 && want && want->type == TYPE_ANGLE) {
        return term_constant(value_angle(0), ast->span);
    }
    return (Term){.value = value_number(value), .bare_zero = value == 0 && ast->number.unit == UNIT_NONE};
}

static Term string_literal(Checker *checker, Str text, Span span) {
    uint32_t origin = origin_of(checker, span.source);
    checker_charge(checker, origin / 32, span);
    return term_constant((Value){TYPE_STRING, origin, .string = text}, span);
}

static Term check_interpolated(Checker *checker, const AstStringPart *part) {
    Term term = check_expr(checker, part->value, NULL);
    bool needs_number = part->format.style || part->format.grouped || part->format.shows_plus;
    term = needs_number ? term_present(checker, term) : term;
    TypeKind kind = term_kind(term);
    bool numeric = kind == TYPE_NUMBER || kind == TYPE_ANGLE || kind == TYPE_VECTOR || kind == TYPE_ERROR;
    if (kind == TYPE_NODE || kind == TYPE_EASING || kind == TYPE_PAINT || kind == TYPE_INTERNAL) {
        checker_error(checker, term.span, "%s can't be put in a string", term_describe(checker, term));
        return TERM_ERROR;
    }
    if (kind == TYPE_ANGLE && part->format.style == '%') {
        diagnostic_hint(
            checker_error(checker, term.span, "the format `%%` is for plain numbers, but this is an angle"),
            "divide it by `1turn` to get its share of a circle");
        return TERM_ERROR;
    }
    if (!numeric && needs_number) {
        Diagnostic *error =
            checker_error(checker, term.span, "this format is for numbers, but the value is %s",
                          term_describe(checker, term));
        hint_at_null(checker, error, term);
        return TERM_ERROR;
    }
    return term;
}

static Term check_template(Checker *checker, const AstExpr *ast) {
    size_t count = ast->text.count;
    FormatSpec *formats = arena_array(checker->scene_arena, count, sizeof *formats);
    size_t base = term_stack_height(checker);
    uint32_t origin = 0; /* a path belongs to whoever wrote its beginning */
    for (size_t i = 0; i < count; i++) {
        const AstStringPart *part = &ast->text.parts[i];
        Term term =
            part->value ? check_interpolated(checker, part) : string_literal(checker, part->text, ast->span);
        if (!origin && term.value.kind == TYPE_STRING && term.value.string.length > 0) {
            origin = term.value.origin;
        }
        formats[i] = part->format;
        term_push(checker, term);
    }
    Term text = term_call(checker, primitive_template, formats, type_simple(TYPE_STRING),
                          term_stack_from(checker, base), count, ast->span);
    term_stack_cut(checker, base);
    text.value.origin = origin;
    return text;
}

static Term check_part(Checker *checker, const AstExpr *ast) {
    return term_convert_kind(checker, check_expr(checker, ast, NULL), TYPE_NUMBER, "each part of a vector");
}

static Term check_vector(Checker *checker, const AstExpr *ast) {
    Term x = check_part(checker, ast->vector.x);
    Term y = check_part(checker, ast->vector.y);
    return term_vector(checker, x, y, ast->span);
}

static Term check_not(Checker *checker, const AstExpr *ast) {
    Term operand =
        term_convert_kind(checker, check_expr(checker, ast->operand, NULL), TYPE_BOOL, "what follows `not`");
    return term_call(checker, primitive_not, NULL, type_simple(TYPE_BOOL), &operand, 1, ast->span);
}

static Term check_self(Checker *checker, const AstExpr *ast) {
    if (!checker->context.self->parent && !(checker->context.thunk && checker->context.thunk->property)) {
        diagnostic_hint(checker_error(checker, ast->span, "`self` is only for use inside a node"),
                        "the scene's own properties are `scene.width` and so on");
        return TERM_ERROR;
    }
    const Node *self = checker->context.self;
    return term_constant((Value){TYPE_NODE, .node = self->kind == &copy_kind ? self->parent : self},
                         ast->span);
}

static Term check_form(Checker *checker, const AstExpr *ast, const Property *want) {
    switch (ast->kind) {
    case AST_ERROR:
        break;
    case AST_NUMBER:
        return check_number(checker, ast, want);
    case AST_SIZE:
        return term_constant(value_vector(ast->size.x, ast->size.y), ast->span);
    case AST_COLOR:
        return term_constant(value_color(color_from_pixel(ast->color)), ast->span);
    case AST_BOOL:
        return term_constant(value_bool(ast->boolean), ast->span);
    case AST_STRING:
        return string_literal(checker, ast->string, ast->span);
    case AST_TEMPLATE:
        return check_template(checker, ast);
    case AST_NAME:
        return check_name(checker, ast, want);
    case AST_SELF:
        return check_self(checker, ast);
    case AST_SCENE:
        return term_constant((Value){TYPE_NODE, .node = checker->scene->root}, ast->span);
    case AST_BRACKETS:
        return check_expr(checker, ast->operand, want);
    case AST_NEGATE:
        return check_negate(checker, ast, want);
    case AST_NOT:
        return check_not(checker, ast);
    case AST_CHAIN:
        return check_chain(checker, ast);
    case AST_CONDITIONAL:
        return check_conditional(checker, ast, want);
    case AST_VECTOR:
        return check_vector(checker, ast);
    case AST_LIST:
        return check_list(checker, ast, want);
    case AST_COMPREHENSION:
        return check_comprehension(checker, ast, want);
    case AST_RECORD:
        return check_record(checker, ast);
    case AST_MEMBER:
        return check_member(checker, ast);
    case AST_INDEX:
        return check_index(checker, ast);
    case AST_CALL:
        return check_call(checker, ast, want);
    case AST_KEYS:
        return check_keys(checker, ast, want);
    }
    return TERM_ERROR;
}

/* What the standard library passes on unchanged keeps its place in the author's file, for errors. */
static bool names_authors_argument(const Checker *checker, const AstExpr *ast, Term term) {
    return ast->kind == AST_NAME && term.span.source && term.span.source != ast->span.source &&
           library_holds(checker, ast->span) && !library_holds(checker, term.span);
}

Term check_expr(Checker *checker, const AstExpr *ast, const Property *want) {
    checker->at = ast->span;
    checker_charge(checker, 1, ast->span);
    checker_descend(checker, ast->span);
    Term term = check_form(checker, ast, want);
    checker_ascend(checker);
    term.span = names_authors_argument(checker, ast, term) ? term.span : ast->span;
    Observer *observer = checker->request->observer;
    if (observer) {
        observer->see(observer, checker, ast, want, term);
    }
    return term;
}

Term check_as(Checker *checker, const AstExpr *ast, const Property *want) {
    Term term = term_convert(checker, check_expr(checker, ast, want), want);
    return want->constant && term.expr ? term_require_constant(checker, term, want_subject(checker, want))
                                       : term;
}

Term check_constant(Checker *checker, const AstExpr *ast, TypeKind kind, const char *what) {
    bool guarded = checker->context.guarded;
    checker->context.guarded = false;
    Term term = check_as(checker, ast, &(Property){what, kind, .constant = true});
    checker->context.guarded = guarded;
    return term;
}

Term check_time(Checker *checker, const AstExpr *ast, const char *what) {
    return check_as(checker, ast, &(Property){what, TYPE_NUMBER, .is_time = true, .constant = true});
}
