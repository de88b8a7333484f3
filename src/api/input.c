/* From a scene's source or a reel's paths to the frames of an AnimInput, with the options applied. */
#include "api/input.h"

#include "api/edits.h"
#include "api/sizing.h"
#include "base/limits.h"
#include "base/number.h"
#include "base/utf8.h"
#include "codec/format.h"
#include "text/font.h"

#include <math.h>
#include <stdlib.h>

#define REEL_FPS 10
#define REEL_CELL ((Vec2){10, 20})
#define MAX_CELL_PIXELS 65536 /* on one side, after scaling */

/* Whether every option that is given can apply to this scene or reel. */
static bool input_suits_options(const AnimInput *input, bool is_text) {
    const Options *options = &input->context->options;
    bool is_scene = input->scene != NULL;
    bool is_text_reel = is_text && !is_scene;
    bool needs_params = input->context->define_count > 0 && !input->context->shares_defines;
    const struct {
        bool misplaced;
        const char *flag, *suits;
    } uses[] = {
        {needs_params && !is_scene && !options->overlay, "-D", "scenes"},
        {options->encoding.given && !is_text_reel, "--encoding", "reels of text"},
        {options->separator && !is_text_reel, "--separator", "reels of text"},
        {options->cell.width > 0 && !is_text, "--cell", "grid scenes and reels of text"},
        {options->theme && !is_text_reel, "--theme", "casts and other reels of text"},
        {(options->font || options->fallback_fonts.count > 0) && !is_text, "--font",
         "grid scenes and reels of text"},
        {options->foreground.given && !is_text, "--foreground", "grid scenes and reels of text"},
        {options->columns > 0 && is_text && !options->overlay, "--columns",
         "pixels that are written as text"},
    };
    const char *what = is_scene ? (is_text ? "a grid scene" : "a scene of pixels")
                                : (is_text ? "a reel of text" : "a reel of images");
    bool suits = true;
    for (size_t i = 0; i < COUNT_OF(uses); i++) {
        if (uses[i].misplaced) {
            Diagnostic *error =
                report_file(input->context->diagnostics, SEVERITY_ERROR, input->name,
                            "`%s` is for %s, but this is %s", uses[i].flag, uses[i].suits, what);
            const char *name = uses[i].flag + strspn(uses[i].flag, "-");
            for (size_t j = 0; is_scene && j < scene_info(input->scene)->param_count; j++) {
                if (strcmp(scene_info(input->scene)->params[j].name, name) == 0) {
                    diagnostic_hint(error, "to set the scene's `param`, write `-D %s=VALUE`", name);
                }
            }
            suits = false;
        }
    }
    return suits;
}

/* Sets `*bytes` to one face of the file, unpacked. */
static bool input_keep_face(AnimInput *input, const char *name, Str file, unsigned number, Str *bytes) {
    Diagnostics *diagnostics = input->context->diagnostics;
    Fonts *fonts = fonts_create();
    if (!fonts) {
        return report_no_memory(diagnostics);
    }
    const char *problem = "the file is empty";
    const Font *font =
        file.length > 0 ? fonts_load_face(fonts, str_from(name), file, number, &problem) : NULL;
    if (font) {
        *bytes = arena_str(&input->arena, font_bytes(font));
    } else {
        report_file(diagnostics, SEVERITY_ERROR, name, "cannot use this as a font: %s", problem);
    }
    fonts_free(fonts);
    return font && (bytes->data || report_no_memory(diagnostics));
}

static bool input_load_font(AnimInput *input, const char *name, Str *bytes) {
    Diagnostics *diagnostics = input->context->diagnostics;
    Str collection;
    unsigned number = 0;
    bool is_face = !files_identity(input->files, name, &(FileIdentity){0}) &&
                   font_name_split(str_from(name), &collection, &number);
    const char *path = is_face ? arena_str(&input->arena, collection).data : name;
    if (!path) {
        return report_no_memory(diagnostics);
    }
    Buffer file = {0};
    bool loaded = files_read_input(input->files, path, LIMIT_FILE_BYTES, &file, diagnostics) &&
                  input_keep_face(input, name, buffer_str(&file), number, bytes);
    buffer_free(&file);
    return loaded;
}

