/* The types of expressions. Constants carry their own, which is worked out only when it is asked for. */
#ifndef ANIM_CHECK_EXPR_TYPE_H
#define ANIM_CHECK_EXPR_TYPE_H

#include "scene/value.h"

typedef struct Checker Checker;

#define LENGTH_VARIES (-1)

struct Type {
    TypeKind kind;
    int depth;        /* of lists and records within each other */
    WordSet words;    /* those that a word may be */
    const Type *item; /* what a list's items have in common, or NULL; also see type_besides_null */
    int64_t length;   /* of a list or record; a choice between lists may have LENGTH_VARIES */
    const Str *keys;
    const Type *const *fields;
};

/* For kinds with nothing more to say. */
const Type *type_simple(TypeKind kind);
const Type *type_list(Checker *checker, const Type *item, int64_t length);
const Type *type_record(Checker *checker, const Str *keys, const Type *const *fields, size_t count);
const Type *type_of_value(Checker *checker, Value value);
/* What either could be: TYPE_MIXED if they have nothing in common. NULL stands for nothing at all. */
const Type *type_unify(Checker *checker, const Type *a, const Type *b);
/* Whether a value of type `given` may stand where readers expect `type`. */
bool type_accepts(Checker *checker, const Type *type, const Type *given);
/* For the mix of null and one type that has no items, that type. Otherwise NULL. */
static inline const Type *type_besides_null(const Type *type) {
    return type->kind == TYPE_MIXED ? type->item : NULL;
}
/* NULL for none. */
const Type *type_field(const Type *record, Str key);

/* "number" */
const char *type_kind_name(TypeKind kind);
/* "a list of numbers" */
const char *type_describe(Checker *checker, const Type *type);

#endif
