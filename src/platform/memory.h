/* Searches in memory that C11 lacks. */
#ifndef ANIM_PLATFORM_MEMORY_H
#define ANIM_PLATFORM_MEMORY_H

#include <stddef.h>

/* As memrchr and memmem. */
const char *memory_find_last(const char *data, char byte, size_t size);
const char *memory_find(const char *data, size_t size, const char *part, size_t part_size);

#endif
