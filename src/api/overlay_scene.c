/* `--overlay`: checks the scene against what lies under it, and draws it there at the final scale. */
#include "api/edits.h"
#include "api/sizing.h"
#include "base/limits.h"
#include "base/number.h"
#include "frames/overlay.h"

#include <stdlib.h>

static double scene_seconds(const SceneInfo *info) {
    return (double)info->frame_count / info->fps;
}

/* Whether the scene's `duration` is other than `seconds`, which it would round to its own frames. */
static bool lasts_other_than(const SceneInfo *info, double seconds) {
    return !number_less(fabs(scene_seconds(info) - seconds), 1 / info->fps);
}

static AnimStatus overlay_check(AnimInput *input, double duration) {
    Vec2 own = input->sizing.own;
    if (own.x * own.y > (double)LIMIT_IMAGE_PIXELS) {
        report_too_many_pixels(input->context->diagnostics, input->name, own.x, own.y);
        return ANIM_FAILED;
    }
    OverlayScene *overlay = &input->overlay;
    overlay->underlay = (Underlay){(int)own.x, (int)own.y, duration};
    return input_check_scene(input, overlay->path, buffer_str(&overlay->bytes), &overlay->underlay);
}

/* A still has no length of its own, so it lasts as long as the overlay. Anything else cuts the overlay off.
 */
static bool chain_fit_length(SourceChain *chain, const AnimInput *input, double fps) {
    const SceneInfo *info = scene_info(input->overlay.scene);
    Diagnostics *diagnostics = input->context->diagnostics;
    double seconds = scene_seconds(info), duration = frame_duration(chain_top(chain));
    if (seconds < duration || !lasts_other_than(info, duration) || input->selection.is_instant) {
        return true;
    }
    if (input->is_still) {
        return chain_add(chain, frame_filter_sample(chain_top(chain), 1, 1, seconds, diagnostics)) &&
               (fps == 0 ||
                chain_add(chain, frame_filter_resample(chain_top(chain), fps, input->name, diagnostics)));
    }
    char own[NUMBER_TEXT_SIZE], under[NUMBER_TEXT_SIZE];
    report_file(diagnostics, SEVERITY_NOTE, input->overlay.path,
                "this overlay lasts %ss, so it is cut off where the input ends, at %ss",
                number_text(seconds, own), number_text(duration, under));
    return true;
}

/* One that is shorter than the input plays as it would alone, and then stays on its last frame. */
static double overlay_time_at(const SceneInfo *info, double time, double duration) {
    double seconds = scene_seconds(info), last = scene_last_frame_time(info);
    if (seconds < duration && lasts_other_than(info, duration)) {
        bool is_over = info->plays > 0 && !number_less(time, seconds * info->plays);
        time = is_over ? last : number_modulo(time, seconds);
    }
    return info->shows_end ? fmin(time, last) : time;
}

static bool chain_crop_to(SourceChain *chain, const FrameSource *under, Diagnostics *diagnostics) {
    FrameSource *top = chain_top(chain);
    Rect area =
        rect_intersect((Rect){0, 0, top->width, top->height}, (Rect){0, 0, under->width, under->height});
    return (area.right == top->width && area.bottom == top->height) ||
           chain_add(chain, frame_filter_crop(top, area, diagnostics));
}

