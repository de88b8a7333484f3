/* anim_export and anim_export_stream: they check the outputs against the options, choose the frames of each,
 * and have them written. */
#include "api/input.h"
#include "base/number.h"
#include "output/destination.h"
#include "reel/listing.h"
#include "reel/reel.h"

#include <errno.h>
#include <stdlib.h>

#define STREAM_NAME "<stream>" /* in messages */

/* What an output's name says, and the frames that it gets. */
typedef struct {
    const Format *format;
    bool is_sequence, is_stream;
    FrameSource *own; /* owned: the scene at the format's highest rate, or as shapes; or NULL */
} OutputPlan;

typedef struct {
    AnimInput *input;
    const char *const *paths;
    const Format *format; /* instead of the extensions; may be NULL */
    Receiver receiver;    /* as in ExportOptions */
    ExportOutput *outputs;
    OutputPlan *plans;
    size_t count;
} Export;

static bool makes_sheets(const AnimInput *input) {
    return input->context->options.strip || input->context->options.sheet > 0;
}

/* Reports a name that cannot hold these frames. */
static bool output_parse(const Export *export, const char *path, OutputPlan *plan) {
    const AnimInput *input = export->input;
    AnimContext *context = input->context;
    const FrameSource *frames = input->frames;
    Destination destination;
    if (export->receiver.write) {
        destination_for_receiver(&destination, path, export->format);
    } else if (!destination_parse(&destination, path, export->format, frames->columns > 0,
                                  context->diagnostics)) {
        return false;
    }
    *plan =
        (OutputPlan){destination.format, destination.is_sequence, destination_is_stream(&destination), NULL};
    if (makes_sheets(input)) {
        return destination_suits_sheet(&destination, context->options.strip, context->diagnostics);
    }
    /* Planning says what to write instead. Its other failures are the file system's, not the caller's. */
    return frames->count == 1 || !destination_holds_one_image(&destination) ||
           destination_plan(&destination, frames, 0, context->diagnostics);
}

/* A scene that is too fast for the format is drawn at a lower rate. A reel cannot be, so the encoder drops
 * its surplus frames. */
static FrameSource *output_source(Export *export, size_t index) {
    AnimInput *input = export->input;
    OutputPlan *plan = &export->plans[index];
    if (plan->format->takes_shapes) {
        plan->own = input_frames_as_shapes(input, export->paths[index]);
        return plan->own;
    }
    int max_fps = plan->is_sequence ? 0 : plan->format->max_fps;
    if (max_fps == 0 || !input->scene || makes_sheets(input) || input->fps <= max_fps ||
        input->frames->count == 1) {
        return input->frames;
    }
    char fps[NUMBER_TEXT_SIZE];
    report_file(input->context->diagnostics, SEVERITY_NOTE, export->paths[index],
                "pictured at %d fps instead of %s, since browsers slow down faster %ss", max_fps,
                number_text(input->fps, fps), plan->format->title);
    for (size_t i = 0; i < index; i++) {
        if (export->plans[i].own && export->plans[i].format->max_fps == max_fps) {
            return export->plans[i].own;
        }
    }
    plan->own = input_frames_at_rate(input, max_fps);
    return plan->own;
}

static bool outputs_suit_max_size(const Export *export) {
    AnimContext *context = export->input->context;
    bool ok = context->options.min_width == 0 || context->options.max_size > 0;
    if (!ok) {
        diagnostic_hint(report_file(context->diagnostics, SEVERITY_ERROR, NULL,
                                    "`--min-width` says how far `--max-size` may go, and that is not given"),
                        "to set the width, give `--width`");
    }
    for (size_t i = 0; i < export->count; i++) {
        if (export->plans[i].is_sequence && context->options.max_size > 0) {
            diagnostic_hint(report_file(context->diagnostics, SEVERITY_ERROR, export->paths[i],
                                        "`--max-size` limits one file, and this output is a file a frame"),
                            "write the frames with a command of their own");
            ok = false;
        }
    }
    return ok;
}

/* Reports each quality option that every output would ignore. `--effort` asks for no change to the
 * picture, so it is always allowed. */
