/* What can be done with values of any kind. */
#ifndef ANIM_SCENE_VALUE_OPS_H
#define ANIM_SCENE_VALUE_OPS_H

#include "base/limits.h"
#include "scene/builtin.h"

/* Lets can wrap one list in another without end, so whatever walks a value stops at this depth. */
#define VALUE_DEPTH_LIMIT (4 * LIMIT_NESTING)

/* Fails the call when `depth` is past the limit. */
void value_check_depth(const Call *call, int depth);

/* Numbers within the tolerance, colours as 8-bit pixels, lists and records item by item; differing kinds are
 * unequal. */
bool value_equal(const Call *call, Value a, Value b);
/* Whether value_lerp can blend two values of this shape: numbers, angles, vectors, colours, gradients of one
 * sort with as many stops, and equally long lists or like records of those. */
bool value_can_lerp(const Call *call, Value a, Value b);
/* Exactly `a` at 0 and `b` at 1; `u` may overshoot. A colour blends with a gradient as a flat one. Parts that
 * cannot blend switch at 1. */
Value value_lerp(const Call *call, Value a, Value b, double u);

/* As in a string's `{value:format}`: strings bare, angles as "90deg", vectors as "(1, 2)" with the format on
 * each part, colours as "#rrggbb[aa]". */
Str value_format(const Call *call, Value value, const FormatSpec *format);
/* As source would write it, cut short if long: for messages. */
void value_describe(Value value, Buffer *out);

/* A deep copy on the heap, for a value that must outlive its frame. Zeroed, it holds nothing. */
typedef struct {
    Value value;
    void *storage;
    size_t size; /* of `storage` */
} KeptValue;

/* `value` may point into what `kept` holds now. Internal values are kept by pointer. False without memory,
 * leaving `kept` as it was. */
bool value_keep(KeptValue *kept, Value value);
/* The bytes that keeping it takes; it stops counting past LIMIT_LIVE_BYTES. */
size_t value_kept_size(Value value);
void kept_value_free(KeptValue *kept);

#endif
