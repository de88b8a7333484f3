#include "codec/png/deflate.h"

#include <libdeflate.h>

#define ADLER_MODULUS 65521
/* png_matcher works row by row, which costs small pictures up to a quarter more bytes to save little time. */
#define LEAST_QUICK_BYTES 8192
#define LEAST_KEEN_BYTES 73728
#define LEAST_MATCHER_STRIDE 64

static const int library_levels[SEARCH_COUNT] = {1, 6, 6, 9, 10};
static const char zlib_header[] = {0x78, 0x01};

static bool library_deflate(PngDeflater *deflater, Str bytes, Search search, Buffer *out) {
    if (!deflater->compressors[search]) {
        deflater->compressors[search] = libdeflate_alloc_compressor(library_levels[search]);
    }
    struct libdeflate_compressor *compressor = deflater->compressors[search];
    size_t bound = compressor ? libdeflate_deflate_compress_bound(compressor, bytes.length) : 0;
    void *room = compressor ? buffer_reserve(out, bound) : NULL;
    if (room) {
        out->length += libdeflate_deflate_compress(compressor, bytes.data, bytes.length, room, bound);
    }
    return room != NULL;
}

/* Adler-32, without reading the zeros of repeated rows. */
static uint32_t rows_checksum(const FilteredRows *rows) {
    uint32_t checksum = 1;
    size_t done = 0;
    for (size_t at = 0; at < rows->bytes.length; at += rows->stride) {
        if (rows->bytes.data[at] == FILTER_UP) {
            checksum =
                at > done ? libdeflate_adler32(checksum, rows->bytes.data + done, at - done) : checksum;
            uint32_t low = ((checksum & 0xffff) + FILTER_UP) % ADLER_MODULUS;
            uint32_t high = (uint32_t)(((checksum >> 16) + (uint64_t)low * rows->stride) % ADLER_MODULUS);
            checksum = high << 16 | low;
            done = at + rows->stride;
        }
    }
    return libdeflate_adler32(checksum, rows->bytes.data + done, rows->bytes.length - done);
}

bool png_deflate(PngDeflater *deflater, const FilteredRows *rows, Search search, Buffer *out) {
    size_t least = search == SEARCH_KEEN ? LEAST_KEEN_BYTES : LEAST_QUICK_BYTES;
    bool uses_matcher =
        search <= SEARCH_KEEN && rows->bytes.length >= least && rows->stride >= LEAST_MATCHER_STRIDE;
    buffer_append(out, zlib_header, sizeof zlib_header);
    if (uses_matcher ? !png_matcher_deflate(rows, search == SEARCH_KEEN, &deflater->scratch, out)
                     : !library_deflate(deflater, rows->bytes, search, out)) {
        return false;
    }
    uint32_t checksum = rows_checksum(rows);
    for (int shift = 24; shift >= 0; shift -= 8) {
        buffer_append_byte(out, (int)(checksum >> shift & 255));
    }
    return !out->failed;
}

void png_deflater_free(PngDeflater *deflater) {
    for (int i = 0; i < SEARCH_COUNT; i++) {
        libdeflate_free_compressor(deflater->compressors[i]);
    }
    buffer_free(&deflater->scratch);
}
