/* An input's frames without any output file: their measures, drawing one, checking and tracing all. */
#include "api/input.h"
#include "base/number.h"
#include "codec/text/text.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>

#define MAX_ENLARGED_SIDE 2048 /* half blocks; no window is larger */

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
    Snapshot *snapshot = source->type->take(source, index);
    return snapshot && source->type->show(viewer, snapshot, picture);
}

static Viewer *input_create_viewer(AnimInput *input, unsigned wants) {
    for (size_t i = 0; i < input->chain.count; i++) {
        scene_source_expect_seeks(input->chain.sources[i]);
    }
    return input->frames->type->viewer_create(input->frames, wants);
}

static bool input_view_pixels(AnimInput *input, int64_t index, Picture *picture) {
    FrameSource *frames = input->frames;
    if (!input->viewer && input_fits_image(input)) {
        input->viewer = input_create_viewer(input, WANT_PIXELS);
    }
    return input->viewer && source_view(frames, input->viewer, index, picture);
}

bool input_has_frame(const AnimInput *input, int64_t index) {
    if (index < 0 || index >= input->frames->count) {
        report_file(input->context->diagnostics, SEVERITY_ERROR, input->name,
                    "there is no frame %" PRId64 ": the frames are 0 to %" PRId64, index,
                    input->frames->count - 1);
        return false;
    }
    return true;
}

static bool input_draw(AnimInput *input, int64_t index, uint8_t *rgba, size_t stride) {
    const FrameSource *frames = input->frames;
    Picture picture;
    if (!input_view_pixels(input, index, &picture)) {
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
    if (!input_has_frame(input, index)) {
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

/* Into the context's text. Pixels become `width` by `height` half blocks. */
static bool context_write_ansi(AnimContext *context, const Picture *picture, int width, int height) {
    void *coder = ans_still.coder_create(&(FrameSource){.width = width, .height = height},
                                         &(EncodeOptions){.columns = width});
    buffer_clear(&context->text);
    bool written = coder && ans_still.encode(coder, picture, &context->text);
    ans_still.coder_free(coder);
    return written || report_no_memory(context->diagnostics);
}

static bool input_draw_cells(AnimInput *input, int64_t index, int columns, int rows) {
    FrameSource *frames = input->frames;
    if (!input->cell_viewer) {
        input->cell_viewer = input_create_viewer(input, WANT_CELLS);
    }
    Picture picture;
    if (!input->cell_viewer || !source_view(frames, input->cell_viewer, index, &picture)) {
        return false;
    }
    CellGrid crop;
    if (!cell_grid_create(&crop, columns < frames->columns ? columns : frames->columns,
                          rows < frames->rows ? rows : frames->rows)) {
        return report_no_memory(input->context->diagnostics);
    }
    crop.foreground = picture.cells->foreground;
    crop.background = picture.cells->background;
    for (int row = 0; row < crop.rows; row++) {
        Cell *cells = cell_grid_row(&crop, row), *last = &cells[crop.columns - 1];
        memcpy(cells, cell_grid_row(picture.cells, row), (size_t)crop.columns * sizeof *cells);
        if (last->flags & CELL_WIDE) {
            *last = (Cell){.background = last->background, .length = 1, .text = " "};
        }
    }
    bool written = context_write_ansi(input->context, &(Picture){.cells = &crop}, 1, 1);
    cell_grid_free(&crop);
    return written;
}

static bool context_write_enlarged(AnimContext *context, const Pixmap *small, int factor) {
    Pixmap large;
    if (!pixmap_create(&large, small->width * factor, small->height * factor)) {
        return report_no_memory(context->diagnostics);
    }
    for (int y = 0; y < large.height; y++) {
        for (int x = 0; x < large.width; x++) {
            pixmap_row(&large, y)[x] = pixmap_row(small, y / factor)[x / factor];
        }
    }
    bool written = context_write_ansi(context, &(Picture){.pixels = &large}, large.width, large.height);
    pixmap_free(&large);
    return written;
}

static bool input_draw_blocks(AnimInput *input, int64_t index, int columns, int rows) {
    Picture picture;
    if (!input_view_pixels(input, index, &picture)) {
        return false;
    }
    double width = input->frames->width, height = input->frames->height;
    double scale = fmin(columns / width, 2.0 * rows / height);
    int factor = (int)fmin(scale, MAX_ENLARGED_SIDE / fmax(width, height));
    if (factor > 1) {
        return context_write_enlarged(input->context, picture.pixels, factor);
    }
    scale = fmin(scale, 1);
    return context_write_ansi(input->context, &(Picture){.pixels = picture.pixels},
                              (int)fmax(1, round(width * scale)), (int)fmax(1, round(height * scale)));
}

AnimStatus anim_draw_text(AnimInput *input, int64_t index, int columns, int rows, const char **text) {
    AnimContext *context = input->context;
    *text = NULL;
    if (!input_has_frame(input, index)) {
        return ANIM_BAD_ARGUMENT;
    }
    if (columns < 1 || rows < 1) {
        report_file(context->diagnostics, SEVERITY_ERROR, input->name, "no frame fits in %dx%d characters",
                    columns, rows);
        return ANIM_BAD_ARGUMENT;
    }
    context_begin(context);
    bool drawn = input->frames->columns > 0 ? input_draw_cells(input, index, columns, rows)
                                            : input_draw_blocks(input, index, columns, rows);
    const char *lines = buffer_text(&context->text);
    AnimStatus status =
        context_end(context, drawn && (!context->text.failed || report_no_memory(context->diagnostics)));
    *text = status == ANIM_OK ? lines : NULL;
    return status;
}

AnimStatus anim_check(AnimInput *input) {
    AnimContext *context = input->context;
    FrameSource *frames = input->frames;
    context_begin(context);
    /* A scene finds its faults without being asked for pixels, but a reel must be decoded. */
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
        report_file(diagnostics, SEVERITY_ERROR, NULL, "cannot write the trace: %s", error_text(errno).text);
        return false;
    }
    buffer_clear(&trace->line);
    return true;
}

static bool trace_row(Trace *trace, int64_t frame) {
    double time = frame_times_scene_time(&trace->input->times, frame);
    char time_text[NUMBER_TEXT_SIZE];
    buffer_format(&trace->line, "%" PRId64 ",%s", frame, number_text(time, time_text));
    return engine_seek(trace->engine, time) && engine_trace_row(trace->engine, &trace->line) &&
           trace_end_line(trace);
}

static bool trace_run(Trace *trace) {
    FrameRange range = trace->input->selection.range;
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
    if (edits_change_time(&input->edits)) {
        report_file(context->diagnostics, SEVERITY_ERROR, input->name,
                    "a trace follows the scene's own time, so it takes no option that edits time");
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