static bool input_load_fonts(AnimInput *input) {
    const Options *options = &input->context->options;
    size_t first = options->font != NULL, count = first + options->fallback_fonts.count;
    if (count == 0) {
        return true;
    }
    Str *files = arena_array(&input->arena, count, sizeof *files);
    if (!files) {
        return report_no_memory(input->context->diagnostics);
    }
    for (size_t i = 0; i < count; i++) {
        if (!input_load_font(input, i < first ? options->font : options->fallback_fonts.items[i - first],
                             &files[i])) {
            return false;
        }
    }
    input->fonts = (FontFiles){files, count};
    return true;
}

static AnimStatus input_read_overlay(AnimInput *input, const char *path) {
    Diagnostics *diagnostics = input->context->diagnostics;
    OverlayScene *overlay = &input->overlay;
    overlay->path = strdup(path);
    if (!overlay->path) {
        report_no_memory(diagnostics);
        return ANIM_FAILED;
    }
    const Format *format = format_of_path(path);
    if (format && !format->is_text) {
        diagnostic_hint(report_file(diagnostics, SEVERITY_ERROR, path,
                                    "`--overlay` takes a scene, but this is named as a %s file",
                                    format->title),
                        "write a scene that shows it with an `image`, `svg` or `video` node");
        return ANIM_BAD_ARGUMENT;
    }
    return files_read_input(input->files, path, LIMIT_FILE_BYTES, &overlay->bytes, diagnostics) ? ANIM_OK
                                                                                                : ANIM_FAILED;
}

/* What can be settled before the input is read. */
static AnimStatus input_take_edits(AnimInput *input) {
    const Options *options = &input->context->options;
    input->edits = options->edits;
    if (options->scale > 0 && (options->edits.width > 0 || options->edits.height > 0)) {
        diagnostic_hint(
            report_file(input->context->diagnostics, SEVERITY_ERROR, NULL,
                        "`--scale` and `--%s` cannot be used together",
                        options->edits.width > 0 ? "width" : "height"),
            "both set the size: give a factor with `--scale`, or pixels with `--width` or `--height`");
        return ANIM_BAD_ARGUMENT;
    }
    return options->overlay ? input_read_overlay(input, options->overlay) : ANIM_OK;
}

/* Keeps the marks that fall within the chosen frames, timed from their start. */
static bool input_keep_marks(AnimInput *input, const Mark *marks, size_t count) {
    if (count == 0) {
        return true;
    }
    input->marks = arena_array(&input->arena, count, sizeof *marks);
    if (!input->marks) {
        return report_no_memory(input->context->diagnostics);
    }
    const FrameSelection *selection = &input->selection;
    for (const Mark *mark = marks; mark < marks + count; mark++) {
        if (!input->context->options.frames.given ||
            (!number_less(mark->time, selection->start) && !number_less(selection->end, mark->time))) {
            input->marks[input->mark_count++] = (Mark){mark->name, mark->time - selection->start};
        }
    }
    return true;
}

static AnimStatus input_choose_frames(AnimInput *input, const Mark *marks, size_t mark_count,
                                      bool cuts_at_times) {
    AnimContext *context = input->context;
    FrameSupply supply = {input->name, input->whole, input->own_fps, marks, mark_count, cuts_at_times};
    if (!frame_choice_resolve(&context->options.frames, &supply, &input->selection, context->diagnostics)) {
        return ANIM_BAD_ARGUMENT;
    }
    return input_keep_marks(input, marks, mark_count) ? ANIM_OK : ANIM_FAILED;
}

static bool input_set_whole(AnimInput *input, FrameSource *source) {
    input->whole = source;
    return chain_add(&input->chain, source);
}

