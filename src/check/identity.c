#include "check/identity.h"

struct Ordinal {
    const void *key; /* a name, or a statement in a loop */
    uint64_t number;
    Ordinal *next;
};

/* Newest first, which is where a loop's statements are. */
static Ordinal *find_or_add(Checker *checker, Ordinal **list, const void *key, bool *is_new) {
    size_t steps = 0;
    Ordinal *ordinal = *list;
    for (; ordinal && ordinal->key != key; ordinal = ordinal->next) {
        steps++;
    }
    checker_charge(checker, steps / 32, checker->at);
    *is_new = !ordinal;
    if (!ordinal) {
        ordinal = *list = arena_copy(&checker->work, &(Ordinal){key, 0, *list}, sizeof *ordinal);
    }
    return ordinal;
}

uint64_t identity_ordinal(Checker *checker, const Symbol *name, const AstItem *statement) {
    NodeInfo *info = checker_info(checker, checker->context.self);
    bool is_new = true;
    Ordinal once = {0};
    Ordinal *own =
        checker->context.in_loop ? find_or_add(checker, &info->statements, statement, &is_new) : &once;
    if (is_new) {
        own->number = find_or_add(checker, &info->counts, name, &is_new)->number++;
    }
    return own->number;
}
