/* The built-in functions that need more than their arguments' values. */
#include "check/expr/special_functions.h"

#include "base/number.h"
#include "check/assets/assets.h"
#include "check/expand/emitters.h"
#include "check/expr/ansi.h"
#include "check/expr/convert.h"
#include "check/expr/locate.h"
#include "check/expr/nulls.h"
#include "check/expr/places.h"
#include "check/identity.h"
#include "check/motion/motion.h"
#include "check/properties.h"
#include "scene/primitives.h"

/* `random` and `noise`. Their formulas are published and frozen. */

static uint64_t number_bits(double number) {
    uint64_t bits = 0;
    number += 0.0; /* -0 is 0 */
    memcpy(&bits, &number, sizeof bits);
    return bits;
}

/* From 0 up to, but not including, 1. */
static double unit_fraction(uint64_t hash) {
    return (double)(hash >> 11) / 9007199254740992.0;
}

static double between(double low, double high, uint64_t hash) {
    double value = low + (high - low) * unit_fraction(hash);
    return value == high ? low : value; /* rounding can reach the end, which is excluded */
}

/* low, high, seed, and the two halves of the identity's hash. The data is its last step, if it has any. */
static Value draw(const Call *call) {
    const Value *args = call->args;
    Identity identity = {(uint64_t)args[3].vector.x << 32 | (uint64_t)args[3].vector.y, call->data};
    uint64_t hash = identity_mix(identity_resolve(call->eval, identity), number_bits(args[2].number));
    if (args[0].kind == TYPE_VECTOR) {
        return value_vector(between(args[0].vector.x, args[1].vector.x, hash),
                            between(args[0].vector.y, args[1].vector.y, identity_mix(hash, 1)));
    }
    return (Value){args[0].kind, .number = between(args[0].number, args[1].number, hash)};
}

static Term check_random(Checker *checker, AstExpr *const *args, Span span) {
    Term terms[4];
    terms[0] = check_expr(checker, args[0], NULL);
    terms[1] = check_expr(checker, args[1], NULL);
    const Type *type = terms_unify(checker, terms, 2, NULL, "both ends of `random`");
    if (!type) {
        return TERM_ERROR;
    }
    if (type->kind != TYPE_NUMBER && type->kind != TYPE_ANGLE && type->kind != TYPE_VECTOR) {
        Diagnostic *error =
            checker_error(checker, span, "`random` takes numbers, angles or vectors, but this is given %s",
                          type_describe(checker, type));
        diagnostic_hint(error, "pick from a list with `items[floor(random(0, len(items)))]`");
        return TERM_ERROR;
    }
    Identity identity = identity_enter(checker, checker->context.identity, checker->random_calls++);
    terms[2] = property_read(checker, checker->scene->root, SCENE_SEED, span);
    terms[3] = term_constant(
        value_vector((double)(identity.hash >> 32), (double)(identity.hash & UINT32_MAX)), span);
    if (checker->context.self->kind->is_copy || identity.last) {
        emitter_note_difference(checker);
        terms[3] = term_slot(checker, slot_create(checker, terms[3]));
    }
    return term_call(checker, draw, identity.last, type, terms, COUNT_OF(terms), span);
}

/* x, seed */
static Value noise(const Call *call) {
    uint64_t seed = identity_mix(str_hash(str_from("noise")), number_bits(call->args[1].number));
    double cell = floor(call->args[0].number);
    double u = call->args[0].number - cell;
    double left = 2 * unit_fraction(identity_mix(seed, number_bits(cell))) - 1;
    double right = 2 * unit_fraction(identity_mix(seed, number_bits(cell + 1))) - 1;
    return value_number(left + (right - left) * (u * u * u * (u * (u * 6 - 15) + 10)));
}

static Term check_noise(Checker *checker, AstExpr *const *args, Span span) {
    Term terms[2];
    terms[0] = term_convert_kind(checker, check_expr(checker, args[0], NULL), TYPE_NUMBER,
                                 "the argument of `noise`");
    terms[1] = property_read(checker, checker->scene->root, SCENE_SEED, span);
    return term_call(checker, noise, NULL, type_simple(TYPE_NUMBER), terms, COUNT_OF(terms), span);
}

/* `once` and `since`. */

/* What is remembered is computed whether or not anything reads it then. */
static Term check_remembered(Checker *checker, const AstExpr *ast) {
    bool guarded = checker->context.guarded;
    checker->context.guarded = false;
    Term term = term_share(checker, check_expr(checker, ast, NULL));
    checker->context.guarded = guarded;
    return term;
}

