/* Literals, and the dispatch on an expression's form. */
#include "check/expr.h"

#include "base/number.h"
#include "check/convert.h"
#include "check/loading.h"
#include "check/properties.h"
#include "scene/primitives.h"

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
    TypeKind kind = term_kind(term);
    bool numeric = kind == TYPE_NUMBER || kind == TYPE_ANGLE || kind == TYPE_VECTOR || kind == TYPE_ERROR;
    if (kind == TYPE_NODE || kind == TYPE_EASING || kind == TYPE_PAINT || kind == TYPE_INTERNAL) {
        checker_error(checker, term.span, "%s can't be put in a string", term_describe(checker, term));
        return TERM_ERROR;
    }
    if (!numeric && (part->format.style || part->format.grouped)) {
        checker_error(checker, term.span, "this format is for numbers, but the value is %s",
                      term_describe(checker, term));
        return TERM_ERROR;
    }
    return term;
}

static Term check_template(Checker *checker, const AstExpr *ast) {
    size_t count = ast->text.count;
    FormatSpec *formats = arena_array(checker->lasting, count, sizeof *formats);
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
    return term_constant((Value){TYPE_NODE, .node = checker->context.self}, ast->span);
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

Term check_expr(Checker *checker, const AstExpr *ast, const Property *want) {
    checker->at = ast->span;
    checker_charge(checker, 1, ast->span);
    checker_descend(checker, ast->span);
    Term term = check_form(checker, ast, want);
    checker_ascend(checker);
    term.span = ast->span;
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
