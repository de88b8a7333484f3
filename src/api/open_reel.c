/* From a reel's paths to its frames, with the options applied. */
#include "api/open.h"
#include "frames/filters.h"

#include <math.h>

#define REEL_FPS 10
#define REEL_CELL ((Vec2){10, 20})
#define MAX_CELL_PIXELS 65536 /* on one side, after scaling */

static Vec2 reel_cell(const Options *options) {
    return options_cell(options, REEL_CELL, options->scale > 0 ? options->scale : 1);
}

static bool keep_going(void *context) {
    return context_keeps_going(context);
}

static TextReelOptions text_options(const AnimInput *input) {
    const Options *options = &input->context->options;
    Vec2 cell = reel_cell(options);
    return (TextReelOptions){
        .encoding = options->encoding.which,
        .separator = options->separator,
        .cell_width = (int)fmin(cell.x, MAX_CELL_PIXELS),
        .cell_height = (int)fmin(cell.y, MAX_CELL_PIXELS),
        .font = buffer_str(&input->font),
        .foreground = options_foreground(options),
        .background = options->background.given ? options->background.color : PIXEL_BLACK,
    };
}

static bool input_add_filter(AnimInput *input, FrameSource *filter) {
    if (filter) {
        input->inner[input->inner_count++] = input->whole;
        input->whole = filter;
    }
    return filter != NULL;
}

static bool input_time_reel(AnimInput *input, const Reel *reel, double untimed_fps) {
    if (!reel->is_timed) {
        input->fps = input->own_fps = untimed_fps;
        return true;
    }
    FrameSource *source = reel->source;
    double seconds = source->type->time_of(source, source->count);
    input->own_fps = seconds > 0 ? (double)source->count / seconds : REEL_FPS;
    input->fps = input->context->options.fps;
    return input->fps == 0 || input_add_filter(input, frame_filter_resample(source, input->fps, input->name,
                                                                            input->context->diagnostics));
}

static bool input_dress_images(AnimInput *input) {
    const Options *options = &input->context->options;
    Diagnostics *diagnostics = input->context->diagnostics;
    if (options->background.given &&
        !input_add_filter(input,
                          frame_filter_flatten(input->whole, options->background.color, diagnostics))) {
        return false;
    }
    return options->scale == 0 || options->scale == 1 ||
           input_add_filter(input,
                            frame_filter_scale(input->whole, options->scale, input->name, diagnostics));
}

static bool input_fits_cell(const AnimInput *input) {
    Vec2 cell = reel_cell(&input->context->options);
    return fmax(cell.x, cell.y) <= MAX_CELL_PIXELS ||
           input_report_too_many_pixels(input, cell.x * input->whole->columns, cell.y * input->whole->rows);
}

AnimStatus input_open_reel(AnimInput *input, const char *const *paths, size_t count, const Sniff *sniff) {
    AnimContext *context = input->context;
    const Options *options = &context->options;
    if (!input_load_font(input)) {
        return ANIM_FAILED;
    }
    ReelRequest request = {
        .paths = paths,
        .path_count = count,
        .input_head = buffer_str(&sniff->bytes),
        .input_descriptor = sniff->descriptor,
        .fps = options->fps > 0 ? options->fps : REEL_FPS,
        .text = text_options(input),
        .files = input->files,
        .diagnostics = context->diagnostics,
        .cancel = {keep_going, context},
    };
    Reel reel;
    if (!reel_open(&request, &reel)) {
        return ANIM_FAILED;
    }
    input->whole = reel.source;
    input->kind = reel.kind;
    bool is_text = reel.source->columns > 0;
    if (!input_suits_options(input, is_text)) {
        return ANIM_BAD_ARGUMENT;
    }
    if (!input_time_reel(input, &reel, request.fps) ||
        !(is_text ? input_fits_cell(input) : input_dress_images(input))) {
        return ANIM_FAILED;
    }
    if (options->plays.given) {
        input->whole->plays = options->plays.count;
    }
    return input_choose_range(input);
}
