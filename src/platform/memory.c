#include "platform/memory.h"

#include <string.h>

const char *memory_find_last(const char *data, char byte, size_t size) {
    return size > 0 ? memrchr(data, byte, size) : NULL;
}

const char *memory_find(const char *data, size_t size, const char *part, size_t part_size) {
    return size > 0 ? memmem(data, size, part, part_size) : part_size == 0 ? data : NULL;
}