static bool outputs_suit_quality(const Export *export) {
    AnimContext *context = export->input->context;
    const Quality *quality = &context->options.quality;
    const struct {
        bool given;
        unsigned ability;
        const char *name, *hint;
    } uses[] = {
        {quality->colors > 0, TAKES_COLORS, "colors", "other formats keep every colour"},
        {quality->dither, TAKES_DITHER, "dither", "other formats keep every colour"},
        {quality->local_palettes, TAKES_COLORS, "local-palettes", "other formats keep every colour"},
        {quality->lossy > 0, TAKES_LOSSY, "lossy",
         "`--effort 3` makes compressed images smaller, and loses nothing; other lossy formats take "
         "`--quality`"},
        {quality->level > 0, TAKES_LEVEL, "quality", "for a GIF, give `--lossy` or `--colors`"},
        {quality->matte != 0, TAKES_MATTE, "matte",
         "`--background` puts a colour behind the frames of any format"},
    };
    unsigned taken = 0;
    for (size_t i = 0; i < export->count; i++) {
        taken |= export->plans[i].format->quality;
    }
    bool ok = !quality->local_palettes || quality->colors == 0;
    if (!ok) {
        diagnostic_hint(report_file(context->diagnostics, SEVERITY_ERROR, NULL,
                                    "`--colors` and `--local-palettes` cannot be used together"),
                        "`--colors` limits the whole animation to one palette");
    }
    for (size_t i = 0; i < COUNT_OF(uses); i++) {
        if (uses[i].given && !(taken & uses[i].ability)) {
            diagnostic_hint(report_file(context->diagnostics, SEVERITY_ERROR, NULL,
                                        "`--%s` is for %s files, and no output is one", uses[i].name,
                                        format_titles(uses[i].ability).text),
                            "%s", uses[i].hint);
            ok = false;
        }
    }
    return ok;
}

static bool outputs_suit_verify(const Export *export) {
    for (size_t i = 0; i < export->count; i++) {
        const char *path = export->paths[i];
        if (export->plans[i].format->is_video) {
            diagnostic_hint(report_file(export->input->context->diagnostics, SEVERITY_ERROR, path,
                                        "`--verify` cannot check a film, whose bytes vary with ffmpeg"),
                            "verify the other outputs with a command of their own");
            return false;
        }
        if (export->plans[i].is_stream) {
            diagnostic_hint(report_file(export->input->context->diagnostics, SEVERITY_ERROR,
                                        strcmp(path, "-") == 0 ? "standard output" : path,
                                        "`--verify` compares files, not pipes or devices"),
                            "name the file to check with `-o`");
            return false;
        }
    }
    return true;
}

static bool outputs_suit_depfile(const Export *export) {
    for (size_t i = 0; i < export->count; i++) {
        if (!export->plans[i].is_stream) {
            return true;
        }
    }
    diagnostic_hint(report_file(export->input->context->diagnostics, SEVERITY_ERROR, NULL,
                                "`--depfile` needs an output that is a file, to be its target"),
                    "name one with `-o`");
    return false;
}

/* The folder that a reel's pattern is looked for in changes when a frame is added. */
static bool record_pattern_folder(AnimInput *input) {
    if (input->scene || !reel_is_pattern(input->name) || file_exists(input->name)) {
        return true;
    }
    Arena arena = {0};
    const char *folder = reel_pattern_folder(&arena, input->name);
    bool recorded = folder && files_record(input->files, *folder ? folder : ".");
    arena_free(&arena);
    return recorded || report_no_memory(input->context->diagnostics);
}

static AnimStatus export_plan(Export *export) {
    AnimInput *input = export->input;
    const Options *options = &input->context->options;
    for (size_t i = 0; i < export->count; i++) {
        if (!output_parse(export, export->paths[i], &export->plans[i])) {
            return ANIM_BAD_ARGUMENT;
        }
        if (!export->plans[i].format->is_text && !input_fits_image(input)) {
            return ANIM_FAILED;
        }
        export->outputs[i] = (ExportOutput){.path = export->paths[i], .source = output_source(export, i)};
        if (!export->outputs[i].source) {
            return ANIM_FAILED;
        }
    }
    bool suits = outputs_suit_max_size(export);
    suits = outputs_suit_quality(export) && suits;
    bool writes_depfile = options->depfile && !options->verify;
    if (!suits || (options->verify && !outputs_suit_verify(export)) ||
        (writes_depfile && !outputs_suit_depfile(export))) {
        return ANIM_BAD_ARGUMENT;
    }
    return !writes_depfile || record_pattern_folder(input) ? ANIM_OK : ANIM_FAILED;
}

/* An export asks before it commits anything, so a warning under "strict" leaves the old outputs alone. */
static bool export_progress(void *context, const char *stage, int64_t done, int64_t total) {
    return context_progress(context, stage, done, total) && !context_fails_strict(context);
}

/* Whether the frames are pictures of a file with palettes, or parts of them. */
static bool input_is_indexed(const AnimInput *input) {
    const Sizing *sizing = &input->sizing;
    bool repeats_pixels =
        sizing->scale == floor(sizing->scale) && (sizing->width == 0 || sizing->width == sizing->own.x);
    return input->format && format_has(input->format, TAKES_COLORS) && repeats_pixels && !input->overlay.path;
}

static bool input_is_unedited(const AnimInput *input) {
    const Options *options = &input->context->options;
    return !options->frames.given && !options->plays.given && !options->background.given &&
           options->fps == 0 && !edits_change_time(&input->edits) && rect_is_empty(input->edits.crop);
}

