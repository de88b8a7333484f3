/* The canvas of a scene with `clear: false`. It gathers the scene's own frames in order, so every range and
 * rate pictures the same trails. */
#ifndef ANIM_API_TRAILS_H
#define ANIM_API_TRAILS_H

#include "api/scene_snapshot.h"
#include "raster/painter.h"

/* Set `look` and `context`, which are borrowed, and zero the rest. */
typedef struct {
    const SceneLook *look;
    AnimContext *context;
    int64_t drawn; /* how many of the scene's frames the canvas holds */
    Painter *painter;
    Pixmap pixels;
    CellGrid cells;
} Trails;

/* Draws the scene's frames up to and including `frame`, and copies the result into `snapshot`. */
bool trails_take(Trails *trails, Engine *engine, double fps, int64_t frame, SceneSnapshot *snapshot);
void trails_free(Trails *trails);

#endif
