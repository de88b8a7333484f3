/* From a scene's source or a reel's paths to the frames of an AnimInput, with the options applied. */
#include "api/input.h"

#include "base/limits.h"
#include "base/number.h"
#include "text/font.h"

#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>

#define REEL_FPS 10
#define REEL_CELL ((Vec2){10, 20})
#define MAX_CELL_PIXELS 65536 /* on one side, after scaling */

/* Returns false. */
static bool input_report_too_many_pixels(const AnimInput *input, double width, double height) {
    char width_text[NUMBER_TEXT_SIZE];
    char height_text[NUMBER_TEXT_SIZE];
    Diagnostic *error =
        report_file(input->context->diagnostics, SEVERITY_ERROR, input->name,
                    "a frame of %sx%s pixels is past the limit of %" PRId64 " pixels in one image",
                    number_text(width, width_text), number_text(height, height_text), LIMIT_IMAGE_PIXELS);
    diagnostic_hint(error, "lower the scale or the size");
    return false;
}

bool input_fits_image(const AnimInput *input) {
    const FrameSource *frames = input->frames;
    return (int64_t)frames->width * frames->height <= LIMIT_IMAGE_PIXELS ||
           input_report_too_many_pixels(input, frames->width, frames->height);
}

/* Whether every option that is given can apply to this scene or reel. */
static bool input_suits_options(const AnimInput *input, bool is_text) {
    const Options *options = &input->context->options;
    bool is_scene = input->scene != NULL;
    bool is_text_reel = is_text && !is_scene;
    const struct {
        bool misplaced;
        const char *flag, *suits;
    } uses[] = {
        {input->context->define_count > 0 && !is_scene, "-D", "scenes"},
        {options->encoding.given && !is_text_reel, "--encoding", "reels of text"},
        {options->separator && !is_text_reel, "--separator", "reels of text"},
        {options->cell.width > 0 && !is_text, "--cell", "grid scenes and reels of text"},
        {options->font && !is_text, "--font", "grid scenes and reels of text"},
        {options->foreground.given && !is_text, "--foreground", "grid scenes and reels of text"},
        {options->columns > 0 && is_text, "--columns", "pixels that are written as text"},
    };
    const char *what = is_scene ? (is_text ? "a grid scene" : "a scene of pixels")
                                : (is_text ? "a reel of text" : "a reel of images");
    bool suits = true;
    for (size_t i = 0; i < COUNT_OF(uses); i++) {
        if (uses[i].misplaced) {
            report_file(input->context->diagnostics, SEVERITY_ERROR, input->name,
                        "`%s` is for %s, but this is %s", uses[i].flag, uses[i].suits, what);
            suits = false;
        }
    }
    return suits;
}

/* Fills `input->font`, if the option is given. */
static bool input_load_font(AnimInput *input) {
    const char *path = input->context->options.font;
    Diagnostics *diagnostics = input->context->diagnostics;
    if (!path) {
        return true;
    }
    if (!files_read_input(input->files, path, LIMIT_FILE_BYTES, &input->font, diagnostics)) {
        return false;
    }
    input->font_bytes = buffer_str(&input->font);
    Fonts *fonts = fonts_create();
    if (!fonts) {
        return report_no_memory(diagnostics);
    }
    const char *problem = "the file is empty";
    bool usable =
        input->font.length > 0 && fonts_load(fonts, str_from(path), buffer_str(&input->font), &problem);
    if (!usable) {
        report_file(diagnostics, SEVERITY_ERROR, path, "cannot use this as a font: %s", problem);
    }
    fonts_free(fonts);
    return usable;
}

