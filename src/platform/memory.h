/* What C11 lacks for memory. */
#ifndef ANIM_PLATFORM_MEMORY_H
#define ANIM_PLATFORM_MEMORY_H

#include <stddef.h>

/* As memrchr and memmem. */
const char *memory_find_last(const char *data, char byte, size_t size);
const char *memory_find(const char *data, size_t size, const char *part, size_t part_size);

/* A hint, which matters only for a block of several megabytes. */
void memory_ask_for_huge_pages(void *block, size_t size);
/* As calloc, for a long-lived picture. One of a few megabytes gets huge pages where there are any, since it
 * would otherwise fault for each row or two, and miss the TLB as often. */
void *memory_allocate_picture(size_t size);

/* The most that the process has held at once, in bytes; 0 if the system doesn't say. */
size_t memory_peak(void);

/* Sets how the whole process's malloc keeps freed memory, so it is for a program and not for a library. */
void memory_tune_allocator(void);

#endif
