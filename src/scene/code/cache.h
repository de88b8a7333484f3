/* Keeps what a scene's `code` nodes have laid out, so that code which a timeline changes costs nothing while
 * it is still. Draw lists on other threads point into it, so nothing leaves it before the scene is freed. It
 * is bounded instead: what doesn't fit is made again in each frame. */
#ifndef ANIM_SCENE_CODE_CACHE_H
#define ANIM_SCENE_CODE_CACHE_H

#include "scene/scene.h"

typedef struct CodeCache CodeCache;

/* The scene's own, which it frees with its assets. NULL without memory. */
CodeCache *code_cache_of(Scene *scene);

/* Two things are the same if their makers and both runs of bytes are. */
typedef struct {
    Str settings, text;
} CacheKey;

/* Makes something in `arena`. The call's own arena is for what it needs meanwhile. */
typedef const void *CacheMaker(const Call *call, Arena *arena, const void *data);

/* Finds it, or makes it. It is kept if `keep` asks for that and there is room. A key that holds a pointer may
 * be kept only if what it points to lasts as long as the scene. */
const void *code_cache_get(const Call *call, CodeCache *cache, CacheMaker *make, const void *data,
                           CacheKey key, bool keep);
/* Whether `node` has asked about this key, and no other, in the last few frames. What changes in every frame
 * is not worth keeping. */
bool code_cache_is_steady(const Call *call, CodeCache *cache, const Node *node, CacheKey key);

#endif
