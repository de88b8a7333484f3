/* Passes every call of a frame source on to the one that it wraps. */
#include "frames/wrapper.h"

#include <stdlib.h>

static Snapshot *wrapper_take(FrameSource *base, int64_t index) {
    FrameSource *inner = ((FrameWrapper *)base)->inner;
    return inner->type->take(inner, index);
}

static double wrapper_time_of(const FrameSource *base, int64_t index) {
    const FrameSource *inner = ((const FrameWrapper *)base)->inner;
    return inner->type->time_of(inner, index);
}

static Viewer *wrapper_viewer_create(FrameSource *base, unsigned wants) {
    FrameSource *inner = ((FrameWrapper *)base)->inner;
    return inner->type->viewer_create(inner, wants);
}

static void wrapper_discard(FrameSource *base, Snapshot *snapshot) {
    FrameSource *inner = ((FrameWrapper *)base)->inner;
    inner->type->discard(inner, snapshot);
}

/* A wrapper with a `take` of its own may number its frames differently, or leave some out. */
static void wrapper_expect_sampling(FrameSource *base, int64_t first) {
    if (base->type->take == wrapper_take) {
        frame_source_expect_sampling(((FrameWrapper *)base)->inner, first);
    }
}

static void wrapper_free(FrameSource *base) {
    free(base);
}

void frame_wrapper_init(FrameWrapper *wrapper, FrameSource *inner) {
    *wrapper = (FrameWrapper){.base = *inner, .type = *inner->type, .inner = inner};
    wrapper->base.type = &wrapper->type;
    wrapper->type.take = wrapper_take;
    wrapper->type.time_of = wrapper_time_of;
    wrapper->type.viewer_create = wrapper_viewer_create;
    wrapper->type.discard = wrapper_discard;
    wrapper->type.free = wrapper_free;
    wrapper->type.expect_sampling = wrapper_expect_sampling;
}
