/* Runs a scene: all that changes lives in an Engine, stepped in order. A scene's engines share one thread at
 * a time. */
#ifndef ANIM_ENGINE_ENGINE_H
#define ANIM_ENGINE_ENGINE_H

#include "base/diagnostics.h"
#include "draw/draw_list.h"
#include "scene/scene_info.h"

typedef struct Engine Engine;

/* Both are borrowed. Failures, here and below, are reported to `diagnostics`. */
Engine *engine_create(const Scene *scene, Diagnostics *diagnostics);
void engine_free(Engine *engine);
/* Frees the memory of its videos. They open again when they are next drawn. */
void engine_close_videos(Engine *engine);

/* Moves to `time` seconds, on a frame or between two, checking the assertions of the frames on the way.
 * Going back starts from a checkpoint, or else over. A time past the last frame is fine. */
bool engine_seek(Engine *engine, double time);

/* As engine_seek, but without assertions. `until` is when the one-shots that then play or wait will have
 * ended, or else `time`. */
bool engine_seek_without_assertions(Engine *engine, double time, double *until);

typedef struct {
    double scale; /* output pixels per unit; unused on a grid */
    bool has_background;
    Pixel background; /* instead of the scene's */
    bool keeps_tree;  /* see `is_group` in DrawItem */
} DrawSettings;

/* The picture at the present time, for the caller to free before the scene. NULL on failure. */
DrawList *engine_draw(Engine *engine, const DrawSettings *settings);

/* Append the traced expressions' CSV columns, each after a comma, with no line end: their names, or their
 * values at the present time. */
void engine_trace_header(const Engine *engine, Buffer *out);
bool engine_trace_row(Engine *engine, Buffer *out);

#endif
