/* "Did you mean": set `typed`, offer each candidate, then read `best`. */
#ifndef ANIM_BASE_SUGGEST_H
#define ANIM_BASE_SUGGEST_H

#include "base/str.h"

typedef struct {
    Str typed;
    Str best; /* `data` is NULL while nothing is near enough; borrowed from the offer */
    size_t distance;
} Suggestion;

/* Case is ignored and a swap of neighbours is one edit. The first of equally near candidates stays. */
void suggestion_offer(Suggestion *suggestion, Str candidate);

#endif
