/* anim_export: chooses each output's frames, and hands them to the exporters. */
#include "api/input.h"
#include "api/pipeline.h"
#include "api/quality.h"
#include "base/number.h"
#include "output/destination.h"
#include "platform/cpu.h"

#include <stdlib.h>

#define GIF_MAX_FPS 50 /* browsers slow down delays under 2 cs */

typedef struct {
    AnimInput *input;
    ExportOutput *outputs;
    size_t count;
    FrameSource *slower; /* for GIFs, when the input's rate is too high for them */
} Export;

static bool makes_sheets(const AnimInput *input) {
    return input->context->options.strip || input->context->options.sheet > 0;
}

/* A reel cannot be pictured again, so the encoder drops its surplus frames. */
static FrameSource *export_gif_source(Export *export, const char *path) {
    AnimInput *input = export->input;
    if (!input->scene || makes_sheets(input) || input->times.fps <= GIF_MAX_FPS || input->range.count == 1) {
        return input->frames;
    }
    if (!export->slower) {
        FrameTimes times =
            frame_times_slower(&input->times, input->range.first, input->range.count, GIF_MAX_FPS);
        export->slower = scene_source_create(input->scene, &input->look, &times, input->context);
    }
    char fps[NUMBER_TEXT_SIZE];
    report_file(input->context->diagnostics, SEVERITY_NOTE, path,
                "pictured at %d fps instead of %s, since browsers slow down faster GIFs", GIF_MAX_FPS,
                number_text(input->times.fps, fps));
    return export->slower;
}

/* Reports a name that cannot hold these frames, and returns NULL. */
static const Format *output_format(const AnimInput *input, const char *path) {
    AnimContext *context = input->context;
    const FrameSource *frames = input->frames;
    Destination destination;
    if (!destination_parse(&destination, path, context->options.format, frames->columns > 0,
                           context->diagnostics)) {
        return NULL;
    }
    if (makes_sheets(input)) {
        bool suits = destination_suits_sheet(&destination, context->options.strip, context->diagnostics);
        return suits ? destination.format : NULL;
    }
    /* Planning says what to write instead. Its other failures are the file system's, not the caller's. */
    bool overfull =
        destination.format == format_named(str_from("png")) && !destination.is_sequence && frames->count > 1;
    if (overfull && !destination_plan(&destination, frames, 0, context->diagnostics)) {
        return NULL;
    }
    return destination.format;
}

static AnimStatus export_plan(Export *export, const char *const *paths) {
    AnimInput *input = export->input;
    for (size_t i = 0; i < export->count; i++) {
        const Format *format = output_format(input, paths[i]);
        if (format == NULL) {
            return ANIM_BAD_ARGUMENT;
        }
        if (!format->is_text && !input_fits_image(input)) {
            return ANIM_FAILED;
        }
        FrameSource *source =
            format == format_named(str_from("gif")) ? export_gif_source(export, paths[i]) : input->frames;
        if (!source) {
            return ANIM_FAILED;
        }
        export->outputs[i] = (ExportOutput){.path = paths[i], .source = source};
    }
    bool suits = quality_suits_outputs(&input->context->options, paths, export->count,
                                       input->frames->columns > 0, input->context->diagnostics);
    return suits ? pipeline_prepare(input, paths, export->count) : ANIM_BAD_ARGUMENT;
}

/* Exporters ask before they commit anything, so a warning under "strict" leaves the old outputs alone. */
static bool export_progress(void *context, const char *stage, int64_t done, int64_t total) {
    return context_progress(context, stage, done, total) && !context_fails_strict(context);
}

static AnimStatus export_write(Export *export) {
    AnimInput *input = export->input;
    AnimContext *context = input->context;
    const Options *options = &context->options;
    double hold = moment_seconds(options->hold, input->own_fps);
    ExportOptions settings = {
        .format = options->format,
        .quality = options->quality,
        .max_size = options->max_size,
        .columns = options->columns,
        .hold = hold,
        .hold_frames = number_round(hold * (input->fps > 0 ? input->fps : input->own_fps)),
        .strip = options->strip,
        .sheet = options->sheet,
        .depfile = options->verify ? NULL : options->depfile,
        .is_range = options->frames.given,
        .verify = options->verify,
    };
    PumpSettings pump = {
        .threads = options->jobs > 0 ? options->jobs : cpu_count(),
        .diagnostics = context->diagnostics,
        .progress = export_progress,
        .progress_context = context,
    };
    /* Once the outputs are in place, a warning about tidying up is too late to fail "strict". */
    bool is_done = export_run(export->outputs, export->count, &settings, input->files, &pump);
    AnimStatus status = is_done ? ANIM_OK : context_end(context, false);
    if (status == ANIM_OK) {
        double seconds = anim_frame_time(input, input->frames->count) + settings.hold;
        for (size_t i = 0; i < export->count; i++) {
            input->results[i] = (OutputResult){export->outputs[i].bytes, export->outputs[i].frames, seconds};
        }
        input->result_count = export->count;
    }
    return status;
}

AnimStatus anim_export(AnimInput *input, const char *const *paths, size_t count) {
    AnimContext *context = input->context;
    free(input->results);
    input->results = NULL;
    input->result_count = 0;
    if (count == 0) {
        report_file(context->diagnostics, SEVERITY_ERROR, input->name, "no output is given");
        return ANIM_BAD_ARGUMENT;
    }
    if (context->options.strip && context->options.sheet > 0) {
        diagnostic_hint(report_file(context->diagnostics, SEVERITY_ERROR, NULL,
                                    "`--strip` and `--sheet` cannot be used together"),
                        "a strip is a sheet of one row; give one of them");
        return ANIM_BAD_ARGUMENT;
    }
    context_begin(context);
    input->results = calloc(count, sizeof *input->results);
    Export export = {.input = input, .outputs = calloc(count, sizeof *export.outputs), .count = count};
    AnimStatus status = ANIM_FAILED;
    if (input->results && export.outputs) {
        status = export_plan(&export, paths);
    } else {
        report_no_memory(context->diagnostics);
    }
    if (status == ANIM_OK) {
        status = export_write(&export);
    }
    if (export.slower) {
        export.slower->type->free(export.slower);
    }
    free(export.outputs);
    return status;
}

static OutputResult input_result(const AnimInput *input, size_t output) {
    return output < input->result_count ? input->results[output] : (OutputResult){0};
}

uint64_t anim_output_bytes(const AnimInput *input, size_t output) {
    return input_result(input, output).bytes;
}

int64_t anim_output_frames(const AnimInput *input, size_t output) {
    return input_result(input, output).frames;
}

double anim_output_seconds(const AnimInput *input, size_t output) {
    return input_result(input, output).seconds;
}
