/* What the rest of the library may do with a checked scene. */
#include "scene/scene.h"

#include "base/limits.h"

#include <stdlib.h>

const SceneInfo *scene_info(const Scene *scene) {
    return &scene->info;
}

bool scene_extend(Scene *scene, double time) {
    SceneInfo *info = &scene->info;
    double frames = number_frame_ceil(time, info->fps) + 1;
    if (frames > (double)info->frame_count && frames <= LIMIT_FRAMES) {
        info->duration = time;
        info->shows_end = true;
        info->frame_count = (int64_t)frames;
    }
    return frames <= LIMIT_FRAMES;
}

void scene_free(Scene *scene) {
    if (scene) {
        for (Asset *asset = scene->assets, *next; asset; asset = next) {
            next = asset->next;
            asset->type->free(asset);
        }
        fonts_free(scene->fonts);
        arena_free(&scene->arena);
        free(scene);
    }
}
