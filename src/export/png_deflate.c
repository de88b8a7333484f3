/* libdeflate spends as long on a blank byte as on any other, and most of a sparse drawing is repeated rows.
 * So a band of such rows is compressed once, and spliced between the pieces that hold something. */
#include "export/png_deflate.h"

#include <libdeflate.h>

#define BLANK_BAND_BYTES 98304   /* each splice costs about 20 bytes, against 300 for a band's own data */
#define MAX_STRETCH_BYTES 400000 /* between bands; a longer one would only be tried in vain */
#define MAX_HALVINGS 3

static const int search_levels[SEARCH_COUNT] = {1, 6};
static const char zlib_header[] = {0x78, 0x01};
static const char empty_last_block[] = {0x03, 0x00};

static bool piece_compress(PngDeflater *deflater, Str piece, Search search, Buffer *out) {
    if (!deflater->compressors[search]) {
        deflater->compressors[search] = libdeflate_alloc_compressor(search_levels[search]);
    }
    struct libdeflate_compressor *compressor = deflater->compressors[search];
    size_t bound = compressor ? libdeflate_deflate_compress_bound(compressor, piece.length) : 0;
    void *room = compressor ? buffer_reserve(out, bound) : NULL;
    if (room) {
        out->length += libdeflate_deflate_compress(compressor, piece.data, piece.length, room, bound);
    }
    return room != NULL;
}

/* Appends a piece that more can follow: one block, no longer marked as the last, then an empty stored block
 * to reach a byte boundary. The zero bits that pad the piece begin that block's three-bit header; if they are
 * fewer than three it needs another byte, and decoding tells which. Appends nothing if the piece takes
 * several blocks, since the last one's mark cannot be found. False without memory. */
static bool piece_compress_open(PngDeflater *deflater, Str piece, Search search, Buffer *out) {
    static const unsigned char stored_block[] = {0, 0, 0, 0xff, 0xff};
    size_t start = out->length;
    if (!deflater->decompressor) {
        deflater->decompressor = libdeflate_alloc_decompressor();
    }
    buffer_clear(&deflater->check);
    void *decoded = buffer_reserve(&deflater->check, piece.length);
    if (!deflater->decompressor || !decoded || !piece_compress(deflater, piece, search, out)) {
        return false;
    }
    size_t end = out->length;
    bool is_one_block = out->data[start] & 1;
    out->data[start] &= ~1;
    for (size_t size = 4; is_one_block && size <= sizeof stored_block; size++) {
        out->length = end;
        buffer_append(out, stored_block + sizeof stored_block - size, size);
        buffer_append(out, empty_last_block, sizeof empty_last_block);
        if (out->failed) {
            return false;
        }
        if (libdeflate_deflate_decompress(deflater->decompressor, out->data + start, out->length - start,
                                          decoded, piece.length, NULL) == LIBDEFLATE_SUCCESS) {
            out->length -= sizeof empty_last_block;
            return true;
        }
    }
    out->length = start;
    return true;
}

/* Moves `*done` to `end` in pieces, halving them while they take several blocks. Stops short on busy data. */
static bool stretch_compress_open(PngDeflater *deflater, const char *rows, size_t end, Search search,
                                  size_t *done, Buffer *out) {
    size_t size = end - *done;
    for (int halvings = 0; *done < end && halvings <= MAX_HALVINGS;) {
        size_t before = out->length;
        size = size < end - *done ? size : end - *done;
        if (!piece_compress_open(deflater, (Str){rows + *done, size}, search, out)) {
            return false;
        }
        if (out->length > before) {
            *done += size;
        } else {
            size = (size + 1) / 2;
            halvings++;
        }
    }
    return true;
}

/* Where the next `band` bytes of repeated rows begin, or the end. */
static size_t blank_band_find(Str rows, size_t from, size_t stride, size_t band) {
    for (size_t at = from; at < rows.length; at += stride) {
        if (rows.data[at] != FILTER_UP) {
            from = at + stride;
        } else if (at + stride - from == band) {
            return from;
        }
    }
    return rows.length;
}

static bool blank_band_append(PngDeflater *deflater, Str band, size_t stride, Buffer *out) {
    if (deflater->blank_stride != stride) {
        deflater->blank_stride = 0;
        buffer_clear(&deflater->blank);
        if (!piece_compress_open(deflater, band, SEARCH_THOROUGH, &deflater->blank)) {
            return false;
        }
        deflater->blank_stride = stride;
    }
    buffer_append(out, deflater->blank.data, deflater->blank.length);
    return !out->failed;
}

/* Splices from the start for as long as that works; `*done` counts the bytes of `rows` that it covered. */
static bool pieces_splice(PngDeflater *deflater, Str rows, size_t stride, Search search, size_t *done,
                          Buffer *out) {
    size_t band = (BLANK_BAND_BYTES + stride - 1) / stride * stride;
    for (;;) {
        size_t blank = blank_band_find(rows, *done, stride, band);
        if (blank == rows.length || blank - *done > MAX_STRETCH_BYTES) {
            return true;
        }
        if (!stretch_compress_open(deflater, rows.data, blank, search, done, out)) {
            return false;
        }
        if (*done < blank) {
            return true;
        }
        if (!blank_band_append(deflater, (Str){rows.data + blank, band}, stride, out)) {
            return false;
        }
        if (deflater->blank.length == 0) {
            return true;
        }
        *done += band;
    }
}

bool png_deflate(PngDeflater *deflater, Str rows, size_t stride, Search search, Buffer *out) {
    size_t done = 0;
    buffer_append(out, zlib_header, sizeof zlib_header);
    if (!pieces_splice(deflater, rows, stride, search, &done, out) ||
        !piece_compress(deflater, (Str){rows.data + done, rows.length - done}, search, out)) {
        return false;
    }
    uint32_t checksum = libdeflate_adler32(1, rows.data, rows.length);
    for (int shift = 24; shift >= 0; shift -= 8) {
        buffer_append_byte(out, (int)(checksum >> shift & 255));
    }
    return !out->failed;
}

void png_deflater_free(PngDeflater *deflater) {
    for (int i = 0; i < SEARCH_COUNT; i++) {
        libdeflate_free_compressor(deflater->compressors[i]);
    }
    libdeflate_free_decompressor(deflater->decompressor);
    buffer_free(&deflater->check);
    buffer_free(&deflater->blank);
}
