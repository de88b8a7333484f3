/* Filtered PNG rows to a zlib stream. */
#ifndef ANIM_CODEC_PNG_DEFLATE_H
#define ANIM_CODEC_PNG_DEFLATE_H

#include "codec/png/matcher.h"

/* From the fastest to the smallest. The first two are png_matcher's, and the others libdeflate's. */
typedef enum {
    SEARCH_QUICK,
    SEARCH_KEEN,
    SEARCH_THOROUGH,
    SEARCH_DEEP,
    SEARCH_EXHAUSTIVE, /* usually the smallest, but not where long runs abound */
    SEARCH_COUNT
} Search;

/* One thread's working memory. Zeroed, it is ready. */
typedef struct {
    struct libdeflate_compressor *compressors[SEARCH_COUNT];
    Buffer scratch;
} PngDeflater;

/* Appends the stream, which depends on the arguments alone. False without memory. */
bool png_deflate(PngDeflater *deflater, const FilteredRows *rows, Search search, Buffer *out);
void png_deflater_free(PngDeflater *deflater);

#endif
