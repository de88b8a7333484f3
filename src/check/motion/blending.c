/* Which types blend, and the forms of `lerp` that go beyond its rows. */
#include "check/expr/convert.h"
#include "check/motion/motion.h"

const Type *type_unblendable_part(Checker *checker, const Type *type) {
    checker_charge(checker, 1, checker->at);
    if (type->kind == TYPE_LIST) {
        return type->item ? type_unblendable_part(checker, type->item) : NULL;
    }
    for (int64_t i = 0; type->kind == TYPE_RECORD && i < type->length; i++) {
        const Type *part = type_unblendable_part(checker, type->fields[i]);
        if (part) {
            return part;
        }
    }
    bool may_blend = type->kind <= TYPE_COLOR || type->kind == TYPE_PAINT || type->kind == TYPE_RECORD ||
                     type->kind == TYPE_MIXED;
    return may_blend ? NULL : type;
}

bool require_blending(Checker *checker, Term term, const char *function) {
    const Type *type = term_type(checker, term), *part = type_unblendable_part(checker, type);
    if (!part) {
        return true;
    }
    Diagnostic *error = checker_error(checker, term.span, "`%s` can't blend %s%s", function,
                                      part == type ? "" : "what holds ", type_describe(checker, part));
    if (type->kind == TYPE_BOOL) {
        diagnostic_hint(error, "make it a number first, as in `on ? 1 : 0`");
    } else if (type->kind == TYPE_NODE) {
        diagnostic_hint(error, "read one of its properties, such as `.position`; `morph` blends outlines");
    } else {
        diagnostic_hint(
            error, "numbers, angles, vectors, colours and gradients blend, as do lists and records of them%s",
            type->kind == TYPE_STRING ? "; `morph` blends path data" : "");
    }
    return false;
}

Term term_for_blending(Checker *checker, Term term, const Property *want) {
    if (!want || term_failed(term)) {
        return term;
    }
    const Type *type = term_type(checker, term);
    bool wants_color = want->type == TYPE_COLOR || want->type == TYPE_PAINT;
    bool converts = type->kind == TYPE_WORD ? want->from_word != NULL
                    : type->kind == TYPE_STRING
                        ? wants_color
                        : type->item && type->item->kind == TYPE_STRING && want->item == TYPE_COLOR;
    return converts ? term_convert(checker, term, want) : term;
}

static Value blend_alike(const Call *call) {
    if (!value_can_lerp(call, call->args[0], call->args[1])) {
        call_fail(call, "`lerp` can't blend these: lists must be equally long, records must have the same "
                        "fields, and gradients must be of one sort with as many colours");
    }
    return value_lerp(call, call->args[0], call->args[1], call->args[2].number);
}

Term term_lerp(Checker *checker, Term args[3], const Property *want, Span span) {
    args[0] = term_for_blending(checker, args[0], want);
    args[1] = term_for_blending(checker, args[1], want);
    args[2] = term_convert_kind(checker, args[2], TYPE_NUMBER, "the fraction of `lerp`");
    const Type *type = terms_unify(checker, args, 2, want, "both ends of `lerp`");
    if (!type || !require_blending(checker, args[0], "lerp")) {
        return TERM_ERROR;
    }
    if (type->kind == TYPE_LIST && type->length == LENGTH_VARIES) {
        checker_error(checker, span, "lists in `lerp` must be equally long, so that they can blend");
        return TERM_ERROR;
    }
    return term_call(checker, blend_alike, NULL, type, args, 3, span);
}
