/* From a file or bytes to an AnimInput. */
#include "api/input.h"
#include "base/limits.h"
#include "base/number.h"

#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>

static bool report_too_many_pixels(const AnimInput *input, double width, double height) {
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
    const SceneLook *look = &input->look;
    return (int64_t)look->width * look->height <= LIMIT_IMAGE_PIXELS ||
           report_too_many_pixels(input, look->width, look->height);
}

static bool input_size_grid(AnimInput *input, const SceneInfo *info, double scale) {
    double cell_width = fmax(1, number_round(info->cell.x * scale));
    double cell_height = fmax(1, number_round(info->cell.y * scale));
    double width = cell_width * info->width;
    double height = cell_height * info->height;
    if (width > INT_MAX || height > INT_MAX) {
        return report_too_many_pixels(input, width, height);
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
    look->cell_width = (int)cell_width;
    look->cell_height = (int)cell_height;
    return true;
}

static bool input_size_canvas(AnimInput *input, const SceneInfo *info, double scale) {
    double width = fmax(1, number_ceil(info->width * scale));
    double height = fmax(1, number_ceil(info->height * scale));
    if (width * height > (double)LIMIT_IMAGE_PIXELS) {
        return report_too_many_pixels(input, width, height);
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

static bool input_choose_schedule(AnimInput *input, const SceneInfo *info, const Options *options) {
    double fps = options->fps > 0 ? options->fps : info->fps;
    double count = schedule_count(info, fps);
    if (count > LIMIT_FRAMES) {
        char fps_text[NUMBER_TEXT_SIZE];
        char count_text[NUMBER_TEXT_SIZE];
        report_file(input->context->diagnostics, SEVERITY_ERROR, input->name,
                    "at %s fps there are %s frames, which is past the limit of %d",
                    number_text(fps, fps_text), number_text(count, count_text), LIMIT_FRAMES);
        return false;
    }
    input->schedule = schedule_whole(info, fps);
    return true;
}

static AnimStatus input_make_frames(AnimInput *input) {
    const Options *options = &input->context->options;
    Diagnostics *diagnostics = input->context->diagnostics;
    const SceneInfo *info = scene_info(input->scene);
    input->own_fps = info->fps;
    if (!input_choose_look(input, info, options) || !input_choose_schedule(input, info, options)) {
        return ANIM_FAILED;
    }
    input->whole = scene_source_create(input->scene, &input->look, &input->schedule, input->context);
    if (!input->whole) {
        return ANIM_FAILED;
    }
    if (!frame_range_resolve(input->whole, &options->frames, info->fps, input->name, &input->range,
                             diagnostics)) {
        return ANIM_BAD_ARGUMENT;
    }
    input->frames = range_source_create(input->whole, input->range, diagnostics);
    return input->frames ? ANIM_OK : ANIM_FAILED;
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

/* `path` is NULL for a scene that is in no folder. */
static AnimStatus input_compile(AnimInput *input, const char *path, Str bytes) {
    AnimContext *context = input->context;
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
    return input_make_frames(input);
}

static AnimInput *open_begin(AnimContext *context, const char *name) {
    context_begin(context);
    AnimInput *input = calloc(1, sizeof *input);
    if (input) {
        input->context = context;
        input->name = strdup(name);
        input->files = files_create();
    }
    if (!input || !input->name || !input->files) {
        anim_input_free(input);
        report_no_memory(context->diagnostics);
        return NULL;
    }
    return input;
}

static bool context_keep_files(AnimContext *context, const Files *files) {
    string_list_free(&context->files);
    for (size_t i = 0; i < files_count(files); i++) {
        if (!string_list_add(&context->files, files_path(files, i))) {
            return report_no_memory(context->diagnostics);
        }
    }
    return true;
}

static AnimStatus open_end(AnimInput **input, AnimStatus status) {
    AnimContext *context = (*input)->context;
    bool kept = context_keep_files(context, (*input)->files);
    if (status == ANIM_OK) {
        status = context_end(context, kept);
    }
    if (status != ANIM_OK) {
        anim_input_free(*input);
        *input = NULL;
    }
    return status;
}

AnimStatus anim_open_file(AnimContext *context, const char *path, AnimInput **input) {
    bool is_stdin = strcmp(path, "-") == 0;
    *input = open_begin(context, is_stdin ? "<stdin>" : path);
    if (!*input) {
        return ANIM_FAILED;
    }
    Buffer bytes = {0};
    AnimStatus status = ANIM_FAILED;
    if (files_read_input((*input)->files, path, LIMIT_FILE_BYTES, &bytes, context->diagnostics)) {
        status = input_compile(*input, is_stdin ? NULL : path, buffer_str(&bytes));
    }
    buffer_free(&bytes);
    return open_end(input, status);
}

AnimStatus anim_open_memory(AnimContext *context, const char *name, const void *data, size_t size,
                            AnimInput **input) {
    *input = open_begin(context, name);
    if (!*input) {
        return ANIM_FAILED;
    }
    if (size > LIMIT_FILE_BYTES) {
        report_file(context->diagnostics, SEVERITY_ERROR, name, "the source is past the limit of %zu MiB",
                    LIMIT_FILE_BYTES >> 20);
        return open_end(input, ANIM_FAILED);
    }
    return open_end(input, input_compile(*input, NULL, (Str){data, size}));
}

void anim_input_free(AnimInput *input) {
    if (!input) {
        return;
    }
    if (input->viewer) {
        input->frames->type->viewer_free(input->viewer);
    }
    if (input->frames) {
        input->frames->type->free(input->frames);
    }
    if (input->whole) {
        input->whole->type->free(input->whole);
    }
    if (input->scene) {
        scene_free(input->scene);
    }
    if (input->files) {
        files_free(input->files);
    }
    free(input->results);
    free(input->name);
    free(input);
}
