/* Strict JSON to a tree whose values know their places in the source. */
#ifndef ANIM_BASE_JSON_H
#define ANIM_BASE_JSON_H

#include "base/diagnostics.h"

/* Each is one bit, so that a set of them can say what is allowed. */
typedef enum {
    JSON_NULL = 1,
    JSON_BOOL = 2,
    JSON_NUMBER = 4,
    JSON_STRING = 8,
    JSON_ARRAY = 16,
    JSON_OBJECT = 32
} JsonType;

/* An object's members keep their order, and a key may be repeated. */
typedef struct Json Json;
struct Json {
    JsonType type;
    uint32_t count; /* of an array's items or an object's members; else 0 */
    uint32_t start; /* the offset of its first byte */
    /* The bytes of the nearest key: its own, else its first member's, else that of what holds it. Both are 0
     * if there is none. */
    uint32_t key_start, key_end;
    const char *key; /* NULL outside an object */
    const Json *next;
    union {
        bool boolean;
        double number; /* finite */
        const char *string;
        const Json *first; /* NULL if `count` is 0 */
    };
};

/* The tree is wholly in the arena, whose `on_failure` may leave at any time. Returns NULL after reporting the
 * place and cause of the first mistake. */
const Json *json_read(const Source *source, Arena *arena, Diagnostics *diagnostics);
/* The same, but its arrays and objects may hold only 12 million values in all. */
const Json *json_read_bounded(const Source *source, Arena *arena, Diagnostics *diagnostics);

/* A mistake at bytes start…end. With no message, memory ran out. */
typedef struct {
    uint32_t start, end;
    const char *message;
} JsonFault;

/* For JSON whose strings hold what a program wrote: `\u0000` is dropped, and half of a surrogate pair is
 * U+FFFD. A NUL follows `text`. It is bounded too. Instead of reporting a mistake, it fills `fault`. */
const Json *json_parse_output(Str text, Arena *arena, JsonFault *fault);
Diagnostic *json_fault_report(const JsonFault *fault, const Source *source, Severity severity,
                              Diagnostics *diagnostics);

static inline Span json_key_span(const Source *source, const Json *json) {
    return (Span){source, json->key_start, json->key_end};
}

/* The first member with that key; NULL if there is none, or if `object` is no object. */
const Json *json_member(const Json *object, const char *key);
/* The order of an object's members doesn't count, nor does the last bit of a number. */
bool json_equal(const Json *a, const Json *b);

#endif
