#include "api/edits.h"

#include "base/number.h"
#include "codec/format.h"
#include "frames/wrapper.h"
#include "scene/scene.h"
#include "scene/video.h"

#include <stdlib.h>

#define LARGE_PICTURE 500000             /* pixels */
#define LANES_BYTES ((double)(76 << 20)) /* for all the threads that encode an edited recording */
#define LANE_BYTES_PER_PIXEL 32          /* a picture, its changes, and what the hungriest encoder needs */
#define LANE_FIXED_BYTES (4 << 20)       /* tables, snapshots and packets */
#define MOST_BOUNDED_PIXELS 2000000      /* larger pictures pass 128 MB even on one thread */
#define MOST_SPREAD 1.05                 /* cells that are widened by more than this make words look loose */

bool chain_add(SourceChain *chain, FrameSource *source) {
    if (source) {
        chain->sources[chain->count++] = source;
    }
    return source != NULL;
}

void chain_free(SourceChain *chain) {
    while (chain->count > 0) {
        FrameSource *source = chain->sources[--chain->count];
        source->type->free(source);
    }
    free(chain->overlay_times);
    chain->overlay_times = NULL;
}

/* A spool fills on whichever thread takes its first frame, within a stage of the export. */
static bool quiet_progress(void *context, const char *stage, int64_t done, int64_t total) {
    (void)stage;
    (void)done;
    (void)total;
    return context_keeps_going(context);
}

static double pixels_in(const FrameSource *source) {
    return (double)source->width * source->height;
}

static bool is_large_animation(const Format *format, double pixels) {
    return pixels >= LARGE_PICTURE && format && format->is_timed && format->decoder && !format->is_video;
}

/* One with at least `least` pixels. */
static bool plays_large_animation(const Scene *scene, double least) {
    for (const Asset *asset = scene->assets; asset; asset = asset->next) {
        const Video *video = video_of_asset(asset);
        double pixels = asset->size.x * asset->size.y;
        if (video && pixels >= least && is_large_animation(format_of_path(video->request.path), pixels)) {
            return true;
        }
    }
    return false;
}

/* Whether `edited` is made from a large animated image no smaller than itself, which is much of the work. */
static bool comes_from_large_animation(const FrameSource *edited, const AnimInput *input) {
    if (input->scene) {
        return input->whole->columns == 0 && plays_large_animation(input->scene, pixels_in(edited));
    }
    return is_large_animation(input->format, pixels_in(input->whole)) &&
           pixels_in(edited) <= pixels_in(input->whole);
}

/* How many threads keep an edited recording under 128 MB. Where none would, 0 puts no limit on them. */
static int lanes_fitting(const FrameSource *source) {
    double pixels = pixels_in(source);
    return pixels > MOST_BOUNDED_PIXELS
               ? 0
               : (int)(LANES_BYTES / (pixels * LANE_BYTES_PER_PIXEL + LANE_FIXED_BYTES));
}

PumpSettings input_pump(const AnimInput *input, const FrameSource *edited) {
    AnimContext *context = input->context;
    int threads = context_threads(context);
    int most = comes_from_large_animation(edited, input) ? lanes_fitting(edited) : 0;
    return (PumpSettings){.threads = most > 0 && most < threads ? most : threads,
                          .diagnostics = context->diagnostics,
                          .progress = context_progress,
                          .progress_context = context,
                          .share = context->thread_share};
}

static double edits_speed(const Edits *edits) {
    return edits->speed > 0 ? edits->speed : 1;
}

double input_drawing_rate(const AnimInput *input, double fps) {
    double rate = fps / edits_speed(&input->edits);
    /* At a rate below the scene's own, each frame of a motion would pass for a pause. */
    return input->edits.max_idle.amount > 0 ? rate * fmax(1, number_ceil(input->own_fps / rate)) : rate;
}

static bool chain_crop(SourceChain *chain, const AnimInput *input) {
    FrameSource *top = chain_top(chain);
    Rect crop = input->sizing.crop;
    Diagnostics *diagnostics = input->context->diagnostics;
    return rect_is_empty(crop) ||
           chain_add(chain, top->columns > 0 ? frame_filter_crop_cells(top, crop, diagnostics)
                                             : frame_filter_crop(top, crop, diagnostics));
}

