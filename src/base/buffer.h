/* Growable bytes on the heap. A zeroed Buffer is ready; after a failed allocation appends do nothing. */
#ifndef ANIM_BASE_BUFFER_H
#define ANIM_BASE_BUFFER_H

#include "base/str.h"

#include <stdarg.h>

typedef struct {
    char *data;
    size_t length, capacity;
    bool failed; /* stays set until buffer_clear */
} Buffer;

/* Room for `size` more bytes at the end, or NULL. The caller adds what it used to `length`. */
void *buffer_reserve(Buffer *buffer, size_t size);
void buffer_append(Buffer *buffer, const void *data, size_t size);
void buffer_append_byte(Buffer *buffer, int byte);
void buffer_append_text(Buffer *buffer, const char *text);
void buffer_format(Buffer *buffer, const char *format, ...) __attribute__((format(printf, 2, 3)));
void buffer_vformat(Buffer *buffer, const char *format, va_list arguments)
    __attribute__((format(printf, 2, 0)));
/* The contents with a NUL after them; "" after a failure. Valid until the next change. */
const char *buffer_text(Buffer *buffer);
void buffer_clear(Buffer *buffer);
void buffer_free(Buffer *buffer);

static inline Str buffer_str(const Buffer *buffer) {
    return (Str){buffer->data ? buffer->data : "", buffer->length};
}

#endif
