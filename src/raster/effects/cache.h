/* The pictures of filtered layers, kept from one list to the next. Each stays with its node for as long as
 * its effect is the same, and only the parts that its contents' changes reach are made again. */
#ifndef ANIM_RASTER_EFFECTS_CACHE_H
#define ANIM_RASTER_EFFECTS_CACHE_H

#include "base/limits.h"
#include "raster/item.h"

#define EFFECT_CACHE_BYTES (LIMIT_LIVE_BYTES / 32)

/* A layer before its opacity and its blend mode. */
typedef struct {
    Rect area;
    Damage stale; /* the parts that whoever uses it must draw first */
    Pixel pixels[];
} KeptPicture;

/* NULL without memory. */
EffectCache *effect_cache_create(void);
void effect_cache_free(EffectCache *cache);
/* Moves on to `list`, whose items have these bounds. Pictures are kept if `shown` is the list before; it may
 * be NULL. False without memory. */
bool effect_cache_advance(EffectCache *cache, const DrawList *shown, const DrawList *list, const Rect *bounds,
                          Rect canvas, Arena *scratch);
/* The picture for a filtered layer of the latest list. NULL if there is no room for it, or `cache` is NULL.
 */
KeptPicture *effect_cache_find(EffectCache *cache, const DrawItem *layer, Rect bounds);

#endif
