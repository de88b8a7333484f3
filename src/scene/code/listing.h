/* One version of some code, coloured and laid out. */
#ifndef ANIM_SCENE_CODE_LISTING_H
#define ANIM_SCENE_CODE_LISTING_H

#include "scene/code/cache.h"
#include "scene/code/passage.h"
#include "scene/kinds/text.h"

typedef struct {
    Passage passage;           /* its lines end in LF, but for the last */
    const uint8_t *classes;    /* a TokenClass for each byte */
    const Pixel *colors;       /* for each byte; 0 where the node's `fill` paints it */
    const TextLayout *numbers; /* indexed; NULL without `line_numbers` */
    CodeCache *cache;
    bool lasts; /* as long as the scene, so that what is made from it may be cached */
} Listing;

/* The arguments of derive_listings, after the content and TEXT_FONT_READS. */
enum {
    LISTING_LANGUAGE = 1 + TEXT_FONT_READ_COUNT,
    LISTING_THEME,
    LISTING_NUMBERED,
    LISTING_CACHE
};

/* Gives Passages, of which each is a Listing. */
CallFunction derive_listings;
/* From those. */
CallFunction derive_listings_size;

/* The bytes from `start` to `end` of its code or of its numbers, for drawing. */
const TextLayout *listing_slice(const Call *call, const Listing *listing, const TextLayout *layout,
                                size_t start, size_t end);

#endif