/* ---- Scenes ---- */

static bool input_allows_count(const AnimInput *input, double count, double fps) {
    if (count > LIMIT_FRAMES) {
        char fps_text[NUMBER_TEXT_SIZE];
        char count_text[NUMBER_TEXT_SIZE];
        report_file(input->context->diagnostics, SEVERITY_ERROR, input->name,
                    "at %s fps there are %s frames, which is past the limit of %d",
                    number_text(fps, fps_text), number_text(count, count_text), LIMIT_FRAMES);
    }
    return count <= LIMIT_FRAMES;
}

static bool input_draw_at(AnimInput *input, FrameTimes times) {
    input->times = times;
    return input_set_whole(input, scene_source_create(input->scene, &input->look, &times, input->context));
}

static bool input_draw_whole(AnimInput *input, double fps) {
    const SceneInfo *info = scene_info(input->scene);
    return input_allows_count(input, frame_times_count(info, fps), fps) &&
           input_draw_at(input, frame_times_whole(info, fps));
}

/* Draws the chosen stretch afresh, at the rate that the edits will turn into `fps`. */
static bool input_redraw_selection(AnimInput *input, double fps) {
    FrameRange range = input->selection.range;
    double rate = input_drawing_rate(input, fps);
    bool is_whole = range.count == input->times.count;
    chain_free(&input->chain);
    if (is_whole) {
        if (!input_draw_whole(input, rate)) {
            return false;
        }
    } else {
        FrameTimes times = frame_times_stretch(&input->times, range.first, range.count, rate);
        if (!input_allows_count(input, (double)times.count, rate) || !input_draw_at(input, times)) {
            return false;
        }
    }
    input->selection.range = (FrameRange){0, input->times.count};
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
    AnimStatus status = input_load_fonts(input) ? input_size_scene(input) : ANIM_FAILED;
    if (status != ANIM_OK) {
        return status;
    }
    input->resamples_last = options->fps > 0 && edits_change_time(&input->edits);
    input->own_fps = info->fps;
    input->fps = options->fps > 0 && !input->resamples_last ? options->fps : info->fps;
    status = input_draw_whole(input, input->fps)
                 ? input_choose_frames(input, info->marks, info->mark_count, false)
                 : ANIM_FAILED;
    if (status == ANIM_OK && input->resamples_last && !input_redraw_selection(input, options->fps)) {
        return ANIM_FAILED;
    }
    return status == ANIM_OK ? input_apply_edits(input) : status;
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

const SceneParam *input_param(const AnimInput *input, size_t index) {
    const Scene *scenes[] = {input->scene, input->overlay.scene};
    for (size_t i = 0; i < COUNT_OF(scenes); i++) {
        size_t count = scenes[i] ? scene_info(scenes[i])->param_count : 0;
        if (index < count) {
            return &scene_info(scenes[i])->params[index];
        }
        index -= count;
    }
    return NULL;
}

const char *input_param_name(const AnimInput *input, size_t index) {
    const SceneParam *param = input_param(input, index);
    return param ? param->name : NULL;
}

int input_threads_fitting(const AnimInput *input) {
    return pump_lanes_fitting((int64_t)input->frames->width * input->frames->height);
}

/* For a scene with an overlay. Reports a `-D` that neither has. */
static bool input_takes_define(const AnimInput *input, const char *name) {
    Suggestion suggestion = {.typed = str_from(name)};
    for (size_t i = 0; input_param(input, i); i++) {
        Str param = str_from(input_param(input, i)->name);
        if (utf8_equivalent(param, suggestion.typed)) {
            return true;
        }
        suggestion_offer(&suggestion, param);
    }
    Diagnostic *error =
        report_file(input->context->diagnostics, SEVERITY_ERROR, input->name,
                    "-D sets `%s`, but neither the scene nor its overlay has such a `param`", name);
    if (suggestion.best.data) {
        diagnostic_hint(error, "did you mean `%.*s`?", STR_ARGS(suggestion.best));
    }
    return false;
}

AnimStatus input_check_scene(AnimInput *input, const char *path, Str bytes, const Underlay *underlay) {
    AnimContext *context = input->context;
    AnimStatus status = input_allow_roots(input, path);
    if (status != ANIM_OK) {
        return status;
    }
    CheckRequest request = {
        .name = underlay ? path : input->name,
        .path = path,
        .bytes = bytes,
        .defines = context->defines,
        .define_count = context->define_count,
        .shares_defines = context->shares_defines || (input->overlay.path && (!underlay || input->scene)),
        .traced = (const char *const *)context->traced.items,
        .traced_count = underlay ? 0 : context->traced.count,
        .underlay = underlay,
        .cancel = context_cancel(context),
        .files = input->files,
        .diagnostics = context->diagnostics,
    };
    size_t first = diagnostics_count(context->diagnostics);
    Scene *scene = check_scene(&request);
    diagnostics_sort(context->diagnostics, first);
    *(underlay ? &input->overlay.scene : &input->scene) = scene;
    if (!scene) {
        return request.bad_define ? ANIM_BAD_ARGUMENT : ANIM_FAILED;
    }
    for (size_t i = 0; underlay && input->scene && !context->shares_defines && i < context->define_count;
         i++) {
        if (!input_takes_define(input, context->defines[i].name)) {
            return ANIM_BAD_ARGUMENT;
        }
    }
    return ANIM_OK;
}

AnimStatus input_open_scene(AnimInput *input, const char *path, Str bytes) {
    input->kind = "scene";
    AnimStatus status = input_take_edits(input);
    if (status == ANIM_OK) {
        status = input_check_scene(input, path, bytes, NULL);
    }
    if (status != ANIM_OK) {
        return status;
    }
    if (scene_info(input->scene)->may_extend && !input_extend_for_one_shots(input)) {
        return ANIM_FAILED;
    }
    return input_make_frames(input);
}

/* ---- Reels ---- */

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
        .fonts = input->fonts,
        .theme = options->theme ? &input->theme : NULL,
        .has_foreground = options->foreground.given,
        .has_background = options->background.given,
        .foreground = options_foreground(options),
        .background = options->background.given ? options->background.color : PIXEL_BLACK,
    };
}

