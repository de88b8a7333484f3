/* What tells one call of `random` from another. The formulas are published and frozen. */
#ifndef ANIM_CHECK_IDENTITY_H
#define ANIM_CHECK_IDENTITY_H

#include "check/checker.h"

/* One round of SplitMix64 over the two joined. */
static inline uint64_t identity_mix(uint64_t identity, uint64_t part) {
    uint64_t z = (identity ^ part) + 0x9e3779b97f4a7c15U;
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9U;
    z = (z ^ z >> 27) * 0x94d049bb133111ebU;
    return z ^ z >> 31;
}

struct IdentityStep {
    const IdentityStep *before;
    const Emitter *emitter; /* if set, the part is the birth number of its present copy */
    uint64_t part;
};

Identity identity_enter(Checker *checker, Identity identity, uint64_t part);
Identity identity_enter_copy(Checker *checker, Identity identity, const Emitter *emitter);
/* As it was before the innermost copy was entered. */
Identity identity_leave_copy(Identity identity);
/* The whole of it, in the present copies. */
uint64_t identity_resolve(const Eval *eval, Identity identity);

/* Counts, from 0, the statements called `name` that the present node holds. All passes of a loop share one
 * number. */
uint64_t identity_ordinal(Checker *checker, const Symbol *name, const AstItem *statement);

#endif
