#include "base/buffer.h"

#include <stdio.h>
#include <stdlib.h>

static bool buffer_grow(Buffer *buffer, size_t size) {
    if (size > SIZE_MAX / 4 - buffer->length) {
        return false;
    }
    size_t capacity = buffer->capacity ? buffer->capacity * 2 : 64;
    if (capacity <= buffer->length + size) {
        capacity = buffer->length + size + 1; /* so that buffer_text need not grow it again */
    }
    char *data = realloc(buffer->data, capacity);
    if (!data) {
        return false;
    }
    buffer->data = data;
    buffer->capacity = capacity;
    return true;
}

void *buffer_reserve(Buffer *buffer, size_t size) {
    if (!buffer->failed && (!buffer->data || size > buffer->capacity - buffer->length)) {
        buffer->failed = !buffer_grow(buffer, size);
    }
    return buffer->failed ? NULL : buffer->data + buffer->length;
}

void buffer_append(Buffer *buffer, const void *data, size_t size) {
    char *room = size ? buffer_reserve(buffer, size) : NULL;
    if (room) {
        memcpy(room, data, size);
        buffer->length += size;
    }
}

void buffer_append_byte(Buffer *buffer, int byte) {
    char *room = buffer_reserve(buffer, 1);
    if (room) {
        *room = (char)byte;
        buffer->length++;
    }
}

void buffer_append_text(Buffer *buffer, const char *text) {
    buffer_append(buffer, text, strlen(text));
}

void buffer_format(Buffer *buffer, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    buffer_vformat(buffer, format, arguments);
    va_end(arguments);
}

void buffer_vformat(Buffer *buffer, const char *format, va_list arguments) {
    char brief[256];
    va_list first_try;
    va_copy(first_try, arguments);
    int length = vsnprintf(brief, sizeof brief, format, first_try);
    va_end(first_try);
    if (length < 0) {
        buffer->failed = true;
    } else if ((size_t)length < sizeof brief) {
        buffer_append(buffer, brief, (size_t)length);
    } else {
        char *room = buffer_reserve(buffer, (size_t)length + 1);
        if (room) {
            vsnprintf(room, (size_t)length + 1, format, arguments);
            buffer->length += (size_t)length;
        }
    }
}

const char *buffer_text(Buffer *buffer) {
    char *end = buffer_reserve(buffer, 1);
    if (!end) {
        return "";
    }
    *end = '\0';
    return buffer->data;
}

void buffer_clear(Buffer *buffer) {
    buffer->length = 0;
    buffer->failed = false;
}

void buffer_free(Buffer *buffer) {
    free(buffer->data);
    *buffer = (Buffer){0};
}
