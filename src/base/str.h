/* A borrowed run of bytes, usually UTF-8. It need not end in NUL. */
#ifndef ANIM_BASE_STR_H
#define ANIM_BASE_STR_H

#include "platform/memory.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

typedef struct {
    const char *data;
    size_t length;
} Str;

/* printf("%.*s", STR_ARGS(text)) */
#define STR_ARGS(text) (int)(text).length, (text).data
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

static inline Str str_from(const char *text) {
    return (Str){text, strlen(text)};
}

static inline bool str_equal(Str a, Str b) {
    return a.length == b.length && (a.length == 0 || memcmp(a.data, b.data, a.length) == 0);
}

static inline bool str_is(Str a, const char *b) {
    return str_equal(a, str_from(b));
}

/* 64-bit FNV-1a. Frozen: `random` draws depend on it. */
static inline uint64_t str_hash(Str text) {
    uint64_t hash = 0xcbf29ce484222325U;
    for (size_t i = 0; i < text.length; i++) {
        hash = (hash ^ (unsigned char)text.data[i]) * 0x100000001b3U;
    }
    return hash;
}

/* Only ASCII letters change, whatever the host's locale. */
static inline char char_lower(char c) {
    return c >= 'A' && c <= 'Z' ? (char)(c - 'A' + 'a') : c;
}

static inline bool str_equal_any_case(Str a, Str b) {
    size_t i = 0;
    while (i < a.length && i < b.length && char_lower(a.data[i]) == char_lower(b.data[i])) {
        i++;
    }
    return i == a.length && i == b.length;
}

static inline bool str_is_any_case(Str str, const char *text) {
    return str_equal_any_case(str, str_from(text));
}

/* The last `byte` in `str`, or NULL. */
static inline const char *str_find_last(Str str, char byte) {
    return memory_find_last(str.data, byte, str.length);
}

/* The first `part` in `str`, or NULL. */
static inline const char *str_find(Str str, Str part) {
    return memory_find(str.data, str.length, part.data, part.length);
}

/* The length of a `%d` or `%03d` at `text`, which stands for a frame's number in a file's name; or 0. */
static inline size_t str_number_mark_length(const char *text) {
    size_t digits = text[0] == '%' ? strspn(text + 1, "0123456789") : 0;
    return text[0] == '%' && text[digits + 1] == 'd' ? digits + 2 : 0;
}

#endif
