/* Filtered PNG rows to a zlib stream. */
#ifndef ANIM_CODEC_PNG_DEFLATE_H
#define ANIM_CODEC_PNG_DEFLATE_H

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

/* From the fastest to the smallest. The first two are our own, and the others libdeflate's. */
typedef enum {
    SEARCH_QUICK,
    SEARCH_CHAINED,
    SEARCH_THOROUGH,
    SEARCH_DEEP,
    SEARCH_EXHAUSTIVE, /* usually the smallest, but not where long runs abound */
    SEARCH_COUNT
} DeflateSearch;

/* One thread's working memory. Zeroed, it is ready. */
typedef struct {
    struct libdeflate_compressor *compressors[SEARCH_COUNT];
    Buffer scratch;
} PngDeflater;

/* Appends the stream, which depends on the arguments alone. False without memory. */
bool png_deflate(PngDeflater *deflater, const FilteredRows *rows, DeflateSearch search, Buffer *out);
void png_deflater_free(PngDeflater *deflater);

#endif
