/* Numbers the statements of a node, so that each call of `random` keeps its value when others are added. */
#include "check/identity.h"

#include "scene/kinds/emitter.h"

static Identity add_step(Checker *checker, Identity identity, const Emitter *emitter, uint64_t part) {
    IdentityStep step = {identity.last, emitter, part};
    return (Identity){identity.hash, arena_copy(checker->scene_arena, &step, sizeof step)};
}

Identity identity_enter(Checker *checker, Identity identity, uint64_t part) {
    return identity.last ? add_step(checker, identity, NULL, part)
                         : (Identity){identity_mix(identity.hash, part), NULL};
}

Identity identity_enter_copy(Checker *checker, Identity identity, const Emitter *emitter) {
    return add_step(checker, identity, emitter, 0);
}

Identity identity_leave_copy(Identity identity) {
    while (!identity.last->emitter) {
        identity.last = identity.last->before;
    }
    return (Identity){identity.hash, identity.last->before};
}

uint64_t identity_resolve(const Eval *eval, Identity identity) {
    const IdentityStep *step = identity.last;
    if (!step) {
        return identity.hash;
    }
    return identity_mix(identity_resolve(eval, (Identity){identity.hash, step->before}),
                        step->emitter ? eval->copies[step->emitter->index].number : step->part);
}

struct Ordinal {
    const void *key; /* a name, or a statement in a loop; NULL in a free place */
    uint32_t node, number;
};

static Ordinal *find_place(const Checker *checker, uint32_t node, const void *key) {
    size_t mask = checker->ordinal_capacity - 1;
    for (size_t at = identity_mix((uintptr_t)key, (uint64_t)node << 32);; at++) {
        Ordinal *place = &checker->ordinals[at & mask];
        if (!place->key || (place->key == key && place->node == node)) {
            return place;
        }
    }
}

/* For two more, so that adding one doesn't move the other. */
static void make_room(Checker *checker) {
    const Ordinal *old = checker->ordinals;
    size_t capacity = checker->ordinal_capacity;
    if (checker->ordinal_count + 2 <= capacity / 4 * 3) {
        return;
    }
    checker->ordinal_capacity = capacity ? 2 * capacity : 16;
    checker->ordinals = arena_array(&checker->work, checker->ordinal_capacity, sizeof *old);
    for (size_t i = 0; i < capacity; i++) {
        if (old[i].key) {
            *find_place(checker, old[i].node, old[i].key) = old[i];
        }
    }
}

static Ordinal *find_or_add(Checker *checker, const void *key, bool *is_new) {
    uint32_t node = checker->context.self->index;
    Ordinal *ordinal = find_place(checker, node, key);
    *is_new = !ordinal->key;
    if (*is_new) {
        *ordinal = (Ordinal){key, node, 0};
        checker->ordinal_count++;
    }
    return ordinal;
}

uint64_t identity_ordinal(Checker *checker, const Symbol *name, const AstItem *statement) {
    make_room(checker);
    bool is_new = true;
    Ordinal once = {0};
    Ordinal *own = checker->context.in_loop ? find_or_add(checker, statement, &is_new) : &once;
    if (is_new) {
        own->number = find_or_add(checker, name, &is_new)->number++;
    }
    return own->number;
}
