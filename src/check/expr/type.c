/* Builds, compares and describes types. */
#include "check/checker.h"

static const Type simple_types[] = {
    {TYPE_ERROR, .depth = 0},  {TYPE_NUMBER, .depth = 0}, {TYPE_ANGLE, .depth = 0},
    {TYPE_VECTOR, .depth = 0}, {TYPE_COLOR, .depth = 0},  {TYPE_BOOL, .depth = 0},
    {TYPE_STRING, .depth = 0}, {TYPE_LIST, .depth = 0},   {TYPE_RECORD, .depth = 0},
    {TYPE_WORD, .depth = 0},   {TYPE_NODE, .depth = 0},   {TYPE_EASING, .depth = 0},
    {TYPE_PAINT, .depth = 0},  {TYPE_NULL, .depth = 0},   {TYPE_INTERNAL, .depth = 0},
    {TYPE_MIXED, .depth = 0},
};

#define OR_NULL(kind) [kind] = {TYPE_MIXED, .item = &simple_types[kind]}
static const Type nullable_types[] = {OR_NULL(TYPE_NUMBER), OR_NULL(TYPE_ANGLE), OR_NULL(TYPE_VECTOR),
                                      OR_NULL(TYPE_COLOR),  OR_NULL(TYPE_BOOL),  OR_NULL(TYPE_STRING)};

static const char *const kind_names[] = {
    "mistake", "number", "angle", "vector", "colour",   "bool", "string", "list",
    "record",  "word",   "node",  "easing", "gradient", "null", "font",   "mix of types",
};

const Type *type_simple(TypeKind kind) {
    return &simple_types[kind];
}

static const Type *type_copy(Checker *checker, Type type) {
    return arena_copy(checker->scene_arena, &type, sizeof type);
}

const Type *type_list(Checker *checker, const Type *item, int64_t length) {
    return type_copy(checker, (Type){TYPE_LIST, item ? item->depth + 1 : 1, .item = item, .length = length});
}

const Type *type_record(Checker *checker, const Str *keys, const Type *const *fields, size_t count) {
    int depth = 0;
    for (size_t i = 0; i < count; i++) {
        depth = fields[i]->depth > depth ? fields[i]->depth : depth;
    }
    return type_copy(
        checker, (Type){TYPE_RECORD, depth + 1, .length = (int64_t)count, .keys = keys, .fields = fields});
}

static const Type *type_of_items(Checker *checker, Value value) {
    const Items *items = value.items;
    checker_charge(checker, items->count / 4, checker->at);
    if (value.kind == TYPE_LIST) {
        const Type *item = NULL;
        for (size_t i = 0; i < items->count; i++) {
            item = type_unify(checker, item, type_of_value(checker, items->values[i]));
        }
        return type_list(checker, item, (int64_t)items->count);
    }
    const Type **fields = arena_array(checker->scene_arena, items->count, sizeof *fields);
    for (size_t i = 0; i < items->count; i++) {
        fields[i] = type_of_value(checker, items->values[i]);
    }
    return type_record(checker, items->keys, fields, items->count);
}

const Type *type_of_value(Checker *checker, Value value) {
    if (value.kind == TYPE_WORD) {
        return type_copy(checker, (Type){TYPE_WORD, .words = WORD_MASK(value.word)});
    }
    if (value.kind != TYPE_LIST && value.kind != TYPE_RECORD) {
        return type_simple(value.kind);
    }
    if (!value.items->type) {
        ((Items *)value.items)->type = type_of_items(checker, value);
    }
    return value.items->type;
}

const Type *type_field(const Type *record, Str key) {
    for (int64_t i = 0; i < record->length; i++) {
        if (str_equal(record->keys[i], key)) {
            return record->fields[i];
        }
    }
    return NULL;
}

/* Only the fields that both have can be read from either. */
static const Type *unify_records(Checker *checker, const Type *a, const Type *b) {
    bool same = a->length == b->length;
    for (int64_t i = 0; same && i < a->length; i++) {
        same = a->fields[i] == b->fields[i] && str_equal(a->keys[i], b->keys[i]);
    }
    if (same) {
        return a;
    }
    Str *keys = arena_array(checker->scene_arena, (size_t)a->length, sizeof *keys);
    const Type **fields = arena_array(checker->scene_arena, (size_t)a->length, sizeof *fields);
    size_t count = 0;
    for (int64_t i = 0; i < a->length; i++) {
        bool in_step = i < b->length && str_equal(a->keys[i], b->keys[i]);
        checker_charge(checker, in_step ? 1 : 1 + (size_t)b->length / 8, checker->at);
        const Type *other = in_step ? b->fields[i] : type_field(b, a->keys[i]);
        if (other) {
            keys[count] = a->keys[i];
            fields[count++] = type_unify(checker, a->fields[i], other);
        }
    }
    return type_record(checker, keys, fields, count);
}