static bool chain_limit_idle(SourceChain *chain, const AnimInput *input, Mark *marks, size_t mark_count) {
    double limit = moment_seconds(input->edits.max_idle, input->own_fps);
    PumpSettings pump = input_pump(input, chain_top(chain));
    return limit == 0 ||
           chain_add(chain, frame_filter_limit_idle(chain_top(chain), limit, marks, mark_count, &pump));
}

static bool chain_change_speed(SourceChain *chain, const AnimInput *input, Mark *marks, size_t mark_count) {
    double speed = input->edits.speed;
    for (size_t i = 0; speed > 0 && i < mark_count; i++) {
        marks[i].time /= speed;
    }
    return speed == 0 ||
           chain_add(chain, frame_filter_speed(chain_top(chain), speed, input->context->diagnostics));
}

static void marks_reverse(Mark *marks, size_t count, double duration) {
    for (size_t i = 0; i < (count + 1) / 2; i++) {
        Mark early = marks[i], late = marks[count - 1 - i];
        marks[i] = (Mark){late.name, fmax(0, duration - late.time)};
        marks[count - 1 - i] = (Mark){early.name, fmax(0, duration - early.time)};
    }
}

static bool chain_turn(SourceChain *chain, const AnimInput *input, Mark *marks, size_t mark_count) {
    const Edits *edits = &input->edits;
    Diagnostics *diagnostics = input->context->diagnostics;
    if (!edits->reverse && !edits->bounce) {
        return true;
    }
    if (edits->reverse) {
        marks_reverse(marks, mark_count, frame_duration(chain_top(chain)));
    }
    PumpSettings pump = input_pump(input, chain_top(chain));
    pump.progress = quiet_progress;
    /* A reel of text goes back quickly by itself. */
    bool needs_spool = input->scene || chain_top(chain)->columns == 0;
    return (!needs_spool ||
            chain_add(chain, chain->keeps_shapes ? frame_filter_backtrack(chain_top(chain), diagnostics)
                                                 : frame_filter_spool(chain_top(chain), &pump))) &&
           (!edits->reverse || chain_add(chain, frame_filter_reverse(chain_top(chain), diagnostics))) &&
           (!edits->bounce ||
            chain_add(chain, frame_filter_bounce(chain_top(chain), input->name, diagnostics)));
}

static bool chain_resize_pixels(SourceChain *chain, const AnimInput *input) {
    const Sizing *sizing = &input->sizing;
    FrameSource *top = chain_top(chain);
    Diagnostics *diagnostics = input->context->diagnostics;
    if (sizing->width > 0) {
        return chain_add(chain,
                         frame_filter_resize(top, sizing->width, sizing->height, input->name, diagnostics));
    }
    return sizing->scale == 0 ||
           chain_add(chain, frame_filter_scale(top, sizing->scale, input->name, diagnostics));
}

/* An animated image is composited frame by frame on one thread. Editing it there too keeps its large pictures
 * from the other threads. They only encode, so that few are needed to keep up, and memory can be bounded. */
static bool chain_show_early(SourceChain *chain, const AnimInput *input) {
    const FrameSource *top = chain_top(chain);
    bool is_redrawn = input->scene || input->overlay.path || pixels_in(top) < pixels_in(input->whole);
    if (chain->keeps_shapes || !comes_from_large_animation(top, input)) {
        return true;
    }
    if (!chain_add(chain, frame_filter_show_early(chain_top(chain), input->context->diagnostics))) {
        return false;
    }
    chain_top(chain)->most_lanes = is_redrawn ? lanes_fitting(top) : 0;
    return true;
}

static bool chain_paint_cells(SourceChain *chain, const AnimInput *input, int cell_width, int cell_height) {
    chain->placements[0].cell = (Vec2){cell_width, cell_height};
    return chain_add(chain, frame_filter_paint_cells(chain_top(chain), cell_width, cell_height, input->fonts,
                                                     input->name, input->context->diagnostics));
}

