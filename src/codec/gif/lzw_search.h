/* LZW compression that searches the dictionary for the longest string that draws the picture, or nearly. */
#ifndef ANIM_CODEC_GIF_LZW_SEARCH_H
#define ANIM_CODEC_GIF_LZW_SEARCH_H

#include "base/buffer.h"
#include "codec/gif/image.h"

typedef struct LzwSearch LzwSearch;

typedef struct {
    IndexChoices choices;
    const uint8_t *preferred; /* one of the two choices for each pixel, which settles ties */
    bool starts_freely;       /* a string may start with the other choice too */
    int lookahead;            /* the most pixels that a string gives up so that the next gets further */
    size_t last_clear;        /* if not 0, the only pixel at which the dictionary is cleared */
    /* The rest is for lossy compression, without lookahead. */
    /* The true colour of each pixel that may stray, with the weight of its error as alpha; else 0. */
    const Pixel *wanted;
    const Palette *table;
    int tolerance;  /* how much a pixel's squared error may grow */
    uint8_t *drawn; /* receives the indices that the codes stand for */
} LzwTask;

/* NULL without memory. */
LzwSearch *lzw_search_create(void);
/* Accepts NULL. */
void lzw_search_free(LzwSearch *search);
/* As lzw_compress. */
void lzw_search_compress(LzwSearch *search, const LzwTask *task, Buffer *out);

#endif
