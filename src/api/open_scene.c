/* From a scene's source to its frames. */
#include "api/open.h"
#include "base/limits.h"
#include "base/number.h"

#include <limits.h>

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
    look->font = buffer_str(&input->font);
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

/* When a one-shot is asked for is known only by running the scene. */
static bool input_await_one_shots(AnimInput *input) {
    const SceneInfo *info = scene_info(input->scene);
    Diagnostics *diagnostics = input->context->diagnostics;
    Engine *engine = engine_create(input->scene, diagnostics);
    bool ran = engine != NULL;
    double until = 0;
    for (int64_t frame = (info->frame_count - 1) % SEEK_STRIDE; ran && frame < info->frame_count;
         frame += SEEK_STRIDE) {
        ran =
            engine_rehearse(engine, (double)frame / info->fps, &until) && context_keeps_going(input->context);
    }
    engine_free(engine);
    if (ran && !scene_run_on(input->scene, until)) {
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
        .probes = (const char *const *)context->probes.items,
        .probe_count = context->probes.count,
        .files = input->files,
        .diagnostics = context->diagnostics,
    };
    size_t first = diagnostics_count(context->diagnostics);
    input->scene = check_scene(&request);
    diagnostics_sort(context->diagnostics, first);
    if (!input->scene) {
        return request.bad_define ? ANIM_BAD_ARGUMENT : ANIM_FAILED;
    }
    if (scene_info(input->scene)->may_run_on && !input_await_one_shots(input)) {
        return ANIM_FAILED;
    }
    return input_make_frames(input);
}
