/* `random` and `noise`. Their formulas are published and frozen. */
#include "base/number.h"
#include "check/convert.h"
#include "check/identity.h"
#include "check/properties.h"
#include "check/special_functions.h"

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

/* low, high, seed, and the two halves of the call's identity */
static Value draw(const Call *call) {
    const Value *args = call->args;
    uint64_t identity = (uint64_t)args[3].vector.x << 32 | (uint64_t)args[3].vector.y;
    uint64_t hash = identity_mix(identity, number_bits(args[2].number));
    if (args[0].kind == TYPE_VECTOR) {
        return value_vector(between(args[0].vector.x, args[1].vector.x, hash),
                            between(args[0].vector.y, args[1].vector.y, identity_mix(hash, 1)));
    }
    return (Value){args[0].kind, .number = between(args[0].number, args[1].number, hash)};
}

Term check_random(Checker *checker, AstExpr *const *args, Span span) {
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
    uint64_t identity = identity_mix(checker->context.identity, checker->draws++);
    terms[2] = property_read(checker, checker->scene->root, SCENE_SEED, span);
    terms[3] = term_constant(value_vector((double)(identity >> 32), (double)(identity & UINT32_MAX)), span);
    return term_call(checker, draw, NULL, type, terms, COUNT_OF(terms), span);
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

Term check_noise(Checker *checker, AstExpr *const *args, Span span) {
    Term terms[2];
    terms[0] = term_convert_kind(checker, check_expr(checker, args[0], NULL), TYPE_NUMBER,
                                 "the argument of `noise`");
    terms[1] = property_read(checker, checker->scene->root, SCENE_SEED, span);
    return term_call(checker, noise, NULL, type_simple(TYPE_NUMBER), terms, COUNT_OF(terms), span);
}
