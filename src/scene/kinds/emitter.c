#include "scene/kinds/emitter.h"

#include "scene/placement.h"

static Value read_alive(const Call *call) {
    return value_number(call->eval->emitters[node_emitter(call->data)->index].alive);
}

/* Its children's space is its parent's, wherever it goes. */
static Value derive_same_space(const Call *call) {
    return value_internal(arena_copy(call->arena, &MATRIX_IDENTITY, sizeof(Matrix)));
}

static const Property emitter_properties[] = {
    /* A copy takes nothing but its place from the emitter, so authors can't set these three. */
    [NODE_ANCHOR] = {" pivot", TYPE_VECTOR, .fallback = "(0, 0)"},
    [NODE_ROTATION] = {" rotation", TYPE_ANGLE, .fallback = "0deg"},
    [NODE_SCALE] = {" scale", TYPE_NUMBER, .fallback = "1"},
    [NODE_SIZE] = {"size", TYPE_VECTOR, .stored = true, .fallback = "(0, 0)",
                   .doc = "An emitter is a point, so this is `(0, 0)`. Its copies don't count."},
    [NODE_SPACE] = {" transform", TYPE_INTERNAL, .derive = derive_same_space},
    [NODE_PLACEMENT] = {" placement", TYPE_INTERNAL, .derive = derive_space,
                        .reads = {NODE_X, NODE_Y, NODE_ROTATION, NODE_SCALE, NODE_OFFSET}},
    [EMITTER_WHEN] = {"when", TYPE_BOOL, .fallback = "true",
                      .doc = "Whether it is on. Being true at its start counts as turning true."},
    [EMITTER_COUNT] = {"count", TYPE_NUMBER, .fallback = "0", .validate = validate_not_negative,
                       .doc = "How many copies it makes each time that `when` turns true, rounded down."},
    [EMITTER_RATE] = {"rate", TYPE_NUMBER, .fallback = "0", .validate = validate_not_negative,
                      .doc = "How many copies it makes in a second while `when` is true, evenly spaced."},
    [EMITTER_LIFE] = {"life", TYPE_NUMBER, .is_time = true, .required = true, .validate = validate_positive,
                      .doc = "How long a copy lasts. It is read at each birth, so `random` gives every copy "
                             "its own."},
    [EMITTER_ALIVE] = {"alive", TYPE_NUMBER, .stored = true, .reader = read_alive,
                       .doc = "How many of its copies exist."},
    [EMITTER_COPIES] = {" copies", .type = TYPE_INTERNAL},
};

const Kind emitter_kind = {
    "emitter",
    "Makes copies of its children, such as sparks or dust. Each copy has its own clock "
    "and its own `random` values, and stays where the emitter was at its birth.",
    KIND_PROPERTIES(emitter_properties)};

static const Copy *present_copy(const Call *call) {
    return node_copy(call->eval, call->data);
}

static Value read_birth_x(const Call *call) {
    return value_number(present_copy(call)->place.x);
}

static Value read_birth_y(const Call *call) {
    return value_number(present_copy(call)->place.y);
}

static Value read_life(const Call *call) {
    return value_number(present_copy(call)->life);
}

static const Property copy_properties[] = {
    [NODE_X] = {" x", TYPE_NUMBER, .reader = read_birth_x, .drawn = true},
    [NODE_Y] = {" y", TYPE_NUMBER, .reader = read_birth_y, .drawn = true},
    [COPY_LIFE] = {" life", TYPE_NUMBER, .reader = read_life},
};

const Kind copy_kind = {"emitter", "One copy of what an emitter holds.", KIND_PROPERTIES(copy_properties),
                        .is_group = true};
