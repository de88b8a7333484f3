/* A deflate search made for drawings. A general one spends as long on a blank byte as on any other; this one
 * steps by pixels, crosses a flat stretch in one comparison, and never reads a repeated row. */
#ifndef ANIM_CODEC_PNG_MATCHER_H
#define ANIM_CODEC_PNG_MATCHER_H

#include "base/buffer.h"

/* The first byte of a row. Here "up" marks a row that repeats the one above, so the rest of it is zeros. */
enum {
    FILTER_NONE = 0,
    FILTER_UP = 2,
    FILTER_PAETH = 4
};

#define FILTERED_SLACK 32

typedef struct {
    Str bytes;     /* FILTERED_SLACK more may be read, and must be initialised */
    size_t stride; /* with the filter's byte */
    size_t step;   /* the bytes of a pixel: 1, 3 or 4 */
} FilteredRows;

/* Appends raw deflate data. `scratch` is one thread's working memory. A `keen` search also follows chains of
 * earlier places, which gradients and text need. False without memory. */
bool png_matcher_deflate(const FilteredRows *rows, bool keen, Buffer *scratch, Buffer *out);

#endif