/* Cropping and spooling text keep only its cells, and a new size needs new glyphs. */
static bool chain_paint_text(SourceChain *chain, const AnimInput *input) {
    const Sizing *sizing = &input->sizing;
    const FrameSource *text = chain_top(chain);
    if (sizing->width == 0) {
        bool has_pixels = rect_is_empty(sizing->crop) && !input->edits.reverse && !input->edits.bounce;
        return has_pixels ||
               chain_paint_cells(chain, input, text->width / text->columns, text->height / text->rows);
    }
    int width = sizing->width / text->columns, height = sizing->height / text->rows;
    if (sizing->width % text->columns == 0 && sizing->height % text->rows == 0) {
        return chain_paint_cells(chain, input, width, height);
    }
    if (sizing->width > MOST_SPREAD * width * text->columns ||
        sizing->height > MOST_SPREAD * (height + 0.5) * text->rows || height == 0) {
        return chain_paint_cells(chain, input, 2 * sizing->width / text->columns + 1,
                                 2 * sizing->height / text->rows + 1) &&
               chain_resize_pixels(chain, input);
    }
    return chain_paint_cells(chain, input, width, height) &&
           chain_add(chain, frame_filter_spread_cells(chain_top(chain), sizing->width, sizing->height,
                                                      input->name, input->context->diagnostics));
}

/* The edits between `--frames` and `--fps`. Resizing commutes with those of time, so it goes where it costs
 * least: pictures are spooled at the smaller of their two sizes. */
static bool chain_edit(SourceChain *chain, const AnimInput *input, Mark *marks, size_t mark_count) {
    const Sizing *sizing = &input->sizing;
    bool is_text = chain_top(chain)->columns > 0;
    bool shrinks = !is_text && (sizing->width > 0 ? sizing->width < sizing->own.x : sizing->scale < 1);
    bool turns = input->edits.reverse || input->edits.bounce;
    if (!chain_crop(chain, input) || !chain_limit_idle(chain, input, marks, mark_count) ||
        !chain_change_speed(chain, input, marks, mark_count) ||
        (shrinks && !chain_resize_pixels(chain, input)) || (turns && !chain_show_early(chain, input)) ||
        !chain_turn(chain, input, marks, mark_count)) {
        return false;
    }
    return is_text ? chain_paint_text(chain, input) : shrinks || chain_resize_pixels(chain, input);
}

/* A spool's pictures are finished already, unless something is drawn over them. */
static bool chain_finish(SourceChain *chain, const AnimInput *input) {
    return ((input->edits.reverse || input->edits.bounce) && !input->overlay.path) ||
           chain_show_early(chain, input);
}

static bool has_rate(const FrameSource *source, double fps) {
    for (int64_t i = 1; i <= source->count; i++) {
        if (!number_equal(source->type->time_of(source, i), (double)i / fps)) {
            return false;
        }
    }
    return true;
}

/* Of `frames`, without `--fps`; 0 if they have delays of their own. */
static double input_edited_rate(const AnimInput *input) {
    double fps = input->fps * edits_speed(&input->edits);
    if (fps == 0 || has_rate(input->frames, fps)) {
        return fps;
    }
    fps = input->overlay.scene ? scene_info(input->overlay.scene)->fps : 0;
    return fps > 0 && has_rate(input->frames, fps) ? fps : 0;
}

static AnimStatus chain_edit_all(SourceChain *chain, AnimInput *input, FrameSource *whole, Mark *marks,
                                 size_t mark_count) {
    Diagnostics *diagnostics = input->context->diagnostics;
    const FrameSelection *selection = &input->selection;
    FrameSource *chosen = selection->is_cut
                              ? frame_filter_cut(whole, selection->start, selection->end, diagnostics)
                              : frame_filter_range(whole, selection->range, diagnostics);
    if (!chain_add(chain, chosen) || !chain_edit(chain, input, marks, mark_count)) {
        return ANIM_FAILED;
    }
    if (input->resamples_last && !chain_add(chain, frame_filter_resample(chain_top(chain), input->asked_fps,
                                                                         input->name, diagnostics))) {
        return ANIM_FAILED;
    }
    AnimStatus status = input->overlay.path ? chain_add_overlay(chain, input, input->asked_fps) : ANIM_OK;
    return status == ANIM_OK && !chain_finish(chain, input) ? ANIM_FAILED : status;
}

AnimStatus input_apply_edits(AnimInput *input) {
    input->asked_fps = input->context->options.fps;
    AnimStatus status = chain_edit_all(&input->chain, input, input->whole, input->marks, input->mark_count);
    if (status == ANIM_OK) {
        input->frames = chain_top(&input->chain);
        input->fps = input->asked_fps > 0 ? input->asked_fps : input_edited_rate(input);
    }
    return status;
}

