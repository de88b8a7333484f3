/* A scene as a frame source. */
#ifndef ANIM_API_SCENE_SOURCE_H
#define ANIM_API_SCENE_SOURCE_H

#include "api/context.h"
#include "api/frame_times.h"
#include "cells/cell_painter.h"
#include "engine/engine.h"
#include "frames/source.h"

#define SEEK_STRIDE 64 /* frames stepped between chances to cancel */

/* The scene's own settings, with the options that override them applied. */
typedef struct {
    DrawSettings draw;
    int width, height;           /* pixels */
    int columns, rows;           /* 0 unless on a grid */
    int cell_width, cell_height; /* pixels, on a grid */
    FontFiles fonts;             /* on a grid; borrowed */
    Pixel foreground;            /* on a grid: of the cells that have the default one */
    int plays;
} SceneLook;

/* From now on it serves WANT_SHAPES instead of pixels. Any source but a scene of pixels is left as it is. */
void scene_source_keep_tree(FrameSource *base);

/* The scene and the context are borrowed. Reports and returns NULL on failure. */
FrameSource *scene_source_create(const Scene *scene, const SceneLook *look, const FrameTimes *times,
                                 AnimContext *context);
/* Makes it keep checkpoints, as its frames will be taken in any order. Ignores any other kind of source. */
void scene_source_expect_seeks(FrameSource *base);
/* Moves such a source's engine to a frame, and lends it until the next `take`. NULL on failure. */
Engine *scene_source_seek(FrameSource *base, int64_t index);

#endif
