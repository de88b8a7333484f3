#include "checked_sort.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Each item is compared with itself and those just after it. Neighbours alone would pass an order that is not
 * transitive, and all pairs would take too long. */
#define REACH 4

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker chooses these names. */
void __real_qsort(void *items, size_t count, size_t size, Comparator *compare);
void __wrap_qsort(void *items, size_t count, size_t size, Comparator *compare);
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

static const char *check_pair(const char *earlier, const char *later, size_t size, Comparator *compare) {
    int forwards = compare(earlier, later), backwards = compare(later, earlier);
    if (forwards == 0 && backwards == 0) {
        return memcmp(earlier, later, size) == 0 ? NULL : "two different items tie";
    }
    return forwards < 0 && backwards > 0 ? NULL : "the comparator contradicts itself";
}

const char *sort_and_check(void *items, size_t count, size_t size, Comparator *compare) {
    __real_qsort(items, count, size, compare);
    const char *bytes = items, *fault = NULL;
    for (size_t i = 0; i < count && !fault; i++) {
        for (size_t j = i; j < count && j <= i + REACH && !fault; j++) {
            fault = check_pair(bytes + i * size, bytes + j * size, size, compare);
        }
    }
    return fault;
}

void __wrap_qsort(void *items, size_t count, size_t size, Comparator *compare) {
    const char *fault = sort_and_check(items, count, size, compare);
    if (fault) {
        fprintf(stderr, "a sort of %zu items of %zu bytes has no total order: %s\n", count, size, fault);
        abort();
    }
}