/* Reads the input's file, if an output might do best to copy it. Reports failure. */
static bool export_read_original(const Export *export, Buffer *original) {
    const AnimInput *input = export->input;
    for (size_t i = 0; i < export->count && input_is_indexed(input) && input_is_unedited(input); i++) {
        if (export->plans[i].format == input->format) {
            return reel_read_file(input->chain.sources[0], original, input->context->diagnostics);
        }
    }
    return true;
}

static AnimStatus export_write(Export *export, Str original) {
    AnimInput *input = export->input;
    AnimContext *context = input->context;
    const Options *options = &context->options;
    double hold = moment_seconds(options->hold, input->own_fps);
    ExportOptions settings = {
        .format = export->format,
        .receiver = export->receiver,
        .quality = options->quality,
        .max_size = options->max_size,
        .min_width = options->min_width,
        .columns = options->columns,
        .hold = hold,
        .hold_frames = number_round(hold * (input->fps > 0 ? input->fps : input->own_fps)),
        .keeps_delays = input->is_timed_reel || (!input->scene && input->fps == 0),
        .is_indexed = input_is_indexed(input),
        .original = original,
        .original_of = input->frames,
        .strip = options->strip,
        .sheet = options->sheet,
        .depfile = options->verify ? NULL : options->depfile,
        .is_range = options->frames.given,
        .verify = options->verify,
    };
    PumpSettings pump = {
        .threads = context_threads(context),
        .diagnostics = context->diagnostics,
        .progress = export_progress,
        .progress_context = context,
        .share = context->thread_share,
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

static void input_forget_results(AnimInput *input) {
    free(input->results);
    input->results = NULL;
    input->result_count = 0;
}

/* `export` has no outputs or plans yet. */
static AnimStatus export_perform(Export export) {
    AnimInput *input = export.input;
    AnimContext *context = input->context;
    size_t count = export.count;
    if (context->options.strip && context->options.sheet > 0) {
        diagnostic_hint(report_file(context->diagnostics, SEVERITY_ERROR, NULL,
                                    "`--strip` and `--sheet` cannot be used together"),
                        "a strip is a sheet of one row; give one of them");
        return ANIM_BAD_ARGUMENT;
    }
    context_begin(context);
    input->results = calloc(count, sizeof *input->results);
    export.outputs = calloc(count, sizeof *export.outputs);
    export.plans = calloc(count, sizeof *export.plans);
    AnimStatus status = ANIM_FAILED;
    if (input->results && export.outputs && export.plans) {
        status = export_plan(&export);
    } else {
        report_no_memory(context->diagnostics);
    }
    if (status == ANIM_OK) {
        Buffer original = {0};
        status = export_read_original(&export, &original) ? export_write(&export, buffer_str(&original))
                                                          : ANIM_FAILED;
        buffer_free(&original);
    }
    for (size_t i = 0; export.plans && i < count; i++) {
        if (export.plans[i].own) {
            export.plans[i].own->type->free(export.plans[i].own);
        }
    }
    free(export.plans);
    free(export.outputs);
    return status;
}

AnimStatus anim_export(AnimInput *input, const char *const *paths, size_t count) {
    AnimContext *context = input->context;
    input_forget_results(input);
    if (count == 0) {
        report_file(context->diagnostics, SEVERITY_ERROR, input->name, "no output is given");
        return ANIM_BAD_ARGUMENT;
    }
    return export_perform((Export){input, paths, context->options.format, .count = count});
}

typedef struct {
    AnimWriteFunction *function;
    void *user;
} HostWriter;

static int host_write(void *context, const char *data, size_t size) {
    const HostWriter *writer = context;
    errno = 0;
    if (writer->function(writer->user, data, size)) {
        return 0;
    }
    /* A sink says nothing of ECANCELED, but this failure must leave an error. */
    return errno == 0 || errno == ECANCELED ? EIO : errno;
}

AnimStatus anim_export_stream(AnimInput *input, const char *format, AnimWriteFunction *function, void *user) {
    AnimContext *context = input->context;
    input_forget_results(input);
    const Format *named = format_named(str_from(format));
    if (!named) {
        diagnostic_hint(
            report_file(context->diagnostics, SEVERITY_ERROR, NULL, "unknown output format `%s`", format),
            "give %s", format_names(CAN_WRITE).text);
        return ANIM_BAD_ARGUMENT;
    }
    if (context->options.verify || context->options.depfile) {
        diagnostic_hint(report_file(context->diagnostics, SEVERITY_ERROR, NULL,
                                    "`--%s` needs an output that is a file, but this is a stream",
                                    context->options.verify ? "verify" : "depfile"),
                        "unset the option, or call `anim_export`");
        return ANIM_BAD_ARGUMENT;
    }
    HostWriter writer = {function, user};
    return export_perform(
        (Export){input, (const char *[]){STREAM_NAME}, named, {host_write, &writer}, .count = 1});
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
