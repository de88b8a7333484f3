#include "scene/scene.h"

#include <stdlib.h>

const SceneInfo *scene_info(const Scene *scene) {
    return &scene->info;
}

void scene_free(Scene *scene) {
    if (scene) {
        fonts_free(scene->fonts);
        arena_free(&scene->arena);
        free(scene);
    }
}
