/* Stands in for the evaluator, so that built-ins are tested alone. Include it in one file of a test. */
#ifndef ANIM_TESTS_FAKE_CALL_H
#define ANIM_TESTS_FAKE_CALL_H

#include "diagnostic_checks.h"
#include "scene/builtin.h"

#include <stdio.h>

static struct {
    jmp_buf escape;
    char message[256];
    size_t operations;
} fake_call;

void call_fail(const Call *call, const char *format, ...) {
    (void)call;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(fake_call.message, sizeof fake_call.message, format, arguments);
    va_end(arguments);
    longjmp(fake_call.escape, 1);
}

void call_charge(const Call *call, size_t operations) {
    (void)call;
    fake_call.operations += operations;
}

Items *call_new_items(const Call *call, double count) {
    if (count > LIMIT_LIST_ITEMS) {
        call_fail(call, "too many items");
    }
    return items_create(call->arena, (size_t)count);
}

char *call_new_string(const Call *call, size_t length) {
    if (length > LIMIT_STRING_BYTES) {
        call_fail(call, "too long a string");
    }
    return arena_alloc(call->arena, length);
}

static inline Value list_of(Arena *arena, const Value *values, size_t count) {
    Items *items = items_create(arena, count);
    memcpy(items->values, values, count * sizeof *values);
    return value_list(items);
}

#define VALUES(...) (const Value[]){__VA_ARGS__}, sizeof((const Value[]){__VA_ARGS__}) / sizeof(Value)
#define NUMBER(number) value_number(number)
#define STRING(text) value_string(str_from(text))
#define COLOR(r, g, b, a) value_color(color_from_pixel(pixel_rgba(r, g, b, a)))

static inline const char *described(Reporting *reporting, Value value) {
    buffer_clear(&reporting->text);
    value_describe(value, &reporting->text);
    return buffer_text(&reporting->text);
}

#endif
