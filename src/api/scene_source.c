#include "api/scene_source.h"

#include "api/trails.h"
#include "base/number.h"

#include <stdlib.h>

typedef struct {
    FrameSource base;
    const SceneInfo *info;
    SceneLook look;
    FrameTimes times;
    AnimContext *context;
    Engine *engine;
    double engine_time;
    Trails trails;
} SceneSource;

static bool source_seek(SceneSource *source, double time) {
    double fps = source->info->fps;
    int64_t from = number_less(time, source->engine_time) ? 0 : (int64_t)(source->engine_time * fps);
    for (int64_t frame = from + SEEK_STRIDE; number_less((double)frame / fps, time); frame += SEEK_STRIDE) {
        source->engine_time = (double)frame / fps;
        if (!engine_seek(source->engine, source->engine_time) || !context_keeps_going(source->context)) {
            return false;
        }
    }
    source->engine_time = time;
    return engine_seek(source->engine, time);
}

static bool take_list(SceneSource *source, double time, SceneSnapshot *snapshot) {
    if (!source_seek(source, time)) {
        return false;
    }
    snapshot->list = engine_draw(source->engine, &source->look.draw);
    if (!snapshot->list) {
        return false;
    }
    snapshot->base.weight = snapshot->list->arena.size + snapshot->list->capacity * sizeof(DrawItem);
    return true;
}

static bool take_trails(SceneSource *source, double time, SceneSnapshot *snapshot) {
    double fps = source->info->fps;
    int64_t frame = (int64_t)number_floor(time * fps);
    source->engine_time = (double)frame / fps;
    return trails_take(&source->trails, source->engine, fps, frame, snapshot);
}

/* At a low rate, frames of the scene follow the last picture, and their assertions count too. */
static bool run_unpictured_end(SceneSource *source, int64_t index, double time) {
    double end = scene_last_frame_time(source->info);
    bool is_last = source->times.reaches_end && index == source->times.count - 1;
    return !is_last || !number_less(time, end) || source_seek(source, end);
}

static Snapshot *scene_source_take(FrameSource *base, int64_t index) {
    SceneSource *source = (SceneSource *)base;
    SceneSnapshot *snapshot = calloc(1, sizeof *snapshot);
    if (!snapshot) {
        report_no_memory(source->context->diagnostics);
        return NULL;
    }
    double time = frame_times_scene_time(&source->times, index);
    bool taken =
        source->info->clear ? take_list(source, time, snapshot) : take_trails(source, time, snapshot);
    if (!taken || !run_unpictured_end(source, index, time)) {
        scene_snapshot_release(snapshot);
        return NULL;
    }
    return &snapshot->base;
}

static double scene_source_time_of(const FrameSource *base, int64_t index) {
    return frame_times_show_time(&((const SceneSource *)base)->times, index);
}

static Viewer *scene_source_viewer_create(FrameSource *base, unsigned wants) {
    SceneSource *source = (SceneSource *)base;
    return scene_viewer_create(&source->look, wants, source->context);
}

static void scene_source_discard(FrameSource *base, Snapshot *snapshot) {
    (void)base;
    scene_snapshot_release((SceneSnapshot *)snapshot);
}

static void scene_source_free(FrameSource *base) {
    SceneSource *source = (SceneSource *)base;
    trails_free(&source->trails);
    engine_free(source->engine);
    free(source);
}

static const FrameSourceType scene_source_type = {
    .take = scene_source_take,
    .time_of = scene_source_time_of,
    .viewer_create = scene_source_viewer_create,
    .show = scene_viewer_show,
    .viewer_free = scene_viewer_free,
    .discard = scene_source_discard,
    .free = scene_source_free,
};

FrameSource *scene_source_create(const Scene *scene, const SceneLook *look, const FrameTimes *times,
                                 AnimContext *context) {
    Diagnostics *diagnostics = context->diagnostics;
    SceneSource *source = calloc(1, sizeof *source);
    if (!source) {
        report_no_memory(diagnostics);
        return NULL;
    }
    source->engine = engine_create(scene, diagnostics);
    if (!source->engine) {
        free(source);
        return NULL;
    }
    source->info = scene_info(scene);
    source->look = *look;
    source->times = *times;
    source->context = context;
    source->trails = (Trails){.look = &source->look, .context = context};
    source->base = (FrameSource){
        .type = &scene_source_type,
        .width = look->width,
        .height = look->height,
        .columns = look->columns,
        .rows = look->rows,
        .count = times->count,
        .whole_count = times->count,
        .plays = look->plays,
        .opaque =
            look->draw.has_background ? pixel_alpha(look->draw.background) == 255 : source->info->opaque,
    };
    return &source->base;
}