static const Remembered *remembered_create(Checker *checker, Term term, size_t index) {
    return arena_copy(checker->scene_arena,
                      &(Remembered){term_expr(checker, term), checker->context.clock, (uint32_t)index},
                      sizeof(Remembered));
}

Term term_once(Checker *checker, Term term, Span span) {
    if (!term.expr) {
        return term;
    }
    const Remembered *remembered = remembered_create(checker, term, checker->scene->onces.count);
    ARENA_PUSH(checker->scene_arena, checker->scene->onces, remembered);
    Expr *expr = expr_create(checker, EXPR_CALL, term.expr->type, NULL, 0, span);
    expr->function = read_once;
    expr->data = remembered;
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
    const Remembered *remembered = remembered_create(checker, condition, checker->scene->sinces.count);
    ARENA_PUSH(checker->scene_arena, checker->scene->sinces, remembered);
    return term_reader(checker, read_since, remembered, TYPE_NUMBER, span);
}

const SpecialFunction special_functions[] = {
    {"random", 2, check_random, "Randomness", "random(lo, hi)",
     "A random number, angle or vector from `lo` up to but not including `hi`. It is chosen once, not in "
     "each frame, and the scene's `seed` decides it."},
    {"noise", 1, check_noise, "Randomness", "noise(x)",
     "A number that wanders smoothly between -1 and 1 as `x` grows, changing direction about once per unit: "
     "`10 * noise(t)` makes a wobble. The scene's `seed` decides its course."},
    {"along", 2, check_along, "Points on other nodes", "along(node, u)",
     "The point a fraction `u` of the way along a node's outline, ready to use as the `position` of the node "
     "that asks. Outside 0 to 1, it goes round a closed outline again, and stops at the ends of an open "
     "one."},
    {"heading", 2, check_heading, "Points on other nodes", "heading(node, u)",
     "The direction of a node's outline a fraction `u` of the way along it, as an angle. Use it as "
     "`rotation` to face along a path."},
    {"point", 2, check_point, "Points on other nodes", "point(node, anchor)",
     "A point of a node's box, as in `point(label, right)`, ready to use as the `position` of the node that "
     "asks."},
    {"morph", 3, check_morph, "Outlines", "morph(a, b, u)",
     "Path data for the shape a fraction `u` of the way from `a` to `b`, as in `d: morph(dot, square, 0.5)`. "
     "Each is path data or a node, and they may differ in segments and subpaths."},
    {"locate", 2, check_locate, "Points on other nodes", "locate(node, \"substring\"), locate(node, line)",
     "The box of the first match, or of a line counted from 1, in a `text` or a `code`. It is a record of "
     "`position` and `size`, ready to use in the node that asks. No match is an error only when it is read."},
    {"once", 1, check_once, "Earlier values", "once(x)",
     "The value that `x` had when the node started. It doesn't change afterwards."},
    {"since", 1, check_since, "Earlier values", "since(condition)",
     "The seconds since the last frame in which the condition was true, or 1e9 if it has never been true."},
    {"glide", 3, check_glide, "Earlier values", "glide(x, time[, easing])",
     "Follows `x`, making each change in it an eased move that takes `time`: `y: 40 * glide(rank, 0.3s)`. "
     "Moves that overlap add up."},
    {"ago", 2, check_ago, "Earlier values", "ago(x, time)",
     "The value that `x` had that long before, or its first: `position: ago(hero.position, 3f)` trails "
     "behind `hero`."},
    {"data", 1, check_data, "Data", "data(\"file\")",
     "The contents of a JSON, CSV or TSV file. JSON's arrays become lists, and its objects become records. A "
     "table becomes a list of records, named by its header."},
    {"read", 1, check_read, "Data", "read(\"file\")", "The text of a file."},
    {"has", 2, check_has, "Data", "has(record, key)",
     "Whether the record has a field of that name, even one that is `null`."},
    {"number", 1, check_number_call, "Data", "number(string)",
     "The number that a string spells, such as `\"1,234.5\"`, or `null` if it spells none."},
    {"ansi", 1, check_ansi, "Data", "ansi(string)",
     "A terminal's coloured output as spans, for the `content` of a text. What has no colour takes the "
     "node's `fill`."},
    {0},
};