static bool is_paint(const Type *type) {
    return type->kind == TYPE_COLOR || type->kind == TYPE_PAINT;
}

static const Type *unify_shapes(Checker *checker, const Type *a, const Type *b) {
    if (a->kind != b->kind) {
        return type_simple(is_paint(a) && is_paint(b) ? TYPE_PAINT : TYPE_MIXED);
    }
    if (a->kind == TYPE_WORD && (b->words & ~a->words)) {
        return type_copy(checker, (Type){TYPE_WORD, .words = a->words | b->words});
    }
    if (a->kind == TYPE_LIST) {
        const Type *item = type_unify(checker, a->item, b->item);
        int64_t length = a->length == b->length ? a->length : LENGTH_VARIES;
        return item == a->item && length == a->length ? a : type_list(checker, item, length);
    }
    return a->kind == TYPE_RECORD ? unify_records(checker, a, b) : a;
}

/* NULL unless they are null and one plain type between them. */
static const Type *unify_with_null(const Type *a, const Type *b) {
    TypeKind first = (type_besides_null(a) ? a->item : a)->kind;
    TypeKind second = (type_besides_null(b) ? b->item : b)->kind;
    TypeKind kind = first == TYPE_NULL ? second : second == TYPE_NULL || second == first ? first : TYPE_MIXED;
    return a->kind != b->kind && kind >= TYPE_NUMBER && kind <= TYPE_STRING ? &nullable_types[kind] : NULL;
}

const Type *type_unify(Checker *checker, const Type *a, const Type *b) {
    if (!a || !b || a == b) {
        return a ? a : b;
    }
    const Type *nullable = unify_with_null(a, b);
    if (nullable) {
        return nullable;
    }
    checker_charge(checker, a->kind == TYPE_RECORD ? 1 + (size_t)a->length / 4 : a->depth > 0, checker->at);
    /* The depth bounds how far values can nest, so it outlasts whatever is dropped. */
    Type type = *unify_shapes(checker, a, b);
    int depth = a->depth > b->depth ? a->depth : b->depth;
    if (depth == 0 && type.kind != TYPE_WORD) {
        return type_simple(type.kind);
    }
    type.depth = depth;
    type.item = type.kind == TYPE_MIXED ? NULL : type.item;
    bool is_a = type.kind == a->kind && depth == a->depth && type.words == a->words && type.item == a->item &&
                type.length == a->length && type.fields == a->fields;
    return is_a ? a : type_copy(checker, type);
}

const char *type_kind_name(TypeKind kind) {
    return kind_names[kind];
}

const char *type_describe(Checker *checker, const Type *type) {
    if (type->kind == TYPE_LIST && type->item && type->item->kind != TYPE_MIXED) {
        return checker_text(checker, "a list of %ss", kind_names[type->item->kind]);
    }
    if (type->kind == TYPE_LIST && type->item && type_besides_null(type->item)) {
        return checker_text(checker, "a list of %ss and nulls", kind_names[type->item->item->kind]);
    }
    if (type_besides_null(type)) {
        return checker_text(checker, "%s or null", type_describe(checker, type->item));
    }
    if (type->kind == TYPE_NULL) {
        return "null";
    }
    return checker_text(checker, "%s %s", type->kind == TYPE_ANGLE || type->kind == TYPE_EASING ? "an" : "a",
                        kind_names[type->kind]);
}

bool type_accepts(Checker *checker, const Type *type, const Type *given) {
    checker_charge(checker, 1, checker->at);
    if (!given || type == given ||
        (type && (type->kind == TYPE_MIXED || (type->kind == TYPE_PAINT && is_paint(given))))) {
        return !given || given->depth <= type->depth;
    }
    if (!type || type->kind != given->kind) {
        return false;
    }
    if (type->kind == TYPE_LIST) {
        return (type->length == LENGTH_VARIES || type->length == given->length) &&
               type_accepts(checker, type->item, given->item);
    }
    for (int64_t i = 0; type->kind == TYPE_RECORD && i < type->length; i++) {
        checker_charge(checker, key_search_work((size_t)given->length, type->keys[i]), checker->at);
        const Type *field = type_field(given, type->keys[i]);
        if (!field || !type_accepts(checker, type->fields[i], field)) {
            return false;
        }
    }
    return given->depth <= type->depth;
}
