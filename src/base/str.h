/* A borrowed run of bytes, usually UTF-8. It need not end in NUL. */
#ifndef ANIM_BASE_STR_H
#define ANIM_BASE_STR_H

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

#endif
