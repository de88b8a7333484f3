/* Filtered PNG rows to a zlib stream, through libdeflate. */
#ifndef ANIM_EXPORT_PNG_DEFLATE_H
#define ANIM_EXPORT_PNG_DEFLATE_H

#include "base/buffer.h"

/* The first byte of a row. Here "up" marks a row that repeats the one above, so the rest of it is zeros. */
enum {
    FILTER_NONE = 0,
    FILTER_UP = 2,
    FILTER_PAETH = 4
};

typedef enum {
    SEARCH_FAST,
    SEARCH_THOROUGH,
    SEARCH_COUNT
} Search;

/* One thread's working memory. Zeroed, it is ready. */
typedef struct {
    struct libdeflate_compressor *compressors[SEARCH_COUNT];
    struct libdeflate_decompressor *decompressor;
    Buffer check;
    Buffer blank; /* a band of repeated rows, compressed once */
    size_t blank_stride;
} PngDeflater;

/* Appends the stream, which depends on the arguments alone. `stride` includes the filter's byte. False
 * without memory. */
bool png_deflate(PngDeflater *deflater, Str rows, size_t stride, Search search, Buffer *out);
void png_deflater_free(PngDeflater *deflater);

#endif