/* Adds the overlay's own pictures, in the pixels of `under`. */
static bool chain_draw_overlay(SourceChain *chain, const AnimInput *input, const FrameSource *under,
                               const FrameTimes *times) {
    const OverlayScene *overlay = &input->overlay;
    const SceneInfo *info = scene_info(overlay->scene);
    AnimContext *context = input->context;
    Vec2 scale = {info->scale * under->width / input->sizing.own.x,
                  info->scale * under->height / input->sizing.own.y};
    SceneLook look = {.draw.scale = fmax(scale.x, scale.y), .fonts = input->fonts, .foreground = PIXEL_WHITE};
    if (info->on_grid) {
        Vec2 cell = {fmax(1, number_round(info->cell.x * scale.x)),
                     fmax(1, number_round(info->cell.y * scale.y))};
        chain->placements[1] = (ShapePlacement){
            MATRIX_IDENTITY, {cell.x * info->width, cell.y * info->height}, input->fonts, cell};
        return look_size_grid(&look, info, cell, overlay->path, context->diagnostics) &&
               frame_size_fits(look.width, look.height, overlay->path, context->diagnostics) &&
               chain_add(chain, scene_source_create(overlay->scene, &look, times, context)) &&
               chain_add(chain, frame_filter_drop_cells(chain_top(chain), context->diagnostics)) &&
               chain_crop_to(chain, under, context->diagnostics);
    }
    int width = (int)number_clamp(number_round(info->width * scale.x), 1, under->width);
    int height = (int)number_clamp(number_round(info->height * scale.y), 1, under->height);
    /* Rounding the cells of text may stretch it one way. The overlay is then drawn larger and squeezed. */
    Vec2 drawn = {width * look.draw.scale / scale.x, height * look.draw.scale / scale.y};
    bool is_stretched = drawn.x - width > 2 || drawn.y - height > 2;
    if (is_stretched && !frame_size_fits(drawn.x, drawn.y, overlay->path, context->diagnostics)) {
        return false;
    }
    look.draw.scale = is_stretched ? look.draw.scale : scale.x;
    look.width = is_stretched ? (int)number_round(drawn.x) : width;
    look.height = is_stretched ? (int)number_round(drawn.y) : height;
    chain->placements[1] =
        (ShapePlacement){{(double)width / look.width, 0, 0, (double)height / look.height, 0, 0},
                         .size = {look.width, look.height}};
    return chain_add(chain, scene_source_create(overlay->scene, &look, times, context)) &&
           (!is_stretched || chain_add(chain, frame_filter_resize(chain_top(chain), width, height,
                                                                  overlay->path, context->diagnostics)));
}

static bool chain_composite(SourceChain *chain, const AnimInput *input, const double *moments,
                            int64_t count) {
    const SceneInfo *info = scene_info(input->overlay.scene);
    FrameSource *under = chain_top(chain);
    chain->overlay_times = calloc((size_t)count, sizeof(double));
    if (!chain->overlay_times) {
        return report_no_memory(input->context->diagnostics);
    }
    for (int64_t i = 0; i < count; i++) {
        chain->overlay_times[i] = overlay_time_at(info, moments[i], frame_duration(under));
    }
    FrameTimes times = {
        .fps = info->fps, .count = count, .total = (double)count / info->fps, .listed = chain->overlay_times};
    PumpSettings pump = input_pump(input, under);
    return chain_draw_overlay(chain, input, under, &times) &&
           chain_add(chain, frame_filter_overlay(under, chain_top(chain), moments, &pump));
}

/* A caption that fades in would otherwise be missing without a word. */
static void note_frozen_overlay(const AnimInput *input) {
    if (scene_info(input->overlay.scene)->moves) {
        diagnostic_hint(
            report_file(input->context->diagnostics, SEVERITY_NOTE, input->overlay.path,
                        "the result is one picture, so it shows this overlay only as it is at 0s"),
            "to skip a node's entrance, give it `start: -1s`");
    }
}

AnimStatus chain_add_overlay(SourceChain *chain, AnimInput *input, double fps) {
    const FrameSource *under = chain_top(chain);
    double duration = frame_duration(under);
    if (!frame_size_fits(under->width, under->height, input->name, input->context->diagnostics)) {
        return ANIM_FAILED;
    }
    bool is_first = !input->overlay.scene;
    if (is_first) {
        AnimStatus status = overlay_check(input, duration);
        if (status != ANIM_OK || !chain_fit_length(chain, input, fps)) {
            return status != ANIM_OK ? status : ANIM_FAILED;
        }
    }
    /* One picture that is asked for stays one picture. */
    bool is_one = input->selection.is_instant || (input->is_still && chain_top(chain) == under);
    int64_t count;
    double *moments =
        overlay_moments(chain_top(chain), fps > 0 || is_one ? 0 : scene_info(input->overlay.scene)->fps,
                        &count, input->overlay.path, input->context->diagnostics);
    bool is_drawn = moments && chain_composite(chain, input, moments, count);
    free(moments);
    if (is_drawn && is_first && is_one) {
        note_frozen_overlay(input);
    }
    return is_drawn ? ANIM_OK : ANIM_FAILED;
}
