/* C libraries leave ties in different orders, so no sort of ours may have one. A program that is linked with
 * --wrap=qsort aborts at the first sort whose result depends on the library. */
#ifndef ANIM_TESTS_CHECKED_SORT_H
#define ANIM_TESTS_CHECKED_SORT_H

#include <stddef.h>

typedef int Comparator(const void *, const void *);

/* Sorts, and returns why another qsort could give other bytes; or NULL. */
const char *sort_and_check(void *items, size_t count, size_t size, Comparator *compare);

#endif
