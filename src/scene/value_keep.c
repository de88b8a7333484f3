/* Copies of values that outlive their arena: measured first, then laid out in one heap block. */
#include "scene/value_ops.h"

#include <stdlib.h>

static size_t aligned(size_t size) {
    return (size + 7) & ~(size_t)7;
}

/* Adds to `*size` what copy_value will take. False for a value past the limits. */
static bool measure(Value value, int depth, size_t *size) {
    if (value.kind == TYPE_STRING) {
        *size += aligned(value.string.length + 1);
    } else if (value.kind == TYPE_EASING) {
        *size += aligned(sizeof(Easing));
    } else if (value.kind == TYPE_PAINT) {
        *size += aligned(sizeof(Gradient)) + aligned(value.gradient->count * sizeof(GradientStop));
    } else if (value.kind == TYPE_LIST || value.kind == TYPE_RECORD) {
        const Items *items = value.items;
        *size += aligned(sizeof(Items) + items->count * sizeof(Value));
        *size += items->keys ? aligned(items->count * sizeof(Str)) : 0;
        for (size_t i = 0; i < items->count; i++) {
            *size += items->keys ? aligned(items->keys[i].length + 1) : 0;
            if (depth >= VALUE_DEPTH_LIMIT || !measure(items->values[i], depth + 1, size)) {
                return false;
            }
        }
    }
    return *size <= LIMIT_LIVE_BYTES;
}

static void *copy_bytes(char **next, const void *data, size_t size) {
    void *copy = memcpy(*next, data, size);
    *next += aligned(size);
    return copy;
}

static Str copy_string(char **next, Str text) {
    char *copy = *next;
    if (text.length) {
        memcpy(copy, text.data, text.length);
    }
    copy[text.length] = '\0';
    *next += aligned(text.length + 1);
    return (Str){copy, text.length};
}

static Value copy_value(char **next, Value value);

static const Items *copy_items(char **next, const Items *items) {
    Items *copy = copy_bytes(next, items, sizeof(Items) + items->count * sizeof(Value));
    Str *keys = items->keys ? copy_bytes(next, items->keys, items->count * sizeof(Str)) : NULL;
    copy->keys = keys;
    copy->type = NULL;
    for (size_t i = 0; i < items->count; i++) {
        if (keys) {
            keys[i] = copy_string(next, keys[i]);
        }
        copy->values[i] = copy_value(next, items->values[i]);
    }
    return copy;
}

static Value copy_value(char **next, Value value) {
    if (value.kind == TYPE_STRING) {
        value.string = copy_string(next, value.string);
    } else if (value.kind == TYPE_EASING) {
        value.easing = copy_bytes(next, value.easing, sizeof(Easing));
    } else if (value.kind == TYPE_PAINT) {
        Gradient *gradient = copy_bytes(next, value.gradient, sizeof(Gradient));
        gradient->stops = copy_bytes(next, gradient->stops, gradient->count * sizeof(GradientStop));
        value.gradient = gradient;
    } else if (value.kind == TYPE_LIST || value.kind == TYPE_RECORD) {
        value.items = copy_items(next, value.items);
    }
    return value;
}

size_t value_kept_size(Value value) {
    size_t size = 0;
    measure(value, 0, &size);
    return size;
}

bool value_keep(KeptValue *kept, Value value) {
    size_t size = 0;
    if (!measure(value, 0, &size)) {
        return false;
    }
    char *storage = NULL;
    if (size > 0) {
        char *next = storage = malloc(size);
        if (!storage) {
            return false;
        }
        value = copy_value(&next, value);
    }
    free(kept->storage);
    *kept = (KeptValue){value, storage, size};
    return true;
}

void kept_value_free(KeptValue *kept) {
    free(kept->storage);
    *kept = (KeptValue){0};
}
