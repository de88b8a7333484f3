/* A binary heap in the caller's array, with the earliest item first. It is inline, so that each user's item
 * size and order are compiled into its loops. */
#ifndef ANIM_ENGINE_MIN_HEAP_H
#define ANIM_ENGINE_MIN_HEAP_H

#include <stdbool.h>
#include <stddef.h>
#include <string.h>

typedef bool HeapOrder(const void *a, const void *b); /* whether `a` comes before `b` */

/* Adds `item`, which lies outside the array. `count` includes the free place at the end. */
static inline void min_heap_insert(void *items, size_t count, size_t size, const void *item,
                                   HeapOrder *comes_before) {
    char *heap = items;
    size_t at = count - 1;
    for (; at > 0 && comes_before(item, heap + (at - 1) / 2 * size); at = (at - 1) / 2) {
        memcpy(heap + at * size, heap + (at - 1) / 2 * size, size);
    }
    memcpy(heap + at * size, item, size);
}

/* Puts `item` at `at`, or as far below as it belongs. It lies outside the `count` items. */
static inline void min_heap_sift_down(void *items, size_t count, size_t size, size_t at, const void *item,
                                      HeapOrder *comes_before) {
    char *heap = items;
    for (size_t child = 2 * at + 1; child < count; at = child, child = 2 * at + 1) {
        child += child + 1 < count && comes_before(heap + (child + 1) * size, heap + child * size);
        if (!comes_before(heap + child * size, item)) {
            break;
        }
        memcpy(heap + at * size, heap + child * size, size);
    }
    if (at < count) {
        memcpy(heap + at * size, item, size);
    }
}

#endif
