/* An input's frames without any output file: their measures, drawing one, checking and tracing all. */
#include "api/input.h"
#include "base/number.h"

#include <errno.h>
#include <inttypes.h>

int anim_width(const AnimInput *input) {
    return input->frames->width;
}

int anim_height(const AnimInput *input) {
    return input->frames->height;
}

int anim_columns(const AnimInput *input) {
    return input->frames->columns;
}

int anim_rows(const AnimInput *input) {
    return input->frames->rows;
}

int64_t anim_frame_count(const AnimInput *input) {
    return input->frames->count;
}

double anim_frame_time(const AnimInput *input, int64_t index) {
    const FrameSource *frames = input->frames;
    return frames->type->time_of(frames, index < 0 ? 0 : index > frames->count ? frames->count : index);
}

int anim_plays(const AnimInput *input) {
    return input->frames->plays;
}

static bool source_view(FrameSource *source, Viewer *viewer, int64_t index, Picture *picture) {
    Recipe *recipe = source->type->take(source, index);
    return recipe && source->type->show(viewer, recipe, picture);
}

static bool input_draw(AnimInput *input, int64_t index, uint8_t *rgba, size_t stride) {
    FrameSource *frames = input->frames;
    if (!input->viewer && input_fits_image(input)) {
        input->viewer = frames->type->viewer_create(frames, WANT_PIXELS);
    }
    Picture picture;
    if (!input->viewer || !source_view(frames, input->viewer, index, &picture)) {
        return false;
    }
    for (int y = 0; y < frames->height; y++) {
        memcpy(rgba + (size_t)y * stride, pixmap_row(picture.pixels, y),
               (size_t)frames->width * sizeof(Pixel));
    }
    return true;
}

AnimStatus anim_draw(AnimInput *input, int64_t index, uint8_t *rgba, size_t stride) {
    AnimContext *context = input->context;
    if (index < 0 || index >= input->frames->count) {
        report_file(context->diagnostics, SEVERITY_ERROR, input->name,
                    "there is no frame %" PRId64 ": the frames are 0 to %" PRId64, index,
                    input->frames->count - 1);
        return ANIM_BAD_ARGUMENT;
    }
    if (stride / sizeof(Pixel) < (size_t)input->frames->width) {
        report_file(context->diagnostics, SEVERITY_ERROR, input->name,
                    "a stride of %zu bytes is too short for a row of %d pixels", stride,
                    input->frames->width);
        return ANIM_BAD_ARGUMENT;
    }
    context_begin(context);
    return context_end(context, input_draw(input, index, rgba, stride));
}

AnimStatus anim_check(AnimInput *input) {
    AnimContext *context = input->context;
    FrameSource *frames = input->frames;
    context_begin(context);
    /* Painting finds no fault in a scene, but decoding does in a reel. */
    unsigned wants = frames->columns > 0 ? WANT_CELLS : input->scene ? 0 : WANT_PIXELS;
    Viewer *viewer = frames->type->viewer_create(frames, wants);
    bool passed = viewer != NULL;
    for (int64_t i = 0; passed && i < frames->count; i++) {
        Picture picture;
        passed = source_view(frames, viewer, i, &picture) &&
                 context_progress(context, "checking", i + 1, frames->count);
    }
    if (viewer) {
        frames->type->viewer_free(viewer);
    }
    return context_end(context, passed);
}

typedef struct {
    const AnimInput *input;
    Engine *engine;
    Buffer line;
    AnimWriteFunction *write;
    void *user;
} Trace;

static bool trace_end_line(Trace *trace) {
    Diagnostics *diagnostics = trace->input->context->diagnostics;
    buffer_append_byte(&trace->line, '\n');
    if (trace->line.failed) {
        return report_no_memory(diagnostics);
    }
    errno = EIO;
    if (!trace->write(trace->user, trace->line.data, trace->line.length)) {
        char cause[128];
        report_file(diagnostics, SEVERITY_ERROR, NULL, "cannot write the trace: %s",
                    strerror_r(errno, cause, sizeof cause));
        return false;
    }
    buffer_clear(&trace->line);
    return true;
}

static bool trace_row(Trace *trace, int64_t frame) {
    double time = schedule_scene_time(&trace->input->schedule, frame);
    char time_text[NUMBER_TEXT_SIZE];
    buffer_format(&trace->line, "%" PRId64 ",%s", frame, number_text(time, time_text));
    return engine_seek(trace->engine, time) && engine_trace_row(trace->engine, &trace->line) &&
           trace_end_line(trace);
}

static bool trace_run(Trace *trace) {
    FrameRange range = trace->input->range;
    buffer_append_text(&trace->line, "frame,t");
    engine_trace_header(trace->engine, &trace->line);
    bool running = trace_end_line(trace);
    for (int64_t i = 0; running && i < range.count; i++) {
        running = trace_row(trace, range.first + i) &&
                  context_progress(trace->input->context, "tracing", i + 1, range.count);
    }
    return running;
}

AnimStatus anim_trace(AnimInput *input, AnimWriteFunction *function, void *user) {
    AnimContext *context = input->context;
    if (!input->scene) {
        report_file(context->diagnostics, SEVERITY_ERROR, input->name,
                    "only a scene has values to trace, but this is a reel");
        return ANIM_BAD_ARGUMENT;
    }
    context_begin(context);
    Trace trace = {.input = input, .write = function, .user = user};
    trace.engine = engine_create(input->scene, context->diagnostics);
    if (!trace.engine) {
        return ANIM_FAILED;
    }
    bool traced = trace_run(&trace);
    engine_free(trace.engine);
    buffer_free(&trace.line);
    return context_end(context, traced);
}
