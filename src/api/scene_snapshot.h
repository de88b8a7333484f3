/* What a scene's frame source hands to its viewers. */
#ifndef ANIM_API_SCENE_SNAPSHOT_H
#define ANIM_API_SCENE_SNAPSHOT_H

#include "api/scene_source.h"
#include "raster/painter.h"

/* A list to draw; or with `clear: false`, the finished pixels or cells, since each depends on the last. */
typedef struct {
    Snapshot base;
    DrawList *list;
    CellGrid cells;
    Pixmap pixels;
    /* With `pixels`: they hold the scene's frames up to `frame`, and differ from those up to `earlier_frame`
     * only within `damage`. */
    int64_t frame, earlier_frame;
    Damage damage;
} SceneSnapshot;

/* Gives up one share. Accepts NULL. */
void scene_snapshot_release(SceneSnapshot *snapshot);

/* One that stops within a frame when the context's call is cancelled. Reports and returns NULL on failure. */
Painter *scene_painter_create(AnimContext *context);

/* `look` is borrowed. These three are members of FrameSourceType. */
Viewer *scene_viewer_create(const SceneLook *look, unsigned wants, AnimContext *context);
bool scene_viewer_show(Viewer *opaque, Snapshot *taken, Picture *picture);
void scene_viewer_free(Viewer *opaque);

#endif