static bool has_even_delays(const FrameSource *source) {
    double delay = source->type->time_of(source, 1);
    for (int64_t i = 1; i < source->count; i++) {
        if (!number_equal(source->type->time_of(source, i + 1) - source->type->time_of(source, i), delay)) {
            return false;
        }
    }
    return true;
}

static bool names_frame_number(const FrameEnd *end) {
    return !*end->mark && end->moment.unit == MOMENT_INDEX && end->moment.amount > 0;
}

/* A film or a cast is cut at times even if its frames are evenly spaced, which often depends only on how its
 * file rounds them. */
static bool reel_is_recording(const Reel *reel) {
    return reel->format && (reel->format->is_video || reel->format->recording);
}

/* Without an edit of time, `--frames` numbers the frames at the rate of `--fps`, so that comes first. */
static bool input_time_reel(AnimInput *input, const Reel *reel, double untimed_fps) {
    const Options *options = &input->context->options;
    const FrameChoice *choice = &options->frames;
    bool is_cut_first = choice->given && reel_is_recording(reel) && !names_frame_number(&choice->first) &&
                        !names_frame_number(&choice->last);
    input->resamples_last = options->fps > 0 && (edits_change_time(&input->edits) || is_cut_first);
    if (!reel->is_timed) {
        input->fps = input->own_fps = untimed_fps;
        input->is_still = reel->source->count == 1;
        return true;
    }
    double seconds = frame_duration(reel->source);
    input->own_fps = seconds > 0 ? (double)reel->source->count / seconds : REEL_FPS;
    input->fps = input->resamples_last ? 0 : options->fps;
    return input->fps == 0 ||
           input_set_whole(input, frame_filter_resample(reel->source, input->fps, input->name,
                                                        input->context->diagnostics));
}