/* A time between frames means the next frame, and one within the last means that; `count` from the end on. */
static int64_t frame_at_time(const FrameSource *source, double time) {
    if (!number_less(time, source->type->time_of(source, source->count))) {
        return source->count;
    }
    int64_t low = 0;
    int64_t high = source->count - 1;
    while (low < high) {
        int64_t middle = low + (high - low) / 2;
        if (number_less(source->type->time_of(source, middle), time)) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

static int64_t frame_at(const FrameSource *source, Moment moment, double own_fps) {
    switch (moment.unit) {
    case MOMENT_INDEX:
        return (int64_t)fmin(moment.amount, (double)source->count);
    case MOMENT_LAST:
        return source->count - 1;
    default:
        return frame_at_time(source, moment_seconds(moment, own_fps));
    }
}

/* The frames of `source` that `choice` names. `own_fps` gives `12f` its meaning, and `name` is the input's.
 * Reports a choice that runs backwards or past the end. */
static bool frame_range_resolve(const FrameSource *source, const FrameChoice *choice, double own_fps,
                                const char *name, FrameRange *range, Diagnostics *diagnostics) {
    int64_t end = source->count - 1;
    int64_t first = choice->given ? frame_at(source, choice->first, own_fps) : 0;
    int64_t last = choice->given ? frame_at(source, choice->last, own_fps) : end;
    if (first > end || last > end) {
        char seconds[NUMBER_TEXT_SIZE];
        Diagnostic *error =
            report_file(diagnostics, SEVERITY_ERROR, name,
                        "`--frames` goes past the end: the frames are 0 to %" PRId64 ", and end at %ss", end,
                        number_text(source->type->time_of(source, source->count), seconds));
        diagnostic_hint(error, "`last` names the last frame");
        return false;
    }
    if (first > last) {
        report_file(diagnostics, SEVERITY_ERROR, name,
                    "`--frames` runs backwards, from frame %" PRId64 " to frame %" PRId64, first, last);
        return false;
    }
    *range = (FrameRange){first, last - first + 1};
    return true;
}

/* Makes `input->frames` from `input->whole`. */
static AnimStatus input_choose_range(AnimInput *input) {
    AnimContext *context = input->context;
    if (!frame_range_resolve(input->whole, &context->options.frames, input->own_fps, input->name,
                             &input->range, context->diagnostics)) {
        return ANIM_BAD_ARGUMENT;
    }
    input->frames = frame_filter_range(input->whole, input->range, context->diagnostics);
    return input->frames ? ANIM_OK : ANIM_FAILED;
}

static bool input_size_grid(AnimInput *input, const SceneInfo *info, double scale) {
    const Options *options = &input->context->options;
    Vec2 cell = options_cell(options, info->cell, scale);
    double width = cell.x * info->width;
    double height = cell.y * info->height;
    if (width > INT_MAX || height > INT_MAX) {
        return input_report_too_many_pixels(input, width, height);
    }
    if ((double)info->width * info->height * sizeof(Cell) > (double)LIMIT_LIVE_BYTES) {
        report_file(input->context->diagnostics, SEVERITY_ERROR, input->name,
                    "a grid of %dx%d cells is past the limit of %zu MiB of memory", info->width, info->height,
                    LIMIT_LIVE_BYTES >> 20);
        return false;
    }
    SceneLook *look = &input->look;
    look->width = (int)width;
    look->height = (int)height;
    look->columns = info->width;
    look->rows = info->height;
    look->cell_width = (int)cell.x;
    look->cell_height = (int)cell.y;
    look->fonts = (FontFiles){&input->font_bytes, input->font.length > 0};
    look->foreground = options_foreground(options);
    return true;
}

static bool input_size_canvas(AnimInput *input, const SceneInfo *info, double scale) {
    double width = fmax(1, number_ceil(info->width * scale));
    double height = fmax(1, number_ceil(info->height * scale));
    if (width * height > (double)LIMIT_IMAGE_PIXELS) {
        return input_report_too_many_pixels(input, width, height);
    }
    input->look.width = (int)width;
    input->look.height = (int)height;
    return true;
}

static bool input_choose_look(AnimInput *input, const SceneInfo *info, const Options *options) {
    double scale = options->scale > 0 ? options->scale : info->scale;
    input->look.draw = (DrawSettings){
        .scale = scale, .has_background = options->background.given, .background = options->background.color};
    input->look.plays = options->plays.given ? options->plays.count : info->plays;
    return info->on_grid ? input_size_grid(input, info, scale) : input_size_canvas(input, info, scale);
}

static bool input_choose_times(AnimInput *input, const SceneInfo *info, const Options *options) {
    double fps = options->fps > 0 ? options->fps : info->fps;
    double count = frame_times_count(info, fps);
    if (count > LIMIT_FRAMES) {
        char fps_text[NUMBER_TEXT_SIZE];
        char count_text[NUMBER_TEXT_SIZE];
        report_file(input->context->diagnostics, SEVERITY_ERROR, input->name,
                    "at %s fps there are %s frames, which is past the limit of %d",
                    number_text(fps, fps_text), number_text(count, count_text), LIMIT_FRAMES);
        return false;
    }
    input->fps = fps;
    input->times = frame_times_whole(info, fps);
    return true;
}

/* Only running the scene tells when its last one-shot ends, which may make it longer. */
static bool input_extend_for_one_shots(AnimInput *input) {
    const SceneInfo *info = scene_info(input->scene);
    Diagnostics *diagnostics = input->context->diagnostics;
    Engine *engine = engine_create(input->scene, diagnostics);
    bool ran = engine != NULL;
    double until = 0;
    for (int64_t frame = (info->frame_count - 1) % SEEK_STRIDE; ran && frame < info->frame_count;
         frame += SEEK_STRIDE) {
        ran = engine_seek_without_assertions(engine, (double)frame / info->fps, &until) &&
              context_keeps_going(input->context);
    }
    engine_free(engine);
    if (ran && !scene_extend(input->scene, until)) {
        report_file(diagnostics, SEVERITY_ERROR, input->name,
                    "its last one-shot takes the scene past the limit of 1 million frames");
        return false;
    }
    return ran;
}

static AnimStatus input_make_frames(AnimInput *input) {
    const Options *options = &input->context->options;
    const SceneInfo *info = scene_info(input->scene);
    if (!input_suits_options(input, info->on_grid)) {
        return ANIM_BAD_ARGUMENT;
    }
    input->own_fps = info->fps;
    if (!input_load_font(input) || !input_choose_look(input, info, options) ||
        !input_choose_times(input, info, options)) {
        return ANIM_FAILED;
    }
    input->whole = scene_source_create(input->scene, &input->look, &input->times, input->context);
    return input->whole ? input_choose_range(input) : ANIM_FAILED;
}

FrameSource *input_frames_at_rate(AnimInput *input, double fps) {
    FrameTimes times = frame_times_slower(&input->times, input->range.first, input->range.count, fps);
    return scene_source_create(input->scene, &input->look, &times, input->context);
}

static bool input_allow_folder_of(AnimInput *input, const char *path) {
    Diagnostics *diagnostics = input->context->diagnostics;
    Arena arena = {0};
    const char *folder = path_beside(&arena, path, str_from("."));
    bool allowed =
        folder ? files_allow_root(input->files, folder, diagnostics) : report_no_memory(diagnostics);
    arena_free(&arena);
    return allowed;
}

static AnimStatus input_allow_roots(AnimInput *input, const char *path) {
    if (!input_allow_folder_of(input, NULL) || (path && !input_allow_folder_of(input, path))) {
        return ANIM_FAILED;
    }
    const StringList *roots = &input->context->options.roots;
    for (size_t i = 0; i < roots->count; i++) {
        if (!files_allow_root(input->files, roots->items[i], input->context->diagnostics)) {
            return ANIM_BAD_ARGUMENT;
        }
    }
    return ANIM_OK;
}

AnimStatus input_open_scene(AnimInput *input, const char *path, Str bytes) {
    AnimContext *context = input->context;
    input->kind = "scene";
    AnimStatus status = input_allow_roots(input, path);
    if (status != ANIM_OK) {
        return status;
    }
    CheckRequest request = {
        .name = input->name,
        .path = path,
        .bytes = bytes,
        .defines = context->defines,
        .define_count = context->define_count,
        .traced = (const char *const *)context->traced.items,
        .traced_count = context->traced.count,
        .cancel = context_cancel(context),
        .files = input->files,
        .diagnostics = context->diagnostics,
    };
    size_t first = diagnostics_count(context->diagnostics);
    input->scene = check_scene(&request);
    diagnostics_sort(context->diagnostics, first);
    if (!input->scene) {
        return request.bad_define ? ANIM_BAD_ARGUMENT : ANIM_FAILED;
    }
    if (scene_info(input->scene)->may_extend && !input_extend_for_one_shots(input)) {
        return ANIM_FAILED;
    }
    return input_make_frames(input);
}

static Vec2 reel_cell(const Options *options) {
    return options_cell(options, REEL_CELL, options->scale > 0 ? options->scale : 1);
}

static TextReelOptions text_options(const AnimInput *input) {
    const Options *options = &input->context->options;
    Vec2 cell = reel_cell(options);
    return (TextReelOptions){
        .encoding = options->encoding.which,
        .separator = options->separator,
        .cell_width = (int)fmin(cell.x, MAX_CELL_PIXELS),
        .cell_height = (int)fmin(cell.y, MAX_CELL_PIXELS),
        .is_plain = options->encoding.given || options->separator,
        .fonts = {&input->font_bytes, input->font.length > 0},
        .theme = options->theme ? &input->theme : NULL,
        .has_foreground = options->foreground.given,
        .has_background = options->background.given,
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

static bool input_filter_images(AnimInput *input) {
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

AnimStatus input_open_reel(AnimInput *input, const char *const *paths, size_t count, Str head,
                           int descriptor) {
    AnimContext *context = input->context;
    const Options *options = &context->options;
    if (!input_load_font(input) ||
        (options->theme && !theme_load(options->theme, input->files, &input->theme, context->diagnostics))) {
        return ANIM_FAILED;
    }
    ReelRequest request = {
        .paths = paths,
        .path_count = count,
        .input_head = head,
        .input_descriptor = descriptor,
        .fps = options->fps > 0 ? options->fps : REEL_FPS,
        .has_fps = options->fps > 0,
        .text = text_options(input),
        .files = input->files,
        .diagnostics = context->diagnostics,
        .cancel = context_cancel(context),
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
        !(is_text ? input_fits_cell(input) : input_filter_images(input))) {
        return ANIM_FAILED;
    }
    if (options->plays.given) {
        input->whole->plays = options->plays.count;
    }
    return input_choose_range(input);
}

void anim_input_free(AnimInput *input) {
    if (!input) {
        return;
    }
    if (input->viewer) {
        input->frames->type->viewer_free(input->viewer);
    }
    if (input->cell_viewer) {
        input->frames->type->viewer_free(input->cell_viewer);
    }
    if (input->frames) {
        input->frames->type->free(input->frames);
    }
    if (input->whole) {
        input->whole->type->free(input->whole);
    }
    while (input->inner_count > 0) {
        FrameSource *inner = input->inner[--input->inner_count];
        inner->type->free(inner);
    }
    if (input->scene) {
        scene_free(input->scene);
    }
    if (input->files) {
        files_free(input->files);
    }
    buffer_free(&input->font);
    free(input->results);
    free(input->name);
    free(input);
}
