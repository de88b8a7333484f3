#include "platform/memory.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>

const char *memory_find_last(const char *data, char byte, size_t size) {
#if ANIM_HAVE_MEMRCHR
    return size > 0 ? memrchr(data, byte, size) : NULL;
#else
    while (size > 0) {
        if (data[--size] == byte) {
            return data + size;
        }
    }
    return NULL;
#endif
}

const char *memory_find(const char *data, size_t size, const char *part, size_t part_size) {
    if (part_size == 0 || part_size > size) {
        return part_size == 0 ? data : NULL;
    }
#if ANIM_HAVE_MEMMEM
    return memmem(data, size, part, part_size);
#else
    const char *last = data + (size - part_size);
    for (const char *at = data; (at = memchr(at, part[0], (size_t)(last + 1 - at))); at++) {
        if (memcmp(at, part, part_size) == 0) {
            return at;
        }
    }
    return NULL;
#endif
}

size_t memory_peak(void) {
    struct rusage usage;
    return getrusage(RUSAGE_SELF, &usage) == 0 ? (size_t)usage.ru_maxrss << 10 : 0;
}

/* At first, glibc gives back after each frame the few megabytes that an encoder needs again for the next.
 * Once it has freed one large block, it keeps up to twice that size; see mallopt(3). That saves a tenth of
 * the CPU time of the benchmark's `pixel` and `text` as WebP: 4,000 page faults instead of 50,000. Calling
 * mallopt would fix the size for good, which makes trails at 1920x1080 take 2.7 times as long. */
void memory_tune_allocator(void) {
    void *volatile block = malloc((size_t)3840 << 10);
    free(block);
}

#define HUGE_PAGE ((size_t)2 << 20)

void *memory_allocate_picture(size_t size) {
#if ANIM_HAVE_MADV_HUGEPAGE
    /* The last huge page must be mostly used. A larger picture is left to calloc, as much may stay clear. */
    size_t huge_pages = (size + HUGE_PAGE / 4) / HUGE_PAGE;
    if (huge_pages >= 1 && huge_pages <= 4) {
        void *block = aligned_alloc(HUGE_PAGE, (size + HUGE_PAGE - 1) / HUGE_PAGE * HUGE_PAGE);
        if (block) {
            madvise(block, huge_pages * HUGE_PAGE, MADV_HUGEPAGE);
            return memset(block, 0, size);
        }
    }
#endif
    return calloc(1, size);
}

void memory_ask_for_huge_pages(void *block, size_t size) {
#if ANIM_HAVE_MADV_HUGEPAGE
    const size_t page = HUGE_PAGE;
    size_t skipped = page - (uintptr_t)block % page;
    if (size >= 4 * page) {
        madvise((char *)block + skipped, (size - skipped) / page * page, MADV_HUGEPAGE);
    }
#else
    (void)block;
    (void)size;
#endif
}
