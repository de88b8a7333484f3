/* What can be known of a checked scene without running it. */
#ifndef ANIM_SCENE_SCENE_INFO_H
#define ANIM_SCENE_SCENE_INFO_H

#include "base/color.h"
#include "base/geometry.h"
#include "frames/source.h"

typedef struct Scene Scene;

typedef struct {
    const char *name;
    const char *type;  /* "number", "string"… */
    const char *value; /* the one in force, as text */
} SceneParam;

typedef struct {
    bool on_grid;
    int width, height; /* in units, before `scale`; on a grid, in cells */
    Vec2 cell;         /* on a grid, pixels per cell before `scale` */
    double scale;
    double fps;
    int64_t frame_count;
    /* How far `--fps` pictures reach, in seconds: up to just before `duration`, or with `shows_end`, to the
     * first picture at or after it, which shows the last pose. */
    double duration;
    bool shows_end;
    bool may_extend; /* the duration is a default, and a one-shot that is asked for as the scene runs may
                        outlast it */
    int plays;       /* 0 is forever */
    bool moves;      /* something in it depends on the time */
    bool clear;
    bool pixelate; /* it is drawn at a scale of 1, and then enlarged */
    bool opaque;   /* the background always is */
    const SceneParam *params;
    size_t param_count;
    const Mark *marks; /* those of its timelines, in order of time */
    size_t mark_count;
} SceneInfo;

const SceneInfo *scene_info(const Scene *scene);
/* Makes a scene that `may_extend` show its pose at `time`. False if that passes the limit of frames. */
bool scene_extend(Scene *scene, double time);
void scene_free(Scene *scene);

#endif