static bool input_flatten_images(AnimInput *input) {
    const ColorChoice *background = &input->context->options.background;
    return !background->given || input_set_whole(input, frame_filter_flatten(input->whole, background->color,
                                                                             input->context->diagnostics));
}

static bool input_fits_cell(const AnimInput *input) {
    Vec2 cell = reel_cell(&input->context->options);
    return fmax(cell.x, cell.y) <= MAX_CELL_PIXELS ||
           report_too_many_pixels(input->context->diagnostics, input->name, cell.x * input->whole->columns,
                                  cell.y * input->whole->rows);
}

static AnimStatus input_edit_reel(AnimInput *input, const Reel *reel, double untimed_fps) {
    const Options *options = &input->context->options;
    bool is_text = reel->source->columns > 0;
    input->format = reel->format;
    input->is_timed_reel = reel->is_timed;
    if (!input_suits_options(input, is_text)) {
        return ANIM_BAD_ARGUMENT;
    }
    bool has_drawings = reel_has_drawings(reel->source);
    AnimStatus status = has_drawings ? input_size_drawings(input, reel) : ANIM_OK;
    if (status != ANIM_OK) {
        return status;
    }
    if (!input_time_reel(input, reel, untimed_fps) ||
        !(is_text ? input_fits_cell(input) : input_flatten_images(input))) {
        return ANIM_FAILED;
    }
    if (options->plays.given) {
        input->whole->plays = options->plays.count;
    }
    status = has_drawings ? ANIM_OK : input_size_reel(input, options_cell(options, REEL_CELL, 1));
    if (status == ANIM_OK) {
        bool is_uneven = input->fps == 0 && (reel_is_recording(reel) || !has_even_delays(input->whole));
        status = input_choose_frames(input, reel->marks, reel->mark_count, is_uneven);
    }
    return status == ANIM_OK ? input_apply_edits(input) : status;
}

AnimStatus input_open_reel(AnimInput *input, const char *const *paths, size_t count, Str head,
                           int descriptor) {
    AnimContext *context = input->context;
    const Options *options = &context->options;
    AnimStatus status = input_take_edits(input);
    if (status != ANIM_OK) {
        return status;
    }
    if (!input_load_fonts(input)) {
        return ANIM_FAILED;
    }
    if (options->theme && !theme_load(options->theme, input->files, &input->theme, context->diagnostics)) {
        /* A word that names no file is a wrong value, rather than a wrong input. */
        return file_exists(options->theme) || strpbrk(options->theme, "./") ? ANIM_FAILED : ANIM_BAD_ARGUMENT;
    }
    ReelRequest request = {
        .paths = paths,
        .path_count = count,
        .input_head = head,
        .input_descriptor = descriptor,
        .fps = options->fps > 0 ? options->fps : REEL_FPS,
        .has_fps = options->fps > 0,
        .text = text_options(input),
        .roots = (const char *const *)options->roots.items,
        .root_count = options->roots.count,
        .files = input->files,
        .diagnostics = context->diagnostics,
        .cancel = context_cancel(context),
    };
    Reel reel = {0};
    if (!reel_open(&request, &reel)) {
        return ANIM_FAILED;
    }
    input_set_whole(input, reel.source);
    input->kind = reel.kind;
    return input_edit_reel(input, &reel, request.fps);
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
    chain_free(&input->chain);
    if (input->overlay.scene) {
        scene_free(input->overlay.scene);
    }
    if (input->scene) {
        scene_free(input->scene);
    }
    if (input->files) {
        files_free(input->files);
    }
    buffer_free(&input->overlay.bytes);
    free(input->overlay.path);
    arena_free(&input->arena);
    free(input->results);
    free(input->name);
    free(input);
}