/* A chain as one source, which owns it. */
typedef struct {
    FrameWrapper wrapper;
    SourceChain chain;
} ChainSource;

static void chain_source_free(FrameSource *base) {
    chain_free(&((ChainSource *)base)->chain);
    free(base);
}

static bool chain_edit_at_rate(SourceChain *chain, AnimInput *input, double fps) {
    FrameRange range = input->selection.range;
    FrameTimes times =
        frame_times_slower(&input->times, range.first, range.count, input_drawing_rate(input, fps));
    if (!chain_add(chain, scene_source_create(input->scene, &input->look, &times, input->context)) ||
        !chain_edit(chain, input, NULL, 0)) {
        return false;
    }
    /* The length of these two depends on the rate. */
    if (input->edits.max_idle.amount > 0 || input->edits.bounce) {
        double duration = frame_duration(input->frames);
        if (!chain_add(chain, frame_filter_sample(chain_top(chain), fps, frame_times_fitting(duration, fps),
                                                  duration, input->context->diagnostics))) {
            return false;
        }
    }
    return (!input->overlay.path || chain_add_overlay(chain, input, fps) == ANIM_OK) &&
           chain_finish(chain, input);
}

FrameSource *input_frames_at_rate(AnimInput *input, double fps) {
    ChainSource *source = calloc(1, sizeof *source);
    if (!source) {
        report_no_memory(input->context->diagnostics);
        return NULL;
    }
    if (!chain_edit_at_rate(&source->chain, input, fps)) {
        chain_source_free(&source->wrapper.base);
        return NULL;
    }
    frame_wrapper_init(&source->wrapper, chain_top(&source->chain));
    source->wrapper.type.free = chain_source_free;
    return &source->wrapper.base;
}

/* What keeps the scene from being shapes, or NULL. */
static const char *scene_needs_pixels(const Scene *scene) {
    const SceneInfo *info = scene ? scene_info(scene) : NULL;
    return info && !info->on_grid && !info->clear ? "a scene with `clear: false`" : NULL;
}

static bool input_has_shapes(const AnimInput *input, const char *path) {
    const char *what = input->scene || input->whole->columns > 0  ? scene_needs_pixels(input->scene)
                       : input->format && input->format->is_video ? "a film"
                                                                  : "a reel of images";
    const char *name = what ? input->name : input->overlay.path;
    what = what ? what : scene_needs_pixels(input->overlay.scene);
    if (what) {
        diagnostic_hint(report_file(input->context->diagnostics, SEVERITY_ERROR, path,
                                    "`%s` is %s, which has no vector form", name, what),
                        "write it as `.webp`, `.gif` or `.mp4`");
    }
    return !what;
}

FrameSource *input_frames_as_shapes(AnimInput *input, const char *path) {
    if (!input_has_shapes(input, path)) {
        return NULL;
    }
    ChainSource *source = calloc(1, sizeof *source);
    if (!source) {
        report_no_memory(input->context->diagnostics);
        return NULL;
    }
    SourceChain *chain = &source->chain;
    chain->keeps_shapes = true;
    if ((input->scene &&
         !chain_add(chain, scene_source_create(input->scene, &input->look, &input->times, input->context))) ||
        chain_edit_all(chain, input, input->scene ? chain_top(chain) : input->whole, NULL, 0) != ANIM_OK) {
        chain_source_free(&source->wrapper.base);
        return NULL;
    }
    /* Only now, since some edits look at the pixels while they are set up. */
    for (size_t i = 0; i < chain->count; i++) {
        scene_source_keep_tree(chain->sources[i]);
    }
    frame_wrapper_init(&source->wrapper, chain_top(chain));
    FrameSource *frames = &source->wrapper.base;
    Rect crop = input->whole->columns > 0 ? (Rect){0} : input->sizing.crop;
    chain->placements[0] = (ShapePlacement){{1, 0, 0, 1, -crop.left, -crop.top},
                                            {crop.left + frames->width, crop.top + frames->height},
                                            input->fonts,
                                            chain->placements[0].cell};
    frames->placements = chain->placements;
    frames->most_lanes = 1;
    source->wrapper.type.free = chain_source_free;
    return frames;
}
